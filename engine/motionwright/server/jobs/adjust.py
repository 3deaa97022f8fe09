"""Adjusting an action in Blender, and making others like it."""

from dataclasses import replace

import numpy as np

from ...adjusting.adjust import adjust
from ...adjusting.adjustment import Adjustment
from ...body.motion import Motion
from ...directing.directions import Direction, goals_and_scene
from ...engine import Engine
from ...progress import Progress
from ...rigs.channels import OBJECT
from ...rigs.character import Character
from ...rigs.keyframes import KeyingOptions, key_changes, key_motion
from ...rigs.samples import Samples
from ...wire import adjust as wire
from ...wire.generate import Pin, ShotReply, Take
from ...wire.rig import RootMotion
from ..directions import directions
from ..hand_edits import body_bones, kept_of
from ..loops import as_loop, with_closing_frame
from ..takes import miss_messages, pin_check
from . import served

_NEARLY_MET_METRES = 0.03
"""A pin that an action misses by more, or by more than the angle below, was meant for another action."""
_NEARLY_MET_RADIANS = 0.2
_LEAST_MOVE = 1e-4
"""A matrix or a quaternion that changes by less keeps still."""


def _met_directions(character: Character, pins: list[Pin], motion: Motion) -> list[Direction]:
    """The directions of the pins that the motion meets already."""

    def is_met(direction: Direction) -> bool:
        is_loop = motion.stride is not None
        goals, _scene = goals_and_scene([direction], len(motion), motion.fps, character.offsets, is_loop)
        errors = abs(goals.errors(motion))
        return bool(
            (errors[:, :3] < _NEARLY_MET_METRES).all() and (errors[:, 3:] < _NEARLY_MET_RADIANS).all()
        )

    return list(filter(is_met, directions(character, pins, motion)))


def _moves(values: np.ndarray) -> bool:
    return bool((np.ptp(np.nan_to_num(values), axis=0) > _LEAST_MOVE).any())


def _root_motion(character: Character, samples: Samples) -> RootMotion:
    """What carries the travel of the sampled action."""
    root = character.calibration.bones.get("root")
    if _moves(samples.T_world_armature):
        return "object"
    return "root" if root is not None and _moves(samples.matrix(root)) else "hips"


def _adjustment(asked: wire.Adjustment, character: Character) -> Adjustment:
    first, last = asked["trim"]
    amounts = asked["amounts"] | {"travel_speed": asked["amounts"]["travel_speed"] / character.scale}
    return Adjustment(
        **amounts, mirror=asked["mirror"], trim=(first, last), start=asked["start"], end=asked["end"]
    )


def adjust_action(engine: Engine, request: wire.AdjustRequest, progress: Progress) -> wire.AdjustReply:
    """New curves for the body. Its travel stays on whatever carried it."""
    character = Character.from_message(request["rig"])
    samples = Samples.from_message(request["pose"])
    adjustment = _adjustment(request["adjustment"], character)
    before = character.read(samples)
    has_own_fingers = before.hands is not None and (adjustment.mirror or _moves(before.hands))
    if not has_own_fingers:
        before = replace(before, hands=None)
    if request["loop"]:
        before = as_loop(before)

    adjusted = adjust(before, adjustment, _met_directions(character, request["pins"], before), character)
    motion = adjusted.motion
    keying = KeyingOptions(_root_motion(character, samples), tolerance=request["tolerance"])
    keyframes = key_motion(character, motion, keying, with_rest_of_rig=False, pins=adjusted.goals)
    frames = adjusted.source_frames
    return {
        "take": Take(
            curves=keyframes.to_message(),
            misses=miss_messages(character, motion),
            notes=list(keyframes.notes),
        ),
        "source_frames": np.append(frames, len(before)) if keyframes.cyclic else frames,
        "body_channels": [
            [character.armature.names[channel.bone], channel.path]
            for channel in keyframes.decided
            if channel.bone != OBJECT
        ],
        "check": pin_check(character, request["pins"], keying.tolerance),
    }


def like(engine: Engine, request: wire.LikeRequest, progress: Progress) -> ShotReply:
    """Curves over all the sampled frames for each variation."""
    character = Character.from_message(request["rig"])
    samples = Samples.from_message(request["pose"])
    before = character.read(samples)
    if request["loop"]:
        before = as_loop(before)
    kept = kept_of(character, request.get("edits"))

    motions = engine.more_like(
        before,
        request["prompt"],
        request["count"],
        request["seed"],
        strength=request["strength"],
        pins=[*_met_directions(character, request["pins"], before), *kept.pins],
        keep=kept.mask_of(before),
        body=character,
        model=request["model"],
        progress=progress,
    )

    takes = []
    for motion in motions:
        after = with_closing_frame(motion) if request["loop"] else motion
        curves = key_changes(character, after, samples).to_message()
        takes.append(Take(curves=curves, misses=miss_messages(character, motion), notes=list(motion.notes)))
    return {"takes": takes, "check": pin_check(character, request["pins"], None)}


def name_body_bones(
    engine: Engine, request: wire.BodyBonesRequest, progress: Progress
) -> wire.BodyBonesReply:
    character = Character.from_message(request["rig"])
    return {"bones": [character.armature.names[bone] for bone in body_bones(character)]}


JOBS = served(wire.ADJUST, adjust_action) | served(wire.LIKE, like) | served(wire.BODY_BONES, name_body_bones)
