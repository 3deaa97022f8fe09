"""What a prompt says not to do. The model does whatever is named, so those words never reach it."""

from dataclasses import dataclass

from .clauses import Clause
from .lexicon import ARM_PARTS, BODY_PARTS, HEAD_PARTS, LEG_PARTS, is_small_word
from .steps import Layer
from .tokens import text_of, word_set, words_of
from .verbs import stems

STANDING_STILL = "stand still"

_SIDES = ("left", "right")
_MOVING = word_set("move swing use turn lift raise sway bob wave pump")
_MOVEMENT = word_set("movement motion any much all at still left right")
"""With these and a verb of moving, the words say no more than that a part keeps still."""
_TRAVELLING = word_set("forward anywhere travelling traveling")


@dataclass(frozen=True)
class Restraint:
    """What stands in for a negated clause. With neither field, the clause is only left out."""

    layer: Layer | None = None
    words: str = ""
    """To add to the prompt."""


def _only_says_moving(word: str) -> bool:
    return is_small_word(word) or word in _MOVEMENT or any(stem in _MOVING for stem, _ in stems(word))


def restraint_of(clause: Clause) -> Restraint:
    words = [word for word in words_of(clause.joining) if word in BODY_PARTS or word in _SIDES] + clause.words
    named = {word for word in words if not _only_says_moving(word)}
    if not named:
        return Restraint()
    if named <= ARM_PARTS:
        sides = [side for side in _SIDES if side in words]
        return Restraint(Layer(STANDING_STILL, tuple(f"{side}_arm" for side in sides) or ("arms",)))
    if named <= HEAD_PARTS:
        return Restraint(Layer(STANDING_STILL, ("neck_and_head",)))
    if named <= _TRAVELLING or (named <= LEG_PARTS and "feet" in named):
        return Restraint(words="in place")
    return Restraint()


def left_out_note(clause: Clause) -> str:
    return f'Left out "{text_of(clause.typed)}", since the model would do what it names.'
