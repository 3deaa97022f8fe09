"""The Adjust panel, which appears once the character has an action."""

import bpy

from ..actions.hand_edits import Edits, edits_of
from ..actions.playing import playing_action
from ..buttons import character_of
from ..directing.kept_edits import LockKeys, ReleaseKeys, describe_edits
from ..sidebar import ClosedPanel
from .more_like import MoreLikeThis
from .operators import ApplyAdjustment, ReduceKeys, ResetAdjustment
from .settings import UNCHANGED, changes_nothing
from .sliders import look_at_action

_SLIDER_ROWS = (
    ("speed", "size"),
    ("energy", "stride"),
    ("lean", "crouch"),
    ("arm_spacing",),
    ("head_height",),
    ("travel_speed",),
)


class AdjustPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_adjust"
    bl_label = "Adjust"
    bl_order = 22

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = character_of(context)
        return bool(armature and playing_action(armature))

    def draw(self, context: bpy.types.Context) -> None:
        playing = playing_action(character_of(context))
        assert playing is not None
        # Going through all of an action's keys on every frame would slow playback down.
        is_at_rest = not (context.screen and context.screen.is_animation_playing)
        look_at_action(context, again=is_at_rest)
        _draw_sliders(self.layout, context.window_manager.motionwright_adjust)
        self.layout.separator()
        _draw_more_like_this(self.layout.column(align=True), context.scene.motionwright_like)
        self.layout.separator()
        _draw_keys(
            self.layout.column(align=True), edits_of(playing.armature, playing.action) if is_at_rest else {}
        )


def _draw_sliders(layout: bpy.types.UILayout, sliders: bpy.types.PropertyGroup) -> None:
    column = layout.column(align=True)
    for names in _SLIDER_ROWS:
        row = column.row(align=True)
        for name in names:
            row.prop(sliders, name, slider=True)
    row = column.row(align=True)
    row.prop(sliders, "trim_start", text="Cut In")
    row.prop(sliders, "trim_end", text="Cut Out")
    row = column.row(align=True)
    row.prop(sliders, "mirror", toggle=True)
    row.prop(sliders, "use_range", toggle=True)
    if sliders.use_range:
        row = column.row(align=True)
        row.prop(sliders, "frame_start")
        row.prop(sliders, "frame_end")
    row = column.row(align=True)
    row.enabled = not changes_nothing({name: getattr(sliders, name) for name in UNCHANGED})
    row.operator(ResetAdjustment.bl_idname, icon="LOOP_BACK")
    row.operator(ApplyAdjustment.bl_idname, icon="CHECKMARK")


def _draw_more_like_this(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    layout.prop(settings, "prompt", text="", placeholder="Style, such as tired")
    row = layout.row(align=True)
    row.prop(settings, "strength")
    row.prop(settings, "variations", text="Takes")
    layout.operator(MoreLikeThis.bl_idname, icon="DUPLICATE")


def _draw_keys(layout: bpy.types.UILayout, edits: Edits) -> None:
    layout.operator(ReduceKeys.bl_idname, icon="KEYFRAME")
    layout.operator(LockKeys.bl_idname, icon="LOCKED")
    if edits:
        row = layout.row(align=True)
        row.label(text=f"Kept: {describe_edits(edits)}", translate=False)
        row.operator(ReleaseKeys.bl_idname, text="", icon="UNLOCKED")


CLASSES = (AdjustPanel,)
