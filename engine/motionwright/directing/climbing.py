"""Loops that climb a ladder or stairs.

A model's climb gives the posture. Its hands and feet drift, so they are planned here, on evenly spaced rungs or
treads, and handed to the finish as goals. A cycle starts as the left foot lands.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.mirroring import mirrored
from ..body.motion import Motion
from ..body.skeleton import FORWARD, LEFT, PELVIS, SIDES, UP
from ..pins.goals import Goals
from ..pins.pin import Pin

Phases = Float[np.ndarray, " frames"]

_LADDER = re.compile(
    r"\bladders?\b|\bclimb\w* (up |down )?(an? |the )?(wall|cliff|rope|rock)|\bclimb(s|ing)?( up| down)?\W*$",
    re.I,
)
_STAIRS = re.compile(r"\b((up|down)?stairs?|stair(case|way)s?|(up|down) (the |some )?steps)\b", re.I)
_DOWNWARDS = re.compile(r"\b(down|downstairs|descend\w*)\b", re.I)
_HURRIED = re.compile(r"\b(run\w*|jog\w*|sprint\w*|fast|quick\w*|hurr\w*)\b", re.I)
_HURRIED_SHARE = 0.6
"""Of the usual time for a cycle."""
_LEAST_RISE_METRES = 0.1
"""A loop that gains less in a cycle is level."""
_SURGE_SHARE = 0.05
"""Of a step's rise, by which the hips get ahead as a leg pushes."""
_SWAY_METRES = 0.025
"""Towards the foot that bears the weight."""


@dataclass(frozen=True)
class Reach:
    """How a pair of hands or feet goes from hold to hold."""

    joint: str
    base: str
    """The joint that its limb hangs from."""
    place: tuple[float, float, float]
    """The left one's from a human's pelvis, halfway through its hold."""
    held_share: float
    """Of a cycle."""
    lands_at: float
    """The left one's phase. The right is half a cycle later."""
    arc: tuple[float, float, float]
    """How far it bulges from the straight way between two holds, to clear what lies between."""


@dataclass(frozen=True)
class Climb:
    stride: tuple[float, float, float]
    """Two rungs or treads."""
    cycle_seconds: float
    feet: Reach
    hands: Reach | None = None


_LADDER_FEET = Reach("ankle", "hip", (0.11, -0.66, 0.17), 0.58, 0.0, (0.0, 0.03, -0.13))
_LADDER_HANDS = Reach("wrist", "shoulder", (0.21, 0.52, 0.31), 0.55, 0.45, (0.02, 0.0, -0.08))
_UP_A_LADDER = Climb((0.0, 0.56, 0.0), 1.4, _LADDER_FEET, _LADDER_HANDS)
_DOWN_A_LADDER = replace(_UP_A_LADDER, stride=(0.0, -0.56, 0.0))
_UP_STAIRS = Climb(
    (0.0, 0.34, 0.56), 1.2, Reach("ankle", "hip", (0.09, -0.775, -0.03), 0.6, 0.0, (0.0, 0.15, -0.04))
)
_DOWN_STAIRS = Climb(
    (0.0, -0.34, 0.56), 1.1, Reach("ankle", "hip", (0.09, -0.765, -0.04), 0.6, 0.0, (0.0, 0.13, 0.05))
)


def climb_in(prompt: str) -> Climb | None:
    """The ladder or stairs that the prompt names."""
    is_downwards = bool(_DOWNWARDS.search(prompt))
    if _STAIRS.search(prompt):
        climb = _DOWN_STAIRS if is_downwards else _UP_STAIRS
    elif _LADDER.search(prompt):
        climb = _DOWN_A_LADDER if is_downwards else _UP_A_LADDER
    else:
        return None
    if _HURRIED.search(prompt):
        return replace(climb, cycle_seconds=climb.cycle_seconds * _HURRIED_SHARE)
    return climb


def is_climbing(motion: Motion) -> bool:
    return motion.stride is not None and abs(motion.stride[1]) > _LEAST_RISE_METRES


def _left_foot_leading(take: Motion, climb: Climb) -> Motion:
    """The take's pose with its feet furthest apart along the climb, facing the front, and mirrored if need be."""
    left, right = take.skeleton.ankles
    apart = ((take.positions[:, left] - take.positions[:, right]) * climb.stride).sum(-1)
    middle = slice(len(take) // 4, None)
    frame = middle.start + int(abs(apart[middle]).argmax())
    pose = take[frame : frame + 1].at_origin()
    return pose if apart[frame] > 0 else mirrored(pose)


def climbing_loop(take: Motion, climb: Climb, frames: int) -> Motion:
    """A loop of whole cycles that swings between the take's best pose and its mirror image, with no holds yet."""
    cycles = max(1, round(frames / take.fps / climb.cycle_seconds))
    phases = cycles * np.arange(frames) / frames
    pose = _left_foot_leading(take, climb)
    to_the_right = (1 - np.cos(2 * np.pi * phases)) / 2
    rotations = quaternions.slerp(pose.rotations, mirrored(pose).rotations, to_the_right[:, None, None])

    travelled = phases - _SURGE_SHARE / 2 * np.sin(4 * np.pi * phases)
    sway = _SWAY_METRES * np.sin(2 * np.pi * phases)
    root = travelled[:, None] * climb.stride + sway[:, None] * LEFT
    # The lower foot starts on the floor.
    first_holds = [_track(climb.feet, side, np.zeros(1), np.array(climb.stride))[0] for side in range(2)]
    ankle_height = take.rest_positions[take.skeleton.ankles[0], 1]
    root += (ankle_height - min(hold[0, 1] for hold in first_holds)) * UP
    return Motion(root, rotations, take.fps, offsets=take.offsets, stride=cycles * np.array(climb.stride))


def _track(
    reach: Reach, side: int, phases: Phases, stride: Float[np.ndarray, " 3"]
) -> tuple[Float[np.ndarray, "frames 3"], Bool[np.ndarray, " frames"]]:
    """A hand's or foot's places from where the pelvis starts, and where it holds. The left side is 0."""
    lands_at = reach.lands_at + side / 2
    cycle, within = np.divmod(phases - lands_at, 1)
    swing = ((within - reach.held_share) / (1 - reach.held_share)).clip(0)
    along = lands_at + reach.held_share / 2 + cycle + smoothstep(swing)
    beside = np.array(reach.place) + np.sin(np.pi * swing[:, None]) ** 2 * reach.arc
    outwards = LEFT if side == 0 else -LEFT
    return along[:, None] * stride + beside * (outwards + UP + FORWARD), swing == 0


def with_holds(loop: Motion, prompt: str) -> tuple[Motion, Goals]:
    """A loop from `climbing_loop` with its feet's contacts, and the goals that put its limbs on their holds."""
    climb = climb_in(prompt)
    assert climb is not None and loop.stride is not None
    cycles = round(loop.stride[1] / climb.stride[1])
    phases = cycles * np.arange(len(loop)) / len(loop)
    stride = loop.stride / cycles

    pins = []
    contacts = []
    for side, side_name in enumerate(SIDES):
        places, is_held = _track(_on_body(climb.feet, loop), side, phases, stride)
        pins.append(Pin(f"{side_name}_ankle", 0, loop.root[0] + places, quaternions.IDENTITY))
        contacts += [is_held, is_held]
        if climb.hands:
            places, _is_held = _track(_on_body(climb.hands, loop), side, phases, stride)
            pins.append(Pin(f"{side_name}_wrist", 0, loop.root[0] + places))
    return replace(loop, contacts=np.column_stack(contacts)), Goals.of(pins)


def _on_body(reach: Reach, loop: Motion) -> Reach:
    """The reach from this body's own shoulder or hip, in proportion to its limb."""
    skeleton = loop.skeleton
    joints = [PELVIS, skeleton.index(f"left_{reach.base}"), skeleton.index(f"left_{reach.joint}")]
    pelvis, base, end = loop.rest_positions[joints]
    human_pelvis, human_base, human_end = (skeleton.lineage @ skeleton.offsets)[joints]
    scale = np.linalg.norm(end - base) / np.linalg.norm(human_end - human_base)
    place = base - pelvis + scale * (reach.place - (human_base - human_pelvis))
    return replace(reach, place=tuple(place))
