"""What the frozen prompts are planned as, and what comes out: `python -m benchmarks.understanding [LIST] [TOPIC]`.

Each quantity that a prompt should give is measured on the finished motion, over the frames of its action.
So is each action that one number can tell. `prompt_sheet` renders a sample to look at.
"""

import math
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motionwright import Block, Engine, Motion
from motionwright.body import quaternions
from motionwright.body.easing import runs
from motionwright.body.skeleton import ANKLES, CONTACT_JOINTS, ELBOWS, PELVIS, UP, WRISTS, XZ
from motionwright.body.travel import smoothed_path
from motionwright.directing.counting import repeats_in
from motionwright.directing.prompts import vocabulary_of
from motionwright.words.parser import parse

from .prompt_plans import Case, Wanted, cases_in, plan_faults

_FPS = 30
_SHARE = 0.03
"""By which a distance, a speed or a length may be off."""
_DEGREES = 3
_SWINGING_SPEED = 0.35
"""Metres a second. An ankle that moves faster along the floor is taking a step."""
_EASING_SECONDS = 0.75
_SHORTEST_STEP_METRES = 0.12
_LONG_PROMPT = "wlak 3 m while waving, turn left, and then jump twice, but do not run. "


class Outcome(NamedTuple):
    quantity: str
    wanted: float
    got: float
    is_met: bool
    word: str = ""


def _metres(clip: Motion, is_curved: bool) -> float:
    if is_curved:
        return float(np.linalg.norm(np.diff(smoothed_path(clip), axis=0), axis=1).sum())
    return float(np.linalg.norm((clip.root[-1] - clip.root[0])[XZ]))


def _speed(clip: Motion) -> float:
    """Once under way. A clip that sets off from rest or comes to it is measured without its first and last 0.75 s."""
    steps = np.linalg.norm(np.diff(clip.root[:, XZ], axis=0), axis=1)
    margin = round(_EASING_SECONDS * clip.fps)
    is_eased = min(steps[0], steps[-1]) < np.median(steps) / 2 and len(clip) > 3 * margin
    under_way = clip[margin:-margin] if is_eased else clip
    return _metres(under_way, is_curved=False) * clip.fps / (len(under_way) - 1)


def _footsteps(clip: Motion) -> int:
    count = 0
    for ankle in clip.positions[:, ANKLES][..., XZ].swapaxes(0, 1):
        is_swinging = np.linalg.norm(np.diff(ankle, axis=0), axis=1) * clip.fps > _SWINGING_SPEED
        lengths = [np.linalg.norm(ankle[run.stop] - ankle[run.start]) for run in runs(is_swinging)]
        count += sum(bool(length > _SHORTEST_STEP_METRES) for length in lengths)
    return count


def _bearing(clip: Motion) -> float:
    x, z = (clip.root[-1] - clip.root[0])[XZ]
    return float(np.degrees(np.arctan2(x, z) - clip.headings[0]))


def _speed_along_the_floor(clip: Motion) -> float:
    return _metres(clip, is_curved=True) * clip.fps / len(clip)


def _flight(clip: Motion) -> float:
    return float(clip.positions[:, CONTACT_JOINTS, 1].min(1).max())


def _drop_of_the_hips(clip: Motion) -> float:
    return float(clip.rest_positions[PELVIS, 1] - clip.root[:, 1].min())


def _hand_over_its_elbow(clip: Motion) -> float:
    return float((clip.positions[:, WRISTS, 1] - clip.positions[:, ELBOWS, 1]).max())


def _highest_foot(clip: Motion) -> float:
    return float(clip.positions[:, ANKLES, 1].max())


def _tilt_of_the_hips(clip: Motion) -> float:
    return float(
        np.degrees(np.arccos(quaternions.rotate(clip.rotations[:, PELVIS], UP)[:, 1].min().clip(-1, 1)))
    )


_SIGNS = {
    **dict.fromkeys(("walk", "sneak", "crawl", "march", "limp"), (_speed_along_the_floor, 0.25)),
    **dict.fromkeys(("run", "sprint"), (_speed_along_the_floor, 1.5)),
    **dict.fromkeys(("jump", "hop"), (_flight, 0.08)),
    **dict.fromkeys(("sit", "kneel", "crouch", "squat", "fall"), (_drop_of_the_hips, 0.2)),
    **dict.fromkeys(("wave", "wav", "salut", "drink"), (_hand_over_its_elbow, 0.12)),
    "kick": (_highest_foot, 0.45),
    **dict.fromkeys(("backflip", "cartwheel", "roll"), (_tilt_of_the_hips, 110)),
}
"""For the actions that one number can tell: the measure, and its least value in m/s, metres or degrees."""


def _signs(clip: Motion, wanted: Wanted) -> Iterator[Outcome]:
    """Whether the clip shows each action that it should, and none that it should not."""
    if "jumping" in wanted.words or "place" in wanted.words:
        return
    for word in (*wanted.words, *wanted.banned):
        if word in _SIGNS:
            measure, least = _SIGNS[word]
            got = measure(clip)
            yield Outcome("action", least, got, (got >= least) == (word in wanted.words), word)


def _outcomes(clip: Motion, block: Block, wanted: Wanted) -> Iterator[Outcome]:
    yield from _signs(clip, wanted)
    for key, text in wanted.values.items():
        if key in ("pace", "held"):
            continue
        value = float(text.lstrip("~"))
        if key in ("s", "m", "v"):
            got = {"s": len(clip) / clip.fps, "m": _metres(clip, bool(block.degrees)), "v": _speed(clip)}[key]
            yield Outcome(key, value, got, math.isclose(got, value, rel_tol=_SHARE))
        elif key == "deg":
            got = float(np.degrees(np.diff(np.unwrap(clip.headings)).sum()))
            got = abs(got) if text.startswith("~") else got
            yield Outcome(key, value, got, abs(got - value) <= _DEGREES)
        elif key == "dir" and (block.metres or block.speed or block.footsteps):
            off = (_bearing(clip) - value + 180) % 360 - 180
            yield Outcome(key, value, value + off, abs(off) <= _DEGREES)
        elif key == "steps":
            yield Outcome(key, value, _footsteps(clip), _footsteps(clip) == value)
        elif key == "n":
            counted = next((layer.prompt for layer in block.layers if layer.count), block.prompt)
            got = len(repeats_in(clip, counted))
            yield Outcome(key, value, got, got == value)


def measured(engine: Engine, case: Case, seed: int) -> list[Outcome]:
    """The outcomes of a rightly planned case. In a sequence the plan's lengths are fixed, to know its frames."""
    plan = engine.plan(case.prompt)
    if len(plan) == 1:
        return list(_outcomes(engine.generate(plan, seed=seed, fps=_FPS), plan[0], case.actions[0]))
    motion = engine.generate(plan, sum(plan.seconds), seed, fps=_FPS)
    edges = (np.cumsum([0, *plan.seconds]) * _FPS).round().astype(int)
    clips = [motion[max(start - 1, 0) : stop] for start, stop in pairwise(edges)]
    return [outcome for parts in zip(clips, plan, case.actions, strict=True) for outcome in _outcomes(*parts)]


def _parsing_times() -> str:
    vocabulary = vocabulary_of(None)
    lines = []
    for characters in (10_000, 100_000):
        prompt = (_LONG_PROMPT * characters)[:characters]
        start = time.process_time()
        parse(prompt, vocabulary)
        lines.append(f"Parsing {characters:,} characters takes {time.process_time() - start:.2f} s.")
    return "\n".join(lines)


def main(name: str = "tuning", topic: str = "") -> None:
    engine = Engine()
    tally: Counter[tuple[str, bool]] = Counter()
    for number, case in enumerate(case for case in cases_in(name) if topic in case.topic):
        plan = engine.plan(case.prompt)
        faults = plan_faults(plan, case)
        tally["plans", not faults] += 1
        print(f"\n{case.prompt!r}\n{plan}")
        if faults:
            print("WRONG PLAN:", "; ".join(faults))
        else:
            for outcome in measured(engine, case, seed=number):
                tally[outcome.quantity, outcome.is_met] += 1
                verdict = "met" if outcome.is_met else "MISSED"
                print(
                    f"{verdict}: {outcome.word or outcome.quantity} {outcome.got:.3f} for {outcome.wanted:g}"
                )
    print(f"\n{_parsing_times()}")
    for quantity in dict.fromkeys(quantity for quantity, _ in tally):
        print(f"{quantity}: {tally[quantity, True]} of {tally[quantity, True] + tally[quantity, False]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
