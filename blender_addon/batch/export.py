"""Saving a character with one action, for a game engine. The scene is as it was afterwards.

The formats are listed in the engine's `wire/export_formats.py`.
"""

import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from operator import attrgetter
from pathlib import Path

import addon_utils
import bpy

from ..actions.audition import auditioning
from ..actions.contents import keyed_frames
from ..actions.overrides import changed
from ..actions.slots import fcurves_of
from ..actions.timing import scene_rate
from ..engine.bundle import wire
from ..errors import UserError, cause_of
from ..saving import whole_file
from .events import events_of
from .exported_objects import applied_modifiers, is_held, skipped_modifiers
from .root_bone import under_root_bone


def export(
    objects: list[bpy.types.Object],
    action: bpy.types.Action,
    path: Path,
    root: wire.hidden_blender.RootBone,
    hand_posed: Collection[str],
) -> None:
    """`objects` starts with the armature. The file appears whole or not at all."""
    armature = objects[0]
    export_format = wire.export_formats.BY_SUFFIX[path.suffix.lower()]
    events = wire.glb.timed(events_of(armature, action), scene_rate(bpy.context.scene))
    with ExitStack() as stack:
        scratch = stack.enter_context(whole_file(path))
        stack.enter_context(_enabled(export_format.addon))
        stack.enter_context(_in_object_mode())
        collection = stack.enter_context(_gathered(objects))
        for modifier in (modifier for thing in objects for modifier in skipped_modifiers(thing)):
            stack.enter_context(changed(modifier, show_viewport=False, show_render=False))
        if keyed_frames(armature, action)[0] < 0:
            action = stack.enter_context(_starting_at_zero(armature, action))
        frames = keyed_frames(armature, action)
        root_name = root["name"]
        if root["has_motion"]:
            root_name, action = stack.enter_context(under_root_bone(armature, action, root_name))
        if root_name:
            # Exporters keep only the bones that deform, and the root motion would be lost with any other.
            stack.enter_context(changed(armature.data.bones[root_name], use_deform=True))
        stack.enter_context(auditioning(armature, action, hand_posed))
        stack.enter_context(_spanning(frames, path.stem))
        if export_format.writes_current_pose:
            stack.enter_context(resting_before(armature, frames[0]))

        contents = wire.export_formats.ExportContents(
            collection=collection.name,
            take_name=path.stem,
            has_modifiers=any(map(applied_modifiers, objects)),
            has_held_objects=any(is_held(thing, armature) for thing in objects),
        )
        run_exporter(export_format, scratch, export_format.options(contents))
        if export_format.identifier == "GLB" and events:
            wire.glb.add_events(scratch, {path.stem: events})


def run_exporter(
    export_format: wire.export_formats.ExportFormat, path: Path, options: Mapping[str, object]
) -> None:
    operator = attrgetter(export_format.operator)(bpy.ops)
    try:
        # Exporters print the path, which fails where the console's encoding cannot hold it.
        with redirect_stdout(io.StringIO()):
            operator(filepath=str(path), **options)
    except RuntimeError as error:
        raise UserError(f"{path.name} could not be exported: {cause_of(error)}") from error


@contextmanager
def _enabled(addon: str) -> Iterator[None]:
    _, was_enabled = addon_utils.check(addon)
    if not (was_enabled or addon_utils.enable(addon, default_set=True)):
        raise UserError(f"This Blender lacks the exporter {addon}.")
    try:
        yield
    finally:
        if not was_enabled:
            addon_utils.disable(addon, default_set=True)


@contextmanager
def _in_object_mode() -> Iterator[None]:
    """The active object is active again afterwards, and in the mode that it was in."""
    layer_objects = bpy.context.view_layer.objects
    active = layer_objects.active
    with ExitStack() as restore:
        # An object that was disabled while in Pose Mode cannot leave it, and need not.
        if active and active.mode != "OBJECT" and bpy.ops.object.mode_set.poll():
            restore.callback(bpy.ops.object.mode_set, mode=active.mode)
            bpy.ops.object.mode_set(mode="OBJECT")
        restore.callback(setattr, layer_objects, "active", active)
        yield


@contextmanager
def _gathered(objects: list[bpy.types.Object]) -> Iterator[bpy.types.Collection]:
    """A collection of just these objects. Unlike a selection, it can hold any that are hidden or unselectable."""
    collection = bpy.data.collections.new("Motionwright export")
    try:
        for thing in objects:
            collection.objects.link(thing)
        bpy.context.scene.collection.children.link(collection)
        with changed(objects[0], hide_viewport=False):
            bpy.context.view_layer.update()
            yield collection
    finally:
        bpy.data.collections.remove(collection)


@contextmanager
def _starting_at_zero(armature: bpy.types.Object, action: bpy.types.Action) -> Iterator[bpy.types.Action]:
    """A later copy of the action. A scene cannot start before frame 0, so earlier frames would be cut off."""
    frames = keyed_frames(armature, action)
    copy = action.copy()
    try:
        for curve in fcurves_of(armature, copy):
            for key in curve.keyframe_points:
                for point in (key.co, key.handle_left, key.handle_right):
                    point.x -= frames[0]
            curve.update()
        copy.use_frame_range = True
        copy.frame_range = (0, len(frames) - 1)
        yield copy
    finally:
        bpy.data.actions.remove(copy)


@contextmanager
def _spanning(frames: range, take_name: str) -> Iterator[None]:
    """The scene has the action's frames and the take's name, which is where exporters look for them."""
    scene = bpy.context.scene
    # Setting the start pushes the end along, so the end is noted first.
    with ExitStack() as restore:
        restore.callback(setattr, scene, "frame_end", scene.frame_end)
        restore.enter_context(changed(scene, name=take_name, frame_start=frames[0], frame_end=frames[-1]))
        scene.frame_set(frames[0])
        yield


@contextmanager
def resting_before(armature: bpy.types.Object, first_frame: int) -> Iterator[None]:
    """The current frame is the one before the action, and on that frame alone the armature is in Rest Position.

    Game engines take a file's unanimated pose for the rest pose.
    """
    resting_frame = first_frame - 1

    def switch(scene: bpy.types.Scene, *_: object) -> None:
        position = "REST" if scene.frame_current == resting_frame else "POSE"
        if armature.data.pose_position != position:
            armature.data.pose_position = position

    bpy.app.handlers.frame_change_pre.append(switch)
    try:
        bpy.context.scene.frame_set(resting_frame)
        yield
    finally:
        bpy.app.handlers.frame_change_pre.remove(switch)
        armature.data.pose_position = "POSE"
