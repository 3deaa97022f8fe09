"""The actions that the weights learned: suggested as the user types, and listed by category."""

import json
import re
from functools import cache, lru_cache

import bpy

from ..buttons import Button
from ..engine.bundle import ENGINE, wire

_MOST_SUGGESTIONS = 15
_SUGGESTIONS_ON_THE_BUTTON = 2
_FEWEST_LETTERS = 3
_ACTIONS_A_CATEGORY = 75
_ACTIONS_A_COLUMN = 25

_EARLIER_ACTIONS = re.compile(r".*(?:[,;.]|\b(?:then|while)\b)\s*", re.IGNORECASE | re.DOTALL)


@cache
def _listing() -> wire.catalogue.Listing:
    return json.loads((ENGINE / "motionwright/weights" / wire.catalogue.NAMES_FILE).read_text("utf-8"))


@lru_cache(1)
def suggestions(typed: str) -> dict[str, str]:
    """Names that have the words of the text's last action, each with the text as completed by it.

    There are none once that action is a name itself.
    """
    earlier = _EARLIER_ACTIONS.match(typed)
    start = typed[: earlier.end()] if earlier else ""
    words = typed[len(start) :].lower().split()
    if len("".join(words)) < _FEWEST_LETTERS or " ".join(words) in _listing()["names"]:
        return {}
    names = [name for name in _listing()["names"] if all(f" {word}" in f" {name}" for word in words)]
    return {name: start + name for name in names[:_MOST_SUGGESTIONS]}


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
    """The actions that the model learned: those that match what you are typing, or else all, by category"""

    bl_idname = "MOTIONWRIGHT_MT_known_actions"
    bl_label = "Known Actions"

    def draw(self, context: bpy.types.Context) -> None:
        completions = suggestions(context.scene.motionwright_shot.prompt)
        for name, completed in completions.items():
            self.layout.operator(UseAction.bl_idname, text=name, translate=False).prompt = completed
        if completions:
            self.layout.separator()
        for menu in _CATEGORY_MENUS:
            self.layout.menu(menu.bl_idname)  # type: ignore[attr-defined]


def draw_known_actions(layout: bpy.types.UILayout, typed: str) -> None:
    """One row, whatever is typed: Blender does not move the panels below while a field is being edited.

    Its own search field would cut a long prompt, and drop the text at a click outside it.
    """
    names = list(suggestions(typed))
    text = ", ".join(names[:_SUGGESTIONS_ON_THE_BUTTON]) or KnownActions.bl_label
    if len(names) > _SUGGESTIONS_ON_THE_BUTTON:
        text += ", …"
    layout.menu(KnownActions.bl_idname, text=text, icon="VIEWZOOM", translate=False)


CLASSES = (UseAction, *_CATEGORY_MENUS, KnownActions)
