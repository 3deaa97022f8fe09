"""Adding a part of the add-on to Blender, and taking all of it out again."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

import bpy


@dataclass
class Part:
    classes: Sequence[type] = ()
    stored: Sequence[tuple[type, str, object]] = ()
    """Properties to give Blender's own types: the type, a name and the definition."""
    handlers: Sequence[tuple[list, Callable[..., None]]] = ()
    """Each with its list in `bpy.app.handlers`. They last through the opening of a file."""
    timers: Sequence[Callable[[], float]] = ()
    timeline_overlays: Sequence[Callable[[], None]] = ()
    on_removal: Sequence[Callable[[], None]] = ()
    _undo: ExitStack = field(default_factory=ExitStack, init=False)

    def register(self) -> None:
        later, editor = self._undo.callback, bpy.types.SpaceDopeSheetEditor
        for cls in self.classes:
            bpy.utils.register_class(cls)
            later(bpy.utils.unregister_class, cls)
        for owner, name, definition in self.stored:
            setattr(owner, name, definition)
            later(delattr, owner, name)
        for handlers, handler in self.handlers:
            handlers.append(bpy.app.handlers.persistent(handler))
            later(handlers.remove, handler)
        for timer in self.timers:
            bpy.app.timers.register(timer, persistent=True)
            later(bpy.app.timers.unregister, timer)
        for draw in self.timeline_overlays:
            later(
                editor.draw_handler_remove,
                editor.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL"),
                "WINDOW",
            )
        for clean_up in self.on_removal:
            later(clean_up)

    def unregister(self) -> None:
        self._undo.close()
