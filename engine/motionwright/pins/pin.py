"""Pins and key poses: where a joint, or the whole body, must be at a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..body.motion import Motion
from ..body.skeleton import joint_index
from ..errors import InputError
from .cue import Cue


def checked_numbers(values: ArrayLike, widths: tuple[int, ...], what: str) -> np.ndarray:
    """One row of finite numbers or several, as (rows, width)."""
    complaint = f"{what} must be {' or '.join(map(str, widths))} finite numbers, or a list of such rows."
    try:
        rows = np.atleast_2d(np.asarray(values, float))
    except (TypeError, ValueError) as error:
        raise InputError(complaint) from error
    if rows.ndim != 2 or rows.shape[1] not in widths or not len(rows) or not np.isfinite(rows).all():
        raise InputError(complaint)
    return rows


def check_frame(frame: object, what: str) -> None:
    if not isinstance(frame, Integral):
        raise InputError(f"{what} must be a whole number, not {frame!r}.")


def check_range(label: str, frame: int, last: int, counts: set[int]) -> None:
    """`counts` are how many rows each of a direction's values has."""
    if last < frame:
        raise InputError(f"{label} ends at frame {last}, before it starts.")
    if not counts <= {1, last - frame + 1}:
        raise InputError(f"{label} needs one value, or one for each frame from {frame} to {last}.")


@dataclass(frozen=True, eq=False)
class Pin:
    """A joint's world position, rotation (wxyz, from the T-pose) or both. Frames count from 0.

    One value is held from `frame` to `until`; a list of values is a track, one for each frame from `frame`.
    """

    joint: str
    frame: int
    position: ArrayLike | None = None
    rotation: ArrayLike | None = None
    until: int | None = None
    axes: str = "xyz"
    """The axes of the position that count."""
    name: str = ""
    rotation_axes: str = "xyz"
    """The world axes about which the rotation counts: "y" alone pins the heading."""
    axes_heading: float = 0.0
    """Turns the x and z of both sets of axes about the vertical, in radians."""
    offset: ArrayLike = (0.0, 0.0, 0.0)
    """The pinned point from the joint, in the T-pose."""
    impact: bool = False
    """Whether the joint strikes the position at its action's full speed, and does not come to rest on it."""

    def __post_init__(self) -> None:
        joint_index(self.joint)
        check_frame(self.frame, f"The frame of the pin on {self.joint}")
        check_frame(self.until or 0, f"The last frame of the pin on {self.joint}")
        if self.position is None and self.rotation is None:
            raise InputError(f"{self.label} has neither a position nor a rotation.")
        for axes in (self.axes, self.rotation_axes):
            if not axes or not set(axes) <= set("xyz"):
                raise InputError(f"The axes of {self.label} must be some of 'xyz', not {axes!r}.")
        self._check_values()
        check_range(self.label, self.frame, self.last, self._counts)
        if self.impact and (self.position is None or self.last > self.frame):
            raise InputError(f"{self.label} is an impact, so it needs a position and a single frame.")

    def _check_values(self) -> None:
        checked_numbers(self.offset, (3,), f"The offset of {self.label}")
        for field, width in (("position", 3), ("rotation", 4)):
            if getattr(self, field) is not None:
                rows = checked_numbers(getattr(self, field), (width,), f"The {field} of {self.label}")
                object.__setattr__(self, field, rows if len(rows) > 1 else rows[0])
        if self.rotation is not None and not np.linalg.norm(np.asarray(self.rotation), axis=-1).all():
            raise InputError(f"The rotation of {self.label} is all zeros; no rotation is (1, 0, 0, 0).")

    @property
    def _counts(self) -> set[int]:
        """How many values the position and the rotation have."""
        return {len(np.atleast_2d(value)) for value in (self.position, self.rotation) if value is not None}

    @property
    def last(self) -> int:
        return self.frame + max(self._counts) - 1 if self.until is None else self.until

    @property
    def label(self) -> str:
        return self.name or f"The pin on {self.joint} at frame {self.frame}"


@dataclass(frozen=True, eq=False)
class KeyPose:
    """The body passes through `pose`, which may be several frames long, from `frame` on."""

    frame: int
    pose: Motion
    placed: bool = True
    """Whether the pose's place on the floor counts too. Its height and heading always do."""
    joints: Sequence[str] | None = None
    """Only these joints or body parts."""
    name: str = ""

    def __post_init__(self) -> None:
        check_frame(self.frame, "The frame of a key pose")
        if self.pose.has_gaps:
            raise InputError(f"{self.label} has numbers that are not finite.")
        if not self.pose.skeleton.mask(self.joints).any():
            raise InputError(f"{self.label} names no joints.")

    @property
    def last(self) -> int:
        return self.frame + len(self.pose) - 1

    @property
    def label(self) -> str:
        return self.name or f"The key pose at frame {self.frame}"


def check_within(pins: Sequence[Pin | KeyPose | Cue], frames: int) -> None:
    for pin in pins:
        if pin.frame < 0 or pin.last >= frames:
            raise InputError(
                f"{pin.label} lies outside the clip's {frames} frames. Move it, or lengthen the clip."
            )
