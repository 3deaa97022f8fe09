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
    on_registration: Sequence[Callable[[], None]] = ()
    on_removal: Sequence[Callable[[], None]] = ()
    _undo: ExitStack = field(default_factory=ExitStack, init=False)

    def register(self) -> None:
        """Each step leaves its own undoing on a stack, which `unregister` unwinds."""
        at_removal = self._undo.callback
        for cls in self.classes:
            bpy.utils.register_class(cls)
            at_removal(bpy.utils.unregister_class, cls)
        for owner, name, definition in self.stored:
            setattr(owner, name, definition)
            at_removal(delattr, owner, name)
        for handlers, handler in self.handlers:
            handlers.append(bpy.app.handlers.persistent(handler))
            at_removal(handlers.remove, handler)
        for timer in self.timers:
            bpy.app.timers.register(timer, persistent=True)
            at_removal(bpy.app.timers.unregister, timer)
        timeline = bpy.types.SpaceDopeSheetEditor
        for draw in self.timeline_overlays:
            overlay = timeline.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")
            at_removal(timeline.draw_handler_remove, overlay, "WINDOW")
        for clean_up in self.on_removal:
            at_removal(clean_up)
        for start in self.on_registration:
            start()

    def unregister(self) -> None:
        self._undo.close()
