"""Key poses: a stick figure in the viewport that carries every bone's matrix, and can be moved and turned whole."""

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.sample import matrices
from ..errors import UserError

_STORED = "motionwright_pose"
"""The figure's custom property. It holds the bones' "names", their "matrices" and the "armature" matrix."""

_IN_BETWEEN_SHARE = 0.12
"""Of the body's height. A pose that lies this near to a blend of its neighbours is left for the model to make."""


def stick_figure(
    armature: bpy.types.Object, T_world_armature: np.ndarray, T_armature_bone: np.ndarray
) -> bpy.types.Object:
    """A new object that shows and stores this pose. Its origin is on the floor under the body."""
    points = _bone_ends(armature, T_world_armature @ T_armature_bone)
    x, y = np.median(points[:, :2], axis=0)
    origin = np.array([x, y, points[:, 2].min()])
    edges = np.arange(len(points)).reshape(-1, 2)
    mesh = bpy.data.meshes.new("Key Pose")
    mesh.from_pydata((points - origin).tolist(), edges.tolist(), [])

    figure = bpy.data.objects.new("Key Pose", mesh)
    figure.matrix_world = Matrix.Translation(origin)
    T_figure_armature = np.linalg.inv(figure.matrix_world) @ T_world_armature
    figure[_STORED] = {
        "names": armature.pose.bones.keys(),
        "armature": T_figure_armature.ravel().tolist(),
        "matrices": T_armature_bone.ravel().tolist(),
    }
    return figure


def telling_rows(
    armature: bpy.types.Object, T_world_bone: np.ndarray, given: list[int], most: int
) -> list[int]:
    """Of a pose on every frame, the rows of those from which the rest can be told: the extremes, and those `given`."""
    deforming = [index for index, bone in enumerate(armature.pose.bones) if bone.bone.use_deform]
    heads = T_world_bone[..., :3, 3][:, deforming or slice(None)]
    allowed = _IN_BETWEEN_SHARE * np.ptp(heads[0], axis=0).max()
    every_row = np.arange(len(heads))
    rows = np.unique([0, len(heads) - 1, *given])
    while len(rows) < most:
        place = np.interp(every_row, rows, range(len(rows)))
        before = heads[rows[np.floor(place).astype(int)]]
        after = heads[rows[np.ceil(place).astype(int)]]
        in_between = before + (place % 1)[:, None, None] * (after - before)
        strays = np.linalg.norm(heads - in_between, axis=-1).max(axis=1)
        if strays.max() <= allowed:
            break
        rows = np.union1d(rows, [strays.argmax()])
    return rows.tolist()


def stored_pose(figure: bpy.types.Object) -> tuple[np.ndarray, np.ndarray]:
    """The figure's T_figure_armature, and its T_armature_bone for each bone that the rig has now."""
    armature = figure.motionwright_pin.armature
    bones = armature.pose.bones
    stored = figure.get(_STORED)
    if stored is None or not set(stored["names"]) <= set(bones.keys()):
        raise UserError(
            f'The bones of {armature.name} have changed since "{figure.name}" was pinned. Pin the pose again.'
        )
    T_armature_bone = matrices(bones, "matrix")
    rows = [bones.find(name) for name in stored["names"]]
    T_armature_bone[rows] = np.reshape(stored["matrices"], (-1, 4, 4))
    return np.reshape(stored["armature"], (4, 4)), T_armature_bone


def _bone_ends(armature: bpy.types.Object, T_world_bone: np.ndarray) -> np.ndarray:
    """The head and the tail of each deforming bone in turn, in the world. With none, all the bones count."""
    bones = [pose_bone.bone for pose_bone in armature.pose.bones]
    shown = [index for index, bone in enumerate(bones) if bone.use_deform] or list(range(len(bones)))
    heads = T_world_bone[shown, :3, 3]
    lengths = np.array([bones[index].length for index in shown])
    tails = heads + T_world_bone[shown, :3, 1] * lengths[:, None]
    return np.stack([heads, tails], axis=1).reshape(-1, 3)
