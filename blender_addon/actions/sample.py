"""The evaluated pose of a rig, with its constraints and IK, as arrays."""

from collections.abc import Sequence

import bpy
import numpy as np

from ..messages import Message
from .posing import pose_channels, set_pose_channels
from .stepwise import Stepwise, at_once


def matrices(bones: bpy.types.bpy_prop_collection, attribute: str) -> np.ndarray:
    values = np.empty((len(bones), 4, 4), np.float32)
    bones.foreach_get(attribute, values.reshape(-1))
    return values.swapaxes(1, 2)


def scene_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def sampling(
    armature: bpy.types.Object, frames: Sequence[float], bones: np.ndarray | None = None, bases: bool = True
) -> Stepwise[Message]:
    """These bones, or all. It yields the share done after each frame, and restores the frame and the pose."""
    scene, chosen = bpy.context.scene, np.arange(len(armature.pose.bones)) if bones is None else bones
    current, on_screen = (scene.frame_current, scene.frame_subframe), pose_channels(armature)
    attributes = {"matrices": "matrix", "bases": "matrix_basis"} if bases else {"matrices": "matrix"}
    pose = {key: np.empty((len(frames), len(chosen), 4, 4), np.float32) for key in attributes}
    world = np.empty((len(frames), 4, 4))
    try:
        for row, frame in enumerate(frames):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            world[row] = armature.matrix_world
            for key, attribute in attributes.items():
                pose[key][row] = matrices(armature.pose.bones, attribute)[chosen]
            yield (row + 1) / len(frames)
    finally:
        scene.frame_set(current[0], subframe=current[1])
        set_pose_channels(armature, on_screen)
    return pose | {"world": world, "fps": scene_rate(scene), "bones": bones}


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


def sample_pose(armature: bpy.types.Object, frames: Sequence[float]) -> Message:
    return at_once(sampling(armature, frames, bases=False))
