"""Rewording a prompt for the model, where the way or the seat calls for other legwork than its own."""

import re

_WALKING = re.compile(
    r"\b(walk|stroll|strid|step|pac|wander|amb|saunter|march|strut|shuffl|trudg|hik)(l?e|l?es|l?ed|l?ing|s|ped|ping)?\b",
    re.IGNORECASE,
)
_SLOWLY = re.compile(r"\s*\b(very )?(slow|slowly|leisurely|casually)\b", re.IGNORECASE)
_A_CLIMB = re.compile(
    r"""
    \s* \b (?:
        (?: (?:up\sand\sdown|down\sand\sup|up|down) \s+ )?
        (?: (?:an?|the|some|\d+|a\sfew|several) \s+ )?
        (?: (?:flights?|sets?) \s of \s+ )?
        (?: stairs? | stair(?:case|way)s? )
      | (?:up\sand\sdown|up|down) \s+ (?: (?:an?|the|some|\d+|a\sfew|several) \s+ )?
        (?: steps? | ramps? | slopes? | hills? )
      | the \s+ steps
      | (?:up|down) (?:stairs|hill)
    ) \b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CLIMBING = re.compile(
    r"\b((climb|ascend|descend|head|mount)(s|ed|ing)?|go|goes|going|went|(com|tak|us)(e|es|ing))\b",
    re.IGNORECASE,
)
_SITTING = re.compile(
    r"\b(sits?|sitting|sat|seated|(tak|hav)\w+ an? seat|(plop|slump|flop)\w* (down )?(on|in)(to)?)\b",
    re.IGNORECASE,
)
_NOT_ON_A_SEAT = re.compile(r"\b(floor|ground|grass|sit[- ]?ups?)\b", re.IGNORECASE)
_GETTING_UP = re.compile(
    r"\b((stand|stood|get|got|jump|spring)\w* (back )?up|ris(e|es|ing)|^stands?$)\b", re.IGNORECASE
)

WALKING = "walk"
STANDING = "stand still"
SITTING_DOWN = "sit down on a chair"
STANDING_UP = "stand up from a chair"


def gets_up(prompt: str) -> bool:
    return bool(_GETTING_UP.search(prompt))


def takes_a_seat(prompt: str) -> bool:
    return bool(_SITTING.search(prompt)) and not _NOT_ON_A_SEAT.search(prompt) and not gets_up(prompt)


def while_seated(prompt: str) -> str:
    return prompt if takes_a_seat(prompt) else f"sit on a chair and {prompt}"


def at_a_run(prompt: str) -> str:
    """The prompt as a jog, with as much of its manner as can be kept: "walk sadly" is "jog sadly"."""
    reworded, verbs = _WALKING.subn("jog", _SLOWLY.sub("", prompt), count=1)
    return reworded if verbs else f"jog, {reworded}"


def on_the_level(prompt: str) -> str:
    """The prompt less its stairs or slope, for a scene that has its own: "run up the stairs" is "run"."""
    reworded, climbs = _A_CLIMB.subn("", prompt)
    if not climbs:
        return prompt
    return _CLIMBING.sub(WALKING, reworded, count=1).strip() or WALKING
