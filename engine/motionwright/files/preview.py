"""A quick look at a motion with no Blender: a strip of poses (.png, .jpg) or an animation (.gif)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import JOINTS, PARENTS, WRISTS
from ..saving import whole_file

SUFFIXES = (".gif", ".png", ".jpg")
_SIZE, _OVERSAMPLING, _METRES_HIGH = (240, 300), 2, 2.7
_STRIP_POSES, _GIF_FPS, _GIF_FRAMES = 8, 20, 600
_BACKGROUND, _GRID, _SHADOW, _MARK = "#f4f2ee", "#d5d1c9", "#dedad2", "#d6204b"
_COLOURS = {"left": "#e08a3c", "right": "#3f86b8"}
_TRUNK, _HEAD = "#5c6270", JOINTS.index("head")
_RADII = {"spine": 0.085, "hip": 0.07, "knee": 0.06, "ankle": 0.045, "collar": 0.06, "shoulder": 0.045}
_VIEW = quaternions.to_matrix(
    quaternions.multiply(quaternions.exp(np.array([0.25, 0, 0])), quaternions.yaw(np.float64(0.9)))
)

Capsule = tuple[np.ndarray, np.ndarray, float, str]


def _capsules(motion: Motion, frame: int) -> list[Capsule]:
    joints, world = motion.positions[frame], motion.world_rotations[frame]
    capsules = []
    for joint, name in list(enumerate(JOINTS))[1:]:
        radius = next((radius for part, radius in _RADII.items() if part in name), 0.035)
        limb = not name.endswith(("hip", "collar"))
        capsules.append(
            (joints[PARENTS[joint]], joints[joint], radius, _COLOURS.get(name.split("_")[0] * limb, _TRUNK))
        )
    ends: list[tuple[int, ArrayLike, ArrayLike, float, str]] = [
        (_HEAD, (0, 0.07, 0.02), (0, 0.11, 0.02), 0.09, _TRUNK),
        (_HEAD, (0, 0.07, 0.1), (0, 0.07, 0.12), 0.02, _TRUNK),
    ]
    ends += [
        (WRISTS[0], (0, 0, 0), (0.1, 0, 0), 0.03, _COLOURS["left"]),
        (WRISTS[1], (0, 0, 0), (-0.1, 0, 0), 0.03, _COLOURS["right"]),
    ]
    for joint, start, end, radius, colour in ends:
        a, b = joints[joint] + quaternions.rotate(world[joint], np.array([start, end], float))
        capsules.append((a, b, radius, colour))
    return capsules


def draw_pose(motion: Motion, frame: int, marks: Sequence[Float[np.ndarray, " 3"]] = ()) -> Image.Image:
    """One frame, from a camera that follows the body along the floor. The left side is orange."""
    width, height = (side * _OVERSAMPLING for side in _SIZE)
    image, scale = Image.new("RGB", (width, height), _BACKGROUND), height / _METRES_HIGH
    pen, joints = ImageDraw.Draw(image), motion.positions[frame]
    centre = np.array([joints[0, 0], max(1.05, joints[0, 1] - 0.3), joints[0, 2]])

    def stroke(start: np.ndarray, end: np.ndarray, radius: float, colour: str) -> None:
        ends = [
            (width / 2 + x * scale, height / 2 - y * scale)
            for x, y, _ in (np.array([start, end]) - centre) @ _VIEW.T
        ]
        pen.line(ends, colour, max(1, round(2 * radius * scale)))
        for x, y in ends:
            pen.ellipse(
                (x - radius * scale, y - radius * scale, x + radius * scale, y + radius * scale), colour
            )

    corner = np.round(centre) * (1, 0, 1)
    for line in np.arange(-3, 3.1, 0.5):
        for along, across in (np.eye(3)[::2], np.eye(3)[::-2]):
            stroke(corner + line * across - 3 * along, corner + line * across + 3 * along, 0.004, _GRID)
    capsules = sorted(_capsules(motion, frame), key=lambda c: (c[0] + c[1]) @ _VIEW[2])
    for start, end, radius, _ in capsules:
        stroke(start * (1, 0, 1), end * (1, 0, 1), radius / 2, _SHADOW)
    for capsule in capsules + [(mark, mark, 0.025, _MARK) for mark in marks]:
        stroke(*capsule)
    return image.reduce(_OVERSAMPLING)


def draw_strip(motion: Motion, frames: Sequence[int], marks: Sequence[np.ndarray] = ()) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(draw_pose(motion, frame, marks)) for frame in frames]))


def write_preview(motion: Motion, path: Path, overwrite: bool = False) -> None:
    """An animation of over 30 seconds shows fewer frames a second, so that the file stays small."""
    with whole_file(path, overwrite) as scratch:
        if path.suffix.lower() != ".gif":
            draw_strip(
                motion, np.unique(np.linspace(0, len(motion) - 1, _STRIP_POSES).round()).astype(int).tolist()
            ).save(scratch)
            return
        seconds = len(motion) / motion.fps
        count = int(np.clip(round(seconds * _GIF_FPS), 1, _GIF_FRAMES))
        first, *rest = (
            draw_pose(motion, number * len(motion) // count).quantize(64) for number in range(count)
        )
        first.save(scratch, save_all=True, append_images=rest, duration=round(1000 * seconds / count), loop=0)
