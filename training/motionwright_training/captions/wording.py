"""Saying a caption as people type it: as an order, as a sentence about someone, or as an -ing form."""

import re
from random import Random

_DOUBLING = """
beg chop clap dig drag drop fan flag flap flip get grab hit hop hug jab jog lob mop nod pat pop put rub run scan set
shrug sidestep sip sit skip slip sob spin squat stab step stop swim tap trip trot
"""
_REGULAR = """
act agree aim amble answer applaud arch attack back backpedal balance bear beckon begin bend block blow bounce bow
breathe bring brush carry cast catch celebrate charge check cheer chuck circle clasp climb clutch collapse collect
come cough cover cower crawl creep cross crouch cry curve dance dash defend die disagree dive do dodge dribble drift
drink drive duck eat embrace evade extend face faint fall fire flee flex flinch fling fold gesture give glance go
greet guard hail halt hang have hide hobble hold hurl hurry idle imitate interact join jump kick kneel knock land
lay lean leap lie lift limp listen look loot lower lunge lurch make march move offer open pace pant parry pass pick
pitch pivot place play point ponder pray press pretend protect prowl pull pump punch push race raise reach react
read receive recoil reel rejoice remain rest retreat return ring rise roll rotate rush salute saunter say scratch
search shake shield shoot shove show shuffle signal sink skulk slash sleep slide slow smash sneak spread spring
sprint stagger stamp stand start stay stomp strafe stretch stride strike stroke stroll stumble surrender sway sweep
swing take talk think throw thrust tilt tiptoe topple toss touch turn twirl twist use veer wait wake walk wander
wash wave weep wipe yawn
"""


def _forms(verb: str) -> tuple[str, str, str]:
    third = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(ch|sh|ss|x|o)$", r"\1e", verb)) + "s"
    if verb in _DOUBLING.split():
        return verb, third, verb + verb[-1] + "ing"
    return verb, third, re.sub(r"(?<=[^e])e$", "", re.sub("ie$", "y", verb)) + "ing"


_IRREGULAR = {"have": ("have", "has", "having"), "be": ("be", "is", "being")}
_TABLE = [_IRREGULAR.get(verb) or _forms(verb) for verb in f"{_DOUBLING} {_REGULAR} be".split()]
_VERBS = {form: forms for forms in _TABLE for form in forms}
ORDER, THIRD_PERSON, GERUND = range(3)

_CLAUSE = re.compile(
    r"(^|\b(?:and|then|next|slowly|quickly|that) |, )(?!(?:and|then|next|slowly|quickly) )([a-z]+)\b(?! and forth)"
)
_SUBJECT = re.compile(
    r"^(?:(?:a|an|the|this) )?"
    r"(?:person|man|woman|figure|human|guy|someone|somebody|he|she|individual|stick figure|sim|toon) "
    r"(?:(?:is|was) (?=\w+ing\b))?"
)
_NOUN_PHRASE = re.compile(r"\b(cycle|loop|animation|reaction|idle$)")
_SUBJECTS = ["a person"] * 8 + [
    *("someone", "a man", "a woman", "the person", "the character", "a character", "he", "she", "the man"),
    *("the player", "a figure", "a girl", "a guy", "the npc", "my character", "the guard", "a boy", "a hero"),
]
_BODY_PART = re.compile(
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
_OPPOSITES = {
    "left": "right",
    "clockwise": "counterclockwise",
    "leftward": "rightward",
    "leftwards": "rightwards",
}
_OPPOSITES |= {other: word for word, other in _OPPOSITES.items()}


def known_verbs() -> list[str]:
    return [forms[ORDER] for forms in _TABLE]


def mirrored(text: str) -> str:
    """The caption of the mirror image."""
    text = text.lower().replace("clock wise", "clockwise")
    text = re.sub(r"\b(counter|anti)[ -]?clockwise", "counterclockwise", text)
    return re.sub(r"[a-z]+", lambda word: _OPPOSITES.get(word[0], word[0]), text)


def conjugated(text: str, form: int) -> str:
    """With the verb that opens each clause in that form."""

    def change(clause: re.Match[str]) -> str:
        opening, word = clause.groups()
        return opening + (_VERBS[word][form] if word in _VERBS and (word != "back" or not opening) else word)

    return _CLAUSE.sub(change, text)


def _with_synonyms(text: str, rng: Random) -> str:
    return _SYNONYM.sub(
        lambda word: rng.choice(_ALTERNATIVES[word[0]]) if rng.random() < 0.4 else word[0], text
    )


def reworded(text: str, rng: Random) -> str:
    """A caption keeps its own form over half of the time."""
    text = _with_synonyms(text.lower().strip(), rng)
    bare = _SUBJECT.sub("", text).rstrip(".")
    opening = bare.removeprefix("slowly ").removeprefix("quickly ").split(" ")[0].rstrip(",")
    if rng.random() < 0.4 or opening not in _VERBS or _NOUN_PHRASE.search(bare):
        return text
    form, subject = rng.choices((ORDER, THIRD_PERSON, GERUND), (4, 4, 2))[0], rng.choice(_SUBJECTS)
    owners = ("the ", "your ", "") if form == ORDER else ("the ", "their ", "his ", "her ")
    bare = conjugated(_BODY_PART.sub(rng.choice(owners), bare), form)
    if form == ORDER or rng.random() < (0.6 if form == GERUND else 0.12):
        return bare + " animation" * (rng.random() < 0.03)
    return f"{subject} {rng.choice(('is ', '')) * (form == GERUND)}{bare}{rng.choice(('', '', '.'))}"
