"""The three kinds of batch: files, actions in the scene, and prompts."""

from contextlib import ExitStack, closing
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

from ..buttons import character_of
from ..directing.settings import sampling_options
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, Work, ask
from ..errors import UserError
from ..rigs.describe import describe_rig
from ..rigs.settings import curve_options
from ..stored_settings import chosen
from . import report
from .copies import Copies, copying
from .exporting import FORMAT_ITEMS, TARGET_ITEMS, Exporter, export_folder
from .move_sources import sources_from_idle
from .reading_options import ReadingOptions
from .run import Batch
from .sources import Actions, Files, Prompts, Source, chosen_actions

_NO_EXPORT = "NONE"

_FEWEST_ROWS = 6
"""Enough empty rows to show that the dialog takes a list."""

_DIALOG_WIDTH = 340
"""In pixels. The default cuts the labels short."""

_UNSEEN_AND_FORGOTTEN = {"HIDDEN", "SKIP_SAVE"}


class BatchOperator(JobOperator):
    keeps_partial_work = True
    makes_a_set = False
    """Whether its actions take the place of those that the set made before."""

    all_selected: BoolProperty(
        name="All Selected Rigs", description="Onto every selected armature, and not only the active one"
    )
    plant: BoolProperty(
        name="Plant Feet", description="Keep planted feet still and on the floor", default=True
    )
    nla: BoolProperty(name="NLA Tracks", description="Also put each action on a muted NLA track of its own")
    export: EnumProperty(
        name="Export",
        description="Also save each action as a file",
        items=((_NO_EXPORT, "None", "Only make actions"), *FORMAT_ITEMS),
    )
    target: EnumProperty(name="For", description="The game engine that the files are for", items=TARGET_ITEMS)
    export_folder: StringProperty(
        name="To Folder", description="Where the exported files go, if not to the panel's folder"
    )
    overwrite: BoolProperty(name="Overwrite", description="Replace files that exist", options={"SKIP_SAVE"})

    def sources(self, copies: Copies, cleanup: ExitStack) -> Work[list[Source]]:
        raise NotImplementedError

    def armatures(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        """The rigs that get the takes, the active one first."""
        selected = context.selected_objects if self.all_selected else []
        others = [thing for thing in selected if thing.type == "ARMATURE"]
        return list(dict.fromkeys([character_of(context), *others]))

    def steps(self, context: bpy.types.Context) -> Steps:
        armatures = self.armatures(context)
        keying = curve_options(context)
        folder = None
        if self.export != _NO_EXPORT:
            folder = export_folder(self.export_folder or context.scene.motionwright_folder)

        with ExitStack() as cleanup:
            copies = cleanup.enter_context(copying())
            sources = yield from self.sources(copies, cleanup)
            exporter = None
            if folder:
                source_files = wire.source_files.SourceFiles(source.path for source in sources if source.path)
                exporter = Exporter(folder, self.export, self.overwrite, copies, source_files, self.target)
            batch = Batch(armatures, keying, self.plant, self.nla, exporter, self.makes_a_set)
            outcome = yield from batch.steps(sources)
        self.warn(report.problems + report.notes)
        return outcome

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=_DIALOG_WIDTH)

    def columns(self) -> bpy.types.UILayout:
        """The layout, with labels in one column and values in another."""
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout

    def draw_output(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.motionwright_keys, "root_motion")
        for name in ("all_selected", "plant", "nla", "export"):
            if name != "plant" or not self.makes_a_set:
                self.layout.prop(self, name)
        if self.export != _NO_EXPORT:
            self.layout.prop(self, "target")
            self.layout.prop(self, "export_folder")
            self.layout.prop(self, "overwrite")


class Retarget(ReadingOptions, BatchOperator):
    """Put BVH, FBX, glTF and other takes on the character, one action each. With no file chosen, the folder"""

    bl_idname = "motionwright.retarget"
    bl_label = "Retarget Files"

    directory: StringProperty(subtype="DIR_PATH")
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=_UNSEEN_AND_FORGOTTEN)
    filename: StringProperty(options=_UNSEEN_AND_FORGOTTEN)
    filter_glob: StringProperty(
        default="*.bvh;*.fbx;*.glb;*.gltf;*.vrma;*.npz;*.npy;*.pkl;*.pt", options={"HIDDEN"}
    )
    source_fps: FloatProperty(
        name="Source Rate",
        description="Frames a second, for a file of arrays that holds no rate. At 0 it is guessed",
        min=0,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.was_given("directory"):
            return self.execute(context)
        self.filename = ""  # Otherwise the browser offers the .blend's own name, as if it had been chosen.
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        self.columns().prop(self, "keep_place")
        self.draw_output(context)
        self.draw_reading(self.layout, "source_fps")

    def sources(self, copies: Copies, cleanup: ExitStack) -> Work[list[Source]]:
        if not self.directory:
            raise UserError("Choose a folder of takes, or some files in it.")
        folder = Path(bpy.path.abspath(self.directory)).absolute()
        paths = [folder / file.name for file in self.files if file.name]
        if not paths:
            reply = yield from ask(wire.batch.LIST, wire.batch.ListRequest(folder=str(folder)), (0, 0))
            paths = [Path(path) for path in reply["paths"]]
        reading = self.reading()
        reading["fps"] = self.source_fps or None
        return cleanup.enter_context(closing(Files(paths, reading))).sources()


class RetargetActions(ReadingOptions, BatchOperator):
    """Put the actions of another armature in this file on the character"""

    bl_idname = "motionwright.retarget_actions"
    bl_label = "Retarget Actions"

    source: StringProperty(name="From", description="The armature that the actions were made for")
    all_actions: BoolProperty(
        name="All Its Actions", description="Every action that moves its bones, and not only the one it plays"
    )

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.columns()
        layout.prop_search(self, "source", context.scene, "objects")
        layout.prop(self, "all_actions")
        layout.prop(self, "keep_place")
        self.draw_output(context)
        self.draw_reading(layout)

    def armatures(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        active, *others = super().armatures(context)
        return [active, *(armature for armature in others if armature.name != self.source)]

    def sources(self, copies: Copies, cleanup: ExitStack) -> Work[list[Source]]:
        armature = bpy.context.scene.objects.get(self.source)
        if not armature or armature.type != "ARMATURE":
            raise UserError("Choose an armature of this scene to take actions from.")
        actions = chosen_actions(armature, self.all_actions)
        if not actions:
            raise UserError(f"{armature.name} has no action. Give it one, or choose another armature.")
        rig = describe_rig(armature)
        yield from ask(wire.batch.CHECK, wire.batch.CheckRequest(rigs=[rig]), (0, 0))
        return list(map(Actions(armature, rig, self.reading(), copies).source, actions))


class PromptRow(bpy.types.PropertyGroup):
    prompt: StringProperty(name="Prompt", description="What the character does in this action")
    loop: BoolProperty(name="Loop", description="The last frame leads into the first")


class GenerateList(BatchOperator):
    """Generate an action for each of several prompts, such as a game character's whole set"""

    bl_idname = "motionwright.generate_list"
    bl_label = "Generate a List"

    rows: CollectionProperty(type=PromptRow, options={"HIDDEN"})
    text: StringProperty(
        name="More from Text",
        description='A text from the Text Editor: one prompt on each line, and "(loop)" after a cycle',
    )
    prompts: StringProperty(description="For scripts: the lines themselves", options=_UNSEEN_AND_FORGOTTEN)
    seconds: FloatProperty(name="Seconds", description="The length of each; 0 suits each prompt", min=0)
    seed: IntProperty(name="Seed", description="The same seed gives the same clips", min=0)
    from_idle: BoolProperty(
        name="Start and End on Idle",
        description='Trim each move that is no loop, and join it to the loop above that says "idle" or "stand"',
    )
    keep_place: BoolProperty(
        description="Has no effect: a prompt has no place of its own", options={"HIDDEN"}
    )

    def check(self, context: bpy.types.Context) -> bool:
        """Keeps an empty row to type in, and has the dialog drawn again."""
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
        layout = self.columns()
        layout.prop_search(self, "text", bpy.data, "texts")
        layout.prop(self, "seconds")
        layout.prop(self, "seed")
        layout.prop(self, "from_idle")
        self.draw_output(context)

    def sources(self, copies: Copies, cleanup: ExitStack) -> Work[list[Source]]:
        sampling = sampling_options(chosen(bpy.context.scene.motionwright_shot))
        sampling["seed"] = self.seed
        text = bpy.data.texts.get(self.text)
        listed = self.prompts or (text.as_string() if text else "")
        reply = yield from ask(wire.batch.PROMPTS, wire.batch.PromptsRequest(text=listed), (0, 0))
        typed = [wire.batch.PromptLine(prompt=row.prompt.strip(), loop=row.loop) for row in self.rows]
        lines = [line for line in typed if line["prompt"]] + reply["lines"]
        if not lines:
            raise UserError("Type a prompt, or choose a text with one prompt on each line.")
        if self.from_idle:
            return sources_from_idle(lines, self.seconds or None, sampling)
        return list(map(Prompts(self.seconds or None, sampling).source, lines))
