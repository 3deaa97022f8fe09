"""The evaluated pose of a rig, with its constraints and IK, as arrays."""

from collections.abc import Sequence
from functools import partial

import bpy
import numpy as np

from ..engine.bundle import wire
from .overrides import posable
from .scrubbing import scrub
from .stepwise import at_once
from .timing import scene_rate


def matrices(bones: bpy.types.bpy_prop_collection, attribute: str) -> np.ndarray:
    """One matrix property of all the bones: (bones, 4, 4)."""
    by_column = np.empty((len(bones), 4, 4), np.float32)
    bones.foreach_get(attribute, by_column.reshape(-1))
    return by_column.swapaxes(1, 2)


class PoseRecorder:
    """Fills `pose` a frame at a time. `bones` are the indices of those that are wanted, if not all are."""

    def __init__(
        self, armature: bpy.types.Object, frames: int, bones: np.ndarray | None = None, bases: bool = False
    ) -> None:
        self._armature = armature
        self._bones = np.arange(len(armature.pose.bones)) if bones is None else bones
        shape = (frames, len(self._bones), 4, 4)
        self.pose = wire.rig.SampledPose(
            world=np.empty((frames, 4, 4)),
            matrices=np.empty(shape, np.float32),
            fps=scene_rate(bpy.context.scene),
            bones=bones,
        )
        if bases:
            self.pose["bases"] = np.empty(shape, np.float32)

    def record(self, row: int) -> None:
        """Takes down the pose that the armature is in now."""
        pose_bones = self._armature.pose.bones
        self.pose["world"][row] = self._armature.matrix_world
        self.pose["matrices"][row] = matrices(pose_bones, "matrix")[self._bones]
        if "bases" in self.pose:
            self.pose["bases"][row] = matrices(pose_bones, "matrix_basis")[self._bones]


def current_pose(armature: bpy.types.Object) -> wire.rig.SampledPose:
    """One frame, as the rig is posed now in Pose Position, with any changes that are not keyed yet."""
    with posable(armature):
        bpy.context.view_layer.update()
        recorder = PoseRecorder(armature, 1, bases=True)
        recorder.record(0)
    return recorder.pose


def sample_pose(armature: bpy.types.Object, frames: Sequence[float]) -> wire.rig.SampledPose:
    """What the armature shows on these frames of the scene, with all of its layers."""
    recorder = PoseRecorder(armature, len(frames))
    at_once(scrub(armature, frames, recorder.record, partial(posable, armature)))
    return recorder.pose
