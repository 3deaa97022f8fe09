"""The three kinds of batch: files, actions in the scene, and prompts."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

from ..actions.contents import actions_for
from ..buttons import character_of
from ..directing.settings import sampling_options
from ..engine.job_operator import JobOperator
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..messages import Message
from ..rigs.describe import describe_rig
from ..rigs.settings import curve_options
from ..stored_settings import chosen
from .copies import copying
from .export import KINDS, folder_at
from .run import Batch, Source, problems
from .sources import Files, from_action, from_prompt

_Sources = Generator[Request, Message, list[Source]]
_FEWEST_ROWS = 6
_FORGOTTEN = {"SKIP_SAVE"}
_EXPORTS = (("NONE", "None", "Only make actions"), *KINDS)


class _BatchOperator(JobOperator):
    keeps_partial_work = True
    own_fields = tuple[str, ...]()

    all_selected: BoolProperty(
        name="All Selected Rigs", description="Onto every selected armature, and not only the active one"
    )
    plant: BoolProperty(
        name="Plant Feet", description="Keep planted feet still and on the floor", default=True
    )
    keep_place: BoolProperty(
        name="Keep Place",
        description="Keep each take's own start and heading, measured from the character, "
        "so that takes captured together stay in step",
    )
    nla: BoolProperty(name="NLA Tracks", description="Also put each action on a muted NLA track of its own")
    export: EnumProperty(name="Export", description="Also save each action as a file", items=_EXPORTS)
    export_folder: StringProperty(
        name="To Folder", description="Where the exported files go, if not to the panel's folder"
    )
    overwrite: BoolProperty(name="Overwrite", description="Replace files that exist", options=_FORGOTTEN)

    def sources(self, context: bpy.types.Context, batch: Batch, cleanup: ExitStack) -> _Sources:
        raise NotImplementedError

    def _armatures(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        selected, source = context.selected_objects if self.all_selected else [], getattr(self, "source", "")
        others = [thing for thing in selected if thing.type == "ARMATURE" and thing.name != source]
        return list(dict.fromkeys([character_of(context), *others]))

    def _folder(self, context: bpy.types.Context) -> Path:
        if self.export == "NONE":
            return Path()
        return folder_at(self.export_folder or context.scene.motionwright_folder)

    def steps(self, context: bpy.types.Context) -> Steps:
        with ExitStack() as cleanup:
            batch = Batch(
                self._armatures(context),
                curve_options(context),
                cleanup.enter_context(copying()),
                self.plant,
                self.keep_place,
                self.nla,
                self.export,
                self._folder(context),
                self.overwrite,
            )
            outcome = yield from batch.steps((yield from self.sources(context, batch, cleanup)))
        self.warn(problems)
        return outcome

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        exporting = ("export_folder", "overwrite") if self.export != "NONE" else ()
        for name in (*self.own_fields, "root_motion", "all_selected", "plant", "nla", "export", *exporting):
            if name in ("source", "text"):
                self.layout.prop_search(self, name, bpy.data, "objects" if name == "source" else "texts")
            else:
                self.layout.prop(context.scene.motionwright_keys if name == "root_motion" else self, name)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=340)


class Retarget(_BatchOperator):
    """Put BVH, FBX, glTF, NPZ or SMPL takes on the character, one action each. With no file chosen, the folder"""

    bl_idname, bl_label = "motionwright.retarget", "Retarget Files"
    own_fields = ("keep_place",)
    directory: StringProperty(subtype="DIR_PATH")
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", *_FORGOTTEN})
    filename: StringProperty(options={"HIDDEN", *_FORGOTTEN})
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf;*.npz", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.was_given("directory"):
            return self.execute(context)
        self.filename = ""  # Otherwise the browser offers the .blend's own name, as if it had been chosen.
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def sources(self, context: bpy.types.Context, batch: Batch, cleanup: ExitStack) -> _Sources:
        if not self.directory:
            raise UserError("Choose a folder of takes, or some files in it.")
        folder = Path(bpy.path.abspath(self.directory)).absolute()
        paths = [str(folder / file.name) for file in self.files if file.name]
        paths = paths or (yield Request("rigs.list", {"folder": str(folder)}, (0, 0)))["paths"]
        return cleanup.enter_context(closing(Files(paths))).sources()


class RetargetActions(_BatchOperator):
    """Put the actions of another armature in this file on the character"""

    bl_idname, bl_label = "motionwright.retarget_actions", "Retarget Actions"
    own_fields = ("source", "all_actions", "keep_place")
    source: StringProperty(name="From", description="The armature that the actions were made for")
    all_actions: BoolProperty(
        name="All Its Actions", description="Every action that moves its bones, and not only the one it plays"
    )

    def sources(self, context: bpy.types.Context, batch: Batch, cleanup: ExitStack) -> _Sources:
        source = context.view_layer.objects.get(self.source)
        if not source or source.type != "ARMATURE" or source.hide_viewport:
            raise UserError(
                "Choose an armature of this scene, not disabled in viewports, to take actions from."
            )
        actions = actions_for(source, self.all_actions)
        if not actions:
            raise UserError(f"{source.name} has no action. Give it one, or choose another armature.")
        rig = describe_rig(source)
        yield Request("rigs.check", {"rigs": [rig]}, (0, 0))
        return [
            Source(action.name, partial(from_action, batch.copies, source, rig, action)) for action in actions
        ]


class PromptRow(bpy.types.PropertyGroup):
    prompt: StringProperty(name="Prompt", description="What the character does in this action")
    loop: BoolProperty(name="Loop", description="The last frame leads into the first")


class GenerateList(_BatchOperator):
    """Generate an action for each of several prompts, such as a game character's whole set"""

    bl_idname, bl_label = "motionwright.generate_list", "Generate a List"
    own_fields = ("text", "seconds", "seed")
    rows: CollectionProperty(type=PromptRow, options={"HIDDEN"})
    text: StringProperty(
        name="More from Text",
        description='A text from the Text Editor: one prompt on each line, and "(loop)" after a cycle',
    )
    prompts: StringProperty(description="For scripts: the lines themselves", options={"HIDDEN", *_FORGOTTEN})
    seconds: FloatProperty(name="Seconds", description="The length of each; 0 suits each prompt", min=0)
    seed: IntProperty(name="Seed", description="The same seed gives the same clips", min=0)

    def check(self, context: bpy.types.Context) -> bool:
        """There is always an empty row to type in."""
        while len(self.rows) < _FEWEST_ROWS or self.rows[-1].prompt:
            self.rows.add()
        return True

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.check(context)
        return super().invoke(context, event)

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        for entry in self.rows:
            row = column.split(factor=0.8, align=True)
            row.prop(entry, "prompt", text="", placeholder="What should it do?")
            row.prop(entry, "loop", toggle=True)
        super().draw(context)

    def sources(self, context: bpy.types.Context, batch: Batch, cleanup: ExitStack) -> _Sources:
        text = bpy.data.texts.get(self.text)
        sampling = sampling_options(chosen(context.scene.motionwright_shot) | {"seed": self.seed})
        options = {"seconds": self.seconds or None, "sampling": sampling}
        reply = yield Request(
            "generate.list", {"text": self.prompts or (text.as_string() if text else "")}, (0, 0)
        )
        lines = [(row.prompt.strip(), row.loop) for row in self.rows if row.prompt.strip()] + reply["lines"]
        if not lines:
            raise UserError("Type a prompt, or choose a text with one prompt on each line.")
        return [Source(prompt, partial(from_prompt, prompt, loop, options)) for prompt, loop in lines]
