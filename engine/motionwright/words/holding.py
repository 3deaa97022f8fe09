"""What each step has in its hands, carried on from the steps before it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from .clauses import Clause, clauses_in, first_clause
from .lexicon import (
    BODY_PARTS,
    DETERMINERS,
    DIRECTIONS,
    ONE_HANDED_THINGS,
    PREPOSITIONS,
    TWO_HANDED_THINGS,
    is_adverb,
    is_modifier,
)
from .spelling import Vocabulary
from .steps import Hand, Held, StepT
from .tokens import word_set
from .verbs import NEEDS_ITS_ARMS, Kind

_TAKING = word_set("pick grab draw catch")
"""Families of verbs, like the next three."""
_KEEPING = word_set("hold carry")
_RELEASING = word_set("put place drop throw give sheathe")
_USING = word_set(
    "drink eat smoke read write text call slash block aim shoot reload pour stir check attack swing"
)
_NEEDS_BOTH_HANDS = ("clap", *NEEDS_ITS_ARMS)
"""The arm is not posed for carrying during these."""
_ONLY_OF_THINGS = word_set("pick pickup grab fetch collect carry")
"""Whatever follows these verbs is a thing. People also take bullets, hold poses and throw punches."""
_WITH_WITHIN_WORDS = 3
"""As in "with a long sword"."""
_CARRIED_ON = word_set("shoulder shoulders back head overhead under behind drag drags dragging")
"""With these words a thing is not carried in front of the body."""
_PARTICLES = word_set("out off onto on")
"""These may stand between a verb and its object, as in "take out a key"."""
_STANDS_FOR_A_THING = word_set("it them")
_HANDS: dict[str, Hand] = {"left": "left", "right": "right", "both": "both", "two": "both"}
_OTHER_HAND: dict[Hand, Hand] = {"left": "right", "right": "left"}


def _named_hand(words: Sequence[str]) -> Hand | None:
    for word, following in pairwise([*words, ""]):
        side = word.removesuffix("-handed")
        if side in _HANDS and (side != word or following in ("hand", "hands", "arm", "arms")):
            return _HANDS[side]
    return None


def _is_known_thing(word: str) -> bool:
    return word in ONE_HANDED_THINGS or word in TWO_HANDED_THINGS


def _object_of(clause: Clause) -> str:
    """The last word of "a big red mug" after the verb, or an empty one."""
    noun = ""
    for word in clause.after_verb:
        if word in PREPOSITIONS and (noun or word not in _PARTICLES):
            break
        if not (word in DETERMINERS or word in DIRECTIONS or word in PREPOSITIONS or is_adverb(word)):
            noun = word
    return "object" if noun in ("something", "thing") else noun


def _takes(clause: Clause) -> bool:
    return clause.family in _TAKING or (clause.verb is not None and clause.verb.lemma == "lift")


def _thing_in(clause: Clause, in_hand: Sequence[Held]) -> str | None:
    """What the clause has in hand, by name or as "it"."""
    if clause.verb is None or clause.is_about_a_part:
        return None
    if _takes(clause) or clause.family in _KEEPING | _RELEASING:
        noun = _object_of(clause)
        is_any_thing = (
            clause.verb.lemma in _ONLY_OF_THINGS and noun not in BODY_PARTS and not is_modifier(noun)
        )
        is_in_hand = noun in _STANDS_FOR_A_THING or any(held.thing == noun for held in in_hand)
        return noun if noun and (_is_known_thing(noun) or is_any_thing or is_in_hand) else None
    for index, word in enumerate(clause.words):
        is_with_it = "with" in clause.words[max(index - _WITH_WITHIN_WORDS, 0) : index]
        if (clause.family in _USING or is_with_it) and _is_known_thing(word):
            return word
    return None


def _usual_hand(thing: str, in_hand: Sequence[Held]) -> Hand:
    if thing in TWO_HANDED_THINGS:
        return "both"
    is_right_hand_full = any(held.hand == "right" for held in in_hand)
    return "left" if is_right_hand_full or thing == "shield" else "right"


def _handled(clause: Clause, in_hand: list[Held]) -> Held | None:
    """The thing that the clause takes, uses or lets go of."""
    thing = _thing_in(clause, in_hand)
    hand = _named_hand(clause.words)
    releases = clause.family in _RELEASING
    same = [held for held in in_hand if held.thing == thing]
    if thing in _STANDS_FOR_A_THING or (thing is None and (releases or clause.family in _USING)):
        if releases and thing is None and set(clause.words) & BODY_PARTS - {"hand"}:
            return None  # "Put the hands on the hips."
        same = [held for held in in_hand if hand in (None, held.hand)][-1:]
        thing = None
    carries = clause.family == "carry" and not set(clause.words) & _CARRIED_ON
    if same:
        return Held(same[0].thing, hand or same[0].hand, released=releases, carried=carries)
    if thing is None:
        return None
    return Held(
        thing,
        hand or _usual_hand(thing, in_hand),
        taken=_takes(clause),
        released=releases,
        carried=carries and _is_known_thing(thing),
    )


def _in_which_hand(hand: Hand) -> str:
    return "both hands" if hand == "both" else f"the {hand} hand"


def _naming_the_hand(text: str, clause: Clause, handled: Held | None, in_hand: Sequence[Held]) -> str:
    """The text with the thing for its "it", and with the hand that the model would otherwise choose by chance."""
    if handled:
        text = " ".join(f"the {handled.thing}" if word == "it" else word for word in text.split())
    if _named_hand(clause.words) or clause.family in _NEEDS_BOTH_HANDS:
        return text
    if handled:
        return f"{text} with {_in_which_hand(handled.hand)}"
    if clause.kind is Kind.ARMS and len(in_hand) == 1 and in_hand[0].hand in _OTHER_HAND:
        return f"{text} with {_in_which_hand(_OTHER_HAND[in_hand[0].hand])}"
    return text


def _naming_clause(text: str, in_hand: Sequence[Held]) -> Clause:
    """The clause of a step's text that handles a thing, or else its first."""
    return next((clause for clause in clauses_in(text) if _thing_in(clause, in_hand)), first_clause(text))


def _leaves_an_arm_free(clause: Clause, in_hand: Sequence[Held]) -> bool:
    """Whether an arm can be posed for carrying during it."""
    if _named_hand(clause.words) == "both" or clause.family in _NEEDS_BOTH_HANDS:
        return False
    return not (clause.kind is Kind.ARMS and any(held.hand == "both" for held in in_hand))


def _is_displaced(held: Held, busy: Sequence[Held]) -> bool:
    """Whether the step handles this thing itself, or needs its hand for another."""
    return any(
        other.thing == held.thing or other.hand == held.hand or "both" in (other.hand, held.hand)
        for other in busy
    )


def _with_things(step: StepT, in_hand: list[Held], is_last: bool, vocabulary: Vocabulary) -> StepT:
    texts = []
    busy = []
    can_carry = True
    for text in (step.prompt, *(layer.prompt for layer in step.layers)):
        clause = _naming_clause(text, in_hand)
        handled = _handled(clause, in_hand)
        hands_it_on = handled is not None and not handled.released and not is_last
        named = _naming_the_hand(text, clause, handled, in_hand) if in_hand or hands_it_on else text
        texts.append(named if named == text or vocabulary.fits(named) else text)
        busy += [handled] if handled else []
        can_carry &= _leaves_an_arm_free(clause, in_hand)

    kept = [
        Held(held.thing, held.hand, carried=can_carry) for held in in_hand if not _is_displaced(held, busy)
    ]
    prompt, *layer_prompts = texts
    layers = tuple(
        replace(layer, prompt=text) for layer, text in zip(step.layers, layer_prompts, strict=True)
    )
    return replace(step, prompt=prompt, reading=prompt, layers=layers, held=(*kept, *busy))


def with_things_in_hand(steps: Sequence[StepT], vocabulary: Vocabulary) -> list[StepT]:
    """The steps, each with what it holds. Where one hands a thing on to another, their texts name the hand."""
    in_hand: list[Held] = []
    result = []
    for number, step in enumerate(steps, 1):
        result.append(_with_things(step, in_hand, number == len(steps), vocabulary))
        in_hand = [held for held in result[-1].held if not held.released]
    return result
