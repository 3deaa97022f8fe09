"""Rewording a prompt where the way that the body must go calls for another gait than the prompt's."""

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


def at_a_run(prompt: str) -> str:
    """The prompt as a jog, with as much of its manner as can be kept: "walk sadly" is "jog sadly"."""
    reworded, verbs = _WALKING.subn("jog", _SLOWLY.sub("", prompt), count=1)
    return reworded if verbs else f"jog, {reworded}"


def on_the_level(prompt: str) -> str:
    """The prompt less its stairs or slope, for a scene that has its own: "run up the stairs" is "run"."""
    reworded, climbs = _A_CLIMB.subn("", prompt)
    if not climbs:
        return prompt
    return _CLIMBING.sub("walk", reworded, count=1).strip() or "walk"
