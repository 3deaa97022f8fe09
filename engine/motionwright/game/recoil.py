"""A body's recoil from a blow. A game needs it on the first frame, from the side that was named, in any stance.

A model's reactions are slow to start and all go one way, so the recoil is laid over the idle, or over a take that
goes on to stagger or fall. Each part of the body is thrown a little after the one that was struck.
"""

import re
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.arrays import cross
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import FORWARD, LEFT, UP
from ..body.twisting import bent
from ..finishing.fitting import Body
from .legs import on_the_feet_of

SECONDS = 0.85
"""From the blow until the body has recovered."""

_STRUCK = re.compile(
    r"\b((get|gets|getting|got|be|is|being) (hit|shot|punched|struck|slapped|kicked|stabbed|hurt)"
    r"|(tak\w+|from|to) (an? )?(\w+ )?(hit|blow|damage)|hit react\w*|flinch\w*"
    r"|(head|chest|body|stomach) hit)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"\b(then|and|stagger\w*|stumbl\w*|step\w*|fall\w*|fell|die\w*|dying|dead|death|collaps\w*|knock\w*|drop\w*"
    r"|clutch\w*|kneel\w*|lying|prone|down|leg|knee|foot|shield|block\w*)\b",
    re.IGNORECASE,
)
_NEXT_CLAUSE = re.compile(r",? (?:and then|then|and) |, ", re.IGNORECASE)
_PUSHES = (
    (re.compile(r"\bleft\b", re.IGNORECASE), -LEFT),
    (re.compile(r"\bright\b", re.IGNORECASE), LEFT),
    (re.compile(r"\b(behind|(the|his|her|their) (back|rear))\b", re.IGNORECASE), FORWARD),
)
"""Words for where a blow comes from, and the way that it pushes. Without any it comes from the front."""
_STRENGTHS = (
    (re.compile(r"\b(hard|heav\w+|big|strong\w*|powerful\w*)\b", re.IGNORECASE), 1.4),
    (re.compile(r"\b(light\w*|small|slight\w*|weak\w*)\b", re.IGNORECASE), 0.6),
)


@dataclass(frozen=True)
class Throw:
    """How one joint is thrown."""

    joint: str
    degrees: float
    """Of its tilt along the push. Less than zero, it is left behind."""
    peak_seconds: float
    twist_degrees: float = 0.0


_HEAD_THROWS = (
    Throw("head", 20, 0.07, 20),
    Throw("neck", 15, 0.08, 12),
    Throw("spine3", 7, 0.12, 5),
    Throw("spine2", 6, 0.14, 4),
    Throw("spine1", 4, 0.17, 3),
)
_CHEST_THROWS = (
    Throw("spine1", 9, 0.1, 5),
    Throw("spine2", 9, 0.09, 6),
    Throw("spine3", 4, 0.08, 5),
    Throw("neck", -22, 0.05),
    Throw("neck", 12, 0.2),
    Throw("head", -8, 0.06, -6),
)
_BELLY_THROWS = (
    Throw("pelvis", -8, 0.12),
    Throw("spine1", -13, 0.12, 3),
    Throw("spine2", -13, 0.14, 3),
    Throw("spine3", -8, 0.16),
    Throw("head", 14, 0.08),
)
_PARTS = (
    (re.compile(r"\b(head\w*|face|jaw|chin|nose|slapped)\b", re.IGNORECASE), _HEAD_THROWS, 0.05),
    (re.compile(r"\b(stomach|belly|gut|abdomen|groin)\b", re.IGNORECASE), _BELLY_THROWS, 0.11),
    (re.compile(""), _CHEST_THROWS, 0.07),
)
"""Words for a part of the body, how the body is thrown by a blow there, and the metres that the hips give."""

_ARM_THROWS = (("shoulder", 12, 0.11), ("elbow", 13, 0.15))
"""Free arms trail behind the chest, so they swing towards the blow: joint, degrees and seconds to the peak."""
_ARM_SPREAD = np.radians(14)
"""Free arms also fly out from the sides."""
_JOINED_HANDS_METRES = 0.4
"""Hands that are nearer each other may hold one thing, and go with the chest."""
_OFF_CENTRE = (-1.0, -0.5, 0.5, 1.0)
"""Shares of the twist, of which the seed picks one."""
_HIPS_PEAK_SECONDS = 0.18
"""The hips are the heaviest part, and go last."""
_SINK_METRES = 0.045
"""By which the knees give."""
_RETURN_PACE = 0.6
"""A body comes back more slowly than it was thrown."""
_RECOVERING_SHARE = 0.5
"""Of the time, at its end, in which whatever is left of the recoil fades."""


@dataclass(frozen=True, eq=False)
class Blow:
    push: Float[np.ndarray, " 3"]
    throws: tuple[Throw, ...]
    hips_metres: float
    strength: float
    sequel: str
    """The prompt for what the body goes on to do. It is empty if the recoil is all."""


def blow_in(prompt: str) -> Blow | None:
    """The blow that the body takes at the start of the prompt."""
    struck = _NEXT_CLAUSE.split(prompt, maxsplit=1)[0]
    if not _STRUCK.search(struck):
        return None
    push = next((push for words, push in _PUSHES if words.search(struck)), -FORWARD)
    throws, hips_metres = next((throws, metres) for words, throws, metres in _PARTS if words.search(struck))
    strength = next((strength for words, strength in _STRENGTHS if words.search(struck)), 1.0)
    return Blow(push, throws, hips_metres, strength, _sequel(prompt))


def _sequel(prompt: str) -> str:
    if not _GOES_ON.search(prompt):
        return ""
    first, *rest = _NEXT_CLAUSE.split(prompt, maxsplit=1)
    return rest[0] if rest and not _GOES_ON.search(first) else prompt


def with_recoil(motion: Motion, blow: Blow, seed: int, body: Body) -> Motion:
    """The motion, which faces the front, struck on its first frame. Its first and last poses stay as they are."""
    seconds = np.arange(len(motion)) / motion.fps
    duration = min(SECONDS, seconds[-1])
    recovering = smoothstep((1 - seconds / duration) / _RECOVERING_SHARE)

    def pulse(peak_seconds: float) -> Float[np.ndarray, "frames 1"]:
        """A critically damped spring's answer to a kick, with a height of the blow's strength."""
        rise = seconds / peak_seconds
        rise = np.minimum(rise, 1 + _RETURN_PACE * (rise - 1))
        return (blow.strength * rise * np.exp(1 - rise) * recovering)[:, None]

    skeleton = motion.skeleton
    along_push = cross(UP, blow.push)
    # A blow from the side turns the face away from it. One from the front or the back lands a little off centre.
    twist = blow.push[0] or np.random.default_rng(seed).choice(_OFF_CENTRE)
    turns = np.zeros((*motion.rotations.shape[:2], 3))
    for throw in blow.throws:
        turn = np.radians(throw.degrees * along_push + throw.twist_degrees * twist * UP)
        turns[:, skeleton.index(throw.joint)] += pulse(throw.peak_seconds) * turn
    left_wrist, right_wrist = motion.positions[0, skeleton.wrists]
    if np.linalg.norm(left_wrist - right_wrist) > _JOINED_HANDS_METRES:
        # The arm on the far side from the blow has the body in its way, and only hangs.
        swings = (np.array([LEFT, -LEFT]) * blow.push).sum(-1, keepdims=True) <= 0
        for name, degrees, peak_seconds in _ARM_THROWS:
            swing = pulse(peak_seconds) * np.radians(degrees) * along_push
            turns[:, skeleton.pair(name)] += swing[:, None] * swings
        trunk_turn = turns[:, list(skeleton.parts["spine"])].sum(1, keepdims=True)
        turns[:, skeleton.pair("shoulder")] -= trunk_turn * ~swings
        outwards = np.array([FORWARD, -FORWARD])
        turns[:, skeleton.pair("shoulder")] += pulse(_HIPS_PEAK_SECONDS)[:, None] * _ARM_SPREAD * outwards

    shift = pulse(_HIPS_PEAK_SECONDS) * (blow.hips_metres * blow.push - _SINK_METRES * UP)
    return on_the_feet_of(motion, bent(motion, turns).moved(shift=shift), body.toe_length)
