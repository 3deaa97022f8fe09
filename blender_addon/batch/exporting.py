"""Exporting actions into a folder, as steps of a job."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ..actions.flatten import as_seen
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..saving import check_free
from .copies import Copies, this_blender
from .export import export
from .exported_objects import hand_posed_bones, objects_to_export

FORMAT_ITEMS = tuple(
    (each.identifier, each.label, f"One {each.label} file for each action, with the character's meshes")
    for each in wire.export_formats.EXPORT_FORMATS
)


def export_folder(typed: str) -> Path:
    if not typed or (typed.startswith("//") and not bpy.data.filepath):
        raise UserError("Choose a folder to export to. It needs a full path while the .blend is unsaved.")
    return Path(bpy.path.abspath(typed)).absolute()


def root_for_export(own_root: str | None, keying: wire.rig.Keying) -> wire.hidden_blender.RootBone:
    return {"name": own_root, "has_motion": keying.get("root_motion") == "root"}


@dataclass
class Exporter:
    """The files of one job, of which no two are the same."""

    folder: Path
    format_identifier: str
    overwrite: bool
    copies: Copies
    sources: wire.source_files.SourceFiles = field(default_factory=wire.source_files.SourceFiles)
    _stems: wire.files.UniqueStems = field(default_factory=wire.files.UniqueStems)
    _hand_posed: dict[bpy.types.Object, list[str]] = field(default_factory=dict)

    def export(
        self,
        armature: bpy.types.Object,
        action: bpy.types.Action,
        name: str,
        root: wire.hidden_blender.RootBone,
        share: float,
    ) -> Work[None]:
        """Saves the action as the user sees it. `share` is where the progress bar stands meanwhile."""
        path = self._claim(name)
        if armature not in self._hand_posed:
            self._hand_posed[armature] = hand_posed_bones(armature)
        hand_posed = self._hand_posed[armature]
        yield from self.copies.prepare(armature, share)
        with as_seen(armature, action) as seen:
            copy = self.copies.of(armature, seen)
            if copy is None:
                export(objects_to_export(armature), seen, path, root, hand_posed)
                return
        request = wire.batch.ExportRequest(
            copy=copy, output=str(path), root=root, hand_posed=hand_posed, blender=this_blender()
        )
        yield from ask(wire.batch.EXPORT, request, (share, share))

    def _claim(self, name: str) -> Path:
        suffix = wire.export_formats.BY_IDENTIFIER[self.format_identifier].suffix
        path = self.folder / (self._stems.claim(name) + suffix)
        if objection := self.sources.objection_to(path):
            raise UserError(objection)
        check_free(path, self.overwrite)
        return path
