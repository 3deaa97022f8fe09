"""The evaluated pose of a rig, with its constraints and IK, as arrays."""

from collections.abc import Iterable

import bpy
import numpy as np

from ..messages import Message
from .stepwise import Stepwise, at_once


def matrices(bones: bpy.types.bpy_prop_collection, attribute: str) -> np.ndarray:
    values = np.empty((len(bones), 4, 4), np.float32)
    bones.foreach_get(attribute, values.reshape(-1))
    return values.swapaxes(1, 2)


def scene_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def sampling(armature: bpy.types.Object, frames: Iterable[float]) -> Stepwise[Message]:
    """`sample_pose` for a job: it yields the share done after each frame. The current frame is restored."""
    scene, frames = bpy.context.scene, list(frames)
    current = scene.frame_current, scene.frame_subframe
    rows = []
    try:
        for frame in frames:
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            bones = armature.pose.bones
            rows.append(
                (np.array(armature.matrix_world), matrices(bones, "matrix"), matrices(bones, "matrix_basis"))
            )
            yield len(rows) / len(frames)
    finally:
        scene.frame_set(current[0], subframe=current[1])
    world, posed, bases = map(np.stack, zip(*rows, strict=True))
    return {"world": world, "matrices": posed, "bases": bases, "fps": scene_rate(scene)}


def current_pose(armature: bpy.types.Object) -> Message:
    """One frame, as the rig is posed now, with any changes that are not keyed yet."""
    bpy.context.view_layer.update()
    bones = armature.pose.bones
    return {
        "world": np.array(armature.matrix_world)[None],
        "matrices": matrices(bones, "matrix")[None],
        "bases": matrices(bones, "matrix_basis")[None],
        "fps": scene_rate(bpy.context.scene),
    }


def sample_pose(armature: bpy.types.Object, frames: Iterable[float]) -> Message:
    return at_once(sampling(armature, frames))
