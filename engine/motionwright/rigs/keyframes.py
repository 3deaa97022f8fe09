"""From a motion to the keys that play it on one character. The motion must be on the character's proportions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self, get_args

import numpy as np

from ..body import quaternions
from ..body.events import Event, events_of
from ..body.motion import HandPoses, Motion
from ..body.skeleton import JOINT_COUNT, PELVIS
from ..body.travel import step_lengths
from ..errors import InputError
from ..pins.goals import Goals
from ..wire.rig import CurveChannel, Curves, Keying, PlaybackCheck, RootMotion
from .armature import Armature
from .channels import OBJECT, Channel
from .character import Character
from .hands import relaxed
from .keying.binding import find_controls
from .keying.bone_poses import Displacements, part_displacements
from .keying.checks import ExpectedHeads, expected_heads, limits_passed, skin_under_floor
from .keying.controls import FIRST_PHALANX, ROOT
from .keying.keyer import bone_channels, changed_bases, control_bases, idle_bases
from .keying.reduction import Clip, with_fewer_keys
from .keying.travel import object_channels, plan_travel, travel_of
from .matrices import inverted
from .posed_hands import spare_posed_hands
from .root_motion import in_place
from .samples import Samples

_TOO_TIGHT = "Fewer keys could not follow the motion within the tolerance, so every frame has one. Raise it."

_LEAST_FINGER_CHANGE_RADIANS = 1e-4
"""Single precision and resampling leave less in a hand that nothing changed."""


@dataclass(frozen=True)
class KeyingOptions:
    root_motion: RootMotion = "hips"
    relax_hands: bool = False
    """Curl the fingers a little wherever the motion has none."""
    tolerance: float | None = None
    """Metres, at human scale, that fewer keys may stray by. None keeps a key on every frame."""

    def __post_init__(self) -> None:
        choices = get_args(RootMotion)
        if self.root_motion not in choices:
            raise InputError(f"Root motion must be one of {', '.join(choices)}, not {self.root_motion!r}.")
        if self.tolerance is not None and not self.tolerance > 0:
            raise InputError(f"The tolerance must be above zero, not {self.tolerance}.")

    @classmethod
    def from_message(cls, keying: Keying) -> Self:
        return cls(
            root_motion=keying.get("root_motion", "hips"),
            relax_hands=keying.get("relax_hands", False),
            tolerance=keying.get("tolerance"),
        )


DEFAULT_KEYING = KeyingOptions()


@dataclass(frozen=True, eq=False)
class Keyframes:
    armature: Armature
    channels: list[Channel]
    frames: int
    cyclic: bool = False
    """Whether the last frame repeats the first, a stride further on."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the clip plays on this rig."""
    expected: ExpectedHeads | None = None
    """For Blender to check, on a rig whose constraints or drivers may do what the engine does not foresee."""
    events: list[Event] | None = None
    """Footfalls and impacts, if the keys are of the whole body."""
    steps: np.ndarray | None = None
    """The travel from each frame to the next in Blender's units, if the keys are of the hips."""
    decided: Sequence[Channel] = ()
    """All the channels whose values a whole clip decides, even those that fewer keys leave out."""

    def to_message(self) -> Curves:
        channels = [
            CurveChannel(
                bone=None if channel.bone == OBJECT else self.armature.names[channel.bone],
                path=channel.path,
                values=channel.values,
                times=channel.times,
                slopes=channel.slopes,
            )
            for channel in self.channels
        ]
        curves = Curves(channels=channels, frames=self.frames, cyclic=self.cyclic, notes=list(self.notes))
        if self.events is not None:
            curves["events"] = [{"name": name, "frame": frame} for name, frame in self.events]
        if self.steps is not None:
            curves["steps"] = self.steps
        if self.expected:
            names = [self.armature.names[bone] for bone in self.expected.bones]
            curves["check"] = PlaybackCheck(
                bones=names, heads=self.expected.heads, tolerances=self.expected.tolerances
            )
        return curves


def key_motion(
    character: Character,
    motion: Motion,
    options: KeyingOptions = DEFAULT_KEYING,
    with_rest_of_rig: bool = True,
    pins: Goals | None = None,
) -> Keyframes:
    """Keys for every bone that bears on the body, so that the pose before does not show through.

    `with_rest_of_rig`, any other bone that is animated now is keyed at rest. Fewer keys keep to the `pins`.
    """
    steps = step_lengths(motion) * character.scale
    cyclic = motion.stride is not None
    events = events_of(motion)
    spared = spare_posed_hands(character, _as_played(motion, options))
    motion = spared.motion
    calibration = character.calibration
    space = character.space
    own = character.state.object
    controls = find_controls(calibration, _posed_phalanges(motion.hands))
    displacements = part_displacements(calibration, space, motion)

    plan = plan_travel(options.root_motion, calibration, space, own)
    in_armature = dict(displacements)
    object_travel = None
    if plan.root_motion == "root":
        in_armature[ROOT] = (
            travel_of(motion, calibration, space, plan.turns, cyclic) @ space.root_displacement
        )
    elif plan.root_motion == "object":
        object_travel = travel_of(motion, calibration, space, plan.turns, cyclic)
        back = inverted(object_travel)
        in_armature |= {part: back @ displaced for part, displaced in displacements.items() if part != ROOT}

    bases = control_bases(controls, in_armature)
    channels = bone_channels(controls, bases, with_constant_scale=True)
    others = character.state.animated_bones - spared.bones if with_rest_of_rig else ()
    idle = idle_bases(controls, bases, others)
    channels += bone_channels(controls, idle, with_constant_scale=True)
    channels += object_channels(own, object_travel)
    fewer = None
    if options.tolerance:
        fewer = with_fewer_keys(channels, options.tolerance, character, controls, Clip(motion, cyclic, pins))

    notes = controls.notes + limits_passed(controls, space, bases, displacements)
    # What is known to stray has been named already.
    expected = None if notes else expected_heads(controls, in_armature)
    notes += skin_under_floor(controls, space, motion, displacements)
    notes += spared.notes
    if options.tolerance and not fewer:
        notes.append(_TOO_TIGHT)
    if plan.note:
        notes.append(plan.note)
    keyed = _spanning(fewer or channels, len(motion))
    return Keyframes(
        character.armature, keyed, len(motion), cyclic, tuple(notes), expected, events, steps, channels
    )


def key_changes(
    character: Character, motion: Motion, over: Samples, joints: Collection[int] | None = None
) -> Keyframes:
    """Keys on every frame that turn the animation sampled in `over` into the motion, which is as long.

    Only the controls of `joints`, or of all joints, are keyed, with any others whose pose differs.
    """
    motion.check_no_gaps()
    before = character.read(over)
    phalanges = _changed_phalanges(motion.hands, before.hands)
    controls = find_controls(character.calibration, phalanges)
    parts = {*(range(JOINT_COUNT) if joints is None else joints), *(FIRST_PHALANX + n for n in phalanges)}

    # The object may move from frame to frame, and the keys are in its space on each.
    T_sampled_armature = np.linalg.inv(over.T_world_armature) @ character.T_world_armature
    hands = motion.hands if phalanges else None

    def displacements_of(clip: Motion) -> Displacements:
        displacements = part_displacements(character.calibration, character.space, replace(clip, hands=hands))
        return {part: T_sampled_armature @ displaced for part, displaced in displacements.items()}

    bases = changed_bases(controls, displacements_of(motion), displacements_of(before), parts, over)
    channels = bone_channels(controls, bases, with_constant_scale=False)
    is_whole_body = parts.issuperset(range(JOINT_COUNT))
    return Keyframes(
        character.armature,
        channels,
        len(motion),
        events=events_of(motion) if is_whole_body else None,
        steps=step_lengths(motion) * character.scale if PELVIS in parts else None,
    )


def _as_played(motion: Motion, options: KeyingOptions) -> Motion:
    """The frames to key: in place and with relaxed hands if asked, and for a loop with its first frame again."""
    motion.check_no_gaps()
    if options.root_motion == "in_place":
        motion = in_place(motion)
    if motion.stride is not None:
        motion = replace(motion.cycled(np.arange(len(motion) + 1)), stride=None)
    if options.relax_hands:
        hands = relaxed(motion.hands)
        motion = replace(motion, hands=np.broadcast_to(hands, (len(motion), *hands.shape[1:])))
    return motion


def _posed_phalanges(hands: HandPoses | None) -> tuple[int, ...]:
    """The numbers of those that have a pose on every frame."""
    return () if hands is None else tuple(np.flatnonzero(np.isfinite(hands[..., 0]).all(0)).tolist())


def _changed_phalanges(hands: HandPoses | None, before: HandPoses | None) -> tuple[int, ...]:
    """The posed phalanges of each hand that differs from what the rig played `before`."""
    if hands is None or before is None:
        return _posed_phalanges(hands)
    change = np.linalg.norm(quaternions.difference(before, hands), axis=-1)
    is_changed = (change > _LEAST_FINGER_CHANGE_RADIANS).any((0, 2, 3))
    return _posed_phalanges(np.where(is_changed[:, None, None, None], hands, np.nan))


def _spanning(channels: list[Channel], frames: int) -> list[Channel]:
    """The channels, with one of them keyed throughout if none changes, so that a held pose keeps its length."""
    if not channels or any(len(channel.values) > 1 for channel in channels):
        return channels
    first, *others = channels
    return [replace(first, values=first.values.repeat(frames, axis=0)), *others]
