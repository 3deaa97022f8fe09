"""Repairs for a rig in Blender. Frames count from the first that was sampled."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from ...body.easing import runs
from ...body.jacobian import ROOT_SHIFT
from ...body.motion import Motion
from ...body.skeleton import (
    ANKLES,
    ELBOWS,
    HIPS,
    JOINT_COUNT,
    JOINTS,
    KNEES,
    PARENTS,
    PELVIS,
    SHOULDERS,
    WRISTS,
    joint_mask,
)
from ...engine import Engine
from ...errors import InputError
from ...files.formats import read_motion
from ...files.keypoints import is_keypoints, read_keypoints
from ...progress import Progress
from ...repair.camera import VIDEO_FPS, Camera
from ...repair.masks import Mask
from ...repair.shifts import lowered
from ...repair.steps import sizes, step_between
from ...rigs.character import Character
from ...rigs.keyframes import KeyingOptions, key_changes, key_motion
from ...rigs.reading import Reading
from ...rigs.retarget import at_rate, retarget
from ...rigs.samples import Samples
from ...rigs.takes import in_its_place
from ...wire import repair as wire
from ...wire.generate import Splice
from ..directions import bone_pin
from ..loops import as_loop, with_closing_frame
from . import served

_LIMBS = list(zip(HIPS + SHOULDERS, KNEES + ELBOWS, ANKLES + WRISTS, strict=True))
_UNCHANGED = 1e-6
"""Radians or metres. Blender's keys have no more digits."""
_NO_BODY_BONES = "None of the selected bones is part of the body. Select bones of the trunk, head or limbs."


def _joint_of(character: Character, bone: str) -> int | None:
    """None for a bone that is no part of the body, such as the root."""
    try:
        return character.joint_of(bone)
    except InputError:
        return None


def _joints_moved_by(character: Character, bone: str) -> list[int]:
    """The bone's joint. An IK target or a pole does not hang from its limb, and stands for all of it."""
    joint = _joint_of(character, bone)
    if joint is None:
        return []
    armature = character.armature
    ancestors = (armature.names[index] for index in armature.lineage(armature.index(bone)))
    hangs_from_limb = any(_joint_of(character, name) == PARENTS[joint] for name in ancestors)
    limb = next((limb for limb in _LIMBS if joint in limb[1:]), None)
    return list(limb) if limb and not hangs_from_limb else [joint]


@dataclass(frozen=True)
class _Animation:
    character: Character
    samples: Samples
    motion: Motion
    """A loop lacks its closing frame here."""

    @classmethod
    def read(cls, request: wire.Sampled, loop: bool = False) -> Self:
        character = Character.from_message(request["rig"])
        samples = Samples.from_message(request["pose"])
        motion = character.read(samples)
        return cls(character, samples, as_loop(motion) if loop and len(motion) > 1 else motion)

    def mask(self, selections: list[wire.Selection]) -> Mask:
        """The selected joints of the motion's frames. A loop's closing frame is its first."""
        frames = len(self.motion)
        mask = np.zeros((frames + 1, JOINT_COUNT), bool)
        for selection in selections:
            joints = joint_mask(selection.get("joints", []))
            for bone in selection.get("bones", []):
                joints[_joints_moved_by(self.character, bone)] = True
            mask[max(selection["start"], 0) : max(selection["end"] + 1, 0)] |= joints
        if self.motion.stride is not None:
            mask[0] |= mask[frames]
        return mask[:frames]

    def edit(self, edited: Motion) -> wire.EditReply:
        """Curves for each stretch of frames that differs from the motion, and only for its joints."""
        before = self.motion
        if before.stride is not None:
            before = with_closing_frame(before)
            edited = with_closing_frame(edited)
        moved = sizes(step_between(before, edited)) > _UNCHANGED
        changed = moved[:, :ROOT_SHIFT]
        changed[:, PELVIS] |= moved[:, ROOT_SHIFT]
        splices = []
        for frames in runs(changed.any(1)):
            joints = np.flatnonzero(changed[frames].any(0)).tolist()
            keyframes = key_changes(self.character, edited[frames], self.samples[frames], joints)
            splices.append(Splice(start=frames.start, curves=keyframes.to_message()))
        return wire.EditReply(
            splices=splices, joints=[JOINTS[joint] for joint in np.flatnonzero(changed.any(0))]
        )


def _is_part_of(fault: wire.Fault, other: wire.Fault) -> bool:
    is_within = other["start"] <= fault["start"] and fault["end"] <= other["end"]
    return is_within and set(fault["joints"]) <= set(other["joints"])


def detect(engine: Engine, request: wire.DetectRequest, progress: Progress) -> wire.DetectReply:
    animation = _Animation.read(request, request["loop"])
    with_gaps = animation.motion.with_gaps(animation.mask(request["gaps"]))
    faults = list(request["known"])
    for fault in engine.detect(with_gaps):
        found = fault.to_message()
        if not any(_is_part_of(found, known) for known in request["known"]):
            faults.append(found)
    bones = animation.character.bones
    return wire.DetectReply(
        faults=[
            wire.BoneFault(**fault, bones=[bones[joint] for joint in fault["joints"] if joint in bones])
            for fault in sorted(faults, key=lambda fault: fault["start"])
        ]
    )


def mend(engine: Engine, request: wire.MendRequest, progress: Progress) -> wire.EditReply:
    animation = _Animation.read(request, request["loop"])
    motion = animation.motion
    hidden = animation.mask(request["hidden"])
    shifted = animation.mask(request["shifted"])[:, PELVIS]
    if not (hidden.any() or shifted.any()):
        raise InputError(_NO_BODY_BONES)
    if shifted.any():
        motion = lowered(motion, engine.detect(motion).lifts * shifted)
    unplaced = animation.mask(request["unplaced"])[:, PELVIS]
    if not unplaced.all():
        motion = motion.with_gaps(root=unplaced)
    repaired = engine.repair(
        motion,
        hidden,
        request["seed"],
        prompt=request["prompt"],
        plant=request["plant"],
        body=animation.character,
        progress=progress,
    )
    return animation.edit(repaired)


def denoise(engine: Engine, request: wire.DenoiseRequest, progress: Progress) -> wire.EditReply:
    animation = _Animation.read(request, request["loop"])
    where = animation.mask([request["where"]]) if request["where"] else None
    if where is not None and not where.any():
        raise InputError(_NO_BODY_BONES)
    smooth = engine.denoise(
        animation.motion,
        where=where,
        strength=request["strength"],
        plant=request["plant"],
        body=animation.character,
        progress=progress,
    )
    return animation.edit(smooth)


def complete(engine: Engine, request: wire.CompleteRequest, progress: Progress) -> wire.PosesReply:
    pose = _Animation.read(request)
    hidden = pose.mask([wire.Selection(start=0, end=0, bones=request["bones"])])
    poses = engine.complete(
        pose.motion, hidden, request["count"], request["seed"], variety=request["variety"], progress=progress
    )
    joints = [joint for joint in np.flatnonzero(hidden[0]).tolist() if joint != PELVIS]
    curves = [key_changes(pose.character, one, pose.samples, joints).to_message() for one in poses]
    return wire.PosesReply(poses=curves, missed=[])


def reach(engine: Engine, request: wire.ReachRequest, progress: Progress) -> wire.PosesReply:
    pose = _Animation.read(request)
    pins = [bone_pin(pose.character, pin) for pin in request["pins"]]
    poses = engine.reach(pins, request["count"], request["seed"], near=pose.motion, progress=progress)
    curves = [key_changes(pose.character, one, pose.samples).to_message() for one in poses]
    return wire.PosesReply(poses=curves, missed=[miss.pin for miss in poses[0].misses])


def fit(engine: Engine, request: wire.FitRequest, progress: Progress) -> wire.FitReply:
    """Positions and keypoints are fitted with the performer's body, and then retargeted like any take."""
    character = Character.from_message(request["rig"])
    path = Path(request["path"])
    file_fps = request["file_fps"]
    reading = Reading(fps=file_fps, keep_place=False, fit=partial(engine.fit, progress=progress))
    if is_keypoints(path):
        camera = Camera(request["width"], request["height"], request["focal"])
        keypoints, notes = read_keypoints(path, camera)
        fps = VIDEO_FPS if file_fps is None else file_fps
        fitted = engine.fit_keypoints(keypoints, camera, fps, progress=progress)
        take = in_its_place(fitted.with_notes(*notes), reading)
    else:
        take = read_motion(path, reading)
    motion = retarget(at_rate(take, request["fps"]), character)
    keyframes = key_motion(character, motion, KeyingOptions.from_message(request["keying"]))
    return wire.FitReply(curves=keyframes.to_message(), notes=list(motion.notes))


JOBS = (
    served(wire.DETECT, detect)
    | served(wire.MEND, mend)
    | served(wire.DENOISE, denoise)
    | served(wire.COMPLETE, complete)
    | served(wire.REACH, reach)
    | served(wire.FIT, fit)
)
