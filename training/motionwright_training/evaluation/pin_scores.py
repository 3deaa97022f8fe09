"""How near the sampler alone comes to pins on held-out clips. The final solve then has the rest to close."""

from collections.abc import Callable, Sequence

import numpy as np

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.body.skeleton import BODY_PARTS, JOINTS, SHOULDERS, WRISTS, joint_index
from motionwright.pins.goals import Goals
from motionwright.pins.pin import KeyPose, Pin
from motionwright.sampling.model import TextModel
from motionwright.sampling.sampler import sample
from motionwright.sampling.schedule import Schedule
from motionwright.sampling.steering import PinSteering

from ..geometry import LEFT
from .measures import CENTIMETRES_A_METRE, jerk, skate
from .text_scores import Example

_CLIP_SECONDS = 5
_PIN_SECONDS = (1.0, 2.25, 3.5, 4.75)
_REACH_SECONDS = (2.25, 4.75)
"""Far enough apart for an arm to get from one made-up place to the next."""
_WAYPOINT_SECONDS = 0.75
_LEAD_IN_SECONDS = 0.4
_REACH_METRES = 0.45
"""From the shoulder: most of the arm's length."""
_REACH_DIRECTIONS = ((-0.3, -1, 0), (1, 1, 1))
"""The corners of the box that a left arm's direction is drawn from: in front or beside, and a little across."""
_CHEST = joint_index("spine3")

Pinning = Callable[[Motion, Motion, np.random.Generator], Sequence[Pin | KeyPose]]
"""From a clip, and another of a different action, to pins."""


def _frames(seconds: Sequence[float], motion: Motion) -> list[int]:
    return [round(second * motion.fps) for second in seconds]


def _wrists(motion: Motion, _other: Motion, rng: np.random.Generator) -> list[Pin]:
    frames = _frames(_PIN_SECONDS, motion)
    wrists = rng.choice(WRISTS, len(frames))
    return [
        Pin(JOINTS[wrist], frame, motion.positions[frame, wrist])
        for frame, wrist in zip(frames, wrists, strict=True)
    ]


def _reaches(motion: Motion, _other: Motion, rng: np.random.Generator) -> list[Pin]:
    """Wrist pins at places that the clip does not go to."""
    frames = _frames(_REACH_SECONDS, motion)
    pins = []
    for frame, side in zip(frames, rng.integers(2, size=len(frames)), strict=True):
        outwards = 1 if side == LEFT else -1
        direction = rng.uniform(*_REACH_DIRECTIONS) * (outwards, 1, 1)
        in_chest_axes = _REACH_METRES * direction / np.linalg.norm(direction)
        reach = quaternions.rotate(motion.world_rotations[frame, _CHEST], in_chest_axes)
        pins.append(Pin(JOINTS[WRISTS[side]], frame, motion.positions[frame, SHOULDERS[side]] + reach))
    return pins


def _key_poses(motion: Motion, _other: Motion, _rng: np.random.Generator) -> list[KeyPose]:
    return [KeyPose(frame, motion[frame : frame + 1]) for frame in _frames((0, *_PIN_SECONDS), motion)]


def _path(motion: Motion, _other: Motion, _rng: np.random.Generator) -> list[Pin]:
    apart = round(_WAYPOINT_SECONDS * motion.fps)
    return [Pin("pelvis", frame, motion.root[frame], axes="xz") for frame in range(apart, len(motion), apart)]


def _tracked_legs(motion: Motion, _other: Motion, _rng: np.random.Generator) -> list[KeyPose]:
    return [KeyPose(0, motion, joints=[JOINTS[joint] for joint in BODY_PARTS["lower_body"]])]


def _lead_in(_motion: Motion, other: Motion, _rng: np.random.Generator) -> list[KeyPose]:
    return [KeyPose(0, other[: round(_LEAD_IN_SECONDS * other.fps)])]


_KINDS: dict[str, Pinning] = {
    "wrists": _wrists,
    "made-up reaches": _reaches,
    "key poses": _key_poses,
    "path": _path,
    "tracked legs": _tracked_legs,
    "lead-in": _lead_in,
}


def _miss(motion: Motion, pin: Pin | KeyPose) -> float:
    """The distance from a pin along its axes, or the mean distance from a key pose's joints."""
    if isinstance(pin, Pin):
        gap = motion.positions[pin.frame, joint_index(pin.joint)] - np.asarray(pin.position)
        pinned_axes = [axis in pin.axes for axis in "xyz"]
        return float(np.linalg.norm(gap[pinned_axes]))
    joints = [joint_index(joint) for joint in pin.joints or JOINTS]
    gaps = motion.positions[pin.frame : pin.last + 1] - pin.pose.positions
    return float(np.linalg.norm(gaps[:, joints], axis=-1).mean())


def pin_scores(
    model: TextModel, schedule: Schedule, examples: Sequence[Example], count: int
) -> dict[str, float]:
    """The table's rows, from one example of each take that is long enough, up to `count`."""
    frames = model.frames(_CLIP_SECONDS)
    by_take = {example.take: example for example in examples if len(example.motion) >= frames}
    chosen = list(by_take.values())[:count]
    if not chosen:
        return {}
    prompts = [example.text for example in chosen]
    real = [example.motion[:frames].at_origin() for example in chosen]
    others = [real[number - len(real) // 2] for number in range(len(real))]

    rng = np.random.default_rng(0)
    scores = {}
    made: list[Motion] = []
    for name, pinning in _KINDS.items():
        pins = [pinning(motion, other, rng) for motion, other in zip(real, others, strict=True)]
        steering = PinSteering(model, [Goals.of(its_pins) for its_pins in pins], frames)
        motions = sample(model, prompts, frames, range(len(real)), schedule, steering)
        misses = [
            _miss(motion, pin) for motion, its_pins in zip(motions, pins, strict=True) for pin in its_pins
        ]
        scores[f"Pin error, {name}, cm"] = CENTIMETRES_A_METRE * float(np.mean(misses))
        made += motions
    scores["Skate with pins, cm/s"] = float(np.mean([skate(motion.positions, model.fps) for motion in made]))
    scores["Jerk with pins, m/s³"] = float(np.mean([jerk(motion.positions, model.fps) for motion in made]))
    return scores
