"""One batch: each source goes to the engine, and comes back as an action for each rig."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ..actions.sample import scene_rate
from ..actions.slots import bind
from ..actions.write import building, check_animatable, play_in_full
from ..engine.jobs import Request, Steps
from ..errors import EngineError, UserError
from ..messages import Message
from ..rigs.describe import describe_rig
from ..rigs.settings import start_of_clips
from .copies import Copies, this_blender
from .export import file_name
from .exporting import exporting

problems: list[str] = []
"""What went wrong in the last batch, for the sidebar."""


Takes = Generator[Request | float | str | None, Any, list[Message]]
"""Steps that return takes, each a name and the curves for every rig."""


@dataclass(frozen=True)
class Source:
    label: str
    takes: Callable[[Message, tuple[float, float]], Takes]
    """Given the batch's settings and its part of the progress bar."""


@dataclass
class Batch:
    armatures: list[bpy.types.Object]
    options: Message
    copies: Copies
    plant: bool = True
    keep_place: bool = False
    nla: bool = False
    export_kind: str = "NONE"
    folder: Path = Path()
    overwrite: bool = False
    _latest: dict[bpy.types.Object, bpy.types.Action] = field(default_factory=dict)
    _made: int = 0

    def steps(self, sources: list[Source]) -> Steps:
        """Every take starts where its rig stands now, at the current frame. The last is left playing."""
        scene = bpy.context.scene
        for armature in self.armatures:
            check_animatable(armature)
        first_frame = scene.frame_current
        settings = {
            "rigs": [
                describe_rig(armature) | start_of_clips(self.options, True) for armature in self.armatures
            ],
            "options": self.options,
            "fps": scene_rate(scene),
            "plant": self.plant,
            "keep_place": self.keep_place,
            "blender": this_blender(),
        }
        problems.clear()
        yield Request("rigs.check", settings, (0, 0))
        for done, source in enumerate(sources):
            yield f"{source.label} ({done + 1} of {len(sources)})"
            span = done / len(sources), (done + 1) / len(sources)
            try:
                takes = yield from source.takes(settings, span)
            except EngineError as error:
                self._report(source.label, error)
                continue
            for take in takes:
                for armature, curves in zip(self.armatures, take["curves"], strict=True):
                    yield from self._keep(armature, take["name"], curves, first_frame, span[1])
        if not self._made:
            raise UserError(" ".join(problems[:3]))
        for armature, action in self._latest.items():
            play_in_full(armature, action)
        made = f"Made {self._made} action{'s' * (self._made > 1)}"
        return f"{made}; the Batch panel lists what went wrong." if problems else f"{made}."

    def _report(self, label: str, problem: object) -> None:
        text = str(problem) if label in str(problem) else f"{label}: {problem}"
        if text not in problems:
            problems.append(text)

    def _keep(
        self, armature: bpy.types.Object, name: str, curves: Message, first_frame: int, share: float
    ) -> Generator[Request | float, Any, None]:
        name = f"{name[:80]} ({armature.name})" if len(self.armatures) > 1 else name
        action = self._latest[armature] = yield from building(armature, name, curves, first_frame, share)
        self._made += 1
        for note in curves["notes"]:
            self._report(armature.name, note)
        if self.nla:
            _stash(armature, action, first_frame)
        if self.export_kind != "NONE":
            try:
                path = self.folder / file_name(name, self.export_kind)
                yield from exporting(self.copies, armature, action, path, self.overwrite, share)
            except (UserError, OSError) as error:
                self._report(name, error)


def _stash(armature: bpy.types.Object, action: bpy.types.Action, first_frame: int) -> None:
    """Muted, so that the tracks that the rig already has play as before."""
    track = (armature.animation_data or armature.animation_data_create()).nla_tracks.new()
    track.name, track.mute = action.name, True
    bind(track.strips.new(action.name, first_frame, action), armature)
