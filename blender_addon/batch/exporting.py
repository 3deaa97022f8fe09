"""Exporting actions into a folder, as steps of a job."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np

from ..actions.flatten import as_seen
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..rigs.describe import describe_rig
from ..saving import check_free
from .copies import Copies, this_blender
from .events import events_of
from .export import export
from .exported_objects import hand_posed_bones, objects_to_export
from .game_files import GameCharacter, game_character, sampled_action

_VRMA = "VRMA"
FORMAT_ITEMS = (
    *(
        (each.identifier, each.label, f"{each.label}, with the character's skeleton")
        for each in wire.export_formats.EXPORT_FORMATS
    ),
    (_VRMA, "VRMA", "A VRM Animation for each action, which plays on any VRM avatar"),
)

NO_TARGET = "NONE"
TARGET_ITEMS = (
    (NO_TARGET, "Rig as It Is", "The rig's own hierarchy, place and scale"),
    *(
        (each.identifier, each.label, f"{each.label}'s scale and axes, a clean skeleton, and root motion")
        for each in wire.game_export.GAME_ENGINES
    ),
)
_PLAINEST_TARGET = "UNITY"
"""Metres and Y up, with no special names. It serves where a rebuilt character is needed and no engine is chosen."""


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
    target: str = NO_TARGET
    with_mesh: bool = True
    _game_characters: dict[bpy.types.Object, GameCharacter] = field(default_factory=dict)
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
        if self.format_identifier == _VRMA:
            yield from self._export_vrma(armature, action, path, share)
        elif self.target == NO_TARGET and self.with_mesh:
            yield from self._export_as_it_is(armature, action, path, root, share)
        else:
            yield from self._export_for_a_game(armature, {path.stem: action}, path, (share, share))

    def export_together(self, armature: bpy.types.Object, actions: list[bpy.types.Action]) -> Work[Path]:
        """The one file, named for the character, once it holds all these actions."""
        if self.format_identifier == _VRMA:
            raise UserError("A VRMA file holds one animation. Untick One File, or choose another format.")
        path = self._claim(armature.name)
        yield from self._export_for_a_game(
            armature, {action.name: action for action in actions}, path, (0, 1)
        )
        return path

    def _export_vrma(
        self, armature: bpy.types.Object, action: bpy.types.Action, path: Path, share: float
    ) -> Work[None]:
        sampled = yield from sampled_action(armature, action, self.copies, share)
        request = wire.game_export.VrmaRequest(
            rig=describe_rig(armature), action=sampled, events=events_of(armature, action), output=str(path)
        )
        yield from ask(wire.game_export.VRMA, request, (share, share))

    def _export_for_a_game(
        self,
        armature: bpy.types.Object,
        actions: dict[str, bpy.types.Action],
        path: Path,
        span: tuple[float, float],
    ) -> Work[None]:
        start, end = span
        if armature not in self._game_characters:
            self._game_characters[armature] = yield from game_character(
                armature, self.with_mesh, self.copies, start
            )
        character = self._game_characters[armature]
        shares = np.linspace(start, end, len(actions) + 1, endpoint=False).tolist()
        clips = []
        for (name, action), share in zip(actions.items(), shares, strict=False):
            clips.append((yield from character.clip(action, name, self.copies, share)))
        target = _PLAINEST_TARGET if self.target == NO_TARGET else self.target
        yield from character.write(clips, target, path, shares[-1])

    def _export_as_it_is(
        self,
        armature: bpy.types.Object,
        action: bpy.types.Action,
        path: Path,
        root: wire.hidden_blender.RootBone,
        share: float,
    ) -> Work[None]:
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
        path = self.folder / f"{self._stems.claim(name)}.{self.format_identifier.lower()}"
        if objection := self.sources.objection_to(path):
            raise UserError(objection)
        check_free(path, self.overwrite)
        return path
