"""A prompt as what two characters do, in order: interactions, and actions that each does alone."""

import re
from dataclasses import dataclass

from ..body.skeleton import SIDES
from ..directing.blocks import Block, plan_blocks
from .interactions import INTERACTIONS, Interaction
from .partner import RIGHT

_WORDINGS = re.compile(
    "|".join(rf"\b(?P<row{number}>{row.wording})" for number, row in enumerate(INTERACTIONS)), re.IGNORECASE
)
_NEGATED = re.compile(r"(?:\bnot|n['’]t|\bnever|\bwithout|\brefus\w+ to|\bno) (?:\w+ )?$", re.IGNORECASE)
_PASSIVE = re.compile(r"\b(?:gets?|got|getting|is|was|being|takes? an?|receiv\w+ an?) $", re.IGNORECASE)
_LEFT_HAND = re.compile(r"\bleft[ -](?:hand|fist|arm|punch|jab|hook)", re.IGNORECASE)
_APPROACH = re.compile(
    r"\b(?:walk|approach|come|go|step|stroll|meet|greet|face|stand|turn to)", re.IGNORECASE
)
_LOOKED_BACK_CHARACTERS = 24
"""Enough for the few words before an interaction that deny it or turn it round."""


@dataclass(frozen=True)
class Together:
    interaction: Interaction
    side: int = RIGHT
    """Of the hand that acts."""
    is_reversed: bool = False
    """Whether the second character leads, as in "gets punched"."""
    seconds: float | None = None


Action = Together | Block
"""A block is done by both, each on its own."""


def _interactions_in(block: Block) -> list[Together]:
    text = block.description
    side = SIDES.index("left") if _LEFT_HAND.search(text) else RIGHT
    found = {}
    for match in _WORDINGS.finditer(text):
        before = text[max(match.start() - _LOOKED_BACK_CHARACTERS, 0) : match.start()]
        if not _NEGATED.search(before):
            interaction = INTERACTIONS[int(str(match.lastgroup).removeprefix("row"))]
            is_reversed = bool(_PASSIVE.search(before)) and not match.group().endswith("ing")
            found[interaction.label] = Together(interaction, side, is_reversed)
    return list(found.values())


def read_actions(prompt: str) -> list[Action]:
    """The prompt's actions, or none at all if it names no interaction. Walking up to each other goes without saying."""
    actions: list[Action] = []
    for block in plan_blocks(prompt, None):
        interactions = _interactions_in(block)
        while (
            interactions
            and actions
            and isinstance(actions[-1], Block)
            and _APPROACH.search(actions[-1].prompt)
        ):
            actions.pop()
        actions += interactions or [block]
    return actions if any(isinstance(action, Together) for action in actions) else []
