"""Takes waiting for a choice. Accepting keeps one; rejecting leaves the character as it was before them."""

import bpy
import numpy as np

from ..actions.posing import pose_channels, set_pose_channels
from ..actions.slots import action_of, assign, slot_name
from ..buttons import Button, character_of
from ..stored_settings import MAX_SEED


class Take(bpy.types.PropertyGroup):
    action: bpy.props.PointerProperty(type=bpy.types.Action)
    seed: bpy.props.IntProperty()


class Choice(bpy.types.PropertyGroup):
    armature: bpy.props.PointerProperty(type=bpy.types.Object)
    takes: bpy.props.CollectionProperty(type=Take)
    shown: bpy.props.IntProperty(name="Variation", description="The take that the character plays")
    earlier: bpy.props.PointerProperty(type=bpy.types.Action)
    earlier_slot: bpy.props.StringProperty()
    of_blocks: bpy.props.BoolProperty()


def open_choice(
    armature: bpy.types.Object, actions: list[bpy.types.Action], first_seed: int, of_blocks: bool
) -> None:
    """Call it before the takes are played, and after `close_choice`."""
    choice, earlier = bpy.context.scene.motionwright_choice, action_of(armature)
    choice.armature, choice.earlier, choice.shown, choice.of_blocks = armature, earlier, 1, of_blocks
    choice.earlier_slot = slot_name(armature) or "" if earlier else ""
    for seed, action in enumerate(actions, first_seed):
        take = choice.takes.add()
        take.action, take.seed = action, min(seed, MAX_SEED)
    choice["before"] = {
        "pose": {
            "names": armature.pose.bones.keys(),
            "object": np.ravel(armature.matrix_basis).tolist(),
            "channels": pose_channels(armature),
        },
        "fake_user": bool(earlier and earlier.use_fake_user),
        "animated": bool(armature.animation_data),
    }


def close_choice() -> None:
    """Takes that were still waiting stay as ordinary actions."""
    choice = bpy.context.scene.motionwright_choice
    choice.takes.clear()
    choice.armature = choice.earlier = None
    choice.pop("before", None)


def _restore(choice: Choice) -> None:
    armature, before = choice.armature, choice["before"]
    assign(armature, choice.earlier, choice.earlier_slot)
    if choice.earlier and not choice.earlier.library:
        choice.earlier.use_fake_user = bool(before["fake_user"])
    data = armature.animation_data
    if not (before["animated"] or data.nla_tracks or data.drivers):
        armature.animation_data_clear()
    bpy.context.view_layer.update()  # The action poses it now, and would otherwise do so after the pose is back.
    if list(before["pose"]["names"]) == armature.pose.bones.keys():
        set_pose_channels(armature, before["pose"]["channels"])
    if not np.allclose(np.ravel(armature.matrix_basis), before["pose"]["object"]):
        armature.matrix_basis = np.reshape(before["pose"]["object"], (4, 4)).T.tolist()
    armature.update_tag()


def has_choice(context: bpy.types.Context) -> bool:
    choice = context.scene.motionwright_choice
    return bool(choice.takes) and choice.armature is not None and choice.armature == character_of(context)


class _OnChoice(Button):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if has_choice(context) else "Generate several variations for this character first."


class FlipVariation(_OnChoice):
    """Play the next or the previous variation"""

    bl_idname, bl_label = "motionwright.flip_variation", "Flip Variation"
    step: bpy.props.IntProperty(description="How many to move on by", default=1)

    def act(self, context: bpy.types.Context) -> None:
        choice = context.scene.motionwright_choice
        choice.shown = (choice.shown - 1 + self.step) % len(choice.takes) + 1
        assign(choice.armature, choice.takes[choice.shown - 1].action)


class AcceptVariation(_OnChoice):
    """Keep the variation that is playing, put its seed in the panel and delete the others"""

    bl_idname, bl_label = "motionwright.accept_variation", "Accept"

    def act(self, context: bpy.types.Context) -> None:
        choice = context.scene.motionwright_choice
        kept = choice.takes[choice.shown - 1]
        context.scene.motionwright_shot.seed = kept.seed
        for block in choice.armature.motionwright_blocks if choice.of_blocks else ():
            block.seed = min(block.seed + choice.shown - 1, MAX_SEED)
        others = [
            take.action
            for take in choice.takes
            if take.action not in (None, kept.action, action_of(choice.armature))
        ]
        close_choice()
        bpy.data.batch_remove(others)


class RejectVariations(_OnChoice):
    """Delete all the variations and go back to the action and pose from before"""

    bl_idname, bl_label = "motionwright.reject_variations", "Reject"

    def act(self, context: bpy.types.Context) -> None:
        choice = context.scene.motionwright_choice
        actions = [take.action for take in choice.takes if take.action]
        _restore(choice)
        close_choice()
        bpy.data.batch_remove(actions)
        context.scene.motionwright_shot.warnings = ""


CLASSES = (Take, Choice, FlipVariation, AcceptVariation, RejectVariations)
