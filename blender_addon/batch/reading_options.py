"""The options with which the user overrules how a batch reads its takes."""

import bpy
from bpy.props import BoolProperty, EnumProperty

from ..engine.bundle import wire

_AUTO = ("auto", "Automatic", "Believe the source, and guess only where it says nothing. A guess is reported")

_UP_AXES = (
    _AUTO,
    *(
        (axis, axis.upper(), f"The source's {axis.upper()} axis points up")
        for axis in ("x", "y", "z", "-x", "-y", "-z")
    ),
)
_FLOORS = (
    _AUTO,
    ("file", "File", "The floor is at the source's zero, so a flight stays in the air"),
    ("feet", "Feet", "The floor is wherever the feet stand, even if the capture drifts"),
)
_FACINGS = (
    _AUTO,
    ("file", "File", "The source's own front becomes the character's"),
    ("hips", "Hips", "The hips face the character's front on the first frame"),
    ("travel", "Travel", "The take goes towards the character's front"),
)
_REST_POSES = (
    _AUTO,
    ("file", "File", "The source's own rest pose stands upright"),
    ("first-frame", "First Frame", "The take begins with a T-pose or an A-pose"),
    ("average", "Average Pose", "The trunk, head, hands and feet are straight on average"),
)

_FORGOTTEN = {"SKIP_SAVE"}
"""What mends one batch would spoil the next, so these start at Automatic each time."""


class ReadingOptions:
    """A mix-in for operators."""

    keep_place: BoolProperty(
        name="Keep Place",
        description="Keep each take's own start and heading, measured from the character, "
        "so that takes captured together stay in step",
    )
    show_overrides: BoolProperty(
        name="If a Take Comes Out Wrong", description="Show the ways to overrule how the takes are read"
    )
    up: EnumProperty(
        name="Up Axis", description="What is up in the source", items=_UP_AXES, options=_FORGOTTEN
    )
    floor: EnumProperty(
        name="Floor", description="Where the source's floor is", items=_FLOORS, options=_FORGOTTEN
    )
    facing: EnumProperty(
        name="Facing",
        description="What is turned to the character's front",
        items=_FACINGS,
        options=_FORGOTTEN,
    )
    rest_pose: EnumProperty(
        name="Rest Pose",
        description="The pose that counts as straight",
        items=_REST_POSES,
        options=_FORGOTTEN,
    )

    def reading(self) -> wire.batch.ReadingOverrides:
        return wire.batch.ReadingOverrides(
            up=self.up,
            floor=self.floor,
            facing=self.facing,
            rest_pose=self.rest_pose,
            keep_place=self.keep_place,
        )

    def draw_reading(self, layout: bpy.types.UILayout, *own_overrides: str) -> None:
        """The overrides, folded away. `layout.panel` would do that too, but can crash Blender 4.3 in a dialog."""
        heading = layout.row()
        heading.use_property_split = False
        heading.alignment = "LEFT"
        heading.prop(
            self,
            "show_overrides",
            icon="DOWNARROW_HLT" if self.show_overrides else "RIGHTARROW",
            emboss=False,
        )
        if self.show_overrides:
            for name in ("up", "floor", "facing", "rest_pose", *own_overrides):
                layout.prop(self, name)
