"""2D keypoints in JSON, as OpenPose, COCO, AlphaPose, MMPose and MediaPipe write them, in one file or one a frame.

To add a format, add a row to `_FRAME_LISTS`, `_PEOPLE_LISTS` or `_POINT_LISTS`. The points' order is told apart
later, by `repair/keypoint_layouts.py`.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..repair.camera import Camera
from ..repair.keypoint_layouts import MAX_FRAMES, POINT_COUNTS, Keypoints
from ..repair.tracking import Person, follow_one_person

_MAX_BYTES = 2**29
"""Of one file. Python's JSON reader needs about ten times as much memory."""

_FRAME_LISTS = ("annotations", "instance_info", "frames")
"""Where a file keeps its frames or detections: COCO's, MMPose's, and the usual name."""
_FRAME_NAMES = ("image_id", "frame_id", "frame", "frame_index")
"""What says which frame a record belongs to."""
_PEOPLE_LISTS = ("people", "instances", "pose_landmarks", "poseLandmarks", "landmarks", "landmark")
"""Where a frame keeps its people: OpenPose's, MMPose's, and MediaPipe's in Python, JavaScript and protobuf."""
_POINT_LISTS = ("pose_keypoints_2d", "pose_keypoints", "keypoints")
"""Where a person keeps their points: OpenPose's now and before 1.3, and everyone else's."""
_CONFIDENCES = ("visibility", "score", "confidence")
"""Of a point that is an object with an x and a y."""

_LARGEST_SHARE = 3.0
"""Coordinates that are all smaller are shares of the picture's width and height, as MediaPipe's are."""
_NEGATIVE_SHARE = 0.25
"""With more of them negative they are not, since most of a body is inside its picture."""
_VIDEO_SHARE = 0.5
"""Frames are of a video if at least this share of them follow the one before at the same step."""

Frames = dict[str, list[Person]]
"""The people in each frame, by the frame's name or number."""


class Sightings(NamedTuple):
    keypoints: Keypoints
    """One person's, in pixels and in the file's own order, with zeros for each frame that lacks them."""
    notes: list[str]


def is_keypoints(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".json"


def _first_of(record: dict[str, Any], keys: tuple[str, ...], otherwise: Any = None) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), otherwise)


def _is_point(value: Any) -> bool:
    return isinstance(value, dict) and "x" in value


def _person(points: list[Any], scores: list[float] | None = None) -> Person:
    """From points that are objects, rows of x, y and perhaps a confidence, or one flat list of such triples."""
    if _is_point(points[0]):
        points = [[point["x"], point["y"], _first_of(point, _CONFIDENCES, 1)] for point in points]
    rows = np.array(points, float)
    if rows.ndim == 1:
        rows = rows.reshape(-1, 3)
    if scores is not None and rows.shape[1] == 3:
        raise ValueError("its keypoints are 3D")
    if rows.shape[1] == 2:
        rows = np.column_stack([rows, np.ones(len(rows)) if scores is None else scores])
    if rows.shape[1:] != (3,) or len(rows) not in POINT_COUNTS:
        raise ValueError(f"a person has {len(rows)} keypoints, not {', '.join(map(str, POINT_COUNTS))}")
    rows[~np.isfinite(rows).all(1)] = 0
    return rows


def _people(value: Any) -> Iterator[Person]:
    """Everyone in a frame, a list of people, or one person's record. An empty record is nobody."""
    if not value:
        return
    if not isinstance(value, list | dict):
        raise ValueError("it has bare numbers, with no names to say what they are")
    if isinstance(value, list) and _is_point(value[0]):
        yield _person(value)
    elif isinstance(value, list):
        for entry in value:
            yield from _people(entry)
    elif points := _first_of(value, _POINT_LISTS):
        yield _person(points, value.get("keypoint_scores"))
    else:
        yield from _people(_first_of(value, _PEOPLE_LISTS))


def _frames_in(content: Any) -> Frames:
    """A record that names no frame is the next frame, unless it is a bare person: those share one picture."""
    frames: Frames = {}
    if isinstance(content, dict):
        frames = {str(image["id"]): [] for image in content.get("images", [])}
        content = _first_of(content, _FRAME_LISTS, [content])
    if content and _is_point(content[0]):
        content = [content]
    for place, record in enumerate(content):
        name = place
        if isinstance(record, dict):
            is_bare_person = "keypoint_scores" in record or "bbox" in record
            name = _first_of(record, _FRAME_NAMES, 0 if is_bare_person else place)
        frames.setdefault(str(name), []).extend(_people(record))
    return frames


def _read_file(path: Path) -> Frames:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path.name} is larger than {_MAX_BYTES >> 20} MB. Split it.")
    try:
        return _frames_in(json.loads(path.read_bytes()))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path.name} is not a file of OpenPose, COCO, MMPose or MediaPipe keypoints ({cause})."
        ) from error


def _in_counting_order(name: str) -> list[str | int]:
    return [int(piece) if piece.isdecimal() else piece for piece in re.split(r"(\d{1,18})", name)]


def _frame_numbers(names: list[str], starts_with_video: bool) -> list[int]:
    """Each frame's place in time, from the last number in its name. Unrelated pictures just follow each other.

    `starts_with_video` is for a list of detections, which also leaves out the empty frames before the first.
    """
    one_after_another = list(range(len(names)))
    found = [re.findall(r"\d{1,18}", name) for name in names]
    if len(names) < 2 or not all(found):
        return one_after_another
    numbers = np.array([int(digits[-1]) for digits in found])
    steps = np.diff(numbers)
    step = np.gcd.reduce(steps)
    if (steps <= 0).any() or (steps == step).mean() < _VIDEO_SHARE:
        return one_after_another
    # Numbers that begin at 0 or 1 begin with the video, and so do those that begin far on, in a cut from it.
    lacks_first_frames = starts_with_video and step == 1 and 1 < numbers[0] <= numbers[-1] - numbers[0]
    first = 0 if lacks_first_frames else numbers[0]
    return ((numbers - first) // step).tolist()


def _read_frames(path: Path) -> Frames:
    if not path.is_dir():
        return _read_file(path)
    frames: Frames = {}
    for file in path.glob("[!.]*"):
        if file.suffix.lower() == ".json":
            found = _read_file(file) or {"": []}
            if not (re.search(r"\d", file.stem) or any(found.values())):
                continue  # Settings or the like, beside the frames.
            frames |= {f"{file.stem} {name}" if len(found) > 1 else file.stem: found[name] for name in found}
    return frames


def _in_pixels(keypoints: Keypoints, camera: Camera, name: str) -> Sightings:
    seen = keypoints[keypoints[..., 2] > 0, :2]
    if not len(seen) or abs(seen).max() >= _LARGEST_SHARE:
        return Sightings(keypoints, [])
    if (seen < 0).mean() > _NEGATIVE_SHARE:
        raise InputError(
            f"{name} holds positions in metres about the hips, and not places in a picture. "
            "Save them as an .npy array of shape (frames, points, 3)."
        )
    note = (
        f"The keypoints are shares of a picture, which was taken to be {camera.width:g} x {camera.height:g}. "
        "Give its size if it has another shape."
    )
    return Sightings(keypoints * (camera.width, camera.height, 1), [note])


def read_keypoints(path: Path, camera: Camera) -> Sightings:
    """The keypoints of whoever is clearest in a file, or in a folder of files."""
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    frames = _read_frames(path)
    counts = {len(person) for people in frames.values() for person in people}
    if len(counts) != 1:
        raise InputError(f"{path.name} {'mixes layouts of keypoints' if counts else 'has no person in it'}.")
    names = sorted(frames, key=_in_counting_order)
    numbers = _frame_numbers(names, starts_with_video=not path.is_dir())
    if numbers[-1] >= MAX_FRAMES:
        raise InputError(f"{path.name} spans more than {MAX_FRAMES:,} frames. Split it.")

    by_number = {number: frames[name] for number, name in zip(numbers, names, strict=True)}
    keypoints = np.zeros((numbers[-1] + 1, counts.pop(), 3))
    for number, person in follow_one_person(by_number).items():
        keypoints[number] = person
    sightings = _in_pixels(keypoints, camera, path.name)
    if (most := max(map(len, frames.values()))) > 1:
        sightings.notes.append(
            f"Up to {most} people are in the picture. The nearest and clearest was followed."
        )
    return sightings
