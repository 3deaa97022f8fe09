"""Saying a caption as people type it: as an order, as a sentence about someone, or as an -ing form."""

import re
from random import Random

from .verbs import GERUND, ORDER, THIRD_PERSON, VERB_FORMS, conjugated

_SUBJECT = re.compile(
    r"^(?:(?:a|an|the|this) )?"
    r"(?:person|man|woman|figure|human|guy|someone|somebody|he|she|individual|stick figure|sim|toon) "
    r"(?:(?:is|was) (?=\w+ing\b))?"
)
"""The opening of a sentence about someone, as HumanML3D's captions have it."""
_NOUN_PHRASE = re.compile(r"\b(cycle|loop|animation|reaction|idle$)")
"""In "walk cycle" the first word is no verb."""
_OTHER_SUBJECTS = (
    *("someone", "a man", "a woman", "the person", "the character", "a character", "he", "she", "the man"),
    *("the player", "a figure", "a girl", "a guy", "the npc", "my character", "the guard", "a boy", "a hero"),
)
_SUBJECTS = ("a person",) * 8 + _OTHER_SUBJECTS
"""Users write "a person" most often."""
_THE_BODY_PART = re.compile(
    r"\bthe (?=(?:left |right )?(?:arm|hand|leg|foot|feet|knee|head|hip|fist|shoulder|toe|chest|face)s?\b)"
)
_SYNONYMS = (
    ("push-ups", "push ups", "pushups", "press-ups", "press ups"),
    ("sit-ups", "sit ups", "situps", "crunches"),
    ("counterclockwise", "anticlockwise", "counter-clockwise"),
    ("backwards", "backward"),
    ("forward", "forwards"),
    ("backflip", "back flip"),
    ("jumping jacks", "star jumps"),
    ("the floor", "the ground"),
    ("a bow and arrow", "an arrow", "a longbow"),
    ("a gun", "a pistol"),
    ("sadly", "miserably", "gloomily"),
    ("happily", "cheerfully", "joyfully"),
    ("angrily", "furiously"),
    ("sneak", "creep", "prowl", "skulk"),
    ("stumble", "stagger", "lurch"),
    ("limp", "hobble"),
    ("hurl", "fling", "lob", "chuck"),
)
_ALTERNATIVES = {word: words for words in _SYNONYMS for word in words}
_SYNONYM = re.compile(r"\b(" + "|".join(_ALTERNATIVES) + r")\b")
_OPPOSITE_PAIRS = (
    ("left", "right"),
    ("clockwise", "counterclockwise"),
    ("leftward", "rightward"),
    ("leftwards", "rightwards"),
)
_OPPOSITES = dict(_OPPOSITE_PAIRS) | {second: first for first, second in _OPPOSITE_PAIRS}

_SYNONYM_ODDS = 0.4
_OWN_FORM_ODDS = 0.4
"""How often a caption that could take any form is left as it is."""
_FORM_ODDS = {ORDER: 4, THIRD_PERSON: 4, GERUND: 2}
_NO_SUBJECT_ODDS = {ORDER: 1.0, THIRD_PERSON: 0.12, GERUND: 0.6}
"""How often each form stands alone, as "walks" or "walking"."""
_ANIMATION_ODDS = 0.03
"""How often one that stands alone is followed by the word "animation"."""


def mirrored(text: str) -> str:
    """The caption of the mirror image."""
    text = text.lower().replace("clock wise", "clockwise")
    text = re.sub(r"\b(counter|anti)[ -]?clockwise", "counterclockwise", text)
    return re.sub(r"[a-z]+", lambda word: _OPPOSITES.get(word[0], word[0]), text)


def with_first_synonyms(text: str) -> str:
    """The caption with one fixed word for each set that rewording swaps."""
    return _SYNONYM.sub(lambda word: _ALTERNATIVES[word[0]][0], text)


def _with_random_synonyms(text: str, rng: Random) -> str:
    def swapped(word: re.Match[str]) -> str:
        return rng.choice(_ALTERNATIVES[word[0]]) if rng.random() < _SYNONYM_ODDS else word[0]

    return _SYNONYM.sub(swapped, text)


def _opens_with_a_verb(action: str) -> bool:
    first_word = action.removeprefix("slowly ").removeprefix("quickly ").split(" ")[0].rstrip(",")
    return first_word in VERB_FORMS and not _NOUN_PHRASE.search(action)


def reworded(text: str, rng: Random) -> str:
    """The caption in lower case, perhaps with other words or in another form."""
    text = _with_random_synonyms(text.lower().strip(), rng)
    action = _SUBJECT.sub("", text).rstrip(".")
    if rng.random() < _OWN_FORM_ODDS or not _opens_with_a_verb(action):
        return text

    (form,) = rng.choices(list(_FORM_ODDS), list(_FORM_ODDS.values()))
    owners = ("the ", "your ", "") if form == ORDER else ("the ", "their ", "his ", "her ")
    action = conjugated(_THE_BODY_PART.sub(rng.choice(owners), action), form)
    if rng.random() < _NO_SUBJECT_ODDS[form]:
        return f"{action} animation" if rng.random() < _ANIMATION_ODDS else action

    auxiliary = rng.choice(("is ", "")) if form == GERUND else ""
    full_stop = rng.choice(("", "", "."))
    return f"{rng.choice(_SUBJECTS)} {auxiliary}{action}{full_stop}"
