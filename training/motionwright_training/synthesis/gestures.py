"""The actions of `gestures.toml`, and the timing of one performance of each."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from ..captions.patterns import times
from .action import weighted_choice

Key = dict[str, Any]
"""A pose, as `gestures.toml` explains. `t` is the seconds that it takes to get there."""

_PLACED = ("hips", "left_foot", "right_foot", "left_pin", "right_pin")
"""The parts of a key that begin with a place."""

_USUAL_TEMPOS = (0.85, 1.2)
"""The range of factors on the keys' times that needs no word in the caption."""
_SLOW_TEMPO = 1.7
_QUICK_TEMPO = 0.72
_NAMED_TEMPO_ODDS = 0.12
_KEY_JITTER = (0.93, 1.07)
"""Each key's time is scaled within this range, so that repeats are not mechanical."""

_WAIT_SECONDS = (0.05, 0.35)
"""Before the gesture starts."""
_RETURN_SECONDS = 0.75
"""From its last key back to rest."""
_REST_SECONDS = 0.2
"""The least time at rest after it."""
_MARGIN_SECONDS = 0.4
"""What that wait and that rest come to, on average."""
_SHORTEST_HOLD_SECONDS = 0.6
_STAYING_ODDS = 0.5
"""How often a gesture that can last to the clip's end does."""

_SLOW_CYCLE_SECONDS = 0.8
"""Slower cycles, such as squats, are counted more often than quick ones, such as claps."""
_SLOW_COUNTING_ODDS = 0.65
_QUICK_COUNTING_ODDS = 0.3
_MOST_COUNTED = 5
_LONGEST_COUNTED_SECONDS = 9.0
"""A counted series must fit in one training clip."""
_SHORTEST_SINGLE_SECONDS = 0.7
"""A quicker cycle is always played twice: one swing of the hand is no wave."""

_UNDER_WAY_ODDS = 0.35
"""How often a clip whose gesture lasts to its end also starts in the middle of it, as a loop does."""
_UNDER_WAY_SECONDS = 3.5
"""Only a longer clip has enough left then."""
_REST_KEYS = 2
"""A timeline has so many keys at rest before the gesture's own."""
_BEGUN_SECONDS = 0.1
"""A gesture that begins in its first key starts this long after it, where the blur has settled."""


def moves_legs(keys: list[Key]) -> bool:
    return any("hips" in key for key in keys)


def foot_of(key: Key, name: str, outwards: int) -> list[float]:
    """A foot's six numbers, from its own entry or the one for both feet. Those that a key leaves out are zero."""
    given = key[name] if name in key else key.get("feet", ())
    numbers = np.pad(np.array(given, float), (0, 6 - len(given)))
    return (numbers if name in key else numbers * (outwards, 1, 1, 1, outwards, outwards)).tolist()


@dataclass(frozen=True)
class Gesture:
    """An entry of `gestures.toml`, which explains the fields."""

    say: str
    keys: list[Key]
    cycle: int | None = None
    counted: bool = False
    hold: bool = False
    final: bool = False
    begins: bool = False
    weight: float = 1.0
    advance: tuple[float, float, float] = (0, 0, 0)


@dataclass(frozen=True)
class Timeline:
    """One performance of a gesture."""

    pattern: str
    times: list[float]
    keys: list[Key]
    start: float = 0.0
    """The second at which the clip begins, which may be with the gesture under way."""

    def frames(self, fps: float) -> int:
        return int(self.times[-1] * fps)


@cache
def gestures() -> list[Gesture]:
    text = Path(__file__).with_name("gestures.toml").read_text("utf-8")
    return [Gesture(**entry) for entry in tomllib.loads(text)["gesture"]]


def draw_gesture(rng: Random, upper_body: bool = False) -> Gesture:
    """A gesture by its weight. One for the upper body can be done while walking or sitting."""
    choices = [gesture for gesture in gestures() if not (upper_body and moves_legs(gesture.keys))]
    return weighted_choice(choices, [gesture.weight for gesture in choices], rng)


def _tempo(gesture: Gesture, rng: Random) -> tuple[float, str]:
    """A factor on the keys' times, and the pattern. Now and then both say slowly or quickly."""
    tempo = rng.uniform(*_USUAL_TEMPOS)
    pattern = f"({gesture.say})"
    if gesture.final or rng.random() >= _NAMED_TEMPO_ODDS:
        return tempo, pattern
    slowly = _SLOW_TEMPO, f"({pattern} $slowly|slowly {pattern})"
    quickly = _QUICK_TEMPO, f"{pattern} $quickly"
    return rng.choice([slowly, quickly])


def _cycles(gesture: Gesture, period: float, spare_seconds: float, rng: Random) -> tuple[int, str]:
    """How often the cycle is played: enough to fill the spare time, or a count with the words for it."""
    slow = period > _SLOW_CYCLE_SECONDS
    if gesture.counted and rng.random() < (_SLOW_COUNTING_ODDS if slow else _QUICK_COUNTING_ODDS):
        most_that_fit = max(int(_LONGEST_COUNTED_SECONDS / period) - 1, 1)
        count = min(rng.randint(1, _MOST_COUNTED), most_that_fit)
        words = times(count) if count > 1 or slow else "once"
        return count, f" {words}"
    fewest = 2 if period < _SHORTEST_SINGLE_SECONDS else 1
    return max(1 + int(spare_seconds / period), fewest), ""


def _advanced(key: Key, metres: np.ndarray) -> Key:
    """The key with all its places moved, as each cycle of a climb is from the one before."""
    return key | {part: [*(key[part][:3] + metres), *key[part][3:]] for part in _PLACED if key.get(part)}


def _duration(keys: list[Key]) -> float:
    return sum(key["t"] for key in keys)


def _start(gesture: Gesture, key_times: list[float], stays: bool, rng: Random) -> float:
    """The second at which the clip begins."""
    own_times = key_times[_REST_KEYS:]
    if gesture.begins:
        return own_times[0] + _BEGUN_SECONDS
    may_be_under_way = stays and not gesture.final and key_times[-1] > _UNDER_WAY_SECONDS
    if may_be_under_way and rng.random() < _UNDER_WAY_ODDS:
        return own_times[1] if len(gesture.keys) > 1 else own_times[0]
    return 0.0


def time_gesture(gesture: Gesture, rng: Random, seconds: float, returns: bool = False) -> Timeline:
    """A performance that fills about `seconds`. With `returns` the body starts and, if it can, ends at rest."""
    tempo, pattern = _tempo(gesture, rng)
    can_stay = not returns and (gesture.hold or gesture.cycle is not None)
    stays = gesture.final or gesture.begins or (can_stay and rng.random() < _STAYING_ODDS)
    way_back = 0 if stays else _RETURN_SECONDS
    spare_seconds = seconds - tempo * (_duration(gesture.keys) + way_back) - _MARGIN_SECONDS

    keys = list(gesture.keys)
    if gesture.cycle is not None:
        cycle = keys[gesture.cycle :]
        count, count_words = _cycles(gesture, tempo * _duration(cycle), spare_seconds, rng)
        keys += [
            _advanced(key, np.multiply(gesture.advance, done)) for done in range(1, count) for key in cycle
        ]
        pattern += count_words
        stays = stays and not count_words
    elif gesture.hold or gesture.final:
        keys.append(keys[-1] | {"t": max(spare_seconds, _SHORTEST_HOLD_SECONDS) / tempo})
        if not stays:
            pattern += " (|||||and hold it|for a moment)"

    keys = [{"t": 0}, {"t": rng.uniform(*_WAIT_SECONDS)}, *keys]
    if not stays:
        keys.append({"t": _RETURN_SECONDS})
    key_times = np.cumsum([key["t"] * tempo * rng.uniform(*_KEY_JITTER) for key in keys]).tolist()
    if not stays:
        keys.append({})
        key_times.append(max(key_times[-1] + _REST_SECONDS, seconds))
    return Timeline(pattern, key_times, keys, _start(gesture, key_times, stays, rng))
