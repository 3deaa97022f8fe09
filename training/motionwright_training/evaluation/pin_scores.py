"""How near the sampler alone comes to pins on held-out clips. The final solve then has the rest to close."""

from collections.abc import Callable, Sequence

import numpy as np

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.body.skeleton import BODY_PARTS, JOINTS, SHOULDERS, WRISTS
from motionwright.pins.goals import Goals
from motionwright.pins.pin import KeyPose, Pin
from motionwright.sampling.conversion import to_motions
from motionwright.sampling.model import TextModel
from motionwright.sampling.sampler import sample
from motionwright.sampling.schedule import Schedule
from motionwright.sampling.steering import PinSteering

from .measures import jerk, skate
from .text_scores import Example

FRAMES = 100
_SPREAD = [20, 45, 70, 95]
_CHEST, _REACH = JOINTS.index("spine3"), 0.45

Pinning = Callable[[Motion, Motion, np.random.Generator], Sequence[Pin | KeyPose]]
"""From a clip, and another of a different action, to pins."""


def _wrists(motion: Motion, _other: Motion, rng: np.random.Generator) -> list[Pin]:
    return [
        Pin(JOINTS[j], frame, motion.positions[frame, j])
        for frame, j in zip(_SPREAD, rng.choice(WRISTS, 4), strict=True)
    ]


def _reaches(motion: Motion, _other: Motion, rng: np.random.Generator) -> list[Pin]:
    """Anywhere in front of or beside a shoulder, within the arm's reach."""
    pins = []
    for frame, side in zip(_SPREAD[1::2], rng.integers(2, size=2), strict=True):
        way = rng.uniform((-0.3, -1, 0), (1, 1, 1)) * (1 - 2 * side, 1, 1)
        reach = quaternions.rotate(motion.world_rotations[frame, _CHEST], _REACH * way / np.linalg.norm(way))
        pins.append(Pin(JOINTS[WRISTS[side]], frame, motion.positions[frame, SHOULDERS[side]] + reach))
    return pins


def _keys(motion: Motion, _other: Motion, _rng: np.random.Generator) -> list[KeyPose]:
    return [KeyPose(frame, motion[frame : frame + 1]) for frame in (0, *_SPREAD)]


def _path(motion: Motion, _other: Motion, _rng: np.random.Generator) -> list[Pin]:
    return [Pin("pelvis", frame, motion.root[frame], axes="xz") for frame in range(15, FRAMES, 15)]


def _tracked(motion: Motion, _other: Motion, _rng: np.random.Generator) -> list[KeyPose]:
    return [KeyPose(0, motion, joints=[JOINTS[joint] for joint in BODY_PARTS["lower_body"]])]


def _lead_in(_motion: Motion, other: Motion, _rng: np.random.Generator) -> list[KeyPose]:
    return [KeyPose(0, other[:8])]


_KINDS: dict[str, Pinning] = {
    "wrists": _wrists,
    "made-up reaches": _reaches,
    "key poses": _keys,
    "path": _path,
    "tracked legs": _tracked,
    "lead-in": _lead_in,
}


def _miss(motion: Motion, pin: Pin | KeyPose) -> float:
    if isinstance(pin, Pin):
        gap = motion.positions[pin.frame, JOINTS.index(pin.joint)] - np.asarray(pin.position)
        return float(np.linalg.norm(gap * [axis in pin.axes for axis in "xyz"]))
    joints = [JOINTS.index(joint) for joint in pin.joints or JOINTS]
    gaps = motion.positions[pin.frame : pin.last + 1] - pin.pose.positions
    return float(np.linalg.norm(gaps[:, joints], axis=-1).mean())


def pin_scores(
    model: TextModel, schedule: Schedule, examples: Sequence[Example], count: int
) -> dict[str, float]:
    """On one example of each take that is long enough, up to `count`."""
    by_take = {example.take: example for example in examples if len(example.motion) >= FRAMES}
    chosen = list(by_take.values())[:count]
    if not chosen:
        return {}
    real = [example.motion[:FRAMES].at_origin() for example in chosen]
    prompts = [example.text for example in chosen]
    scores, made, rng = {}, [], np.random.default_rng(0)
    for name, pinning in _KINDS.items():
        pins = [pinning(motion, real[i - len(real) // 2], rng) for i, motion in enumerate(real)]
        steering = PinSteering(model, [Goals.of(some) for some in pins], FRAMES)
        motions = to_motions(sample(model, prompts, FRAMES, range(len(real)), schedule, steering))
        misses = [_miss(motion, pin) for motion, some in zip(motions, pins, strict=True) for pin in some]
        scores[f"Pin error, {name}, cm"] = 100 * float(np.mean(misses))
        made += [motion.positions for motion in motions]
    scores["Skate with pins, cm/s"] = float(np.mean([skate(clip) for clip in made]))
    scores["Jerk with pins, m/s³"] = float(np.mean([jerk(clip) for clip in made]))
    return scores
