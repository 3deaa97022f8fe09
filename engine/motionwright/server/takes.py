"""What goes back to Blender with every take: the pins that it misses, and how to measure the rest."""

import numpy as np

from ..body.motion import Motion
from ..pins.goals import MET_DEGREES, MET_METRES
from ..rigs.bone_pins import pinned_bone
from ..rigs.character import Character
from ..wire import generate as wire
from .cues import held_props

_EXTREMITIES = ("head", "left_wrist", "right_wrist", "left_ankle", "right_ankle")

_HAND_METRES = 0.1
"""About a hand's length. Fewer keys may turn a bone by as much as would move that far a point by their tolerance."""


def miss_messages(character: Character, motion: Motion) -> list[wire.Miss]:
    return [
        wire.Miss(
            pin=miss.pin, frame=miss.frame, distance=miss.metres * character.scale, degrees=miss.degrees
        )
        for miss in motion.misses
    ]


def pin_check(character: Character, pins: list[wire.Pin], key_tolerance: float | None) -> wire.PinCheck:
    """Only Blender knows where its constraints, layers and IK leave a bone, so it measures the pins itself."""
    bones = character.bones
    pinned = {pin["bone"] for pin in pins if pin["kind"] == "bone"}
    stray_metres = key_tolerance or 0.0
    return {
        "pinned_bones": {bone: pinned_bone(character, bone) for bone in pinned},
        "props": held_props(character, pins),
        "hips": bones["pelvis"],
        "extremities": [bones[joint] for joint in _EXTREMITIES],
        "is_foreseen": character.is_foreseen,
        "distance": (MET_METRES + stray_metres) * character.scale,
        "degrees": MET_DEGREES + float(np.degrees(stray_metres / _HAND_METRES)),
    }
