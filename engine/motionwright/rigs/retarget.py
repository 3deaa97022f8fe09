"""A take onto another body: at the rate asked for, fitted, planted between its cuts, and checked against itself."""

from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.cuts import between_cuts
from ..body.easing import freedom
from ..body.floor import lasting
from ..body.motion import Motion, check_fps
from ..body.resampling import resample, resample_loop, sample_at
from ..body.skeleton import COLLARS, CONTACT_JOINTS, FORWARD, LEFT, OFFSETS, SHOULDERS
from ..body.splicing import chained
from ..errors import InputError
from ..finishing.finish import CAPTURED, finish
from ..finishing.fitting import Body, Proportions
from ..finishing.hands_on_ground import with_hands_on_ground
from ..pins.goals import Goals
from ..repair.detection import detect
from ..repair.faults import Fault
from ..solve.scene import LEVEL_GROUND
from .take_checks import Mismatch, frame_ranges, frame_span, mismatches, misreading_notes
from .take_support import Frames
from .takes import bridged

MAX_FRAMES = 200_000

_DEEPEST_DROOP = np.radians(12)
"""How far a person's collar bones hang below level, for most of a take."""

_UNDER_THE_FLOOR_METRES = 0.25
"""A foot that stays this far down is meant to be, as in water or off a ledge. Planting would fold the leg."""

_SUBMERGED_METRES = 0.1
"""Captures put a wrist that is on the floor less than this far under it."""

_UNPLANTING_SECONDS = 0.2
"""Over which planting fades out, around frames that are better without it."""

_NAMED_FAULTS = 3
"""More would not fit on a line of the panel."""

_ROUNDING_FRAMES = 1e-3
"""Keeps a frame on its own side of a cut, whatever the rounding of its time."""


def _joined(stretches: list[Motion]) -> Motion:
    """Stretches of one body, one after another. A lone one stays as it is, so a loop stays a loop."""
    return stretches[0] if len(stretches) == 1 else chained(stretches)


def _resampled_between_cuts(motion: Motion, fps: float) -> Motion:
    """The motion at another rate, with no pose half-way across a cut."""
    stretches = between_cuts(motion)
    if len(stretches) == 1:
        return resample(motion, fps)
    step = motion.fps / fps
    source_frames = np.arange(0, len(motion) - 1 + _ROUNDING_FRAMES, step)
    starts = np.searchsorted(source_frames, [stretch.start - _ROUNDING_FRAMES for stretch in stretches[1:]])
    resampled = []
    for stretch, frames in zip(stretches, np.split(source_frames, starts), strict=True):
        if len(frames):
            within = frames.clip(stretch.start, stretch.stop - 1) - stretch.start
            resampled.append(sample_at(motion[stretch], within, fps))
    return _joined(resampled)


def _without_gaps(motion: Motion) -> Motion:
    if not motion.has_gaps:
        return motion
    lost = motion.lost_root | motion.lost_rotations.any(1)
    note = (
        f"The source has gaps on its {frame_ranges(lost)}, which were bridged. Repair fills long ones better."
    )
    return bridged(motion).with_notes(note)


def at_rate(motion: Motion, fps: float) -> Motion:
    """The motion at this rate, with its gaps bridged. Contacts are found first, at its own rate and on its own legs."""
    check_fps(fps)
    if len(motion) * fps / motion.fps > MAX_FRAMES:
        raise InputError(
            f"The take would have more than {MAX_FRAMES:,} frames at {fps:g} a second. Split it."
        )
    motion = _without_gaps(motion)
    motion = replace(motion, contacts=contacts_of(motion))
    if fps == motion.fps:
        return motion
    if motion.stride is None:
        return _resampled_between_cuts(motion, fps)
    return resample_loop(motion, max(1, round(len(motion) * fps / motion.fps)), fps)


def source_faults(source: Motion, fps: float) -> list[Fault]:
    """What is broken in a take, in frames at this rate. Resampling and planting would hide much of it."""
    return [fault.retimed(fps / source.fps) for fault in detect(source) if fault.certain]


def fault_notes(faults: list[Fault]) -> tuple[str, ...]:
    """A note on the first few faults. Gaps have one of their own, from being bridged."""
    named = [
        f"{fault.kind} at {frame_span(fault.start, fault.end)}" for fault in faults if fault.kind != "gap"
    ]
    if not named:
        return ()
    more = f" and {len(named) - _NAMED_FAULTS} more" if len(named) > _NAMED_FAULTS else ""
    return (
        f"The source has faults, which Repair mends. By frame: {', '.join(named[:_NAMED_FAULTS])}{more}.",
    )


def _with_level_shoulders(motion: Motion) -> Motion:
    """With collar bones raised that hang lower throughout than a person's, as a capture's calibration leaves them."""
    outward = np.array([LEFT, -LEFT])
    heights = quaternions.rotate(motion.rotations[:, COLLARS], outward)[..., 1]
    droop = -np.median(np.arcsin(heights.clip(-1, 1)), axis=0)
    lift = (droop - _DEEPEST_DROOP).clip(0)[:, None] * np.array([FORWARD, -FORWARD])
    if not lift.any():
        return motion
    arms_on_chest = quaternions.multiply(motion.rotations[:, COLLARS], motion.rotations[:, SHOULDERS])
    collars = quaternions.turned(motion.rotations[:, COLLARS], lift)
    rotations = motion.rotations.copy()
    rotations[:, COLLARS] = collars
    rotations[:, SHOULDERS] = quaternions.multiply(quaternions.inverse(collars), arms_on_chest)
    return replace(motion, rotations=rotations)


def _finished(motion: Motion, character: Body | None, plant: bool) -> Motion:
    """On the character's body. Each stretch between cuts is finished alone, so that no foot is held across one."""
    stretches = between_cuts(motion) if motion.stride is None else []
    parts = [motion[stretch] for stretch in stretches] if len(stretches) > 1 else [motion]
    body = character or Proportions(OFFSETS)
    return _joined([finish(part, CAPTURED, body, plant=plant) for part in parts])


def _unplanted_on(frames: Frames, planted: Motion, unplanted: Motion) -> Motion:
    """The planted motion, fading into the other around these frames. A loop changes whole, to keep its seam."""
    if planted.stride is not None:
        return unplanted
    kept = freedom(frames[:, None], _UNPLANTING_SECONDS * planted.fps)
    return replace(
        planted,
        root=unplanted.root + kept * (planted.root - unplanted.root),
        rotations=quaternions.slerp(unplanted.rotations, planted.rotations, kept[..., None]),
        contacts=contacts_of(planted) & (kept == 1),
    )


def _better_unplanted(source: Motion, found: list[Mismatch]) -> tuple[Frames, list[str]]:
    """The frames on which the source is under the floor or planting changes the move, and notes on them."""
    lowest_foot = source.positions[:, CONTACT_JOINTS, 1].min(1)
    underground = lasting(lowest_foot < -_UNDER_THE_FLOOR_METRES, source.fps)
    changed = np.zeros(len(source), bool)
    for mismatch in found:
        if mismatch.follows_feet:
            changed |= mismatch.frames & ~underground
    notes = []
    if underground.any():
        notes.append(f"The feet go under the floor on {frame_ranges(underground)}, as they do in the source.")
    if changed.any():
        notes.append(
            f"The feet are not planted on {frame_ranges(changed)}, where that would change the move."
        )
    return underground | changed, notes


def _with_fingers_above_floor(motion: Motion) -> Motion:
    """With hands laid on the floor where they would point into it. One that is well under it is in water."""
    submerged = motion.positions[..., 1] < -_SUBMERGED_METRES
    return with_hands_on_ground(motion, LEVEL_GROUND, Goals.none(), frozen=submerged)


def _mismatches(source: Motion, result: Motion, character: Body | None) -> list[Mismatch]:
    """What is unlike the source, but for arms that are meant to be, on a body of another build."""
    if character is not None and (character.volumes or character.arm_spacing):
        arms = np.tile(source.skeleton.mask(["arms"]), (len(source), 1))
        result = result.patched(source, arms, np.zeros(len(source), bool))
    return mismatches(source, result)


def retarget(motion: Motion, character: Body | None, plant: bool = True) -> Motion:
    """The motion on the character, or on the default body. Its notes name whatever is unlike the source."""
    source = _with_level_shoulders(_without_gaps(motion))
    result = _finished(source, character, plant)
    found = _mismatches(source, result, character)
    if plant:
        frames, notes = _better_unplanted(source, found)
        if frames.any():
            result = _unplanted_on(frames, result, _finished(source, character, plant=False)).with_notes(
                *notes
            )
            found = _mismatches(source, result, character)
        result = _with_fingers_above_floor(result)
    unlike = [f"The {each.part} is unlike the source's on {frame_ranges(each.frames)}." for each in found]
    return result.with_notes(*unlike, *misreading_notes(source))
