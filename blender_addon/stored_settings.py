"""Settings that are saved in the .blend, and how an operator's own arguments take their place."""

from typing import Any

import bpy

from .errors import UserError

FORMAT = 1
"""It rises when a stored setting changes its name or meaning, which then needs a migration."""

MAX_SEED = 2**31 - 1
"""The largest number that Blender's integer properties hold."""

Settings = dict[str, Any]
"""The values of a property group, by the properties' names."""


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
    """These properties of a property group, to be an operator's `__annotations__`."""
    return {name: settings.__annotations__[name] for name in names}


def chosen(panel: bpy.types.PropertyGroup, operator: bpy.types.Operator | None = None) -> Settings:
    """The panel's settings, with the operator's own in place of those that it was given."""
    panel.stamp()
    settings = {name: getattr(panel, name) for name in type(panel).__annotations__}
    if operator is None:
        return settings
    shared = settings.keys() & operator.properties.bl_rna.properties.keys()
    given = {name: getattr(operator, name) for name in shared if operator.was_given(name)}
    return settings | given
