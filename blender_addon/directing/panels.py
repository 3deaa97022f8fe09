"""The Generate panel and its sub-panels for options, blocks and regenerating."""

import bpy

from ..actions.slots import action_of
from ..buttons import character_of
from ..sidebar import ClosedPanel, SidebarPanel, paragraph
from .blocks import chosen_block
from .examples import Examples
from .frame_range import playing_range
from .regenerate import usual_prompt
from .variations import has_choice


class GeneratePanel(SidebarPanel, bpy.types.Panel):
    bl_idname, bl_label, bl_order = "MOTIONWRIGHT_PT_generate", "Generate", 20

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.motionwright_shot
        row = layout.row(align=True)
        row.prop(settings, "prompt", text="", placeholder="What should it do?")
        row.menu(Examples.bl_idname, text="", icon="DOWNARROW_HLT")
        row = layout.row(align=True)
        row.prop(settings, "seconds", text="Seconds" if settings.seconds else "Auto length")
        row.prop(settings, "seed")
        layout.prop(settings, "loop")
        row = layout.row()
        row.scale_y = 1.5
        row.operator("motionwright.generate", icon="PLAY")
        if has_choice(context):
            box, choice = layout.box(), context.scene.motionwright_choice
            row = box.row(align=True)
            row.operator("motionwright.flip_variation", text="", icon="TRIA_LEFT").step = -1
            row.label(text=f"  Variation {choice.shown} of {len(choice.takes)}")
            row.operator("motionwright.flip_variation", text="", icon="TRIA_RIGHT").step = 1
            row = box.row(align=True)
            row.operator("motionwright.accept_variation", icon="CHECKMARK")
            row.operator("motionwright.reject_variations", icon="X")
        elif (armature := character_of(context)) and (action := action_of(armature)):
            layout.template_ID(armature.animation_data, "action")
            if playing_range(action) != (context.scene.frame_start, context.scene.frame_end):
                layout.operator("motionwright.fit_frame_range", icon="PREVIEW_RANGE")


class GenerateSubPanel(ClosedPanel):
    bl_parent_id = GeneratePanel.bl_idname


class OptionsPanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname, bl_label = "MOTIONWRIGHT_PT_options", "Options"

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        settings = context.scene.motionwright_shot
        model = ("model", "model_file") if settings.model == "custom" else ("model",)
        for name in ("start", "variations", *model, "flow_steps", "guidance", "sampler"):
            column.prop(settings, name)


class BlockList(bpy.types.UIList):
    bl_idname = "MOTIONWRIGHT_UL_blocks"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        block: bpy.types.PropertyGroup,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        split = layout.split(factor=0.65)
        split.prop(block, "prompt", text="", emboss=False)
        split.label(text=f"{block.frame_start}–{block.frame_end}")


class BlocksPanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname, bl_label = "MOTIONWRIGHT_PT_blocks", "Timeline Blocks"

    def draw(self, context: bpy.types.Context) -> None:
        layout, armature, block = self.layout, character_of(context), chosen_block(context)
        layout.operator("motionwright.split_prompt")
        if armature is None:
            return
        row, shot = layout.row(), context.scene.motionwright_shot
        row.template_list(
            BlockList.bl_idname, "", armature, "motionwright_blocks", shot, "block_index", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator("motionwright.add_block", text="", icon="ADD")
        buttons.operator("motionwright.remove_block", text="", icon="REMOVE")
        if block:
            column = layout.column(align=True)
            column.prop(block, "prompt", text="")
            row = column.row(align=True)
            row.prop(block, "frame_start")
            row.prop(block, "frame_end")
            row = column.row(align=True)
            row.prop(block, "seed")
            alone = row.operator("motionwright.regenerate", text="This Block", icon="FILE_REFRESH")
            alone.part = "ALL"
            for name in ("prompt", "seed", "frame_start", "frame_end"):
                setattr(alone, name, getattr(block, name))
        layout.operator("motionwright.generate_blocks", icon="PLAY")


class RegeneratePanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname, bl_label = "MOTIONWRIGHT_PT_regenerate", "Change Part of the Action"

    def draw(self, context: bpy.types.Context) -> None:
        settings, row = context.scene.motionwright_range, self.layout.row(align=True)
        row.prop(settings, "frame_start")
        row.prop(settings, "frame_end")
        self.layout.prop(settings, "part", text="")
        usual = (
            usual_prompt(context, settings.frame_start, settings.frame_end) if character_of(context) else ""
        )
        words = usual if isinstance(usual, str) else ", then ".join(block["prompt"] for block in usual)
        self.layout.prop(
            settings, "prompt", text="", placeholder=words or "What happens here?", translate=False
        )
        self.layout.operator("motionwright.regenerate", icon="FILE_REFRESH")


class WarningsPanel(SidebarPanel, bpy.types.Panel):
    """Below the buttons, which would otherwise move under the pointer."""

    bl_idname, bl_label, bl_parent_id = "MOTIONWRIGHT_PT_warnings", "Warnings", GeneratePanel.bl_idname
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.motionwright_shot.warnings and character_of(context))

    def draw(self, context: bpy.types.Context) -> None:
        for line in context.scene.motionwright_shot.warnings.splitlines()[:6]:
            paragraph(self.layout, context, line, "ERROR")


CLASSES = (GeneratePanel, OptionsPanel, BlockList, BlocksPanel, RegeneratePanel, WarningsPanel)
