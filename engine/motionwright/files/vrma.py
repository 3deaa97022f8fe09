"""Writing a motion as a VRM Animation, which plays on any VRM avatar.

VRM's rest pose is a T-pose with no rotations, Y up and facing +Z. So is Motionwright's, and rotations carry over.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.events import events_of
from ..body.motion import Motion
from ..body.skeleton import JOINTS, PELVIS, WRISTS
from ..hands.anatomy import DIRECTIONS, FINGERS, KNUCKLES, LENGTHS, POINT_MIRRORS, THUMB
from ..wire import glb
from ..wire.rig import Event
from .bone_maps import VRM_NAMES

_EXTENSION = "VRMC_vrm_animation"
_FLOAT = 5126
_SIDES = ("left", "right")
_PHALANGES = ("Proximal", "Intermediate", "Distal")
_THUMB_PHALANGES = ("Metacarpal", "Proximal", "Distal")
_VRM_THUMB = np.array([1, 0, 1]) / np.sqrt(2)
"""In VRM's T-pose a left thumb is level, and half-way between the fingers and the front."""
_XYZW = [1, 2, 3, 0]


@dataclass(frozen=True, eq=False)
class _Bone:
    name: str
    parent: int
    offset: Float[np.ndarray, " 3"]
    rotations: Float[np.ndarray, "frames 4"]


def _body(motion: Motion) -> list[_Bone]:
    offsets = motion.offsets.reshape(-1, len(JOINTS), 3)[0]
    return [
        _Bone(VRM_NAMES[name], motion.skeleton.parents[joint], offsets[joint], motion.rotations[:, joint])
        for joint, name in enumerate(JOINTS)
    ]


def _finger(motion: Motion, side: int, finger: int, first_number: int) -> list[_Bone]:
    """The phalanges, as far as the motion has them. `first_number` is the one that the first will have."""
    assert motion.hands is not None
    mirror = POINT_MIRRORS[side]
    direction = (_VRM_THUMB if finger == THUMB else DIRECTIONS[finger]) * mirror
    onto_standard = quaternions.between(direction, DIRECTIONS[finger] * mirror)
    bones: list[_Bone] = []
    before = None
    for phalanx, part in enumerate(_THUMB_PHALANGES if finger == THUMB else _PHALANGES):
        in_hand = quaternions.multiply(motion.hands[:, side, finger, phalanx], onto_standard)
        if np.isnan(in_hand).any():
            break
        name = f"{_SIDES[side]}{FINGERS[finger].title()}{part}"
        if before is None:
            bones.append(_Bone(name, WRISTS[side], KNUCKLES[finger] * mirror, in_hand))
        else:
            own = quaternions.multiply(quaternions.inverse(before), in_hand)
            bones.append(
                _Bone(name, first_number + phalanx - 1, direction * LENGTHS[finger, phalanx - 1], own)
            )
        before = in_hand
    return bones


def _bones(motion: Motion) -> list[_Bone]:
    bones = _body(motion)
    if motion.hands is not None:
        for side, finger in np.ndindex(len(_SIDES), len(FINGERS)):
            bones += _finger(motion, side, finger, len(bones))
    return bones


def _nodes(bones: list[_Bone]) -> list[dict[str, Any]]:
    nodes: list[dict[str, Any]] = [{"name": bone.name, "translation": bone.offset.tolist()} for bone in bones]
    for number, bone in enumerate(bones):
        if number != PELVIS:
            nodes[bone.parent].setdefault("children", []).append(number)
    return nodes


def _layout(arrays: list[np.ndarray]) -> dict[str, Any]:
    """The buffer, and a view and an accessor for each array. The first is the times."""
    starts = np.cumsum([0] + [array.nbytes for array in arrays]).tolist()
    accessors: list[dict[str, Any]] = [
        {
            "bufferView": number,
            "componentType": _FLOAT,
            "count": len(array),
            "type": "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}",
        }
        for number, array in enumerate(arrays)
    ]
    accessors[0] |= {"min": [float(arrays[0][0])], "max": [float(arrays[0][-1])]}
    return {
        "buffers": [{"byteLength": starts[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
            for start, array in zip(starts, arrays, strict=False)
        ],
        "accessors": accessors,
    }


def write_vrma(motion: Motion, path: Path, events: Sequence[Event] | None = None) -> None:
    """With no `events` given, those of the motion are found. A loop gets its closing frame."""
    if events is None:
        events = [Event(name=event.name, frame=event.frame) for event in events_of(motion)]
    if motion.stride is not None:
        motion = motion.cycled(np.arange(len(motion) + 1))
    bones = _bones(motion)
    targets = [(PELVIS, "translation"), *((number, "rotation") for number in range(len(bones)))]
    rotations = quaternions.continuous(np.stack([bone.rotations for bone in bones], 1))
    tracks = [motion.root, *rotations[..., _XYZW].swapaxes(0, 1)]
    arrays = [np.ascontiguousarray(array, "<f4") for array in (np.arange(len(motion)) / motion.fps, *tracks)]
    animation = {
        "name": path.stem,
        "samplers": [{"input": 0, "output": number} for number in range(1, len(arrays))],
        "channels": [
            {"sampler": number, "target": {"node": node, "path": channel}}
            for number, (node, channel) in enumerate(targets)
        ],
        "extras": {"events": glb.timed(events, motion.fps)},
    }
    human_bones = {bone.name: {"node": number} for number, bone in enumerate(bones)}
    document = {
        "asset": {"version": "2.0", "generator": "Motionwright"},
        "extensionsUsed": [_EXTENSION],
        "extensions": {_EXTENSION: {"specVersion": "1.0", "humanoid": {"humanBones": human_bones}}},
        "scene": 0,
        "scenes": [{"nodes": [PELVIS]}],
        "nodes": _nodes(bones),
        "animations": [animation],
        **_layout(arrays),
    }
    path.write_bytes(glb.glb_bytes(json.dumps(document).encode(), b"".join(map(np.ndarray.tobytes, arrays))))
