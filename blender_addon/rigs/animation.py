"""A rig and some frames of its motion, for the engine to read and to key over."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..actions.audition import scrub_action
from ..actions.layers import beneath_layers
from ..actions.parent_motion import StillWorld, described_parent_matrix, is_moved_from_outside, parent_matrix
from ..actions.playing import PlayingAction
from ..actions.sample import PoseRecorder
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from .describe import describe_rig

MAX_FRAMES = 100_000
"""Over an hour at 24 frames a second."""

_BYTES_A_BONE = 2 * 64
"""On each frame, a bone's matrix and its basis in single precision."""

_SPARE_BONES = 10
"""Leaves room in a message for the object's matrices and the rig's description."""


@dataclass(frozen=True)
class Animation:
    rig: wire.rig.RigDescription
    pose: wire.rig.SampledPose
    loop: bool
    """Whether the pose's last frame repeats its first."""
    still: StillWorld | None
    """The world that the pose is in, if the movement of the armature's parent was taken out."""


def read_animation(
    playing: PlayingAction, frames: range, to_key: bool = True, as_it_starts: bool = False
) -> Work[Animation]:
    """These frames of the action alone, whatever else the scene plays.

    The rig is described as it stands now or, `as_it_starts`, on the first of the frames.
    Only the bones that the engine asks for are read: a control rig has hundreds that it never needs.
    """
    armature = playing.armature
    if as_it_starts:
        rig = yield from _rig_on_frame(playing, frames[0])
    else:
        with beneath_layers(armature):
            rig = describe_rig(armature)
    bones = yield from _bones_to_sample(rig, to_key)
    pose, T_world_parent = yield from _sample(playing, frames, bones, to_key)
    loop = playing.is_loop_over(frames)
    still = StillWorld.of(armature, rig)
    if not is_moved_from_outside(armature):
        return Animation(rig, pose, loop, still)

    still_pose = _in_still_world(pose, T_world_parent, rig)
    joints = np.searchsorted(bones, (yield from _bones_to_sample(rig, to_key=False)))
    if _foot_slide(pose, joints) < _foot_slide(still_pose, joints) / 2 and not loop:
        # The parent is no platform: it carries the travel of a walk on the spot, as in some imported files.
        return Animation(rig, pose, loop, None)
    return Animation(rig, still_pose, loop, still)


def read_frames(
    playing: PlayingAction, frames: Sequence[int], rig: wire.rig.RigDescription, still: StillWorld | None
) -> Work[wire.rig.SampledPose]:
    """The body's bones on some frames of the action alone, for a rig that has been described already."""
    bones = yield from _bones_to_sample(rig, to_key=False)
    pose, T_world_parent = yield from _sample(playing, frames, bones, with_bases=False)
    is_carried = still is not None and is_moved_from_outside(playing.armature)
    return _in_still_world(pose, T_world_parent, rig) if is_carried else pose


def _rig_on_frame(playing: PlayingAction, frame: int) -> Work[wire.rig.RigDescription]:
    described = []
    yield from scrub_action(
        playing, [frame], lambda _: described.append(describe_rig(playing.armature, start="near home"))
    )
    return described[0]


def _sample(
    playing: PlayingAction, frames: Sequence[int], bones: np.ndarray, with_bases: bool
) -> Work[tuple[wire.rig.SampledPose, np.ndarray]]:
    """The bones, and T_world_parent, on each of the frames."""
    _check_length(len(frames), len(bones))
    recorder = PoseRecorder(playing.armature, len(frames), bones, with_bases)
    T_world_parent = np.empty((len(frames), 4, 4))

    def record(row: int) -> None:
        recorder.record(row)
        T_world_parent[row] = parent_matrix(playing.armature)

    yield from scrub_action(playing, frames, record)
    return recorder.pose, T_world_parent


def _in_still_world(
    pose: wire.rig.SampledPose, T_world_parent: np.ndarray, rig: wire.rig.RigDescription
) -> wire.rig.SampledPose:
    T_still_world = described_parent_matrix(rig) @ np.linalg.pinv(T_world_parent)
    still_pose = pose.copy()
    still_pose["world"] = T_still_world @ pose["world"]
    return still_pose


def _bones_to_sample(rig: wire.rig.RigDescription, to_key: bool) -> Work[np.ndarray]:
    request = wire.batch.ToSampleRequest(rig=rig, to_key=to_key)
    reply = yield from ask(wire.batch.TO_SAMPLE, request, (0, 0))
    return np.asarray(reply["bones"])


def _check_length(frames: int, bones: int) -> None:
    fitting_a_message = wire.protocol.MAX_BYTES // (_BYTES_A_BONE * (bones + _SPARE_BONES))
    most = min(MAX_FRAMES, fitting_a_message)
    if frames > most:
        raise UserError(f"That is {frames:,} frames. On this rig, choose at most {most:,} at a time.")


def _foot_slide(pose: wire.rig.SampledPose, joints: np.ndarray) -> float:
    """How far the slowest joint of each frame moves in all. That is near zero while feet are planted."""
    heads = (pose["world"][:, None] @ pose["matrices"][:, joints, :, 3:])[..., :3, 0]
    steps = np.linalg.norm(np.diff(heads, axis=0), axis=-1)
    return float(steps.min(axis=1).sum())
