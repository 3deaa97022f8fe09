"""Checking a retargeted take: against its source, and for poses that show that the source was misread.

Both are silent on good results. Their limits lie well past what planting changes and what people do.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.easing import runs
from ..body.floor import lasting
from ..body.motion import Motion
from ..body.proportions import leg_length
from ..body.skeleton import ANKLES, FORWARD, HEAD, HIPS, HUMAN, LEFT, PELVIS, SIDES, TOES, UP, XZ
from .matrices import degrees_between
from .take_support import Frames

_CHEST = HUMAN.index("spine3")

_LIMB_DEGREES = 35
"""Planting turns a thigh or shin by less than this, on a body of about the source's build."""

_LEG_DEGREES_FOR_EACH_METRE = 200
"""Allowed on top, for wider hips and larger feet than the source's. A cartoon's legs must bend far to plant them."""

_END_DEGREES = 25
"""The same for the head and hands, which planting hardly turns."""

_HEIGHT_METRES = 0.2
"""Planting lowers the hips by less than this to let a foot reach."""

_TRAVEL_METRES = 0.25
"""Planting moves the hips along the floor by less than this."""

_NEAR_THE_FLOOR_METRES = 0.35
"""A wrist or elbow under this height may be on the floor, on a body with other proportions."""

_UPRIGHT_PELVIS = 0.5
"""The least height of the pelvis's up axis at which the legs, and not the arms, set the hips' height."""

_SAMPLES = 300
"""So many frames, spread over the take, show what it does throughout."""

_THROUGHOUT_PERCENTILE = 10
"""A bend counts as held throughout if all but this share of the frames have it."""

_HEAD_TILT_DEGREES = 72
"""From the chest. A swimmer's or a crawler's head stays under this."""

_HEAD_TURN_DEGREES = 110
"""Nobody looks further over a shoulder."""

_WRIST_BEND_DEGREES = 84
"""A wrist bends this far only under a weight, and so only while the body is not upright."""

_BACKWARD_KNEE_DEGREES = 25
"""No knee bends this far the wrong way."""

_BACKWARD_KNEE_SHARE = 0.2
"""Of the take. Less is a fault in the capture, which Repair finds."""

_FASTEST_TRAVEL = 30.0
"""Metres a second: three times a sprinter's."""

_LISTED_RANGES = 3
"""More would not fit on a line of the panel."""


@dataclass(frozen=True, eq=False)
class Mismatch:
    """Where one part of a result is unlike its source."""

    part: str
    frames: Frames
    follows_feet: bool
    """Whether planting the feet is what moves this part."""


def frame_ranges(frames: Frames) -> str:
    """As in "frames 3-9, 40" or "frame 7", counted from 0."""
    stretches = runs(frames)
    listed = ", ".join(frame_span(run.start, run.stop - 1) for run in stretches[:_LISTED_RANGES])
    more = " and more" if len(stretches) > _LISTED_RANGES else ""
    return f"{'frame' if frames.sum() == 1 else 'frames'} {listed}{more}"


def frame_span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def _hips_path(motion: Motion) -> Float[np.ndarray, "frames 3"]:
    """The point between the hips, in leg lengths from the ankles' standing height."""
    ankle_height = motion.rest_positions[ANKLES, 1].mean()
    return (motion.positions[:, HIPS].mean(1) - ankle_height * UP) / leg_length(motion.offsets)


def _is_upright(motion: Motion) -> Frames:
    return quaternions.rotate(motion.rotations[:, PELVIS], UP)[:, 1] > _UPRIGHT_PELVIS


def _leg_limit(source: Motion, result: Motion) -> float:
    """The degrees by which planting may have to turn a leg."""
    joints = HIPS + TOES
    source_sizes, result_sizes = (
        np.linalg.norm(motion.offsets[..., joints, :], axis=-1).mean() for motion in (source, result)
    )
    return _LIMB_DEGREES + _LEG_DEGREES_FOR_EACH_METRE * max(result_sizes - source_sizes, 0)


def _limb_degrees(source: Motion, result: Motion, *joint_names: str) -> Float[np.ndarray, "2 frames"]:
    """The larger of the angles by which a limb's two bones differ, for each side."""
    joints = np.transpose([HUMAN.pair(name) for name in joint_names])
    source_bones, result_bones = (np.diff(motion.positions[:, joints], axis=2) for motion in (source, result))
    return degrees_between(source_bones, result_bones).max(-1).T


def _turn_degrees(source: Motion, result: Motion, joints: list[int]) -> Float[np.ndarray, "joints frames"]:
    turns = quaternions.difference(source.world_rotations[:, joints], result.world_rotations[:, joints])
    return np.degrees(np.linalg.norm(turns, axis=-1)).T


def _sided(part: str, flags: np.ndarray) -> dict[str, Frames]:
    return {f"{side} {part}": frames for side, frames in zip(SIDES, flags, strict=True)}


def _unlike_below(source: Motion, result: Motion) -> dict[str, Frames]:
    legs = _limb_degrees(source, result, "hip", "knee", "ankle")
    shift = (_hips_path(result) - _hips_path(source)) * leg_length(result.offsets)
    return {
        **_sided("leg", legs > _leg_limit(source, result)),
        "height": (abs(shift[:, 1]) > _HEIGHT_METRES) & _is_upright(source),
        "travel": np.linalg.norm(shift[:, XZ], axis=1) > _TRAVEL_METRES,
    }


def _unlike_above(source: Motion, result: Motion) -> dict[str, Frames]:
    """Arms of another length must turn to keep out of the floor, and take the chest with them. That is right."""
    clear_of_floor = source.positions[:, HUMAN.wrists + HUMAN.elbows, 1].min(1) > _NEAR_THE_FLOOR_METRES
    arms = _limb_degrees(source, result, "shoulder", "elbow", "wrist")
    head, *hands = _turn_degrees(source, result, [HEAD, *HUMAN.wrists])
    return {
        **_sided("arm", (arms > _LIMB_DEGREES) & clear_of_floor),
        **_sided("hand", (np.array(hands) > _END_DEGREES) & clear_of_floor),
        "head": (head > _END_DEGREES) & clear_of_floor,
    }


def mismatches(source: Motion, result: Motion) -> list[Mismatch]:
    """The parts whose directions, height or travel are unlike the source's for more than a moment."""
    below = _unlike_below(source, result)
    found = [
        Mismatch(part, lasting(frames, source.fps), follows_feet=part in below)
        for part, frames in (below | _unlike_above(source, result)).items()
        if frames.any()
    ]
    return [mismatch for mismatch in found if mismatch.frames.any()]


def _throughout(degrees: Float[np.ndarray, " frames"]) -> float:
    return float(np.percentile(degrees, _THROUGHOUT_PERCENTILE))


def _head_notes(sample: Motion) -> list[str]:
    world = sample.world_rotations
    on_chest = quaternions.multiply(quaternions.inverse(world[:, _CHEST]), world[:, HEAD])
    tilt = _throughout(degrees_between(quaternions.rotate(on_chest, UP), UP))
    turn = _throughout(degrees_between(quaternions.rotate(on_chest, FORWARD), FORWARD))
    if tilt > _HEAD_TILT_DEGREES or turn > _HEAD_TURN_DEGREES:
        return [
            f"The head is {max(tilt, turn):.0f}° off the chest throughout. If it should not be, set Rest Pose."
        ]
    return []


def _wrist_notes(sample: Motion) -> list[str]:
    if not _is_upright(sample).all():
        return []
    bends = degrees_between(quaternions.rotate(sample.rotations[:, HUMAN.wrists], LEFT), LEFT)
    return [
        f"The {side} wrist is bent by {bend:.0f}° throughout. If it should not be, set Rest Pose."
        for side, degrees in zip(SIDES, bends.T, strict=True)
        if (bend := _throughout(degrees)) > _WRIST_BEND_DEGREES
    ]


def _knee_notes(sample: Motion) -> list[str]:
    shins = quaternions.rotate(sample.rotations[:, HUMAN.knees], -UP)
    forward_degrees = np.degrees(np.arcsin(shins[..., 2].clip(-1, 1)))
    backwards = (forward_degrees > _BACKWARD_KNEE_DEGREES) & (shins[..., 1] < 0)
    if backwards.any(1).mean() > _BACKWARD_KNEE_SHARE:
        return [
            "The knees bend backwards. The source's left and right may be swapped, or its rest pose wrong."
        ]
    return []


def _travel_notes(motion: Motion) -> list[str]:
    if len(motion) == 1:
        return []
    speed = np.median(np.linalg.norm(np.diff(motion.root, axis=0), axis=1)) * motion.fps
    if speed > _FASTEST_TRAVEL:
        return [
            f"The body travels at {speed:.0f} m/s. The source's travel may be in another unit than its bones."
        ]
    return []


def misreading_notes(motion: Motion) -> list[str]:
    """Notes on what nobody does, and so shows a wrong rest pose, bone map or unit."""
    sample = motion if len(motion) < _SAMPLES else motion[:: len(motion) // _SAMPLES]
    return _head_notes(sample) + _wrist_notes(sample) + _knee_notes(sample) + _travel_notes(motion)
