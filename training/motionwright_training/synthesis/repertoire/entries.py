"""The rows of the TOML files in `actions/`, each an action of the repertoire.

name      what the action is called. It is each clip's first caption.
say       the pattern of its other captions.
like      the name of an earlier row, which gives the fields that this one leaves out.
over      the material of `material.toml` that goes on underneath. By default it is a standing idle.
keys      what is key-framed over that, with the fields that `gestures.toml` explains. Here a key changes only what
          it names in the key before it, or with `from` in a pose of `poses.toml`. An arm of "" is the material's
          own, `pins` is for both wrists (outwards), and naming an arm's pose lets go of its pin.
legs      material whose legs take the place of those in the result, so that a stance is carried through a gait.
play      in place of all those, materials that are played once each, in this order.
backwards the result is played in reverse.
velocity  metres a second to the left, up and ahead that are added, for a body that is carried or afloat.
weight    how many clips are made of it, against 1.
"""

import tomllib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

from motionwright.body.skeleton import SIDES

from ..gestures import Gesture, Key, foot_of

_FOLDER = Path(__file__).parent
_GESTURE_FIELDS = {field.name for field in fields(Gesture)}


@dataclass(frozen=True)
class Entry:
    name: str
    gesture: Gesture
    """Its words and weight, and its keys if it has any."""
    over: str = "idle"
    legs: str = ""
    play: tuple[str, ...] = ()
    backwards: bool = False
    velocity: tuple[float, float, float] = (0, 0, 0)


def read_table(name: str) -> dict[str, Any]:
    """A TOML file of this package."""
    return tomllib.loads((_FOLDER / name).read_text("utf-8"))


def _side_by_side(changes: Key) -> Key:
    """The changes with what they say of both sides said of each, so that a later key can change one."""
    key = {part: value for part, value in changes.items() if part not in ("from", "both", "feet", "pins")}
    for side, outwards in zip(SIDES, (1, -1), strict=True):
        if side in changes or "both" in changes:
            key[side] = changes.get(side, changes.get("both")) or None
            key.setdefault(f"{side}_pin", None)
        if "pins" in changes:
            sideways, up, ahead = changes["pins"]
            key[f"{side}_pin"] = [outwards * sideways, up, ahead]
        if "feet" in changes:
            key[f"{side}_foot"] = foot_of(changes, f"{side}_foot", outwards)
    return key


def _whole_key(changes: Key, before: Key, poses: dict[str, Key]) -> Key:
    if "from" in changes:
        before = _whole_key(poses[changes["from"]], {}, poses)
    return before | _side_by_side(changes)


def _entry(row: dict[str, Any], poses: dict[str, Key]) -> Entry:
    keys: list[Key] = []
    for changes in row.get("keys", ()):
        keys.append(_whole_key(changes, keys[-1] if keys else {}, poses))
    of_the_gesture = {field: value for field, value in row.items() if field in _GESTURE_FIELDS}
    of_the_gesture["keys"] = keys
    others = {field: value for field, value in row.items() if field not in _GESTURE_FIELDS}
    return Entry(gesture=Gesture(**of_the_gesture), **others)


@cache
def entries() -> list[Entry]:
    poses = read_table("poses.toml")
    rows: dict[str, dict[str, Any]] = {}
    for path in sorted((_FOLDER / "actions").glob("*.toml")):
        for row in read_table(f"actions/{path.name}")["action"]:
            inherited = rows[row.pop("like")] if "like" in row else {}
            rows[row["name"]] = inherited | row
    return [_entry(row, poses) for row in rows.values()]
