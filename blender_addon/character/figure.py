"""The mannequin's shape, in metres: pale shells over a dark core, with a visor to show where it looks.

The numbers were set by eye. Each row of five is a `loft.Ring`. Only the left limbs are drawn here.
"""

from typing import NamedTuple

import numpy as np

from .loft import Surface, ball, capsule, loft
from .skeleton import LEFT_PHALANGES


class Paint(NamedTuple):
    name: str
    colour: tuple[float, float, float, float]
    roughness: float


PAINTS = (
    Paint("Mannequin shell", (0.8, 0.77, 0.72, 1), 0.38),
    Paint("Mannequin core", (0.035, 0.045, 0.06, 1), 0.5),
    Paint("Mannequin accent", (0.9, 0.24, 0.04, 1), 0.3),
)
SHELL, CORE, ACCENT = range(len(PAINTS))
"""Their places among the mesh's materials."""

_FINGER_RADIUS = 0.0088
_THICK_PHALANGES = {"thumb.01.L": 0.014, "thumb.02.L": 0.0105, "thumb.03.L": 0.0098}


def _front_notch(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """About 1 on the middle of the trunk's front, and 0 at its sides and back."""
    return np.exp(-((x / 0.075) ** 2)) * np.clip(0.4 - y / 0.13, 0, 1)


def _trunk() -> list[Surface]:
    pelvis = [
        (0, 0.008, 0.835, 0.025, 0.05),
        (0, 0.012, 0.89, 0.075, 0.096),
        (0, 0.012, 0.955, 0.156, 0.108),
        (0, 0.005, 1.0, 0.15, 0.098),
        (0, 0.003, 1.045, 0.13, 0.09),
    ]
    waist = [
        (0, 0.003, 0.99, 0.125, 0.084),
        (0, 0.002, 1.05, 0.122, 0.084),
        (0, 0.002, 1.1, 0.112, 0.078),
        (0, 0.002, 1.16, 0.12, 0.085),
        (0, 0.004, 1.24, 0.132, 0.092),
    ]
    chest = [
        (0, 0.002, 1.14, 0.124, 0.094),
        (0, 0.001, 1.2, 0.138, 0.106),
        (0, 0.0, 1.29, 0.156, 0.122),
        (0, 0.006, 1.36, 0.168, 0.112),
        (0, 0.018, 1.425, 0.17, 0.082),
        (0, 0.026, 1.452, 0.105, 0.064),
        (0, 0.028, 1.472, 0.058, 0.052),
    ]
    neck = [
        (0, 0.024, 1.42, 0.058, 0.052),
        (0, 0.018, 1.475, 0.043, 0.045),
        (0, 0.008, 1.52, 0.04, 0.043),
        (0, 0.006, 1.58, 0.046, 0.048),
    ]
    hips = loft("z", pelvis, "hips", SHELL, squareness=2.3, sides=28)
    ribs = loft("z", chest, {"chest": 1.19, "upper_chest": 1.32}, SHELL, squareness=2.4, sides=36)
    return [
        hips.with_raised_edge(edge=1.045, fade=0.93, lift=lambda x, y: -0.03 * _front_notch(x, y)),
        loft("z", waist, {"hips": 1.02, "spine": 1.1, "chest": 1.19}, CORE, squareness=2.3, sides=28),
        ribs.with_raised_edge(edge=1.14, fade=1.33, lift=lambda x, y: 0.065 * _front_notch(x, y)),
        loft("z", neck, {"upper_chest": 1.43, "neck": 1.48, "head": 1.56}, CORE),
    ]


def _head() -> list[Surface]:
    skull = [
        (0, -0.056, 1.497, 0.027, 0.03),
        (0, -0.032, 1.535, 0.06, 0.066),
        (0, -0.01, 1.59, 0.075, 0.094),
        (0, -0.003, 1.65, 0.083, 0.104),
        (0, -0.001, 1.705, 0.069, 0.087),
        (0, 0.002, 1.735, 0.03, 0.04),
    ]
    visor = [
        (0, -0.046, 1.6, 0.058, 0.06),
        (0, -0.044, 1.612, 0.074, 0.07),
        (0, -0.042, 1.642, 0.077, 0.072),
        (0, -0.04, 1.654, 0.064, 0.064),
    ]
    return [
        loft("z", skull, "head", SHELL, squareness=2.15, sides=28),
        loft("z", visor, "head", ACCENT, squareness=2.2, sides=28),
    ]


def _arm() -> list[Surface]:
    upper = [
        (0.168, 0.02, 1.402, 0.05, 0.048),
        (0.21, 0.02, 1.399, 0.063, 0.062),
        (0.28, 0.02, 1.392, 0.048, 0.048),
        (0.345, 0.018, 1.39, 0.049, 0.044),
        (0.41, 0.02, 1.39, 0.039, 0.036),
        (0.441, 0.02, 1.39, 0.035, 0.033),
    ]
    lower = [
        (0.468, 0.02, 1.39, 0.034, 0.033),
        (0.515, 0.019, 1.39, 0.045, 0.042),
        (0.59, 0.02, 1.39, 0.036, 0.032),
        (0.665, 0.02, 1.39, 0.028, 0.023),
        (0.695, 0.02, 1.39, 0.028, 0.022),
    ]
    return [
        ball((0.175, 0.02, 1.39), 0.05, "upper_arm.L", CORE),
        loft("x", upper, "upper_arm.L", SHELL),
        ball((0.455, 0.02, 1.39), 0.033, "forearm.L", CORE),
        loft("x", lower, "forearm.L", SHELL),
        ball((0.705, 0.02, 1.39), 0.022, "hand.L", CORE),
    ]


def _hand() -> list[Surface]:
    palm = [
        (0.713, 0.02, 1.39, 0.025, 0.018),
        (0.745, 0.019, 1.388, 0.039, 0.019),
        (0.78, 0.022, 1.39, 0.042, 0.015),
        (0.803, 0.022, 1.39, 0.041, 0.011),
    ]
    parts = [loft("x", palm, "hand.L", SHELL, squareness=2.8)]
    for bone in LEFT_PHALANGES:
        radius = _THICK_PHALANGES.get(bone.name, _FINGER_RADIUS)
        parts.append(capsule(bone.head, bone.tail, radius, bone.name, SHELL))
    return parts


def _leg() -> list[Surface]:
    thigh = [
        (0.09, -0.002, 0.508, 0.047, 0.05),
        (0.09, -0.003, 0.56, 0.054, 0.058),
        (0.092, -0.008, 0.68, 0.072, 0.08),
        (0.094, -0.004, 0.8, 0.083, 0.089),
        (0.093, 0.002, 0.895, 0.076, 0.081),
    ]
    shin = [
        (0.09, 0.002, 0.098, 0.032, 0.036),
        (0.09, 0.003, 0.15, 0.031, 0.035),
        (0.09, 0.008, 0.26, 0.043, 0.047),
        (0.091, 0.016, 0.37, 0.06, 0.066),
        (0.09, 0.003, 0.44, 0.048, 0.051),
        (0.09, 0.0, 0.472, 0.046, 0.048),
    ]
    foot = [
        (0.094, -0.195, 0.017, 0.028, 0.015),
        (0.094, -0.15, 0.021, 0.047, 0.021),
        (0.093, -0.11, 0.025, 0.047, 0.025),
        (0.091, -0.035, 0.043, 0.04, 0.043),
        (0.09, 0.02, 0.039, 0.037, 0.039),
        (0.09, 0.062, 0.032, 0.031, 0.032),
    ]
    return [
        ball((0.09, 0.002, 0.9), 0.074, "thigh.L", CORE),
        loft("z", thigh, "thigh.L", SHELL).with_raised_edge(
            edge=0.895, fade=0.7, lift=lambda x, y: 0.5 * (x - 0.1)
        ),
        ball((0.09, 0, 0.49), 0.046, "shin.L", CORE),
        loft("z", shin, "shin.L", SHELL),
        ball((0.09, 0, 0.08), 0.032, "foot.L", CORE),
        loft("y", foot, {"toe.L": -0.15, "foot.L": -0.11}, SHELL, squareness=3),
    ]


def surfaces() -> list[Surface]:
    left = [*_arm(), *_hand(), *_leg()]
    return [*_trunk(), *_head(), *left, *(surface.mirrored() for surface in left)]
