"""A prompt as what two characters do, in order: interactions, and actions that each does alone."""

import re
from dataclasses import dataclass, replace

from ..body.skeleton import SIDES
from ..directing.blocks import Block, own_lengths, read_blocks
from .interactions import INTERACTIONS, Interaction
from .partner import RIGHT

_WORDINGS = re.compile(
    "|".join(rf"\b(?P<row{number}>{'|'.join(row.wordings)})" for number, row in enumerate(INTERACTIONS)),
    re.IGNORECASE,
)
_PASSIVE = re.compile(r"\b(?:gets?|got|getting|is|was|being|takes? an?|receiv\w+ an?) $", re.IGNORECASE)
_TAKING = re.compile(r"take|receive|accept", re.IGNORECASE)
_MUTUAL = re.compile(r"\b(?:each other|one another)\b", re.IGNORECASE)
_LEFT_HAND = re.compile(r"\bleft[ -](?:hand|fist|arm|punch|jab|hook|cross)", re.IGNORECASE)
_APPROACH = re.compile(
    r"\b(?:approach|comes? |meets?|greets?|faces?|stands?|up to|each other)", re.IGNORECASE
)
_RUNNING = re.compile(r"\b(?:run|ran|jog|rush|sprint|dash|hurr)", re.IGNORECASE)
_THE_OTHER = re.compile(r"(?:who|the other(?: one)?|the second(?: one)?) (?=\w)", re.IGNORECASE)
_FALLING_DOWN = re.compile(r"\b(fall\w*|collaps\w+)\b(?!.*\b(?:back|forward))(?: down| over)?", re.IGNORECASE)
_LOOKED_BACK_CHARACTERS = 24
"""Enough for the few words before an interaction that turn it round."""


@dataclass(frozen=True)
class Together:
    interaction: Interaction
    side: int = RIGHT
    """Of the hand that acts."""
    is_reversed: bool = False
    """Whether the second character leads, as in "gets punched"."""
    seconds: float | None = None
    is_hurried: bool = False
    """Whether the two run to each other."""


Action = Together | Block
"""A block is done by both, each on its own."""


@dataclass(frozen=True)
class Reading:
    actions: list[Action]
    """None at all, if the prompt names no interaction."""
    notes: list[str]


def _interactions_in(block: Block) -> list[Together]:
    text = block.description
    side = SIDES.index("left") if _LEFT_HAND.search(text) else RIGHT
    found: dict[str, list[Together]] = {}
    for match in _WORDINGS.finditer(text):
        interaction = INTERACTIONS[int(str(match.lastgroup).removeprefix("row"))]
        before = text[max(match.start() - _LOOKED_BACK_CHARACTERS, 0) : match.start()]
        is_passive = bool(_PASSIVE.search(before)) and not match.group().endswith("ing")
        together = Together(interaction, side, is_passive or bool(_TAKING.match(match.group())))
        is_returned = interaction.is_one_way and _MUTUAL.search(text)
        in_turn = [together, replace(together, is_reversed=True)] if is_returned else [together]
        found.setdefault(interaction.label, in_turn)
    listed = [together for in_turn in found.values() for together in in_turn] * (block.count or 1)
    return [replace(together, seconds=block.seconds and block.seconds / len(listed)) for together in listed]


def _is_an_approach(action: Action) -> bool:
    return isinstance(action, Block) and (action.bearing is not None or bool(_APPROACH.search(action.prompt)))


def _with_reaction(together: Together, prompt: str) -> Together:
    """The interaction, with this as what the follower does afterwards. One who falls does so away from the other."""
    prompt = _FALLING_DOWN.sub(r"\1 backward", prompt)
    interaction = together.interaction
    before, during, after = interaction.seconds
    seconds = (before, during, max(after, own_lengths([Block.literal(prompt)], None)[0]))
    follower = interaction.follower._replace(after=prompt)
    return replace(together, interaction=replace(interaction, follower=follower, seconds=seconds))


def read_prompt(prompt: str) -> Reading:
    """What the prompt asks of two characters. Going up to each other is part of an interaction, so it is no action."""
    actions: list[Action] = []
    notes: list[str] = []
    for block in read_blocks(prompt, None, None):
        notes += block.notes
        previous = actions[-1] if actions else None
        if interactions := _interactions_in(block):
            ways: list[Action] = [block]
            while actions and _is_an_approach(actions[-1]):
                ways.append(actions.pop())
            is_hurried = any(_RUNNING.search(way.prompt) for way in ways if isinstance(way, Block))
            actions += [replace(together, is_hurried=is_hurried) for together in interactions]
        elif isinstance(previous, Together) and (subject := _THE_OTHER.match(block.prompt)):
            actions[-1] = _with_reaction(previous, block.prompt[subject.end() :])
        else:
            actions.append(replace(block, seconds=own_lengths([block], None)[0], notes=()))
    has_interaction = any(isinstance(action, Together) for action in actions)
    return Reading(actions if has_interaction else [], notes)
