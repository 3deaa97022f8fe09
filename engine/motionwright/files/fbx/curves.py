"""FBX's animation curves, from the arrays of FBX 7 or the lists of FBX 6."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from ..interpolation import hermite, locate
from ..node_trees import Seconds
from .records import Record

# The bits of a key's flags. They describe the stretch from that key to the next.
_CONSTANT = 0x2
_LINEAR = 0x4
_CUBIC = 0x8
_HOLDS_NEXT_VALUE = 0x100
"""On a constant key. On a cubic one the same bit means automatic slopes."""
_GIVEN_SLOPES = 0x400

_FLAGS_BY_LETTER = {"C": _CONSTANT, "L": _LINEAR, "U": _CUBIC}
"""FBX 6 follows each key's time and value with one of these, and then with options in lower case."""

_NUMBERS_IN_AN_ATTRIBUTE = 4
"""The slope out of a key, the slope into the next, and two more for weights, which are not used here."""


@dataclass(frozen=True, eq=False)
class Curve:
    times: Seconds
    values: Float[np.ndarray, " keys"]
    flags: Int[np.ndarray, " keys"]
    slopes: Float[np.ndarray, "keys 2"]
    """Out of each key and into the next, in units a second. They count only where the flags say so."""

    def at(self, times: Seconds) -> Float[np.ndarray, " times"]:
        before, after, share = locate(self.times, times)
        start = self.values[before]
        end = self.values[after]
        flags = self.flags[before]
        values = start + share * (end - start)
        if (flags & _CUBIC).any():
            gap = self.times[after] - self.times[before]
            automatic = self._automatic_slopes()
            is_given = flags & _GIVEN_SLOPES
            slope_out = np.where(is_given, self.slopes[before, 0], automatic[before])
            slope_in = np.where(is_given, self.slopes[before, 1], automatic[after])
            values = np.where(
                flags & _CUBIC, hermite(start, slope_out * gap, end, slope_in * gap, share), values
            )
        held = np.where((flags & _HOLDS_NEXT_VALUE > 0) & (share > 0), end, start)
        return np.where(flags & _CONSTANT, held, values)

    def _automatic_slopes(self) -> Float[np.ndarray, " keys"]:
        """From the key before to the key after. They are flat at the ends and at turning points."""
        slopes = np.zeros(len(self.times))
        rises = np.diff(self.values)
        spans = self.times[2:] - self.times[:-2]
        keeps_direction = (rises[:-1] * rises[1:] > 0) & (spans > 0)
        np.divide(rises[:-1] + rises[1:], spans, out=slopes[1:-1], where=keeps_direction)
        return slopes


def curve_from_arrays(record: Record, ticks_a_second: float, slopes_are_bits: bool) -> Curve | None:
    """An AnimationCurve of FBX 7, or None if it has no keys. Runs of keys share their flags and slopes.

    The text form writes each slope as the whole number that has the same 32 bits.
    """
    times = record["KeyTime"].array() / ticks_a_second
    if not len(times):
        return None
    values = record["KeyValueFloat"].array().astype(float)
    run_lengths = record["KeyAttrRefCount"].array().astype(int)
    if run_lengths.sum() != len(times) or (run_lengths < 0).any():
        return Curve(times, values, np.full(len(times), _LINEAR), np.zeros((len(times), 2)))
    flags = record["KeyAttrFlags"].array().astype(np.int64)
    numbers = record["KeyAttrDataFloat"].array()
    if slopes_are_bits:
        numbers = numbers.astype(np.int64).astype(np.int32).view(np.float32)
    slopes = np.nan_to_num(numbers.reshape(-1, _NUMBERS_IN_AN_ATTRIBUTE)[:, :2])
    return Curve(times, values, flags.repeat(run_lengths), slopes.repeat(run_lengths, axis=0))


def curve_from_list(entries: list[Any], ticks_a_second: float) -> Curve | None:
    """The "Key" record of FBX 6, or None if it has no keys."""
    keys = []
    for index, entry in enumerate(entries):
        if not isinstance(entry, str) or entry not in _FLAGS_BY_LETTER:
            continue
        ticks, value = entries[index - 2 : index]
        option, *numbers = entries[index + 1 : index + 4] or [""]
        flags = _FLAGS_BY_LETTER[entry]
        slopes = [0.0, 0.0]
        if flags == _CUBIC and option in ("s", "b"):
            flags |= _GIVEN_SLOPES
            slopes = numbers
        elif flags == _CONSTANT and option == "n":
            flags |= _HOLDS_NEXT_VALUE
        keys.append((ticks, value, flags, *slopes))
    if not keys:
        return None
    table = np.array(keys, float)
    return Curve(table[:, 0] / ticks_a_second, table[:, 1], table[:, 2].astype(int), table[:, 3:])
