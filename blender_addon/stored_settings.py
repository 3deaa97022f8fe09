"""Settings that are saved in the .blend, and how an operator's own arguments take their place."""

import bpy

from .errors import UserError
from .messages import Message

FORMAT = 1
MAX_SEED = 2**31 - 1


class Versioned:
    """For property groups. Blender saves only what has been set, so `format` is set whenever they are used."""

    format: bpy.props.IntProperty(default=FORMAT, options={"HIDDEN"})

    def check_format(self, what: str) -> None:
        if self.format > FORMAT:
            raise UserError(f"{what} was saved by a newer Motionwright. Upgrade the add-on to use it.")

    def stamp(self) -> None:
        self.check_format("A setting of this scene")
        self.format = FORMAT


def borrowed(settings: type, *names: str) -> dict[str, object]:
    """A panel's properties, to be an operator's `__annotations__`."""
    return {name: settings.__annotations__[name] for name in names}


def chosen(panel: bpy.types.PropertyGroup, operator: bpy.types.Operator | None = None) -> Message:
    """The panel's settings, but for those that the operator was given."""
    panel.stamp()
    settings = {name: getattr(panel, name) for name in type(panel).__annotations__}
    if operator is None:
        return settings
    given = settings.keys() & operator.properties.bl_rna.properties.keys()
    return settings | {name: getattr(operator, name) for name in given if operator.was_given(name)}
