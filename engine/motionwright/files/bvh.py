"""The BVH format: a tree of joints and a row of channel values for each frame. It knows nothing of bodies."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body.motion import MAX_FPS
from ..errors import InputError

MAX_BYTES, MAX_JOINTS, MAX_DEPTH, MAX_POSES = 1 << 29, 2000, 200, 10_000_000
"""The last is frames times joints: 45 minutes of 31 joints at 120 frames a second."""

_CHANNELS = {f"{axis}{kind}".lower(): f"{axis}{kind}" for axis in "XYZ" for kind in ("position", "rotation")}
_TOKEN = re.compile(r"[{}]|[^\s{}]+")
_KEYWORDS = {"ROOT", "JOINT", "OFFSET", "CHANNELS", "{", "}"}
_RATES = np.array([24000 / 1001, 30000 / 1001, 60000 / 1001, 120000 / 1001])


@dataclass
class Joint:
    name: str
    parent: int
    offset: Float[np.ndarray, " 3"] = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)
    end: Float[np.ndarray, " 3"] | None = None


@dataclass(frozen=True, eq=False)
class Bvh:
    joints: list[Joint]
    """Depth first, as in the file."""
    values: Float[np.ndarray, "frames channels"]
    fps: float

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MB. Split the take.")
        data = path.read_bytes()
        lines = data.decode(json.detect_encoding(data), "replace").splitlines()
        try:
            joints, after = _Hierarchy(lines).parse()
            return cls(joints, *_frames(lines, after, joints))
        except _LineError as error:
            raise InputError(f"{path.name}, line {error.args[0] + 1}: {error.args[1]}.") from None

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.write("\n".join(["HIERARCHY", *self._tree(-1, ""), "MOTION", ""]))
            file.write(f"Frames: {len(self.values)}\nFrame Time: {1 / self.fps:.9f}\n")
            np.savetxt(file, self.values, "%.6f")

    def _tree(self, parent: int, indent: str) -> Iterator[str]:
        def offset(values: np.ndarray) -> str:
            return "OFFSET {:.6f} {:.6f} {:.6f}".format(*values)

        for index, joint in enumerate(self.joints):
            if joint.parent == parent:
                yield f"{indent}{'ROOT' if parent < 0 else 'JOINT'} {joint.name}\n{indent}{{"
                yield f"{indent}\t{offset(joint.offset)}"
                yield f"{indent}\tCHANNELS {' '.join([str(len(joint.channels)), *joint.channels])}"
                yield from self._tree(index, indent + "\t")
                if joint.end is not None:
                    yield f"{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\t{offset(joint.end)}\n{indent}\t}}"
                yield f"{indent}}}"


class _LineError(Exception):
    """The line, from 0, and what is wrong with it."""


def _number(text: str, line: int, what: str) -> float:
    try:
        if abs(value := float(text)) < 1e12:
            return value
    except ValueError:
        pass
    raise _LineError(line, f"expected {what}, not {text[:30]!r}" if text else f"the file ends before {what}")


class _Hierarchy:
    def __init__(self, lines: list[str]) -> None:
        self._tokens = (
            (found[0], line) for line, text in enumerate(lines) for found in _TOKEN.finditer(text)
        )
        self._joints: list[Joint] = []
        self._token, self._line = "", 0
        self._take()

    def _take(self) -> str:
        taken = self._token
        self._token, self._line = next(self._tokens, ("", self._line))
        return taken

    def _unexpected(self, what: str) -> _LineError:
        found = f"not {self._token[:30]!r}" if self._token else "but the file ends"
        return _LineError(self._line, f"expected {what}, {found}")

    def _expect(self, word: str) -> None:
        if self._token.upper() != word:
            raise self._unexpected(word)
        self._take()

    def _name(self) -> str:
        line, words = self._line, []
        self._take()
        while self._line == line and self._token and self._token not in _KEYWORDS - {"ROOT"}:
            words.append(self._take())
        return " ".join(words)

    def _number(self, what: str) -> float:
        line = self._line
        return _number(self._take(), line, what)

    def _offset(self) -> Float[np.ndarray, " 3"]:
        self._expect("OFFSET")
        return np.array([self._number("three numbers after OFFSET") for _ in range(3)])

    def _channels(self) -> list[str]:
        line, channels = self._line, []
        self._take()
        count = self._number("the number of channels")
        while self._token.lower() in _CHANNELS or self._token.lower() in ("xscale", "yscale", "zscale"):
            channels.append(self._take().capitalize())
        if count != len(channels) or len(set(channels)) < count:
            raise _LineError(line, f"expected {count:g} different channels such as Xposition or Zrotation")
        return channels

    def _joint(self, parent: int, depth: int) -> None:
        if len(self._joints) >= MAX_JOINTS or depth > MAX_DEPTH:
            raise _LineError(self._line, f"the limit is {MAX_JOINTS} joints, nested {MAX_DEPTH} deep")
        index, joint = len(self._joints), Joint(self._name() or f"joint {len(self._joints)}", parent)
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
                self._name()
                self._expect("{")
                joint.end = self._offset()
                self._expect("}")
            else:
                raise self._unexpected("OFFSET, CHANNELS, JOINT, End Site or }")
        self._take()

    def parse(self) -> tuple[list[Joint], int]:
        """The joints, and the line after MOTION."""
        self._expect("HIERARCHY")
        while self._token.upper() == "ROOT":
            self._joint(-1, 0)
        if not any(joint.channels for joint in self._joints):
            raise self._unexpected("a ROOT with channels")
        line = self._line
        self._expect("MOTION")
        return self._joints, line + 1


def _rate(text: str, line: int) -> float:
    """Frame times are rounded in files, so a usual rate that rounds to this one is the one meant."""
    seconds = _number(text, line, "the frame time")
    if not 1 / MAX_FPS <= seconds <= 1:
        raise _LineError(line, f"the frame time must be between {1 / MAX_FPS} and 1 second, not {text}")
    rounding = 10.0 ** -max(len(text.partition(".")[2]), 3)
    usual = [round(1 / seconds / 5) * 5, round(1 / seconds), *_RATES]
    return float(next((rate for rate in usual if rate and abs(1 / rate - seconds) < rounding), 1 / seconds))


def _frames(
    lines: list[str], start: int, joints: list[Joint]
) -> tuple[Float[np.ndarray, "frames channels"], float]:
    filled = [line for line in range(start, len(lines)) if lines[line].strip(" \t\0\x1a")]
    headers = []
    for position, label in enumerate(("Frames", "Frame Time")):
        words = r"\s*".join(label.split())
        line = filled[position] if position < len(filled) else len(lines) - 1
        found = re.fullmatch(rf"\s*{words}\s*:?\s*(\S+)\s*", lines[line], re.IGNORECASE)
        if not found:
            raise _LineError(line, f'expected "{label}:" and a number')
        headers.append((found[1], line))
    count, fps, rows = _number(*headers[0], "the number of frames"), _rate(*headers[1]), filled[2:]
    if len(rows) * len(joints) > MAX_POSES:
        raise _LineError(filled[0], f"frames times joints is over the limit of {MAX_POSES:,}; split the take")
    # Exporters are often out by one; a file that is further short has been cut off.
    if not rows or len(rows) < count - 1:
        raise _LineError(filled[-1], f"the file ends after {len(rows)} of its {count:g} frames")
    width = sum(len(joint.channels) for joint in joints)
    try:
        values = np.loadtxt([lines[row] for row in rows], ndmin=2, comments=None)
        if values.shape[1] == width and (abs(values) < 1e12).all():
            return values, fps
    except ValueError:
        pass
    return np.array([_row(lines[row].split(), row, width) for row in rows]), fps


def _row(words: list[str], line: int, width: int) -> list[float]:
    if len(words) != width:
        raise _LineError(line, f"expected {width} values, one for each channel, not {len(words)}")
    return [_number(word, line, "a finite number") for word in words]
