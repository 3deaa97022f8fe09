"""A quick look at a motion with no Blender: a strip of poses (.png, .jpg) or an animation (.gif)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from PIL import Image, ImageDraw

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HEAD, HORIZONTAL, JOINTS, LEFT, PARENTS, WRISTS
from ..saving import whole_file

SUFFIXES = (".gif", ".png", ".jpg")

Point = Float[np.ndarray, " 3"]

_STRIP_POSES = 8
_GIF_FPS = 20
_MOST_GIF_FRAMES = 600
"""A longer animation shows fewer frames a second, so that the file stays small."""
_GIF_COLOURS = 64

_PIXELS = (240, 300)
_OVERSAMPLING = 2
"""Pillow draws jagged lines, so each picture is drawn larger and reduced."""
_METRES_HIGH = 2.7
_LOWEST_AIM_METRES = 1.05
_AIM_UNDER_PELVIS_METRES = 0.3
_CAMERA_PITCH = quaternions.exp(0.25 * LEFT)
_CAMERA_YAW = quaternions.yaw(np.float64(0.9))
_R_VIEW_WORLD = quaternions.to_matrix(quaternions.multiply(_CAMERA_PITCH, _CAMERA_YAW))

_BACKGROUND = "#f4f2ee"
_GRID = "#d5d1c9"
_SHADOW = "#dedad2"
_MARK = "#d6204b"
_TRUNK = "#5c6270"
_SIDE_COLOURS = {"left": "#e08a3c", "right": "#3f86b8"}

_GRID_LINES_METRES = np.arange(-3, 3.1, 0.5)
_GRID_RADIUS = 0.004
_MARK_RADIUS = 0.025
_THIN_RADIUS = 0.035
_RADII = {"spine": 0.085, "hip": 0.07, "knee": 0.06, "ankle": 0.045, "collar": 0.06, "shoulder": 0.045}
"""Of the bone that ends at a joint with this in its name."""
# The skull, the nose and the hands: a joint, two points in its frame, a radius and a colour.
_EXTREMITIES = (
    (HEAD, ((0, 0.07, 0.02), (0, 0.11, 0.02)), 0.09, _TRUNK),
    (HEAD, ((0, 0.07, 0.1), (0, 0.07, 0.12)), 0.02, _TRUNK),
    (WRISTS[0], ((0, 0, 0), (0.1, 0, 0)), 0.03, _SIDE_COLOURS["left"]),
    (WRISTS[1], ((0, 0, 0), (-0.1, 0, 0)), 0.03, _SIDE_COLOURS["right"]),
)


class _Capsule(NamedTuple):
    start: Point
    end: Point
    radius: float
    colour: str

    @property
    def nearness(self) -> float:
        return float((self.start + self.end) @ _R_VIEW_WORLD[2])

    @property
    def shadow(self) -> "_Capsule":
        return _Capsule(self.start * HORIZONTAL, self.end * HORIZONTAL, self.radius / 2, _SHADOW)


def _body(motion: Motion, frame: int) -> Iterator[_Capsule]:
    joints = motion.positions[frame]
    for joint, name in list(enumerate(JOINTS))[1:]:
        radius = next((radius for part, radius in _RADII.items() if part in name), _THIN_RADIUS)
        is_in_trunk = name.endswith(("hip", "collar"))
        colour = _TRUNK if is_in_trunk else _SIDE_COLOURS.get(name.partition("_")[0], _TRUNK)
        yield _Capsule(joints[PARENTS[joint]], joints[joint], radius, colour)
    for joint, points, radius, colour in _EXTREMITIES:
        start, end = joints[joint] + quaternions.rotate(
            motion.world_rotations[frame, joint], np.array(points, float)
        )
        yield _Capsule(start, end, radius, colour)


def _floor_grid(near: Point) -> Iterator[_Capsule]:
    middle = np.round(near) * HORIZONTAL
    half_length = _GRID_LINES_METRES[-1]
    for metres in _GRID_LINES_METRES:
        for along, across in ((LEFT, FORWARD), (FORWARD, LEFT)):
            centre = middle + metres * across
            yield _Capsule(centre - half_length * along, centre + half_length * along, _GRID_RADIUS, _GRID)


def _drawn(capsules: Sequence[_Capsule], aim: Point) -> Image.Image:
    """The capsules, each over those before it, in a picture centred on `aim`."""
    width, height = (side * _OVERSAMPLING for side in _PIXELS)
    pixels_a_metre = height / _METRES_HIGH
    image = Image.new("RGB", (width, height), _BACKGROUND)
    pen = ImageDraw.Draw(image)
    for capsule in capsules:
        in_view = (np.array([capsule.start, capsule.end]) - aim) @ _R_VIEW_WORLD.T * pixels_a_metre
        ends = [(width / 2 + x, height / 2 - y) for x, y, _ in in_view]
        radius = capsule.radius * pixels_a_metre
        pen.line(ends, capsule.colour, max(1, round(2 * radius)))
        for x, y in ends:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), capsule.colour)
    return image.reduce(_OVERSAMPLING)


def draw_pose(motion: Motion, frame: int, marks: Sequence[Point] = ()) -> Image.Image:
    """One frame, from a camera that follows the body along the floor. The left side is orange."""
    x, height, z = motion.root[frame]
    aim = np.array([x, max(_LOWEST_AIM_METRES, height - _AIM_UNDER_PELVIS_METRES), z])
    body = sorted(_body(motion, frame), key=lambda capsule: capsule.nearness)
    shadows = [capsule.shadow for capsule in body]
    dots = [_Capsule(mark, mark, _MARK_RADIUS, _MARK) for mark in marks]
    return _drawn([*_floor_grid(aim), *shadows, *body, *dots], aim)


def draw_strip(motion: Motion, frames: Sequence[int], marks: Sequence[Point] = ()) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(draw_pose(motion, frame, marks)) for frame in frames]))


def _write_gif(motion: Motion, path: Path) -> None:
    seconds = len(motion) / motion.fps
    count = int(np.clip(round(seconds * _GIF_FPS), 1, _MOST_GIF_FRAMES))
    first, *rest = (
        draw_pose(motion, number * len(motion) // count).quantize(_GIF_COLOURS) for number in range(count)
    )
    first.save(path, save_all=True, append_images=rest, duration=round(1000 * seconds / count), loop=0)


def write_preview(motion: Motion, path: Path, overwrite: bool = False) -> None:
    with whole_file(path, overwrite) as scratch:
        if path.suffix.lower() == ".gif":
            _write_gif(motion, scratch)
        else:
            frames = np.unique(np.linspace(0, len(motion) - 1, _STRIP_POSES).round()).astype(int)
            draw_strip(motion, frames.tolist()).save(scratch)
