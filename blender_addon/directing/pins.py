"""What makes an object a pin. Its settings are on the object, so they are deleted and duplicated with it."""

import bpy
import numpy as np

from ..stored_settings import Versioned
from .hand_choices import shape_property
from .pin_targets import follow_target

KINDS = (
    ("BONE", "Bone", "Where one bone must be", "BONE_DATA", 0),
    ("POSE", "Key Pose", "A pose that the whole body passes through", "ARMATURE_DATA", 1),
    ("WAYPOINT", "Waypoint", "A place on the floor to pass over", "EMPTY_SINGLE_ARROW", 2),
    ("PATH", "Path", "A curve to follow", "CURVE_PATH", 3),
    ("LOOK", "Look At", "Something to look at", "HIDE_OFF", 4),
    ("PROP", "Prop", "An object to pick up, carry and put down", "VIEW_PAN", 5),
)
HANDS = (("RIGHT", "Right", "The right hand takes it"), ("LEFT", "Left", "The left hand takes it"))
CHOICES = {"AUTO": None, "YES": True, "NO": False}
"""The values of a setting that a prop's shape decides, unless the user does."""

MAX_PIN_FRAMES = 500_000
"""As many as the engine makes in one clip."""

SHARED_PATH = "motionwright_shared_path"
"""Marks an object that stands in for a curve which is another character's pin already."""

_COLLECTION = "Motionwright Pins"
_OVERFLOW_COLLECTION = "More Pins"

_MOST_SHOWN_BY_SCRIPT = 100
"""Blender goes through every enabled object again after each operator that adds one. So that a script can add
thousands of pins, those past this many go into a collection that is excluded from the view layer."""


def choice_of(value: bool | None) -> str:
    return next(name for name, meaning in CHOICES.items() if meaning is value)


def _choice_property(name: str, description: str) -> object:
    items = (("AUTO", "Auto", "As suits the prop's shape"), ("YES", "Yes", description), ("NO", "No", ""))
    return bpy.props.EnumProperty(name=name, description=description, items=items)


def _object_property(name: str, description: str, **options: object) -> object:
    return bpy.props.PointerProperty(type=bpy.types.Object, name=name, description=description, **options)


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
    hand_shape: shape_property("Hand")
    impact: bpy.props.BoolProperty(
        name="Impact",
        description="The bone strikes the pin at its action's full speed, and does not stop on it",
    )
    target: _object_property("Target", "An object that the pin moves with", update=follow_target)
    target_bone: bpy.props.StringProperty(
        name="Its Bone", description="The target's bone that the pin moves with", update=follow_target
    )
    prop: _object_property("Prop", "The object to hold")
    hand: bpy.props.EnumProperty(name="Hand", items=HANDS)
    upright: _choice_property("Upright", "It is kept the right way up")
    two_handed: _choice_property("Both Hands", "Both hands stay on it")
    handle: _object_property(
        "Handle", "An empty in the middle of the fist, with its Z axis towards the thumb"
    )
    second_handle: _object_property("Other Hand", "An empty that marks the handle of the other hand")
    use_place: bpy.props.BoolProperty(
        name="Put Down at the Pin",
        description="Its underside ends up at the pin, not on the handiest surface",
    )
    miss: bpy.props.StringProperty(description="By how much the last result missed this pin")


def pins_of(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The objects that are this character's pins, switched on or not, in the order of their frames."""
    pin_objects = [thing for thing in scene.objects if thing.motionwright_pin.armature == armature]
    return sorted(pin_objects, key=lambda thing: thing.motionwright_pin.frame)


def enabled_pins(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [thing for thing in pins_of(scene, armature) if thing.motionwright_pin.enabled]


def last_frame(pin: PinSettings) -> int:
    """A prop with no Until is kept for as long as any clip lasts."""
    if pin.use_range and not (pin.kind == "BONE" and pin.impact):
        return pin.until
    return pin.frame + MAX_PIN_FRAMES if pin.kind == "PROP" else pin.frame


def make_pin(
    context: bpy.types.Context,
    pin_object: bpy.types.Object,
    armature: bpy.types.Object,
    kind: str,
    frame: int,
    by_script: bool = False,
) -> PinSettings:
    """The object's settings, once it is a pin. A new object goes into the pins' collection and is not rendered."""
    scene = context.scene
    is_shown = True
    if not pin_object.users:
        is_shown = _add_to_scene(scene, pin_object, by_script)
    pin = pin_object.motionwright_pin
    pin.stamp()
    pin.armature = armature
    pin.kind = kind
    pin.frame = frame
    pin.until = frame + scene.render.fps  # A second, for when Until is ticked.
    if is_shown:
        show_in_list(scene, pin_object)
    return pin


def show_in_list(scene: bpy.types.Scene, pin_object: bpy.types.Object) -> None:
    """Makes it the pin whose settings the panel shows."""
    scene.motionwright_shot.pin_index = scene.objects.find(pin_object.name)


def release(pin_object: bpy.types.Object) -> None:
    """Deletes a pin. A curve of the user's own stays, and is only a pin no longer."""
    pin = pin_object.motionwright_pin
    objects = bpy.context.view_layer.objects
    if objects.active == pin_object:
        objects.active = pin.armature if pin.armature and pin.armature.name in objects else None
    if pin.kind == "PATH" and not pin_object.get(SHARED_PATH):
        pin.armature = None
        return
    unused = [pin_object]
    if pin_object.data and pin_object.data.users == 1:
        unused.append(pin_object.data)
    bpy.data.batch_remove(unused)


def rig_size(armature: bpy.types.Object) -> float:
    """The rig's largest extent in the world, at rest, because a posed rig stretches back to its root bone."""
    bones = armature.data.bones
    if len(bones) < 2:
        return 1.0
    heads = np.empty((len(bones), 3), np.float32)
    bones.foreach_get("head_local", heads.reshape(-1))
    world_heads = heads @ np.array(armature.matrix_world.to_3x3()).T
    return float(np.ptp(world_heads, axis=0).max())


def _add_to_scene(scene: bpy.types.Scene, pin_object: bpy.types.Object, by_script: bool) -> bool:
    """Whether the new object went among the pins that are shown."""
    collection = _child_collection(scene.collection, _COLLECTION)
    is_shown = not by_script or len(collection.objects) < _MOST_SHOWN_BY_SCRIPT
    if not is_shown:
        collection = _overflow_collection(collection)
    collection.objects.link(pin_object)
    pin_object.hide_render = True
    pin_object.show_in_front = True
    pin_object.show_name = True
    return is_shown


def _overflow_collection(pins: bpy.types.Collection) -> bpy.types.Collection:
    """It is excluded when it is made. If the user includes it later, it stays so."""
    overflow = _child_collection(pins, _OVERFLOW_COLLECTION)
    if not overflow.objects:
        view_layer = bpy.context.view_layer
        view_layer.layer_collection.children[pins.name].children[overflow.name].exclude = True
    return overflow


def _child_collection(parent: bpy.types.Collection, name: str) -> bpy.types.Collection:
    """The child of this name, which is made if it is missing. Blender numbers the name in a second scene."""
    for collection in parent.children:
        if collection.name.startswith(name):
            return collection
    collection = bpy.data.collections.new(name)
    parent.children.link(collection)
    return collection
