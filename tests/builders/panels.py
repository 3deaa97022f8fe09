"""Drawing panels with no window. Blender makes a real layout only in one, so this checks each call against its API."""

import inspect
from types import SimpleNamespace

import bpy

_API = bpy.types.UILayout.bl_rna
_SIDEBAR_PIXELS = 280


class Forwarding:
    """Has the given attributes, and otherwise those of `target`."""

    def __init__(self, target, **own):
        vars(self).update(own, _target=target)

    def __getattr__(self, name):
        return getattr(self._target, name)


def window_context(**own):
    """The real context, with the region and the interface scale that a window would give it."""
    system = Forwarding(bpy.context.preferences.system, ui_scale=1.0)
    preferences = Forwarding(bpy.context.preferences, system=system)
    return Forwarding(
        bpy.context, region=SimpleNamespace(width=_SIDEBAR_PIXELS), preferences=preferences, **own
    )


def instance_of(cls, properties=None, **own):
    """Stands in for an instance of a registered class, which only Blender can make. Its data is in `properties`."""

    class Instance:
        __class__ = cls

        def __getattr__(self, name):
            if properties is not None and name in properties.bl_rna.properties:
                return getattr(properties, name)
            member = inspect.getattr_static(cls, name)
            return member.__get__(self, cls) if hasattr(member, "__get__") else member

        def __setattr__(self, name, value):
            setattr(properties, name, value)

    instance = Instance()
    vars(instance).update(own, properties=properties, bl_rna=getattr(properties, "bl_rna", None))
    return instance


def operator_properties(idname):
    """Raises if there is no such operator."""
    category, name = idname.split(".")
    return getattr(getattr(bpy.ops, category), name).get_rna_type().properties


class Button:
    """What `layout.operator` returns."""

    def __init__(self, idname):
        vars(self)["properties"] = operator_properties(idname)

    def __setattr__(self, name, value):
        assert name in self.properties, name


class CheckedLayout:
    """`drawn` gathers the texts, property names and operators of this layout and of all within it."""

    def __init__(self, context, drawn=None):
        vars(self).update(context=context, drawn=[] if drawn is None else drawn)

    def __setattr__(self, name, value):
        assert not _API.properties[name].is_readonly

    def __getattr__(self, name):
        function = _API.functions[name]

        def call(*positional, **keywords):
            inputs = {
                parameter.identifier: parameter
                for parameter in function.parameters
                if not parameter.is_output
            }
            arguments = dict(zip(inputs, positional, strict=False)) | keywords
            assert {name for name, parameter in inputs.items() if parameter.is_required} <= arguments.keys()
            for key, value in arguments.items():
                _check_argument(inputs[key], value)
            return self._draw(name, function, arguments)

        return call

    def _draw(self, name, function, arguments):
        for data, key in (
            ("data", "property"),
            ("search_data", "search_property"),
            ("dataptr", "propname"),
            ("active_dataptr", "active_propname"),
        ):
            if key in arguments:
                assert arguments[key] in arguments[data].bl_rna.properties, arguments[key]
        self.drawn.extend(arguments[key] for key in ("text", "property", "operator") if arguments.get(key))

        if "operator" in arguments:
            return Button(arguments["operator"])
        if name == "menu":
            self.draw(getattr(bpy.types, arguments["menu"]))
        if name == "template_list":
            self._draw_list(getattr(bpy.types, arguments["listtype_name"]), arguments)
        outputs = [self._nested() for parameter in function.parameters if parameter.is_output]
        return outputs[0] if len(outputs) == 1 else outputs

    def _nested(self):
        return CheckedLayout(self.context, self.drawn)

    def draw(self, cls, properties=None):
        """Draws a panel, a menu, the preferences or an operator's dialog."""
        cls.draw(instance_of(cls, properties, layout=self._nested()), self.context)

    def _draw_list(self, cls, arguments):
        data = arguments["dataptr"]
        items = list(getattr(data, arguments["propname"]))
        ui_list = instance_of(cls, bitflag_filter_item=1 << 30)
        if hasattr(cls, "filter_items"):
            flags, order = ui_list.filter_items(self.context, data, arguments["propname"])
            assert sorted(order) == list(range(len(items)))
            items = [item for item, flag in zip(items, flags, strict=True) if flag]
        for index, item in enumerate(items):
            given = [self.context, self._nested(), data, item, 0, arguments["active_dataptr"]]
            given += [arguments["active_propname"], index, 0]
            ui_list.draw_item(*given[: len(inspect.signature(ui_list.draw_item).parameters)])


def _check_argument(parameter, value):
    if parameter.type == "ENUM":
        assert value in parameter.enum_items, value
    elif parameter.type == "STRING":
        assert isinstance(value, str), value
    elif parameter.type == "POINTER":
        assert value is not None, parameter.identifier
