"""Naming an action after its prompts."""

import textwrap

_LONGEST_NAME = 48
"""In letters. It leaves room, within Blender's 63, for a number or a word such as "repaired"."""


def action_name(*prompts: str) -> str:
    """The prompts in a row, cut at a word if they are long."""
    words = " ".join(", ".join(prompts).split())
    if not words:
        return "In-betweens"
    if len(words) > _LONGEST_NAME and len(prompts) > 1:
        return f"{action_name(prompts[0])} and {len(prompts) - 1} more"
    return textwrap.shorten(words, _LONGEST_NAME, placeholder="") or words[:_LONGEST_NAME]
