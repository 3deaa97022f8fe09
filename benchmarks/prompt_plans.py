"""The frozen prompts in `prompts/`, and how a plan differs from the one that each should give."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from motionwright import Block

_FOLDER = Path(__file__).with_name("prompts")
_FIELDS = {"s": "seconds", "m": "metres", "v": "speed", "n": "count", "steps": "footsteps", "deg": "degrees"}
_ROUNDING = 0.002
"""The lists give four digits."""


@dataclass(frozen=True)
class Wanted:
    """One action of a plan, as the lists' headers describe it."""

    words: list[str]
    banned: list[str]
    values: dict[str, str]
    noted: bool


@dataclass(frozen=True)
class Case:
    topic: str
    prompt: str
    actions: list[Wanted]


def _wanted(text: str) -> Wanted:
    items = text.split()
    plain = [item for item in items if "=" not in item and item != "noted"]
    return Wanted(
        words=[word for word in plain if not word.startswith("!")],
        banned=[word[1:] for word in plain if word.startswith("!")],
        values=dict(item.split("=") for item in items if "=" in item),
        noted="noted" in items,
    )


def cases_in(name: str) -> list[Case]:
    cases = []
    topic = prompt = ""
    for line in (_FOLDER / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            topic = line[3:]
        elif line.startswith("="):
            cases.append(Case(topic, prompt, [_wanted(action) for action in line[1:].split("|")]))
        elif not line.startswith("#"):
            prompt = line.replace("\\n", "\n")
    return cases


def _has_word(text: str, word: str) -> bool:
    """An "e" at a word's end may be lost to "-ing"."""
    return any(re.search(rf"\b{choice.removesuffix('e')}", text.lower()) for choice in word.split("/"))


def _quantity_faults(block: Block, wanted: Wanted) -> list[str]:
    faults = []
    for key, field in _FIELDS.items():
        planned = getattr(block, field)
        if key == "n":
            planned = planned or next((layer.count for layer in block.layers if layer.count), None)
        value = wanted.values.get(key)
        if value is None:
            is_right = planned is None or key == "deg"
        elif value.startswith("~"):
            is_right = abs(planned or 0) == float(value[1:])
        else:
            is_right = math.isclose(planned or 0, float(value), rel_tol=_ROUNDING)
        if not is_right:
            faults.append(f"{field} is {planned}")
    return faults


def _action_faults(block: Block, wanted: Wanted) -> list[str]:
    faults = [f"lacks {word}" for word in wanted.words if not _has_word(block.description, word)]
    faults += [f"has {word}" for word in wanted.banned if _has_word(block.description, word)]
    faults += _quantity_faults(block, wanted)
    if "dir" in wanted.values and block.bearing != float(wanted.values["dir"]):
        faults.append(f"bearing is {block.bearing}")
    pace = block.pace and ("faster" if block.pace > 1 else "slower")
    if pace != wanted.values.get("pace"):
        faults.append(f"pace is {block.pace}")
    held = ",".join(f"{held.thing}:{held.hand}" for held in block.held)
    if held != wanted.values.get("held", held):
        faults.append(f"holds {held or 'nothing'}")
    if wanted.noted and not block.notes:
        faults.append("has no note")
    return faults


def plan_faults(blocks: Sequence[Block], case: Case) -> list[str]:
    """How the plan differs from the wanted one. Empty if it is right."""
    if len(blocks) != len(case.actions):
        return [f"{len(blocks)} actions and not {len(case.actions)}"]
    pairs = zip(blocks, case.actions, strict=True)
    return [f'"{block.prompt}" {fault}' for block, wanted in pairs for fault in _action_faults(block, wanted)]
