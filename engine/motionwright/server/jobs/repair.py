"""Repairs for a rig in Blender. Frames count from the first that was sampled."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from jaxtyping import Bool

from ...body.easing import runs
from ...body.floor import grounded
from ...body.motion import Motion
from ...body.skeleton import ANKLES, ELBOWS, HIPS, KNEES, PARENTS, SHOULDERS, WRISTS, joint_mask
from ...engine import Engine
from ...errors import InputError
from ...files.observations import fit_file
from ...pins.pin import Pin
from ...progress import Progress
from ...repair.camera import Camera
from ...repair.shifts import lowered
from ...rigs.character import Character
from ...rigs.retarget import Clip, at_rate, retarget
from ...rigs.sampled import Sampled
from ...wire.protocol import Message
from . import Job
from .generate import directions

_LIMBS = list(zip(HIPS + SHOULDERS, KNEES + ELBOWS, ANKLES + WRISTS, strict=True))


def _read(request: Message) -> tuple[Character, Sampled, Motion]:
    character, sampled = Character.from_message(request["rig"]), Sampled(**request["pose"])
    return character, sampled, character.read(sampled)


def _joint(character: Character, bone: str) -> int | None:
    """None for a bone that is no part of the body, such as the root."""
    try:
        return character.joint_of(bone)
    except InputError:
        return None


def _joints_moved_by(character: Character, bone: str) -> list[int]:
    """An IK target or a pole does not hang from its limb, and stands for all of it."""
    joint, armature = _joint(character, bone), character.armature
    if joint is None:
        return []
    limb = next((limb for limb in _LIMBS if joint in limb[1:]), None)
    above = (_joint(character, armature.names[index]) for index in armature.lineage(armature.index(bone)))
    return list(limb) if limb and PARENTS[joint] not in above else [joint]


def _mask(character: Character, ranges: list[Message], frames: int) -> Bool[np.ndarray, "frames 22"]:
    """A range names joints, or bones."""
    mask = np.zeros((frames, 22), bool)
    for entry in ranges:
        joints = joint_mask(entry.get("joints", ()))
        for bone in entry.get("bones", ()):
            joints[_joints_moved_by(character, bone)] = True
        mask[entry["start"] : entry["end"] + 1] |= joints
    return mask


def _splices(character: Character, motion: Motion, mask: np.ndarray, sampled: Sampled) -> Message:
    """Curves for each stretch of frames that changed, and only for its joints."""
    splices = []
    for frames in runs(mask.any(1)):
        joints = np.flatnonzero(mask[frames].any(0)).tolist()
        curves = character.curves(motion[frames], joints=joints, over=sampled[frames])
        splices.append({"start": frames.start, "curves": curves})
    return {"splices": splices}


def detect(engine: Engine, request: Message, progress: Progress) -> Message:
    character, _, motion = _read(request)
    lost, bones = _mask(character, request["gaps"], len(motion)), character.bones
    faults = engine.detect(motion.opened(lost))
    return {
        "faults": [f.to_message() | {"bones": [bones[j] for j in f.joints if j in bones]} for f in faults]
    }


def mend(engine: Engine, request: Message, progress: Progress) -> Message:
    """In a range with `location`, hidden hips lose their position too. One with `shift` is only put back down."""
    character, sampled, motion = _read(request)

    def where(wanted: Callable[[Message], bool]) -> Bool[np.ndarray, "frames 22"]:
        return _mask(character, list(filter(wanted, request["ranges"])), len(motion))

    shifted, hidden = (
        where(lambda entry: entry.get("shift", False)),
        where(lambda entry: not entry.get("shift")),
    )
    if shifted.any():
        motion = lowered(motion, engine.detect(motion).lifts * shifted[:, 0])
    adrift = where(lambda entry: entry["location"])[:, 0]
    motion = motion if adrift.all() else motion.opened(root=adrift)
    repaired = engine.repair(motion, hidden, **request["options"], progress=progress)
    return _splices(character, repaired, hidden | shifted, sampled)


def denoise(engine: Engine, request: Message, progress: Progress) -> Message:
    character, sampled, motion = _read(request)
    mask = _mask(character, request["ranges"], len(motion))
    smooth = engine.denoise(motion, where=mask, **request["options"], progress=progress)
    return _splices(character, smooth, mask, sampled)


def complete(engine: Engine, request: Message, progress: Progress) -> Message:
    character, sampled, pose = _read(request)
    mask = _mask(character, request["ranges"], 1)
    poses = engine.complete(pose, mask, **request["options"], progress=progress)
    joints = [joint for joint in np.flatnonzero(mask[0]).tolist() if joint]
    return {"poses": [character.curves(one, joints=joints, over=sampled) for one in poses]}


def reach(engine: Engine, request: Message, progress: Progress) -> Message:
    character, sampled, pose = _read(request)
    pins = [pin for pin in directions(character, request["pins"]) if isinstance(pin, Pin)]
    poses = engine.reach(pins, near=pose, **request["options"], progress=progress)
    return {
        "poses": [character.curves(one, over=sampled) for one in poses],
        "missed": [miss.pin for miss in poses[0].misses],
    }


def fit(engine: Engine, request: Message, progress: Progress) -> Message:
    """Positions and keypoints are fitted with the performer's body, and then retargeted like any take."""
    character = Character.from_message(request["rig"])
    camera = Camera(**request["camera"])
    motion = fit_file(engine, Path(request["path"]), request["file_fps"], camera, progress=progress)
    worn = retarget(at_rate(Clip(grounded(motion)[0]), request["fps"]).motion, character)
    return {"curves": character.curves(worn, **request["keys"])}


JOBS: dict[str, Job] = {job.__name__: job for job in (detect, mend, denoise, complete, reach, fit)}
