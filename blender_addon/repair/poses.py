"""Completing the pose on screen, and posing the body from its pins. Like any posing tool, they set no keys."""

import json

import bpy

from ..actions.sample import current_pose
from ..actions.selection import selected_bones
from ..actions.write import check_animatable
from ..buttons import Button, character_of
from ..directing.pin_messages import pins_on_frame
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, ask
from ..errors import UserError
from ..rigs.describe import describe_rig
from ..stored_settings import borrowed, chosen
from .settings import RepairSettings

_CHOOSE = "Choose a pose with the arrows, and key it to keep it."

Channels = dict[tuple[str, str], list[float]]
"""Values by bone and property."""


def has_poses(context: bpy.types.Context) -> bool:
    """Whether there are poses on offer for this character on this frame."""
    settings = context.scene.motionwright_repair
    if settings.posed is None:
        return False
    return settings.posed == character_of(context) and settings.posed_frame == context.scene.frame_current


def _on_screen(armature: bpy.types.Object) -> "wire.repair.Sampled":
    check_animatable(armature)
    return wire.repair.Sampled(pose=current_pose(armature), rig=describe_rig(armature))


def _show(settings: RepairSettings, index: int) -> None:
    settings.pose_index = index % (settings.pose_count + 1)
    for name, path, values in json.loads(settings.poses)[settings.pose_index]:
        if bone := settings.posed.pose.bones.get(name):
            setattr(bone, path, values)
    bpy.context.view_layer.update()


def _channels(pose: "wire.rig.Curves") -> Channels:
    return {
        (channel["bone"] or "", channel["path"]): channel["values"][0].tolist()
        for channel in pose["channels"]
    }


def _offer(armature: bpy.types.Object, poses: "list[wire.rig.Curves]") -> None:
    """Stores the poses and shows the first. Pose 0 is the one from before."""
    scene = bpy.context.scene
    new = [_channels(pose) for pose in poses]
    old = {
        (bone, path): list(getattr(armature.pose.bones[bone], path)) for pose in new for bone, path in pose
    }
    # Every pose lists the same channels, so that none shows through another.
    whole_poses = [old, *(old | pose for pose in new)]
    settings = scene.motionwright_repair
    settings.poses = json.dumps([[(*key, values) for key, values in pose.items()] for pose in whole_poses])
    settings.posed = armature
    settings.posed_frame = scene.frame_current
    settings.pose_count = len(new)
    _show(settings, 1)


class CompletePose(JobOperator):
    """Suggest several poses for the selected bones that suit the rest of the body"""

    bl_idname = "motionwright.complete_pose"
    bl_label = "Complete Pose"
    __annotations__ = borrowed(RepairSettings, "count", "seed", "variety")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        bones = selected_bones(armature)
        if not bones:
            raise UserError("Select the bones that are wrong or unseen in Pose Mode.")
        settings = chosen(context.scene.motionwright_repair, self)
        request = wire.repair.CompleteRequest(
            **_on_screen(armature),
            bones=bones,
            count=settings["count"],
            seed=settings["seed"],
            variety=settings["variety"],
        )
        reply = yield from ask(wire.repair.COMPLETE, request)
        _offer(armature, reply["poses"])
        return _CHOOSE


class PoseToPins(JobOperator):
    """Give the whole body a natural pose that meets the pins on this frame"""

    bl_idname = "motionwright.pose_to_pins"
    bl_label = "Pose to Pins"
    __annotations__ = borrowed(RepairSettings, "count", "seed")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        settings = chosen(context.scene.motionwright_repair, self)
        sampled = _on_screen(armature)
        pins = yield from pins_on_frame(armature)
        if not pins:
            raise UserError(
                "No bone is pinned on this frame. Pin the hands, feet, head or hips, and place the pins."
            )
        request = wire.repair.ReachRequest(
            **sampled, pins=pins, count=settings["count"], seed=settings["seed"]
        )
        reply = yield from ask(wire.repair.REACH, request)
        _offer(armature, reply["poses"])
        if reply["missed"]:
            self.warn([f"Out of reach: {', '.join(reply['missed'])}. Move the pins closer together."])
            return None
        return _CHOOSE


class FlipPose(Button):
    """Show the next or the previous pose. Pose 0 is the one from before"""

    bl_idname = "motionwright.flip_pose"
    bl_label = "Flip Pose"
    step: bpy.props.IntProperty(description="How many to move on by", default=1)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if has_poses(context) else "Complete a pose or pose to pins on this frame first."

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_repair
        _show(settings, settings.pose_index + self.step)


CLASSES = (CompletePose, PoseToPins, FlipPose)
