"""The Generate panel and its sub-panels for options, blocks and regenerating."""

import bpy

from ..actions.playing import PlayingAction, playing_action
from ..buttons import character_of
from ..sidebar import ClosedPanel, SidebarPanel, paragraph
from .block_operators import AddBlock, GenerateBlocks, RemoveBlock, SplitPrompt
from .blocks import Block, chosen_block
from .frame_range import FitFrameRange, playback_range
from .generate import Generate
from .known_actions import draw_known_actions
from .regenerate import Regenerate, usual_prompt
from .travel_line import draw_travel
from .variations import AcceptVariation, FlipVariation, RejectVariations, has_choice

_MAIN_BUTTON_HEIGHT = 1.5
"""In ordinary buttons."""

_PROMPT_WIDTH = 0.65
"""The share of a block's row that its prompt gets. Its frames have the rest."""

_MOST_WARNINGS_SHOWN = 6
"""More would push the other panels off the screen. Blender's Info editor lists them all."""


class GeneratePanel(SidebarPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_generate"
    bl_label = "Generate"
    bl_order = 20

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_shot
        column = layout.column(align=True)
        column.prop(settings, "prompt", text="", placeholder="What should it do?")
        draw_known_actions(column, settings.prompt)
        row = layout.row(align=True)
        row.prop(settings, "seconds", text="Seconds" if settings.seconds else "Auto length")
        row.prop(settings, "seed")
        layout.prop(settings, "loop")
        row = layout.row()
        row.scale_y = _MAIN_BUTTON_HEIGHT
        row.operator(Generate.bl_idname, icon="PLAY")

        armature = character_of(context)
        if has_choice(context):
            _draw_choice(layout.box(), context.scene.motionwright_choice)
        elif armature and (playing := playing_action(armature)):
            _draw_motion(layout, context.scene, playing)


def _draw_choice(layout: bpy.types.UILayout, choice: bpy.types.PropertyGroup) -> None:
    row = layout.row(align=True)
    row.operator(FlipVariation.bl_idname, text="", icon="TRIA_LEFT").step = -1
    row.label(text=f"  Variation {choice.shown} of {len(choice.takes)}")
    row.operator(FlipVariation.bl_idname, text="", icon="TRIA_RIGHT").step = 1
    row = layout.row(align=True)
    row.operator(AcceptVariation.bl_idname, icon="CHECKMARK")
    row.operator(RejectVariations.bl_idname, icon="X")


def _draw_motion(layout: bpy.types.UILayout, scene: bpy.types.Scene, playing: PlayingAction) -> None:
    """The action that the other buttons work on."""
    if playing.strip_name:
        layout.label(text=playing.action.name, icon="NLA", translate=False)
    else:
        layout.template_ID(playing.armature.animation_data, "action")
    draw_travel(layout, scene, playing)
    if playback_range(playing) != (scene.frame_start, scene.frame_end):
        layout.operator(FitFrameRange.bl_idname, icon="PREVIEW_RANGE")


class GenerateSubPanel(ClosedPanel):
    bl_parent_id = GeneratePanel.bl_idname
    bl_order = 2


class OptionsPanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_options"
    bl_label = "Options"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_shot
        column = self.layout.column()
        column.use_property_split = True
        column.use_property_decorate = False
        column.prop(settings, "start")
        column.prop(settings, "variations")
        column.prop(settings, "model")
        if settings.model == "custom":
            column.prop(settings, "model_file")
        column.prop(settings, "flow_steps")
        column.prop(settings, "guidance")
        column.prop(settings, "sampler")


class BlockList(bpy.types.UIList):
    bl_idname = "MOTIONWRIGHT_UL_blocks"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        block: Block,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        split = layout.split(factor=_PROMPT_WIDTH)
        split.prop(block, "prompt", text="", emboss=False)
        split.label(text=f"{block.frame_start}–{block.frame_end}")


class BlocksPanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_blocks"
    bl_label = "Timeline Blocks"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator(SplitPrompt.bl_idname)
        armature = character_of(context)
        if armature is None:
            return
        settings = context.scene.motionwright_shot
        row = layout.row()
        row.template_list(
            BlockList.bl_idname, "", armature, "motionwright_blocks", settings, "block_index", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator(AddBlock.bl_idname, text="", icon="ADD")
        buttons.operator(RemoveBlock.bl_idname, text="", icon="REMOVE")
        if block := chosen_block(context):
            _draw_block(layout.column(align=True), block)
        layout.operator(GenerateBlocks.bl_idname, icon="PLAY")


def _draw_block(layout: bpy.types.UILayout, block: Block) -> None:
    layout.prop(block, "prompt", text="")
    row = layout.row(align=True)
    row.prop(block, "frame_start")
    row.prop(block, "length")
    row = layout.row(align=True)
    row.prop(block, "seed")
    again = row.operator(Regenerate.bl_idname, text="This Block", icon="FILE_REFRESH")
    again.part = "ALL"
    again.prompt = block.prompt
    again.seed = block.seed
    again.frame_start = block.frame_start
    again.frame_end = block.frame_end
    layout.prop(block, "abrupt")


class RegeneratePanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_regenerate"
    bl_label = "Change Part of the Action"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_range
        row = layout.row(align=True)
        row.prop(settings, "frame_start")
        row.prop(settings, "frame_end")
        layout.prop(settings, "part", text="")
        placeholder = _usual_words(context) or "What happens here?"
        layout.prop(settings, "prompt", text="", placeholder=placeholder, translate=False)
        layout.operator(Regenerate.bl_idname, icon="FILE_REFRESH")


def _usual_words(context: bpy.types.Context) -> str:
    """The prompt that Regenerate takes if its own is left empty."""
    if character_of(context) is None:
        return ""
    settings = context.scene.motionwright_range
    usual = usual_prompt(context, settings.frame_start, settings.frame_end)
    return usual if isinstance(usual, str) else ", then ".join(block["prompt"] for block in usual)


class WarningsPanel(SidebarPanel, bpy.types.Panel):
    """Below the buttons, which would otherwise move under the pointer."""

    bl_idname = "MOTIONWRIGHT_PT_warnings"
    bl_label = "Warnings"
    bl_parent_id = GeneratePanel.bl_idname
    bl_options = {"HIDE_HEADER"}
    bl_order = 3

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.motionwright_shot.warnings and character_of(context))

    def draw(self, context: bpy.types.Context) -> None:
        lines = context.scene.motionwright_shot.warnings.splitlines()
        for line in lines[:_MOST_WARNINGS_SHOWN]:
            paragraph(self.layout, context, line, "ERROR")
        if len(lines) > _MOST_WARNINGS_SHOWN:
            self.layout.label(text=f"and {len(lines) - _MOST_WARNINGS_SHOWN} more", icon="BLANK1")


CLASSES = (GeneratePanel, OptionsPanel, BlockList, BlocksPanel, RegeneratePanel, WarningsPanel)
