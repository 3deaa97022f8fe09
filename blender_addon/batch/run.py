"""One batch: each source goes to the engine, and comes back as an action for each rig."""

from dataclasses import dataclass, field

import bpy

from ..actions.layers import beneath_layers
from ..actions.playback import play_new
from ..actions.slots import bind
from ..actions.timing import first_new_frame, scene_rate
from ..actions.write import building, check_animatable
from ..engine.bundle import wire
from ..engine.jobs import Steps, Work, ask
from ..errors import EngineError, UserError
from ..props.keys import key_props
from ..repair.source_faults import remember
from ..rigs.describe import describe_rig
from ..rigs.playback_check import playback_notes
from ..rigs.settings import clip_start
from . import report, set_clips
from .exported_objects import export_notes
from .exporting import Exporter, root_for_export
from .move_sources import MoveSource
from .sources import Destination, Source

_LONGEST_TAKE_NAME = 50
"""Characters of a take's name that are kept before a rig's name, so that the file's name has room for both."""

_PROBLEMS_IN_AN_ERROR = 3
"""How many of the problems the error repeats when nothing at all was made."""


@dataclass(eq=False)
class _Rig:
    armature: bpy.types.Object
    description: wire.rig.RigDescription
    root: wire.hidden_blender.RootBone
    actions: list[bpy.types.Action] = field(default_factory=list)
    """Those made so far."""


@dataclass(frozen=True)
class Batch:
    armatures: list[bpy.types.Object]
    keying: wire.rig.Keying
    plant: bool = True
    nla: bool = False
    exporter: Exporter | None = None
    is_a_set: bool = False

    def steps(self, sources: list[Source]) -> Steps:
        """Every take starts where its rig stands now, at the current frame. The last is left playing."""
        scene = bpy.context.scene
        first_frame = first_new_frame(scene)
        fps = scene_rate(scene)
        report.start_afresh()
        rigs = yield from self._checked_rigs()
        for armature in self.armatures if self.exporter else ():
            report.notes.extend(export_notes(armature))
        destination = Destination([rig.description for rig in rigs], self.keying, fps, self.plant)

        for done, source in enumerate(sources):
            yield f"{source.label} ({done + 1} of {len(sources)})"
            span = (done / len(sources), (done + 1) / len(sources))
            try:
                takes = yield from source.takes(destination, span)
            except EngineError as error:
                report.add_problem(source.label, error)
                continue
            for take in takes:
                subject = source.label if len(takes) == 1 else take["name"]
                self._report_notes(take, subject, rigs)
                for rig, curves in zip(rigs, take["curves"], strict=True):
                    yield from self._keep(rig, source, take, curves, first_frame, span[1])
        outcome = _conclude(rigs)
        for rig in rigs:
            yield from key_props(rig.armature)
        return outcome

    def _checked_rigs(self) -> Work[list[_Rig]]:
        descriptions = []
        for armature in self.armatures:
            check_animatable(armature)
            with beneath_layers(armature):
                descriptions.append(describe_rig(armature, start=clip_start(self.keying, for_a_set=True)))
        request = wire.batch.CheckRequest(rigs=descriptions, keying=self.keying)
        reply = yield from ask(wire.batch.CHECK, request, (0, 0))
        roots = [root_for_export(own_root, self.keying) for own_root in reply["roots"]]
        return list(map(_Rig, self.armatures, descriptions, roots))

    def _report_notes(self, take: wire.batch.RetargetedTake, subject: str, rigs: list[_Rig]) -> None:
        """A note that holds on every rig is said once, without naming any."""
        for rig, curves, notes in zip(rigs, take["curves"], take["notes"], strict=True):
            for note in curves["notes"]:
                report.add_note(rig.armature.name, note)
            for note in notes:
                holds_on_all = all(note in others for others in take["notes"])
                report.add_note(subject if holds_on_all else f"{subject} on {rig.armature.name}", note)

    def _keep(
        self,
        rig: _Rig,
        source: Source,
        take: wire.batch.RetargetedTake,
        curves: wire.rig.Curves,
        first_frame: int,
        share: float,
    ) -> Work[None]:
        """Makes the take an action of the rig, and exports it if that was asked for."""
        armature = rig.armature
        name = take["name"]
        if len(self.armatures) > 1:
            name = f"{name[:_LONGEST_TAKE_NAME]} ({armature.name})"
        elif self.is_a_set:
            name = set_clips.name_for(armature, name)
        action = yield from building(armature, name, curves, first_frame, share)
        for note in set_clips.take_place_of_earlier(armature, action, take["name"]) if self.is_a_set else ():
            report.add_note(name, note)
        if isinstance(source, MoveSource):
            source.record_props(armature, action)
        remember(action, take["faults"])
        if not rig.actions:  # It poses the scene, and what it finds is true of the rig.
            for note in playback_notes(armature, action, curves, first_frame):
                report.add_note(armature.name, note)
        rig.actions.append(action)
        if self.nla and action.users == action.use_fake_user:
            _put_on_muted_track(armature, action, first_frame)
        if self.exporter:
            try:
                yield from self.exporter.export(armature, action, name, rig.root, share)
            except (UserError, OSError) as error:
                report.add_problem(name, error)


def _put_on_muted_track(armature: bpy.types.Object, action: bpy.types.Action, first_frame: int) -> None:
    """The track is muted so that those which the rig already has play as before."""
    data = armature.animation_data or armature.animation_data_create()
    track = data.nla_tracks.new()
    track.name = action.name
    track.mute = True
    bind(track.strips.new(action.name, first_frame, action), armature)


def _conclude(rigs: list[_Rig]) -> str:
    """Plays each rig's last action, and returns the line that the user is shown."""
    count = sum(len(rig.actions) for rig in rigs)
    if not count:
        raise UserError(" ".join(report.problems[:_PROBLEMS_IN_AN_ERROR]))
    for rig in rigs:
        for note in play_new(rig.armature, rig.actions[-1]):
            report.add_note(rig.armature.name, note)
    made = "Made 1 action" if count == 1 else f"Made {count} actions"
    if report.problems:
        return f"{made}; the Batch panel lists what went wrong."
    return f"{made}; the Batch panel lists what to check." if report.notes else f"{made}."
