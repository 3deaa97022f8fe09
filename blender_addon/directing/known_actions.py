"""The actions that the weights learned: suggested as the user types, and listed by category."""

import json
import re
from functools import cache

import bpy

from ..buttons import Button
from ..engine.bundle import ENGINE, wire

_MOST_SUGGESTIONS = 40
_LONGEST_SUGGESTED_BYTES = 200
"""Blender cuts an entry of its search list at 256 bytes, and would put the cut text in the field."""
_ACTIONS_A_CATEGORY = 75
_ACTIONS_A_COLUMN = 25

_EARLIER_ACTIONS = re.compile(r".*(?:[,;.]|\b(?:then|while)\b)\s*", re.IGNORECASE | re.DOTALL)


@cache
def _listing() -> wire.catalogue.Listing:
    return json.loads((ENGINE / "motionwright/weights" / wire.catalogue.NAMES_FILE).read_text("utf-8"))


def suggestions(_settings: object, _context: object, typed: str) -> list[str]:
    """The text itself, which Enter keeps, and then its last action completed by each name that has its words."""
    if len(typed.encode()) > _LONGEST_SUGGESTED_BYTES:
        return []
    earlier = _EARLIER_ACTIONS.match(typed)
    start = typed[: earlier.end()] if earlier else ""
    beginnings = [f" {word}" for word in typed[len(start) :].lower().split()]
    names = [name for name in _listing()["names"] if all(word in f" {name}" for word in beginnings)]
    completed = [start + name for name in names[:_MOST_SUGGESTIONS]]
    return list(dict.fromkeys([typed, *completed] if typed else completed))


def actions_of(category: str) -> list[str]:
    """The best learned actions of a category, in alphabetical order."""
    listing = _listing()
    number = listing["categories"].index(category)
    names = [
        name for name, its in zip(listing["names"], listing["category_of"], strict=True) if its == number
    ]
    return sorted(names[:_ACTIONS_A_CATEGORY])


class UseAction(Button):
    """Put this action in the prompt field"""

    bl_idname = "motionwright.use_example"
    bl_label = "Use Action"
    bl_options = {"UNDO", "INTERNAL"}
    needs_character = False
    prompt: bpy.props.StringProperty()

    def act(self, context: bpy.types.Context) -> None:
        context.scene.motionwright_shot.prompt = self.prompt


class CategoryMenu(bpy.types.Menu):
    """Blender gives a menu no arguments, so each category has a subclass."""

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        names = actions_of(self.bl_label)
        for start in range(0, len(names), _ACTIONS_A_COLUMN):
            column = row.column()
            for name in names[start : start + _ACTIONS_A_COLUMN]:
                column.operator(UseAction.bl_idname, text=name, translate=False).prompt = name


_CATEGORY_MENUS = [
    type(
        f"CategoryMenu{number}",
        (CategoryMenu,),
        {"bl_idname": f"MOTIONWRIGHT_MT_category_{number}", "bl_label": category, "__module__": __name__},
    )
    for number, category in enumerate(_listing()["categories"])
]


class KnownActions(bpy.types.Menu):
    """Browse the actions that the model learned. Type in the prompt field to search them all"""

    bl_idname = "MOTIONWRIGHT_MT_known_actions"
    bl_label = "Known Actions"

    def draw(self, context: bpy.types.Context) -> None:
        for menu in _CATEGORY_MENUS:
            self.layout.menu(menu.bl_idname)  # type: ignore[attr-defined]


CLASSES = (UseAction, *_CATEGORY_MENUS, KnownActions)
