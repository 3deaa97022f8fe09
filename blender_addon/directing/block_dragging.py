"""Dragging and stretching blocks with the mouse, in the Timeline and the Dope Sheet."""

import bpy

from ..buttons import Button, character_of
from ..errors import UserError
from ..registration import Part
from .schedule import Schedule, with_block_moved, with_block_stretched, with_start_moved
from .timeline_strips import block_at

_PARTS = (
    ("END", "End", "The block gets longer or shorter, and all that follows moves with its end"),
    ("WHOLE", "Whole", "The block and all that follows move, and the block before it gets longer or shorter"),
    ("START", "Start", "The first block starts earlier or later, and ends as before"),
)
_CHANGES = {"END": with_block_stretched, "WHOLE": with_block_moved, "START": with_start_moved}


class DragBlock(Button):
    """Move a block or one of its ends. Later blocks and pins move with it"""

    bl_idname = "motionwright.drag_block"
    bl_label = "Drag Block"
    index: bpy.props.IntProperty(
        name="Block", description="Its place in the list, from 0", options={"SKIP_SAVE"}
    )
    part: bpy.props.EnumProperty(
        name="Part", description="What is dragged", items=_PARTS, options={"SKIP_SAVE"}
    )
    frames: bpy.props.IntProperty(name="Frames", description="How much later", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        if not 0 <= self.index < len(armature.motionwright_blocks):
            raise UserError(f"{armature.name} has no block number {self.index}. They count from 0.")
        self._dragged(Schedule.of(armature)).give_to(armature)

    def _dragged(self, schedule: Schedule) -> Schedule:
        return _CHANGES[self.part](schedule, self.index, self.frames)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        armature = character_of(context)
        found = block_at(armature, event.mouse_region_x, event.mouse_region_y)
        if found is None:
            return {"PASS_THROUGH"}
        self.index, self.part = found
        context.scene.motionwright_shot.block_index = self.index
        self._before = Schedule.of(armature)
        self._grabbed_frame = _frame_under_pointer(context, event)
        context.window.cursor_modal_set("MOVE_X")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        armature = character_of(context)
        is_cancelled = event.type in ("ESC", "RIGHTMOUSE")
        self.frames = round(_frame_under_pointer(context, event) - self._grabbed_frame)
        (self._before if is_cancelled else self._dragged(self._before)).give_to(armature)
        for area in context.screen.areas:
            area.tag_redraw()

        if is_cancelled or (event.type == "LEFTMOUSE" and event.value == "RELEASE"):
            self.cancel(context)
            return {"CANCELLED"} if is_cancelled else {"FINISHED"}
        block = armature.motionwright_blocks[self.index]
        context.area.header_text_set(f"{block.prompt}: frames {block.frame_start} to {block.frame_end}")
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        context.window.cursor_modal_restore()
        if context.area:
            context.area.header_text_set(None)


def _frame_under_pointer(context: bpy.types.Context, event: bpy.types.Event) -> float:
    return context.region.view2d.region_to_view(event.mouse_region_x, 0)[0]


def _timeline_keymap() -> bpy.types.KeyMap:
    return bpy.context.window_manager.keyconfigs.addon.keymaps.new("Dopesheet", space_type="DOPESHEET_EDITOR")


def _add_click() -> None:
    """A click that is not on a block passes through to Blender's own tools."""
    _timeline_keymap().keymap_items.new(DragBlock.bl_idname, "LEFTMOUSE", "PRESS")


def _remove_click() -> None:
    items = _timeline_keymap().keymap_items
    while item := items.get(DragBlock.bl_idname):
        items.remove(item)


PART = Part(classes=[DragBlock], on_registration=[_add_click], on_removal=[_remove_click])
