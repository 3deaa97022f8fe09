"""Takes waiting for a choice. Accepting keeps one; rejecting leaves the character as it was before them."""

import json
from dataclasses import asdict

import bpy

from ..actions.nla import strip_named
from ..actions.playback import play_new, put
from ..actions.playing import playing_action
from ..actions.snapshot import Snapshot, restore
from ..actions.stepwise import at_once
from ..buttons import Button, character_of
from ..errors import UserError
from ..props.keys import key_props
from ..stored_settings import MAX_SEED
from .reports import Report, show_report

_BEFORE = "before"
"""The custom property of a `Choice` that holds the state of its `Snapshot`."""


class Take(bpy.types.PropertyGroup):
    action: bpy.props.PointerProperty(type=bpy.types.Action)
    seed: bpy.props.IntProperty()
    report: bpy.props.StringProperty(description="Its warnings and missed pins, as JSON")


class Choice(bpy.types.PropertyGroup):
    armature: bpy.props.PointerProperty(type=bpy.types.Object)
    takes: bpy.props.CollectionProperty(type=Take)
    shown: bpy.props.IntProperty(name="Variation", description="The take that the character plays, from 1")
    earlier: bpy.props.PointerProperty(type=bpy.types.Action)
    earlier_slot: bpy.props.StringProperty()
    of_blocks: bpy.props.BoolProperty()
    continues: bpy.props.BoolProperty()


def open_choice(
    armature: bpy.types.Object,
    before: Snapshot,
    actions: list[bpy.types.Action],
    reports: list[Report],
    first_seed: int,
    of_blocks: bool,
    continues: bool,
) -> None:
    """Offers the takes, of which the first is playing. Any earlier choice must have been closed."""
    choice = bpy.context.scene.motionwright_choice
    choice.armature = armature
    choice.shown = 1
    choice.of_blocks = of_blocks
    choice.continues = continues
    choice.earlier = before.action
    choice.earlier_slot = before.slot
    choice[_BEFORE] = before.state
    for seed, (action, report) in enumerate(zip(actions, reports, strict=True), first_seed):
        take = choice.takes.add()
        take.action = action
        take.seed = min(seed, MAX_SEED)
        take.report = json.dumps(asdict(report))


def close_choice() -> None:
    """Takes that were still waiting stay as ordinary actions."""
    choice = bpy.context.scene.motionwright_choice
    choice.takes.clear()
    choice.armature = None
    choice.earlier = None
    choice.pop(_BEFORE, None)


def has_choice(context: bpy.types.Context) -> bool:
    choice = context.scene.motionwright_choice
    return bool(choice.takes) and choice.armature is not None and choice.armature == character_of(context)


class _OnChoice(Button):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if has_choice(context) else "Generate several variations for this character first."


class FlipVariation(_OnChoice):
    """Play the next or the previous variation"""

    bl_idname = "motionwright.flip_variation"
    bl_label = "Flip Variation"
    step: bpy.props.IntProperty(description="How many to move on by", default=1)

    def act(self, context: bpy.types.Context) -> None:
        choice = context.scene.motionwright_choice
        armature = choice.armature
        remaining = [number for number, take in enumerate(choice.takes, 1) if take.action]
        if not remaining:
            raise UserError("The variations have been deleted. Press Reject to go back to the action before.")
        place = remaining.index(choice.shown) if choice.shown in remaining else 0
        choice.shown = remaining[(place + self.step) % len(remaining)]
        take = choice.takes[choice.shown - 1]

        strip_name = choice[_BEFORE].get("strip", "")
        if choice.continues and (not strip_name or strip_named(armature, strip_name)):
            put(armature, strip_name, take.action)
        else:
            play_new(armature, take.action)
        at_once(key_props(armature))
        if take.report:
            report = Report(**json.loads(take.report))
            show_report(armature, report)
            self.warn(report.warnings)


class AcceptVariation(_OnChoice):
    """Keep the variation that is playing, put its seed in the panel and delete the others"""

    bl_idname = "motionwright.accept_variation"
    bl_label = "Accept"

    def act(self, context: bpy.types.Context) -> None:
        choice = context.scene.motionwright_choice
        kept = choice.takes[choice.shown - 1]
        context.scene.motionwright_shot.seed = kept.seed
        if choice.of_blocks:
            for block in choice.armature.motionwright_blocks:
                block.seed = min(block.seed + choice.shown - 1, MAX_SEED)

        others = {take.action for take in choice.takes} - {None, kept.action}
        if playing := playing_action(choice.armature):
            others.discard(playing.action)  # The user may have switched to it by hand.
        close_choice()
        bpy.data.batch_remove(others)


class RejectVariations(_OnChoice):
    """Delete all the variations and go back to the action, layers and pose from before"""

    bl_idname = "motionwright.reject_variations"
    bl_label = "Reject"

    def act(self, context: bpy.types.Context) -> None:
        choice = context.scene.motionwright_choice
        armature = choice.armature
        actions = [take.action for take in choice.takes if take.action]
        restore(armature, Snapshot(choice.earlier, choice.earlier_slot, choice[_BEFORE].to_dict()))
        close_choice()
        bpy.data.batch_remove(actions)
        at_once(key_props(armature))
        show_report(armature, Report(warnings=[], misses={}))


CLASSES = (Take, Choice, FlipVariation, AcceptVariation, RejectVariations)
