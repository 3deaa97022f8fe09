"""The quantities in a clause: times, distances, speeds, angles and counts, in metres, seconds and degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .lexicon import is_modifier
from .tokens import Phrases, Token, text_of, word_at, word_set
from .verbs import Form, Kind, verb_of

Quantity = Literal["seconds", "metres", "radius", "speed", "pace", "degrees", "count", "footsteps", "other"]

_MILE_METRES = 1609.344
_HOUR_SECONDS = 3600

_TIME_UNITS = Phrases(
    {"s, sec, secs, second, seconds": 1, "min, mins, minute, minutes": 60, "h, hr, hour, hours": 3600}
)
_LENGTH_UNITS = Phrases(
    {
        "m, meter, meters, metre, metres, mtr, mtrs": 1,
        "cm, centimeter, centimeters, centimetre, centimetres": 0.01,
        "mm, millimeters, millimetres": 0.001,
        "km, kilometer, kilometers, kilometre, kilometres": 1000,
        "ft, foot, feet": 0.3048,
        "inch, inches": 0.0254,
        "yd, yds, yard, yards": 0.9144,
        "mile, miles": _MILE_METRES,
    }
)
_OTHER_UNITS: Phrases[tuple[Quantity, float]] = Phrases(
    {
        "mps": ("speed", 1),
        "kph, kmh, kmph": ("speed", 1000 / _HOUR_SECONDS),
        "mph": ("speed", _MILE_METRES / _HOUR_SECONDS),
        "degree, degrees, deg, degs, degree angle, degrees angle": ("degrees", 1),
        "times, time, x, reps, repetitions, laps, times in a row": ("count", 1),
        "times as fast, times faster, x faster, x speed, times the speed": ("pace", 1),
        "percent speed": ("pace", 0.01),
        "frames, frame, fps, bpm, percent": ("other", 1),
    }
)
_PERCENT_CHANGES = Phrases({"percent faster, percent quicker": 0.01, "percent slower": -0.01})
_WITHOUT_A_NUMBER: Phrases[tuple[Quantity, float]] = Phrases(
    {
        "once, just once, only once, a single": ("count", 1),
        "twice": ("count", 2),
        "thrice, a few times": ("count", 3),
        "several times": ("count", 4),
        "for a second, for a sec": ("seconds", 1),
        "a few seconds, a few secs": ("seconds", 3),
        "several seconds": ("seconds", 5),
        "a minute": ("seconds", 60),
        "a meter, a metre": ("metres", 1),
        "twice as fast, double speed, twice the speed, at double speed": ("pace", 2),
        "half as fast, half speed, at half speed, half the speed, twice as slow": ("pace", 0.5),
    }
)
_COMPARATIVES = Phrases({"faster, quicker, more quickly": 1, "slower, more slowly": -1})
"""The power to which the ratio of a comparison is raised."""
_AMOUNTS = Phrases(
    {"a little, a bit, a little bit, a touch, a tad, slightly, somewhat": 1.2, "much, a lot, far, way": 1.6}
)
_PLAIN_COMPARISON = 1.35
"""How many times as fast "faster" is, between "a little" and "much"."""
_SHARES_OF_A_TURN = Phrases(
    {"quarter": 90, "half, halfway, half way": 180, "full, complete, whole, all the way": 360}
)
_AFTER_A_SHARE_OF_A_TURN = {"", "circle", "rotation", "revolution", "around", "round", "left", "right", "to"}
_LEADS_IN = word_set(
    "for at in over by of about around roughly approximately approx. exactly some lasting within"
)
"""These belong to the quantity that they stand before."""
_NAMES_OF_QUANTITIES = word_set("speed distance pace duration total radius diameter angle")
_CIRCLE_SIZES = {"radius": 1, "diameter": 0.5, "wide": 0.5, "across": 0.5}
_NOT_ALONG_THE_FLOOR = word_set("high tall up down deep apart off above")
_BEFORE_REAL_FEET = word_set("on with off from using onto")
_FOOTSTEPS = word_set("step steps pace paces stride strides")
_MOST_MODIFIERS = 3
"""Between a count and what it counts, as in "two big slow jumps"."""
_BARE_ANGLES = (90, 180, 270, 360, 540, 720)
"""These are angles even with no unit, as in "do a 180"."""
_SMALLEST_BARE_TURN = 10
"""A smaller number after "turn" is more likely a count."""


@dataclass(frozen=True)
class Measure:
    quantity: Quantity
    value: float
    text: str
    """As it was written."""


_Found = tuple[Quantity, float, int]
"""A quantity, its value, and the index after the tokens that it takes out of the text."""


def _length_or_speed(tokens: Sequence[Token], index: int, value: float) -> _Found | None:
    length = _LENGTH_UNITS.at(tokens, index + 1)
    if length is None:
        return None
    metres, end = value * length[0], length[1]
    if word_at(tokens, end - 1) in ("foot", "feet") and word_at(tokens, index - 1) in _BEFORE_REAL_FEET:
        return None
    if tokens[index].word == "one" and word_at(tokens, end - 1) == "foot":
        return None
    time = _TIME_UNITS.at(tokens, end + 1) if word_at(tokens, end) in ("/", "per", "a", "an") else None
    if time:
        return "speed", metres / time[0], time[1]

    after = end + (word_at(tokens, end) == "in")
    if word_at(tokens, after) in _CIRCLE_SIZES:
        return "radius", metres * _CIRCLE_SIZES[word_at(tokens, after)], after + 1
    before = word_at(tokens, index - 1 - (word_at(tokens, index - 1) == "of"))
    if before in _CIRCLE_SIZES:
        return "radius", metres * _CIRCLE_SIZES[before], end
    is_upright = word_at(tokens, end) in _NOT_ALONG_THE_FLOOR and word_at(tokens, end + 1) != "the"
    return "other" if is_upright else "metres", metres, end


def _counted_action(tokens: Sequence[Token], index: int, value: float) -> _Found | None:
    """The count of "three squats" or "two big steps". The noun stays in the text."""
    for place in range(index + 1, index + 2 + _MOST_MODIFIERS):
        word = word_at(tokens, place)
        if word in _FOOTSTEPS:
            are_stairs = word_at(tokens, index - 1) in ("up", "down", "climb", "climbs", "descend")
            is_only_a_unit = place == index + 1 > 1 and not word.startswith("step")
            return None if are_stairs else ("footsteps", value, index + 1 + is_only_a_unit)
        verb = verb_of(word_at(tokens, place))
        is_plural = word == "ups" or (verb is not None and verb.form is Form.THIRD_PERSON)
        is_singular = (
            verb is not None and verb.form is Form.PLAIN and (value == 1 or place == len(tokens) - 1 == 1)
        )
        if is_plural or is_singular:
            return "count", value, index + 1
        if not (verb or is_modifier(word) or value > 2):  # In "two hand claps" the number may be the hands'.
            return None
    return None


def _after_a_number(tokens: Sequence[Token], index: int, value: float, turns: bool) -> _Found | None:
    upper_end = index + 1 + (word_at(tokens, index + 1) == "to")
    if upper_end < len(tokens) and tokens[upper_end].value is not None:  # Of "2 to 3 seconds", the 3 counts.
        return "other", value, upper_end
    if found := _length_or_speed(tokens, index, value):
        return found
    if time := _TIME_UNITS.at(tokens, index + 1):
        half = word_at(tokens, time[1]) == "long"
        return "seconds", value * time[0], time[1] + half
    if change := _PERCENT_CHANGES.at(tokens, index + 1):
        return "pace", 1 + value * change[0], change[1]
    if unit := _OTHER_UNITS.at(tokens, index + 1):
        (quantity, scale), end = unit
        return quantity, value * scale, end
    if turns and 0 < value < 1:
        return "degrees", 360 * value, index + 1
    if abs(value) in _BARE_ANGLES or (turns and abs(value) >= _SMALLEST_BARE_TURN):
        return "degrees", value, index + 1
    if found := _counted_action(tokens, index, value):
        return found
    has_no_unit = index == len(tokens) - 1 and tokens[index].word[-1].isdigit()
    return ("other", value, index + 1) if has_no_unit else None


def _comparison(tokens: Sequence[Token], index: int) -> _Found | None:
    ratio, end = _AMOUNTS.at(tokens, index) or (_PLAIN_COMPARISON, index)
    comparative = _COMPARATIVES.at(tokens, end)
    return ("pace", ratio ** comparative[0], comparative[1]) if comparative else None


def _is_of_a_turn(tokens: Sequence[Token], index: int) -> bool:
    """Whether the "half" or "full" before this word is a turn's, and not that of "full speed"."""
    word = word_at(tokens, index)
    verb = verb_of(word)
    return verb.kind is Kind.TURN if verb else word in _AFTER_A_SHARE_OF_A_TURN


def _measure_at(tokens: Sequence[Token], index: int, turns: bool) -> _Found | None:
    value = tokens[index].value
    if value is not None:
        return _after_a_number(tokens, index, value, turns)
    following = tokens[index + 1].value if index + 1 < len(tokens) else None
    if tokens[index].word == "x" and following is not None:
        return "count", following, index + 2
    if turns and (share := _SHARES_OF_A_TURN.at(tokens, index)) and _is_of_a_turn(tokens, share[1]):
        return "degrees", share[0], share[1]
    phrase = _WITHOUT_A_NUMBER.at(tokens, index)
    if phrase and word_at(tokens, index - 1) != "at" and word_at(tokens, phrase[1]) not in ("more", "again"):
        (quantity, amount), end = phrase
        return quantity, amount, end
    return _comparison(tokens, index)


def _drop_lead_in(kept: list[Token], quantity: Quantity) -> None:
    """Takes "for about" or "at a speed of" off the end of the words before a quantity."""
    if kept and kept[-1].word in ("a", "an") and quantity != "count":
        kept.pop()
    # In "spin around twice" the word belongs to the action.
    lead_ins = _LEADS_IN - {"around", "over"} if quantity in ("count", "degrees") else _LEADS_IN
    while kept and kept[-1].word in lead_ins:
        if kept.pop().word == "of" and kept and kept[-1].word in _NAMES_OF_QUANTITIES:
            kept.pop()
            while kept and kept[-1].word in ("a", "with"):
                kept.pop()
    if kept and kept[-1].word in ("radius", "diameter"):
        kept.pop()


def split_measures(tokens: Sequence[Token]) -> tuple[list[Token], list[Measure]]:
    """The clause's other words, and its quantities."""
    turns = any((verb := verb_of(token.word)) and verb.kind is Kind.TURN for token in tokens)
    kept: list[Token] = []
    measures = []
    index = 0
    while index < len(tokens):
        found = _measure_at(tokens, index, turns)
        if found is None:
            kept.append(tokens[index])
            index += 1
            continue
        quantity, value, end = found
        _drop_lead_in(kept, quantity)
        measures.append(Measure(quantity, value, text_of(tokens[index:end]).replace(" / ", "/")))
        index = end
    return kept, measures


UNIT_WORDS = frozenset(
    word
    for table in (_TIME_UNITS, _LENGTH_UNITS, _OTHER_UNITS, _WITHOUT_A_NUMBER, _COMPARATIVES)
    for phrase in table
    for word in phrase.split()
)
