"""Prompts that show what the model can do."""

import bpy

from ..buttons import Button

EXAMPLES = {
    "Getting about": ("walk", "run", "sneak forward", "walk backwards", "walk in a circle", "crawl forward"),
    "Game moves": ("stand still", "jump", "punch", "kick with the right leg", "crouch", "cartwheel"),
    "Acting": ("a person waves", "dance", "bow", "pick something up from the floor", "sit down on a chair"),
    "One thing after another": ("walk to the door, then sit down", "run, then jump, then walk"),
}


class Examples(bpy.types.Menu):
    """Prompts to try"""

    bl_idname = "MOTIONWRIGHT_MT_examples"
    bl_label = "Examples"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        for heading, prompts in EXAMPLES.items():
            column = row.column()
            column.label(text=heading)
            column.separator()
            for prompt in prompts:
                column.operator(UseExample.bl_idname, text=prompt).prompt = prompt


class UseExample(Button):
    """Put this in the prompt field"""

    bl_idname = "motionwright.use_example"
    bl_label = "Use Example"
    bl_options = {"UNDO", "INTERNAL"}
    needs_character = False
    prompt: bpy.props.StringProperty()

    def act(self, context: bpy.types.Context) -> None:
        context.scene.motionwright_shot.prompt = self.prompt


CLASSES = (Examples, UseExample)
