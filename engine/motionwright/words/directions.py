"""Which way an action travels and how far it turns, from its words."""

from collections.abc import Sequence

from .clauses import Clause
from .lexicon import BODY_PARTS, DIRECTIONS, PLAIN_PEOPLE, PRONOUNS, is_small_word
from .tokens import word_set

_LEFT = word_set(
    "left leftward leftwards counterclockwise anticlockwise counter-clockwise anti-clockwise counter"
)
_RIGHT = word_set("right rightward rightwards clockwise")
_FORWARD = word_set("forward forwards fwd ahead front")
_BACKWARD = word_set(
    "backward backwards backpedal backpedals backpedaling backpedalling moonwalk moonwalks reverse retreat retreats"
)
_SIDEWAYS = word_set(
    "sideways sidestep sidesteps sidestepping side-step strafe strafes strafing side laterally"
)
_BEFORE_ANOTHER_BACK = word_set("his her their your on come comes coming")
_AFTER_ANOTHER_BACK = word_set("to and down over home through into")
"""Beside these, "back" is a part of the body or the way to an earlier place."""
_AFTER_ANOTHER_RIGHT = word_set("up to through into past away now")
"""As in "walk right up to the door"."""
_DIAGONAL = word_set("diagonal diagonally")
_ROUND = word_set("around round back about u-turn about-face behind")
_SPINNING = word_set("spin spinning turning rear mule donkey")
_SLIGHT = word_set("slightly little bit")
_WINDING = word_set("zigzag zigzags zig-zag forth square triangle eight spiral randomly aimlessly place spot")
"""A straight route would undo what these ask for."""
_NAMES_NO_MANNER = PRONOUNS | PLAIN_PEOPLE | word_set("do does make makes perform performs")
_CIRCLES = word_set("circle circles lap laps")

_QUARTER_TURN = 90.0
_HALF_TURN = 180.0
WHOLE_TURN = 360.0
_SLIGHT_TURN = 30.0
_SMALLEST_TURN_AROUND = 150
"""Degrees. The model is asked to "turn around" from here on, and to spin from the next."""
_SMALLEST_SPIN = 300


def direction_words(words: Sequence[str]) -> set[str]:
    """The words, less a "left" or "back" that belongs to a part of the body."""
    parts = [part for word in words for part in (word.split("-") if word not in _LEFT | _ROUND else [word])]
    kept = set()
    for previous, word, following in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        is_the_back = word == "back" and (
            previous in _BEFORE_ANOTHER_BACK or following in _AFTER_ANOTHER_BACK
        )
        means_straight = word == "right" and following in _AFTER_ANOTHER_RIGHT
        is_of_a_part = following in BODY_PARTS and following != "face"
        if not is_of_a_part and not (is_the_back or means_straight):
            kept.add(word)
    return kept


def side_of(words: set[str]) -> int:
    """1 for the left, -1 for the right, and 0 for neither."""
    if words & _LEFT:
        return 0 if words & _RIGHT - {"clockwise"} else 1
    return -1 if words & _RIGHT else 0


def to_the_side(degrees: float, words: set[str]) -> float:
    """The angle to the left, with the sign of the side that the words name. With none it keeps its own."""
    side = side_of(words)
    return side * abs(degrees) if side else degrees


def bearing_of(words: set[str], has_turned_round: bool) -> float:
    """Degrees to the left of the way the body faces. After turning round, "walk back" is forwards."""
    is_backward = bool(words & _BACKWARD) or ("back" in words and not has_turned_round)
    side = side_of(words)
    if words & _DIAGONAL or (side and (is_backward or words & _FORWARD)):
        return (side or 1) * (_QUARTER_TURN + (1 if is_backward else -1) * _QUARTER_TURN / 2)
    if side or words & _SIDEWAYS:
        return (side or 1) * _QUARTER_TURN
    return _HALF_TURN if is_backward else 0.0


def is_winding(words: set[str]) -> bool:
    return bool(words & _WINDING)


def is_a_circle(words: set[str]) -> bool:
    return bool(words & _CIRCLES)


def turn_of(clause: Clause, words: set[str], degrees: float | None, count: int | None) -> float | None:
    """Degrees to the left, where the words settle them. Without a side, a turn is to the left."""
    side = side_of(words)
    if degrees is None:
        if clause.family == "spin" or is_a_circle(words):
            degrees = WHOLE_TURN if count else None
        elif words & _ROUND:
            degrees = WHOLE_TURN if count and count > 1 else _HALF_TURN
        elif side:
            degrees = _SLIGHT_TURN if words & _SLIGHT else _QUARTER_TURN
        elif count and count > 1:
            degrees = WHOLE_TURN
    if degrees is None:
        return None
    return to_the_side(degrees, words) * (count or 1)


def turning_prompt(degrees: float, manner: Sequence[str] = ()) -> str:
    """What the model knows a turn on the spot by."""
    side = "left" if degrees > 0 else "right"
    if abs(degrees) >= _SMALLEST_SPIN:
        return " ".join([f"spin around to the {side}", *manner])
    if abs(degrees) >= _SMALLEST_TURN_AROUND:
        return " ".join([f"turn around to the {side}", *manner])
    return " ".join([f"turn {side}", *manner])


def manner_of_turn(clause: Clause) -> list[str]:
    """The words of a turn that say neither that it is one nor which way it goes."""
    plain = _LEFT | _RIGHT | _ROUND | _SLIGHT | _CIRCLES | DIRECTIONS | {"face"}
    without_subject = clause.without(clause.subject)
    before = without_subject.words[: without_subject.verb_index]
    before = [
        word for word in before if not (word in plain or word in _NAMES_NO_MANNER or is_small_word(word))
    ]
    after = [word for word in clause.after_verb if word not in plain]
    while after and is_small_word(after[-1]):
        after.pop()
    return before + after


def names_a_direction(words: Sequence[str]) -> bool:
    """Whether the words turn an action away from straight ahead."""
    return bool(direction_words(words) & (_LEFT | _RIGHT | _BACKWARD | _SIDEWAYS | _ROUND | _SPINNING))
