"""Key poses: a stick figure in the viewport that carries every bone's matrix, and can be moved and turned whole."""

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.sample import matrices
from ..messages import Message

_STORED = "motionwright_pose"


def stick_figure(name: str, armature: bpy.types.Object, pose: Message, row: int) -> bpy.types.Object:
    """From one frame of a sampled pose. Its origin is on the floor under the body."""
    bones, world, posed = armature.pose.bones, pose["world"][row], pose["matrices"][row]
    shown = [n for n, bone in enumerate(bones) if bone.bone.use_deform] or list(range(len(bones)))
    ends = np.array([[(0, 0, 0, 1), (0, bones[n].bone.length, 0, 1)] for n in shown])
    points = (ends @ (world @ posed[shown]).swapaxes(1, 2))[..., :3].reshape(-1, 3)
    origin = np.array([*np.median(points[:, :2], axis=0), points[:, 2].min()])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((points - origin).tolist(), np.arange(len(points)).reshape(-1, 2).tolist(), [])
    figure = bpy.data.objects.new(name, mesh)
    figure.matrix_world = Matrix.Translation(origin)
    figure[_STORED] = {
        "names": bones.keys(),
        "armature": (np.linalg.inv(figure.matrix_world) @ world).ravel().tolist(),
        "matrices": posed.ravel().tolist(),
    }
    return figure


def stored_pose(
    figure: bpy.types.Object, world: np.ndarray, armature: bpy.types.Object, fps: float
) -> Message | None:
    """As a sampled pose, with the figure at `world`. None if the rig has since lost or renamed a bone."""
    stored, bones = figure.get(_STORED), armature.pose.bones
    if stored is None or not set(stored["names"]) <= set(bones.keys()):
        return None
    posed = matrices(bones, "matrix")
    posed[[bones.find(name) for name in stored["names"]]] = np.reshape(stored["matrices"], (-1, 4, 4))
    return {
        "world": (world @ np.reshape(stored["armature"], (4, 4)))[None],
        "matrices": posed[None],
        "fps": fps,
    }
