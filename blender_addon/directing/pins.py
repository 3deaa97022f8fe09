"""What makes an object a pin. Its settings are on the object, so they are deleted and duplicated with it."""

import bpy

from ..stored_settings import Versioned

KINDS = (
    ("BONE", "Bone", "Where one bone must be", "BONE_DATA", 0),
    ("POSE", "Key Pose", "A pose that the whole body passes through", "ARMATURE_DATA", 1),
    ("WAYPOINT", "Waypoint", "A place on the floor to pass over", "EMPTY_SINGLE_ARROW", 2),
    ("PATH", "Path", "A curve to follow", "CURVE_PATH", 3),
)
_COLLECTION = "Motionwright Pins"


class PinSettings(Versioned, bpy.types.PropertyGroup):
    armature: bpy.props.PointerProperty(
        type=bpy.types.Object, name="Character", description="The armature that this pin directs"
    )
    kind: bpy.props.EnumProperty(name="Kind", items=KINDS)
    enabled: bpy.props.BoolProperty(
        name="Use", description="Whether the pin counts when generating", default=True
    )
    bone: bpy.props.StringProperty(
        name="Bone", description="Its head goes to the pin. An IK control pins its limb"
    )
    frame: bpy.props.IntProperty(name="Frame", description="When the pin is met, or the path begins")
    use_range: bpy.props.BoolProperty(
        name="Until", description="Hold the pin, or follow the path, up to a set frame"
    )
    until: bpy.props.IntProperty(name="Until", description="The last frame")
    position_axes: bpy.props.BoolVectorProperty(
        name="Position",
        description="The world axes along which the bone must match the pin",
        default=(True,) * 3,
        subtype="XYZ",
    )
    rotation_axes: bpy.props.BoolVectorProperty(
        name="Rotation", description="The world axes about which the bone must match the pin", subtype="XYZ"
    )
    placed: bpy.props.BoolProperty(
        name="At This Place",
        description="The pose's place on the floor counts, not only its shape",
        default=True,
    )
    use_heading: bpy.props.BoolProperty(
        name="Face the Arrow", description="The hips face along the arrow here"
    )
    miss: bpy.props.StringProperty(description="By how much the last result missed this pin")


def pins_of(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object]:
    return sorted(
        (o for o in scene.objects if o.motionwright_pin.armature == armature),
        key=lambda o: o.motionwright_pin.frame,
    )


def last_frame(pin: PinSettings) -> int:
    return pin.until if pin.use_range else pin.frame


def make_pin(
    context: bpy.types.Context,
    pin_object: bpy.types.Object,
    armature: bpy.types.Object,
    kind: str,
    frame: int,
) -> PinSettings:
    """A new object goes into the pins' collection and is left out of renders."""
    scene = context.scene
    if not pin_object.users_collection:
        collection = next((c for c in scene.collection.children if c.name.startswith(_COLLECTION)), None)
        if collection is None:
            collection = bpy.data.collections.new(_COLLECTION)
            scene.collection.children.link(collection)
        collection.objects.link(pin_object)
        pin_object.hide_render = pin_object.show_in_front = pin_object.show_name = True
    pin = pin_object.motionwright_pin
    pin.stamp()
    pin.armature, pin.kind, pin.frame, pin.until = armature, kind, frame, frame + scene.render.fps
    scene.motionwright_shot.pin_index = list(scene.objects).index(pin_object)
    return pin
