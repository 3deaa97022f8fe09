"""A user's edits of a rig's keys, as what the engine is to keep: pins in the world, and local rotations."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Bool, Float

from ..adjusting.kept import with_rotations_kept
from ..body.easing import runs
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HUMAN, JOINT_COUNT, JOINTS, PELVIS, TOES, WRISTS
from ..directing.directions import Direction
from ..pins.pin import Pin
from ..rigs.character import Character
from ..rigs.keying.controls import is_on_body
from ..rigs.keying.tracing import moving_the_hips
from ..rigs.samples import Samples
from ..wire import hand_edits as wire

_PARTS = ("left_arm", "right_arm", "left_leg", "right_leg", "spine", "neck_and_head")
"""An edit of one bone was judged by the pose of all of its part, so the whole part is kept."""
_PART_OF_JOINT = {joint: list(HUMAN.parts[part]) for part in _PARTS for joint in HUMAN.parts[part]}


def body_bones(character: Character) -> list[int]:
    """The bones that pose the body's joints, without the root and the fingers."""
    controls = character.controls
    posing = character.armature.upstream(set(controls.keyed_parts) - controls.followers)
    return [bone for bone in sorted(posing) if _joint_posed(character, bone) is not None]


def _joint_posed(character: Character, bone: int) -> int | None:
    controls = character.controls
    joint = controls.keyed_parts.get(bone, controls.part_of(bone))
    return joint if is_on_body(joint) else None


def _ik_target_bones(character: Character) -> set[int]:
    """The bones that place the target of an IK that is switched on, and do not move the hips."""
    armature = character.armature
    constraints = [each for constraints in armature.constraints.values() for each in constraints]
    targets = [each.target for each in constraints if each.kind == "IK" and each.target >= 0]
    return set(armature.upstream(targets)) - moving_the_hips(character.controls)


@dataclass
class Kept:
    rotations: Float[np.ndarray, "frames joints 4"]
    mask: Bool[np.ndarray, "frames joints"]
    """Where those local rotations are to be kept. Both reach as far as the last edit."""
    pins: list[Direction] = field(default_factory=list)

    def mask_of(self, motion: Motion) -> Bool[np.ndarray, "frames joints"]:
        return _with_length(self.mask, len(motion))

    def carried_to(self, take: Motion, directions: Sequence[Direction], character: Character) -> Motion:
        """A take that was made with the `pins`, now with the local rotations too."""
        rotations = _with_length(self.rotations, len(take))
        return with_rotations_kept(take, rotations, self.mask_of(take), directions, character)


def _with_length(rows: np.ndarray, count: int) -> np.ndarray:
    """The rows, cut off or padded with zeros."""
    padded = np.zeros((count, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows[:count]
    return padded


def kept_of(character: Character, edits: wire.HandEdits | None, in_place: bool = False) -> Kept:
    """What keeps the edits. A clip that is keyed `in_place` is not where it was made, so it gets no pins."""
    if edits is None:
        return Kept(np.zeros((0, JOINT_COUNT, 4)), np.zeros((0, JOINT_COUNT), bool))
    frame_count = edits["frames"][-1] + 1
    pose_rows = np.searchsorted(edits["frames"], np.arange(frame_count))
    edited = character.read(Samples.from_message(edits["pose"]))[pose_rows]

    is_kept, is_placed, is_turned = np.zeros((3, frame_count, JOINT_COUNT), bool)
    ik_targets = _ik_target_bones(character)
    for edit in edits["bones"]:
        bone = character.armature.index(edit["bone"])
        joint = _joint_posed(character, bone)
        frames = np.array(edit["frames"])[:, None]
        if joint is None:
            continue
        if joint == PELVIS:
            (is_placed if edit["is_location"] else is_turned)[frames, PELVIS] = not in_place
            if bone not in character.controls.bindings:  # Such as a control that bends the whole back.
                is_kept[frames, HUMAN.parts["spine"]] = True
        elif bone in ik_targets and joint in WRISTS + ANKLES + TOES and not in_place:
            end = HUMAN.parents[joint] if joint in TOES else joint
            is_placed[frames, end] = True
            is_turned[frames, [end, joint]] = True
        else:
            is_kept[frames, _PART_OF_JOINT[joint]] = True
    return Kept(edited.rotations, is_kept, _pins(edited, is_placed, is_turned))


def _pins(
    edited: Motion, is_placed: Bool[np.ndarray, "frames joints"], is_turned: Bool[np.ndarray, "frames joints"]
) -> list[Direction]:
    pins: list[Direction] = []
    for joint, name in enumerate(JOINTS):
        label = f"Your edit of the {name.replace('_', ' ')}"
        for run in runs(is_placed[:, joint]):
            pins.append(Pin(name, run.start, position=edited.positions[run, joint], name=label))
        for run in runs(is_turned[:, joint]):
            pins.append(Pin(name, run.start, rotation=edited.world_rotations[run, joint], name=label))
    return pins
