"""Completing the pose on screen, and posing the body from its pins. Like any posing tool, they set no keys."""

import json

import bpy

from ..actions.sample import current_pose
from ..actions.selection import selected_bones
from ..actions.write import check_animatable
from ..buttons import Button, character_of
from ..directing.pin_messages import pins_on_frame
from ..engine.job_operator import JobOperator
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..messages import Message
from ..rigs.describe import describe_rig
from ..stored_settings import borrowed, chosen
from .settings import RepairSettings


def has_poses(context: bpy.types.Context) -> bool:
    settings = context.scene.motionwright_repair
    here = settings.posed == character_of(context) and settings.posed_frame == context.scene.frame_current
    return settings.posed is not None and here


def _message(armature: bpy.types.Object, settings: Message, *more: str) -> Message:
    check_animatable(armature)
    options = {name: settings[name] for name in ("count", "seed", *more)}
    return {"pose": current_pose(armature), "rig": describe_rig(armature), "options": options}


def _show(settings: bpy.types.PropertyGroup, index: int) -> None:
    settings.pose_index = index % (settings.pose_count + 1)
    for name, path, values in json.loads(settings.poses)[settings.pose_index]:
        if bone := settings.posed.pose.bones.get(name):
            setattr(bone, path, values)
    bpy.context.view_layer.update()


def _offer(armature: bpy.types.Object, poses: list[Message]) -> None:
    """Pose 0 is the one from before. Every pose lists the same channels, so none shows through another."""
    scene, bones = bpy.context.scene, armature.pose.bones
    new = [{(c["bone"], c["path"]): c["values"][0].tolist() for c in pose["channels"]} for pose in poses]
    old = {(bone, path): list(getattr(bones[bone], path)) for pose in new for bone, path in pose}
    settings = scene.motionwright_repair
    settings.poses = json.dumps(
        [[(*key, values) for key, values in (old | pose).items()] for pose in [{}, *new]]
    )
    settings.posed, settings.posed_frame, settings.pose_count = armature, scene.frame_current, len(new)
    _show(settings, 1)


class CompletePose(JobOperator):
    """Suggest several poses for the selected bones that suit the rest of the body"""

    bl_idname, bl_label = "motionwright.complete_pose", "Complete Pose"
    __annotations__ = borrowed(RepairSettings, "count", "seed", "variety")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        if not (bones := selected_bones(armature)):
            raise UserError("Select the bones that are wrong or unseen in Pose Mode.")
        message = _message(armature, chosen(context.scene.motionwright_repair, self), "variety") | {
            "ranges": [{"start": 0, "end": 0, "bones": bones}]
        }
        _offer(armature, (yield Request("repair.complete", message))["poses"])
        return "Choose a pose with the arrows, and key it to keep it."


class PoseToPins(JobOperator):
    """Give the whole body a natural pose that meets the pins on this frame"""

    bl_idname, bl_label = "motionwright.pose_to_pins", "Pose to Pins"
    __annotations__ = borrowed(RepairSettings, "count", "seed")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        message = _message(armature, chosen(context.scene.motionwright_repair, self))
        if not (pins := (yield from pins_on_frame(armature))):
            raise UserError(
                "No bone is pinned on this frame. Pin the hands, feet, head or hips, and place the pins."
            )
        reply = yield Request("repair.reach", message | {"pins": pins})
        _offer(armature, reply["poses"])
        if reply["missed"]:
            self.warn([f"Out of reach: {', '.join(reply['missed'])}. Move the pins closer together."])
            return None
        return "Choose a pose with the arrows, and key it to keep it."


class FlipPose(Button):
    """Show the next or the previous pose. Pose 0 is the one from before"""

    bl_idname, bl_label = "motionwright.flip_pose", "Flip Pose"
    step: bpy.props.IntProperty(description="How many to move on by", default=1)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if has_poses(context) else "Complete a pose or pose to pins on this frame first."

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_repair
        _show(settings, settings.pose_index + self.step)


CLASSES = (CompletePose, PoseToPins, FlipPose)
