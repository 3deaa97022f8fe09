"""The BVH format: a tree of joints and a row of channel values for each frame. It knows nothing of bodies.

The format names no encoding. Bytes that are not UTF-8 are carried in names as they are, and written back the same.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np
from jaxtyping import Float

from ..body.motion import MAX_FPS
from ..errors import InputError

MAX_BYTES = 512 << 20

MAX_JOINTS = 2000

MAX_DEPTH = 200
"""Of nested joints. It keeps the parser within Python's limit on recursion."""

MAX_POSES = 10_000_000
"""Frames times joints: 45 minutes of 31 joints at 120 frames a second."""

_LARGEST_NUMBER = 1e12
"""Anything larger is damage, and would overflow once it is squared."""

_SHOWN_CHARACTERS = 30
"""Of a wrong word, in an error."""

_NTSC_RATES = [rate * 1000 / 1001 for rate in (24, 30, 60, 120)]

_FEWEST_DECIMALS = 3
"""A frame time with fewer, such as 0.04, is exact and not rounded."""

ChannelKind = Literal["position", "rotation", "scale"]

_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation", "scale")}
_KEYWORDS = {"JOINT", "OFFSET", "CHANNELS", "{", "}"}

_TOKEN = re.compile(r"[{}]|(?:[\udc80-\udcff][{}]|[^\s{}])+")
"""A brace, or a word. In Shift-JIS the second byte of a character may be that of a brace."""

_NOT_A_NUMBER = re.compile(r"[-+]?(nan(\(\w*\))?|inf(inity)?|1\.#(ind|inf|[qs]nan)\d*)", re.IGNORECASE)
"""As C libraries print it, Microsoft's included."""


@dataclass
class Joint:
    name: str
    parent: int
    offset: Float[np.ndarray, " 3"] = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)
    end: Float[np.ndarray, " 3"] | None = None
    """The offset of its End Site."""


@dataclass(frozen=True, eq=False)
class Bvh:
    joints: list[Joint]
    """Depth first, as in the file."""
    values: Float[np.ndarray, "frames channels"]
    """NaN where the capture lost a channel."""
    fps: float

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MB. Split the take.")
        data = path.read_bytes()
        try:
            lines = data.decode(json.detect_encoding(data), "surrogateescape").splitlines()
            joints, motion_line = _HierarchyParser(lines).parse()
            values, fps = _parse_motion(lines, motion_line, joints)
        except UnicodeDecodeError as error:
            raise InputError(f"{path.name} is not a text file ({error.reason}).") from None
        except _LineError as error:
            raise InputError(f"{path.name}, line {error.line + 1}: {error.problem}.") from None
        return cls(joints, values, fps)

    def columns(self, kind: ChannelKind) -> list[dict[int, int]]:
        """For each joint, the column of each axis (0 to 2) that has a channel of this kind, in the file's order."""
        columns = []
        first = 0
        for joint in self.joints:
            channels = enumerate(joint.channels, first)
            columns.append({"XYZ".index(name[0]): column for column, name in channels if name[1:] == kind})
            first += len(joint.channels)
        return columns

    def write(self, path: Path) -> None:
        header = [
            "HIERARCHY",
            *self._hierarchy_lines(parent=-1, indent=""),
            "MOTION",
            f"Frames: {len(self.values)}",
            f"Frame Time: {1 / self.fps:.9f}",
        ]
        with path.open("w", encoding="utf-8", errors="surrogateescape", newline="\n") as file:
            file.writelines(f"{line}\n" for line in header)
            np.savetxt(file, self.values, "%.6f")

    def _hierarchy_lines(self, parent: int, indent: str) -> Iterator[str]:
        for index, joint in enumerate(self.joints):
            if joint.parent != parent:
                continue
            inner = indent + "\t"
            yield f"{indent}{'ROOT' if parent < 0 else 'JOINT'} {joint.name}"
            yield indent + "{"
            yield inner + _offset_line(joint.offset)
            yield inner + " ".join(["CHANNELS", str(len(joint.channels)), *joint.channels])
            yield from self._hierarchy_lines(index, inner)
            if joint.end is not None:
                yield from (inner + line for line in ("End Site", "{", "\t" + _offset_line(joint.end), "}"))
            yield indent + "}"


def _offset_line(offset: Float[np.ndarray, " 3"]) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*offset)


@dataclass
class _LineError(Exception):
    line: int
    """Counted from 0."""
    problem: str


def _number(text: str, line: int, what: str) -> float:
    """The finite number in this word."""
    if not text:
        raise _LineError(line, f"the file ends before {what}")
    try:
        value = float(text)
    except ValueError:
        value = np.nan
    if not abs(value) < _LARGEST_NUMBER:
        raise _LineError(line, f"expected {what}, not {text[:_SHOWN_CHARACTERS]!r}")
    return value


class _HierarchyParser:
    """Recursive descent, with one token of look-ahead."""

    def __init__(self, lines: list[str]) -> None:
        self._tokens = (
            (found[0], line) for line, text in enumerate(lines) for found in _TOKEN.finditer(text)
        )
        self._joints: list[Joint] = []
        self._token = ""
        self._line = 0
        self._take()

    def parse(self) -> tuple[list[Joint], int]:
        """The joints, and the line after MOTION."""
        self._expect("HIERARCHY")
        while self._token.upper() == "ROOT":
            self._joint(parent=-1, depth=0)
        if not any(joint.channels for joint in self._joints):
            raise self._unexpected("a ROOT with channels")
        line = self._line
        self._expect("MOTION")
        return self._joints, line + 1

    def _take(self) -> str:
        """The current token, after moving on to the next. At the end of the file it is empty."""
        taken = self._token
        self._token, self._line = next(self._tokens, ("", self._line))
        return taken

    def _unexpected(self, what: str) -> _LineError:
        found = f"not {self._token[:_SHOWN_CHARACTERS]!r}" if self._token else "but the file ends"
        return _LineError(self._line, f"expected {what}, {found}")

    def _expect(self, word: str) -> None:
        if self._token.upper() != word:
            raise self._unexpected(word)
        self._take()

    def _name(self) -> str:
        """The rest of the keyword's line, since names may hold spaces."""
        line = self._line
        self._take()
        words = []
        while self._line == line and self._token and self._token not in _KEYWORDS:
            words.append(self._take())
        return " ".join(words)

    def _number(self, what: str) -> float:
        line = self._line
        return _number(self._take(), line, what)

    def _offset(self) -> Float[np.ndarray, " 3"]:
        self._expect("OFFSET")
        return np.array([self._number("three numbers after OFFSET") for _ in range(3)])

    def _channels(self) -> list[str]:
        line = self._line
        self._expect("CHANNELS")
        count = self._number("the number of channels")
        channels = []
        while self._token.lower() in _CHANNELS:
            channels.append(self._take().capitalize())
        if count != len(channels) or len(set(channels)) < count:
            raise _LineError(line, f"expected {count:g} different channels such as Xposition or Zrotation")
        return channels

    def _end_site(self) -> Float[np.ndarray, " 3"]:
        self._name()
        self._expect("{")
        offset = self._offset()
        self._expect("}")
        return offset

    def _joint(self, parent: int, depth: int) -> None:
        index = len(self._joints)
        if index >= MAX_JOINTS or depth > MAX_DEPTH:
            raise _LineError(self._line, f"the limit is {MAX_JOINTS} joints, nested {MAX_DEPTH} deep")
        joint = Joint(self._name() or f"joint {index}", parent)
        self._joints.append(joint)
        self._expect("{")
        while (word := self._token.upper()) != "}":
            if word == "OFFSET":
                joint.offset = self._offset()
            elif word == "CHANNELS":
                joint.channels = self._channels()
            elif word == "JOINT":
                self._joint(index, depth + 1)
            elif word == "END":
                joint.end = self._end_site()
            else:
                raise self._unexpected("OFFSET, CHANNELS, JOINT, End Site or }")
        self._take()


def _rate(frame_time: str, line: int) -> float:
    """Frames a second. Files round the frame time, so a usual rate that rounds to this one is the one meant."""
    seconds = _number(frame_time, line, "the frame time")
    if not 1 / MAX_FPS <= seconds <= 1:
        raise _LineError(line, f"the frame time must be between {1 / MAX_FPS} and 1 second, not {frame_time}")
    decimals = max(len(frame_time.partition(".")[2]), _FEWEST_DECIMALS)
    exact = 1 / seconds
    multiple_of_five = 5 * round(exact / 5)
    for usual in (multiple_of_five, round(exact), *_NTSC_RATES):
        if usual and abs(1 / usual - seconds) < 10.0**-decimals:
            return float(usual)
    return exact


def _header_value(lines: list[str], line: int, label: str) -> str:
    """The word after the label on this line."""
    words = r"\s*".join(label.split())
    found = re.fullmatch(rf"\s*{words}\s*:?\s*(\S+)\s*", lines[line], re.IGNORECASE)
    if not found:
        raise _LineError(line, f'expected "{label}:" and a number')
    return found[1]


def _parse_motion(
    lines: list[str], start: int, joints: list[Joint]
) -> tuple[Float[np.ndarray, "frames channels"], float]:
    """The values and the rate, from the line after MOTION on."""
    # Old exporters pad a file with NULs, or end it with Ctrl-Z.
    filled = [line for line in range(start, len(lines)) if lines[line].strip(" \t\0\x1a")]
    last_line = len(lines) - 1
    count_line, time_line = [*filled, last_line, last_line][:2]
    count = _number(_header_value(lines, count_line, "Frames"), count_line, "the number of frames")
    fps = _rate(_header_value(lines, time_line, "Frame Time"), time_line)
    rows = filled[2:]
    if len(rows) * len(joints) > MAX_POSES:
        raise _LineError(
            count_line, f"frames times joints is over the limit of {MAX_POSES:,}; split the take"
        )
    # Exporters are often out by one; a file that is further short has been cut off.
    if not rows or len(rows) < count - 1:
        raise _LineError(filled[-1], f"the file ends after {len(rows)} of its {count:g} frames")
    return _parse_rows(lines, rows, width=sum(len(joint.channels) for joint in joints)), fps


def _parse_rows(lines: list[str], rows: list[int], width: int) -> Float[np.ndarray, "frames channels"]:
    """All at once if they are in order; otherwise word by word, which can name what is wrong."""
    try:
        values = np.loadtxt([lines[row] for row in rows], ndmin=2, comments=None)
        if values.shape[1] == width and not (abs(values) >= _LARGEST_NUMBER).any():
            return values
    except ValueError:
        pass
    return np.array([_parse_row(lines[row].split(), row, width) for row in rows])


def _parse_row(words: list[str], line: int, width: int) -> list[float]:
    if len(words) != width:
        raise _LineError(line, f"expected {width} values, one for each channel, not {len(words)}")
    return [np.nan if _NOT_A_NUMBER.fullmatch(word) else _number(word, line, "a number") for word in words]
