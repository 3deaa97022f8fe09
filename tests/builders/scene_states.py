"""The states that production scenes are in. Each is put onto a plain scene in which a character plays an action.

None of them changes the character's motion as an animator would describe it, so a job should give what it gives
in the plain scene.
"""

from dataclasses import dataclass

import bpy
from mathutils import Euler

from blender_addon.actions.slots import assign, bind, curves_in

STRIP_START = 101
NOD = Euler((0.4, 0, 0)).to_quaternion()

PLACEMENTS = ("active", "tweaked", "pushed down", "under a Combine layer", "under a head-only layer")
"""Where the action plays."""


def push_down(armature, start=1):
    data = armature.animation_data
    action = data.action
    strip = data.nla_tracks.new().strips.new(action.name, start, action)
    bind(strip, armature)
    data.action = None
    return strip


def tweak(armature, start=STRIP_START):
    strip = push_down(armature, start)
    armature.animation_data.use_tweak_mode = True
    return strip


def add_layer(armature, bone="head", rotation=NOD, blend_type="COMBINE", influence=0.5):
    """Pushes the action down, and keys one bone's rotation in a new one above it."""
    push_down(armature)
    data = armature.animation_data
    layer = bpy.data.actions.new("Layer")
    curves = curves_in(layer, armature, create=True).fcurves
    for index, value in enumerate(rotation):
        curves.new(f'pose.bones["{bone}"].rotation_quaternion', index=index).keyframe_points.insert(1, value)
    assign(armature, layer)
    data.action_blend_type = blend_type
    data.action_influence = influence
    return layer


def solo_a_track(armature):
    """The action's own track or, if it has none, one that holds its first pose."""
    data = armature.animation_data
    if not data.nla_tracks:
        still = data.action.copy()
        strip = data.nla_tracks.new().strips.new("Still", 1, still)
        bind(strip, armature)
        strip.action_frame_end = strip.action_frame_start + 1e-4
    data.nla_tracks[0].is_solo = True


def share_the_action(armature):
    """Another object has a slot in the action, with keys long after the character's last."""
    if bpy.app.version < (4, 4):
        return
    action = armature.animation_data.action
    other = new_empty("Other")
    other.animation_data_create().action = action
    other.animation_data.action_slot = action.slots.new("OBJECT", "Other")
    other.keyframe_insert("location", frame=-40)
    other.keyframe_insert("location", frame=300)


def put_on_a_platform(armature, start=1, riders=()):
    """The parent stands at the origin on the frame `start`, and then travels, rises and turns."""
    platform = new_empty("Platform")
    for frame, share in ((start + 60, 1), (start, 0)):
        platform.location = (2 * share, 0.5 * share, 0.4 * share)
        platform.rotation_euler.z = 0.5 * share
        platform.keyframe_insert("location", frame=frame)
        platform.keyframe_insert("rotation_euler", frame=frame)
    for thing in (armature, *riders):
        thing.parent = platform
    return platform


def new_empty(name):
    empty = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(empty)
    return empty


def pin_objects():
    return [thing for thing in bpy.data.objects if thing.motionwright_pin.armature]


def exclude_pins():
    for child in bpy.context.view_layer.layer_collection.children:
        child.exclude = child.name.startswith("Motionwright Pins")


def reopen(path):
    """Hidden objects have no evaluated matrices in a file that has just been opened."""
    name = bpy.context.active_object.name
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects[name]


@dataclass(frozen=True)
class SceneState:
    placement: str = "active"
    soloed: bool = False
    rest_position: bool = False
    stretch: int = 1
    shared_action: bool = False
    on_a_platform: bool = False
    pins_excluded: bool = False
    pins_disabled: bool = False
    unselectable: bool = False
    armature_hidden: bool = False

    @property
    def offset(self):
        """How much later than its keys the action plays, before any stretching."""
        return STRIP_START - 1 if self.placement in ("tweaked", "pushed down") else 0

    def scene_frame(self, action_frame):
        return (action_frame + self.offset) * self.stretch

    def apply(self, armature, path):
        """The armature, in a file that has been saved at `path` and opened. Pins keep their moment in the action."""
        scene = bpy.context.scene
        if self.shared_action:
            share_the_action(armature)
        self._place(armature)
        if self.on_a_platform:
            put_on_a_platform(armature, 1 + self.offset, pin_objects())
        if self.rest_position:
            armature.data.pose_position = "REST"
        scene.render.frame_map_new = 100 * self.stretch

        for pin_object in pin_objects():
            pin = pin_object.motionwright_pin
            pin.frame = self.scene_frame(pin.frame)
            pin.until = self.scene_frame(pin.until)
            pin_object.hide_viewport = self.pins_disabled
        if self.pins_excluded:
            exclude_pins()
        for thing in (armature, *armature.children):
            thing.hide_select = self.unselectable
        armature.hide_set(self.armature_hidden)
        scene.frame_set(self.scene_frame(1))
        return reopen(path)

    def _place(self, armature):
        if self.placement in ("tweaked", "pushed down"):
            push_down(armature, STRIP_START)
        elif self.placement == "under a Combine layer":
            add_layer(armature)
        elif self.placement == "under a head-only layer":
            add_layer(armature, blend_type="REPLACE", influence=1.0)
        if self.placement != "active" and self.shared_action and bpy.app.version >= (4, 4):
            strip = armature.animation_data.nla_tracks[0].strips[0]
            strip.use_sync_length = False
            strip.action_frame_start = 1
            strip.frame_start_ui = 1 + self.offset
        if self.soloed:
            solo_a_track(armature)
        armature.animation_data.use_tweak_mode = self.placement == "tweaked"


def settings_of(armature):
    """What no job may change: the user's own choices about how the scene plays and shows."""
    scene = bpy.context.scene
    data = armature.animation_data
    return {
        "blending": (data.use_nla, data.action_blend_type, data.action_influence, data.action_extrapolation),
        "pose position": armature.data.pose_position,
        "time": (
            scene.render.frame_map_old,
            scene.render.frame_map_new,
            scene.frame_current,
            scene.frame_end,
        ),
        "objects": {o.name: (o.hide_viewport, o.hide_select, o.visible_get()) for o in bpy.data.objects},
        "meshes": bpy.data.meshes.keys(),
    }


def stack_of(armature):
    """Everything about what the armature plays, by name."""
    data = armature.animation_data
    tracks = [
        (track.name, track.mute, track.is_solo, [_strip_summary(strip) for strip in track.strips])
        for track in data.nla_tracks
    ]
    return data.use_tweak_mode, data.action and data.action.name, tracks


def _strip_summary(strip):
    frames = (strip.frame_start, strip.frame_end, strip.action_frame_start, strip.action_frame_end)
    return strip.name, strip.action.name, strip.blend_type, frames
