"""Pins and key poses as one table, a row for each pinned joint and frame. Steering and the solve both read it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body import quaternions
from ..body.motion import Miss, Motion
from ..body.skeleton import HUMAN, PELVIS, XZ, Skeleton
from .pin import KeyPose, Pin

MET_METRES = 1e-3
"""A pin further off than this is reported as missed."""
MET_DEGREES = 0.5


def axis_flags(letters: str) -> list[bool]:
    """Which of x, y and z the letters name."""
    return [axis in letters for axis in "xyz"]


@dataclass(frozen=True, eq=False)
class Goals:
    """The columns are the fields of `Pin`. Indexing picks rows."""

    frame: Int[np.ndarray, " n"]
    joint: Int[np.ndarray, " n"]
    position: Float[np.ndarray, "n 3"]
    position_axes: Bool[np.ndarray, "n 3"]
    rotation: Float[np.ndarray, "n 4"]
    rotation_axes: Bool[np.ndarray, "n 3"]
    axes_heading: Float[np.ndarray, " n"]
    offset: Float[np.ndarray, "n 3"]
    label: np.ndarray
    """The name of the pin behind each row."""

    @classmethod
    def of(cls, pins: Sequence[Pin | KeyPose], skeleton: Skeleton = HUMAN) -> Self:
        return cls.joined(
            [cls._of_pin(pin, skeleton) if isinstance(pin, Pin) else cls._of_key_pose(pin) for pin in pins]
        )

    @classmethod
    def none(cls) -> Self:
        """A table with no rows."""
        return cls._of_pin(Pin("pelvis", 0, (0, 0, 0)), HUMAN)[:0]

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        if not tables:
            return cls.none()
        return cls(
            *(np.concatenate([getattr(table, field.name) for table in tables]) for field in fields(cls))
        )

    @classmethod
    def of_motion(
        cls,
        motion: Motion,
        joints: Bool[np.ndarray, "frames joints"],
        root: Bool[np.ndarray, "frames 3"],
        label: str = "",
    ) -> Self:
        """Goals for these joints' world rotations, and these axes of the root, as they are in `motion`."""
        has_row = joints.copy()
        has_row[:, PELVIS] |= root.any(1)
        frame, joint = np.nonzero(has_row)
        position_axes = root[frame] & (joint == PELVIS)[:, None]
        is_turned = joints[frame, joint, None]
        return cls(
            frame=frame,
            joint=joint,
            position=np.where(position_axes, motion.root[frame], 0),
            position_axes=position_axes,
            rotation=np.where(is_turned, motion.world_rotations[frame, joint], quaternions.IDENTITY),
            rotation_axes=is_turned.repeat(3, 1),
            axes_heading=np.zeros(len(frame)),
            offset=np.zeros((len(frame), 3)),
            label=np.full(len(frame), label, object),
        )

    @classmethod
    def of_positions(cls, motion: Motion, joints: Bool[np.ndarray, "frames joints"]) -> Self:
        """Goals for these joints' positions as they are in `motion`."""
        goals = cls.of_motion(motion, joints, np.zeros((len(motion), 3), bool))
        every_axis = np.ones((len(goals), 3), bool)
        return replace(
            goals, position=motion.positions[joints], position_axes=every_axis, rotation_axes=~every_axis
        )

    @classmethod
    def _of_key_pose(cls, key: KeyPose) -> Self:
        joints = np.tile(key.pose.skeleton.mask(key.joints), (len(key.pose), 1))
        root = joints[:, [PELVIS]] & axis_flags("xyz" if key.placed else "y")
        return cls.of_motion(key.pose, joints, root, key.label).delayed(key.frame)

    @classmethod
    def _of_pin(cls, pin: Pin, skeleton: Skeleton) -> Self:
        frame = np.arange(pin.frame, pin.last + 1)

        def column(value: object, dtype: type, *width: int) -> np.ndarray:
            return np.full((len(frame), *width), value, dtype)

        rotation = column(quaternions.IDENTITY if pin.rotation is None else pin.rotation, float, 4)
        return cls(
            frame=frame,
            joint=column(skeleton.index(pin.joint), int),
            position=column(0 if pin.position is None else pin.position, float, 3),
            position_axes=column(axis_flags("" if pin.position is None else pin.axes), bool, 3),
            rotation=rotation / np.linalg.norm(rotation, axis=1, keepdims=True),
            rotation_axes=column(axis_flags("" if pin.rotation is None else pin.rotation_axes), bool, 3),
            axes_heading=column(pin.axes_heading, float),
            offset=column(pin.offset, float, 3),
            label=column(pin.label, object),
        )

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def on_pelvis(self) -> Bool[np.ndarray, " n"]:
        return self.joint == PELVIS

    @property
    def fixes_xz(self) -> Bool[np.ndarray, " n"]:
        """The rows that fix a place on the floor: both x and z."""
        return self.position_axes[:, XZ].all(1)

    @property
    def fixes_x_or_z(self) -> Bool[np.ndarray, " n"]:
        return self.position_axes[:, XZ].any(1)

    @property
    def fixes_height(self) -> Bool[np.ndarray, " n"]:
        return self.position_axes[:, 1]

    @property
    def fixes_heading(self) -> Bool[np.ndarray, " n"]:
        """The rows that say which way the body faces."""
        return self.on_pelvis & self.rotation_axes[:, 1]

    @property
    def fixes_rotation(self) -> Bool[np.ndarray, " n"]:
        """The rows that fix a rotation about all three axes."""
        return self.rotation_axes.all(1)

    @property
    def basis(self) -> Float[np.ndarray, "n 3 3"]:
        """Each row's x, y and z axes in the world, one to a matrix row."""
        return quaternions.to_matrix(quaternions.yaw(-self.axes_heading))

    def limited_to(self, position_axes: str, rotation_axes: str) -> Self:
        """The same rows, with every other axis left free."""
        return replace(
            self,
            position_axes=self.position_axes & axis_flags(position_axes),
            rotation_axes=self.rotation_axes & axis_flags(rotation_axes),
        )

    def delayed(self, frames: int) -> Self:
        return replace(self, frame=self.frame + frames)

    def during(self, start: int, stop: int) -> Self:
        """The rows of these frames, counted from `start`."""
        return self[(self.frame >= start) & (self.frame < stop)].delayed(-start)

    def moved(self, turn: float = 0.0, shift: np.ndarray | float = 0.0) -> Self:
        """The goals turned and shifted as `Motion.moved` does a motion."""
        spin = quaternions.yaw(np.float64(turn))
        return replace(
            self,
            position=quaternions.rotate(spin, self.position) + shift,
            rotation=quaternions.multiply(spin, self.rotation),
            axes_heading=self.axes_heading + turn,
        )

    def cycled(self, period: int, stride: Float[np.ndarray, " 3"], start: int, stop: int) -> Self:
        """A loop's goals in every cycle between these frames, counted from `start`."""
        if not len(self):
            return self
        cycles = range(start // period, (stop - 1) // period + 1)
        repeats = [self.moved(shift=cycle * stride).delayed(cycle * period) for cycle in cycles]
        return self.joined(repeats).during(start, stop)

    def retimed(self, ratio: float, frames: int) -> Self:
        """The goals at `ratio` times the frame rate, within a clip of `frames`."""
        return self if ratio == 1 else self.at(np.arange(frames) / ratio)

    def at(self, old_frames: Float[np.ndarray, " frames"]) -> Self:
        """The goals of a clip whose frames show these rising, fractional frames of the present one.

        Rows of one kind on consecutive frames form a track, which is interpolated.
        """
        if not len(self):
            return self
        rows, track_starts = self._in_tracks()
        first = rows.frame[track_starts]
        last = rows.frame[np.append(track_starts[1:], len(rows)) - 1]
        new_first, new_last = np.rint(np.interp([first, last], old_frames, range(len(old_frames)))).astype(
            int
        )

        # One new row for each new frame of each track, and the fractional old row that it falls on.
        counts = new_last - new_first + 1
        track = np.repeat(np.arange(len(counts)), counts)
        place_in_track = np.arange(len(track)) - (counts.cumsum() - counts)[track]
        frame = new_first[track] + place_in_track
        old_row = track_starts[track] + old_frames[frame].clip(first[track], last[track]) - first[track]

        before = rows[np.floor(old_row).astype(int)]
        after = rows[np.ceil(old_row).astype(int)]
        share = old_row[:, None] % 1
        return replace(
            before,
            frame=frame,
            position=before.position + share * (after.position - before.position),
            rotation=quaternions.slerp(before.rotation, after.rotation, share),
        )

    def _in_tracks(self) -> tuple[Self, Int[np.ndarray, " tracks"]]:
        """The rows sorted track by track, and the row at which each track starts."""
        kind = np.column_stack([self.joint, self.position_axes, self.rotation_axes])
        order = np.lexsort((self.frame, *kind.T))
        rows = self[order]
        breaks = (np.diff(rows.frame) != 1) | np.diff(kind[order], axis=0).any(1)
        return rows, np.flatnonzero(np.r_[True, breaks])

    def points(self, motion: Motion) -> Float[np.ndarray, "n 3"]:
        """Where the pinned points are in `motion`."""
        joints = motion.positions[self.frame, self.joint]
        if not self.offset.any():
            return joints
        return joints + quaternions.rotate(self.rotations_in(motion), self.offset)

    def rotations_in(self, motion: Motion) -> Float[np.ndarray, "n 4"]:
        """The world rotations that the pinned joints have in `motion`."""
        return motion.world_rotations[self.frame, self.joint]

    def errors(self, motion: Motion) -> Float[np.ndarray, "n 6"]:
        """How far each point must yet move, and then turn, along its own axes; zero on those left free."""
        if not len(self):  # Posing the body would be most of the work.
            return np.zeros((0, 6))
        errors = np.zeros((len(self), 2, 3))
        errors[:, 0] = self.position - self.points(motion)
        if self.rotation_axes.any():
            errors[:, 1] = quaternions.difference(self.rotations_in(motion), self.rotation)
        if self.axes_heading.any():
            errors = errors @ self.basis.swapaxes(1, 2)
        return errors.reshape(-1, 6) * np.hstack([self.position_axes, self.rotation_axes])

    def shifts(self, motion: Motion) -> Float[np.ndarray, "n 3"]:
        """The shortest move in the world that takes each point onto its goal."""
        return (self.errors(motion)[:, None, :3] @ self.basis)[:, 0]

    def nearest_rotations(self, motion: Motion) -> Float[np.ndarray, "n 4"]:
        """The world rotation nearest to each joint's own that meets its goal."""
        turns = (self.errors(motion)[:, None, 3:] @ self.basis)[:, 0]
        return quaternions.turned(self.rotations_in(motion), turns)

    def misses(self, motion: Motion) -> tuple[Miss, ...]:
        """Each pin that `motion` does not meet, at its worst frame."""
        metres, radians = np.linalg.norm(self.errors(motion).reshape(-1, 2, 3), axis=-1).T
        degrees = np.degrees(radians)
        metres[metres <= MET_METRES] = 0
        degrees[degrees <= MET_DEGREES] = 0
        severity = metres / MET_METRES + degrees / MET_DEGREES
        worst_row = {self.label[row]: row for row in sorted(np.flatnonzero(severity), key=severity.item)}
        misses = [
            Miss(label, int(self.frame[row]), float(metres[row]), float(degrees[row]))
            for label, row in worst_row.items()
        ]
        return tuple(sorted(misses, key=lambda miss: miss.frame))
