"""Looks, level eyes, impacts, abrupt blocks and crowds, each with and without, on three builds of character.

python -m benchmarks.acting
"""

import time
from collections.abc import Callable
from itertools import combinations
from unittest.mock import patch

import numpy as np

from examples.studio import addon
from motionwright import Block, Engine, LookAt, Motion, Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import ANKLES, HEAD, LINEAGE, SHOULDERS, WRISTS
from motionwright.directing.acting.head_turns import gaze_of
from motionwright.directing.acting.looking import degrees_off
from motionwright.directing.acting.props.stances import arm_length, body_size
from motionwright.directing.phases import from_phase
from motionwright.finishing.fitting import as_body
from motionwright.rigs.character import Character
from motionwright_training.evaluation.measures import jerk, skate

from .rig_scenes import open_rig
from .skins import character_in_scene

RIGS = ("ue_quaternius_male.glb", "kaykit_knight.glb", "mmd_gene.blend")
"""Muscular; squat with a huge head; and slight."""

_FPS = 30
_SEEDS = range(3)
_LEVEL_PROMPTS = (
    "stand idle",
    "stand and listen",
    "talk",
    "wait for a bus",
    "walk",
    "cross the arms",
    "shrug",
    "jog",
)
_SUNKEN_DEGREES = -20
_CROWD = 10
_ENGINE = Engine()

Measure = Callable[[Motion], dict[str, float]]


def _speeds(motion: Motion, joint: int) -> np.ndarray:
    """Those with which the joint arrives at each frame."""
    return np.r_[0, np.linalg.norm(np.diff(motion.positions[:, joint], axis=0), axis=1)] * motion.fps


def _row(
    title: str, bodies: list[Character], make: Callable[[Character, int], Motion], measure: Measure
) -> None:
    """Prints each figure's median and range over the bodies and the seeds."""
    make(bodies[0], 0)
    takes = []
    for body in bodies:
        for seed in _SEEDS:
            start = time.process_time()
            motion = make(body, seed)
            seconds = time.process_time() - start
            usual = {"skate cm/s": skate(motion.positions, _FPS), "jerk": jerk(motion.positions, _FPS)}
            takes.append(measure(motion) | usual | {"CPU s": seconds})
    cells = []
    for name in takes[0]:
        least, median, most = np.quantile([take[name] for take in takes], [0, 0.5, 1])
        cells.append(f"{name} {median:.3g} ({least:.3g} to {most:.3g})")
    print(f"{title}: {'; '.join(cells)}", flush=True)


def _look_for(offsets: np.ndarray) -> LookAt:
    """At something that passes on the left, at the height of the head."""
    height = (LINEAGE @ offsets)[HEAD, 1]
    return LookAt(np.linspace((4, height, 1), (3, height, 3), 21), 50)


def looks(bodies: list[Character]) -> None:
    def measure(motion: Motion) -> dict[str, float]:
        gaze = gaze_of(motion)
        steps = np.degrees(np.arccos((gaze[1:] * gaze[:-1]).sum(1).clip(-1, 1)))
        headings = np.degrees(np.arctan2(gaze[:, 0], gaze[:, 2]))
        return {
            "worst degrees off": degrees_off(motion, _look_for(motion.offsets)).max(),
            "heading at frame 20": abs(headings[20]),
            "peak degrees/s": steps.max() * _FPS,
        }

    def with_pins(pins_of: Callable[[Character], list]) -> Callable[[Character, int], Motion]:
        return lambda body, seed: _ENGINE.generate(
            "stand idle", 4, seed, fps=_FPS, body=body, pins=pins_of(body)
        )

    turned_head = Pin("head", 50, rotation=quaternions.yaw(np.radians(60.0)), until=70)
    _row("No look", bodies, with_pins(lambda body: []), measure)
    _row("A rotation pin on the head", bodies, with_pins(lambda body: [turned_head]), measure)
    _row("Look At", bodies, with_pins(lambda body: [_look_for(body.offsets)]), measure)


def level_eyes() -> None:
    def sunken_share() -> float:
        takes = [take for prompt in _LEVEL_PROMPTS for take in _ENGINE.variations(prompt, 4, 4)]
        pitches = np.degrees(np.arcsin(np.concatenate([gaze_of(take)[:, 1] for take in takes])))
        return float((pitches < _SUNKEN_DEGREES).mean())

    with patch("motionwright.directing.acting.acting.with_level_eyes", lambda motion, script: motion):
        without = sunken_share()
    print(
        f"Frames with the face under {_SUNKEN_DEGREES} degrees: {without:.1%} as sampled, {sunken_share():.1%} levelled"
    )


def strikes(bodies: list[Character]) -> None:
    hit = 36

    def punch(impact: bool | None) -> Callable[[Character, int], Motion]:
        def make(body: Character, seed: int) -> Motion:
            jaw = (0, (LINEAGE @ body.offsets)[SHOULDERS[1], 1] + 0.1, 1.4 * arm_length(body, 1))
            pins = [] if impact is None else [Pin("right_wrist", hit, jaw, impact=impact)]
            return _ENGINE.generate("punch", 2.5, seed, fps=_FPS, body=body, pins=pins)

        return make

    def measure(motion: Motion) -> dict[str, float]:
        arm = body_size(as_body(motion.offsets))  # Speeds are for an arm of the usual length.
        return {
            "m/s on the frame": _speeds(motion, WRISTS[1])[hit] / arm,
            "peak m/s": max(_speeds(motion, wrist).max() for wrist in WRISTS) / arm,
            "misses": len(motion.misses),
        }

    for title, impact in (("A free punch", None), ("A plain pin", False), ("An impact", True)):
        _row(title, bodies, punch(impact), measure)


def reactions(bodies: list[Character]) -> None:
    def measure(motion: Motion) -> dict[str, float]:
        speeds = _speeds(motion, HEAD)[_FPS:]
        return {
            "head m/s a frame on": speeds[1],
            "peak m/s": speeds.max(),
            "frames to the peak": speeds.argmax(),
        }

    def reaction(abrupt: bool) -> Callable[[Character, int], Motion]:
        blocks = [Block("stand idle", 1), Block("get hit in the face", 2, abrupt=abrupt)]
        return lambda body, seed: _ENGINE.generate(blocks, seed=seed, fps=_FPS, body=body)

    for title, abrupt in (("A plain reaction", False), ("An abrupt one", True)):
        _row(title, bodies, reaction(abrupt), measure)


def crowd() -> None:
    """How alike the left feet of ten walkers move. 1 is in step."""
    loops = _ENGINE.variations("walk", _CROWD, loop=True, fps=_FPS)
    phases = np.arange(_CROWD) * (5**0.5 - 1) / 2 % 1
    for title, members in (
        ("Own seeds", loops),
        ("Own seeds and phases", list(map(from_phase, loops, phases))),
    ):
        swings = [(loop.positions[:, ANKLES[0]] - loop.root)[:, 2] for loop in members]
        alike = np.array([np.corrcoef(*pair)[0, 1] for pair in combinations(swings, 2)])
        print(
            f"{title}: mean correlation {alike.mean():.2f}, {(alike > 0.9).sum()} of {len(alike)} pairs over 0.9"
        )


def main() -> None:
    with addon():
        bodies = [character_in_scene(open_rig(rig)) for rig in RIGS]
    looks(bodies)
    level_eyes()
    strikes(bodies)
    reactions(bodies)
    crowd()


if __name__ == "__main__":
    main()
