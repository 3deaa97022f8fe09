"""Pins and key poses as one table, a row for each pinned joint and frame. Steering and the solve both read it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body import quaternions
from ..body.motion import Miss, Motion
from ..body.skeleton import joint_index, joint_mask
from .pin import KeyPose, Pin

MET_METRES, MET_DEGREES = 1e-3, 0.5


def _axes(letters: str) -> list[bool]:
    return [axis in letters for axis in "xyz"]


@dataclass(frozen=True, eq=False)
class Goals:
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
    def of(cls, pins: Sequence[Pin | KeyPose]) -> Self:
        return cls.joined([cls._of_pin(pin) if isinstance(pin, Pin) else cls._of_key(pin) for pin in pins])

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        tables = tables or [cls._of_pin(Pin("pelvis", 0, (0, 0, 0)))[:0]]
        return cls(
            *(np.concatenate([getattr(table, field.name) for table in tables]) for field in fields(cls))
        )

    @classmethod
    def of_motion(
        cls,
        motion: Motion,
        joints: Bool[np.ndarray, "frames 22"],
        root: Bool[np.ndarray, "frames 3"],
        label: str = "",
    ) -> Self:
        """These joints' world rotations, and these axes of the root, as they are in `motion`."""
        wanted = joints.copy()
        wanted[:, 0] |= root.any(1)
        frame, joint = np.nonzero(wanted)
        position_axes, turned = root[frame] & (joint == 0)[:, None], joints[frame, joint, None]
        return cls(
            frame,
            joint,
            np.where(position_axes, motion.root[frame], 0),
            position_axes,
            np.where(turned, motion.world_rotations[frame, joint], quaternions.IDENTITY),
            turned.repeat(3, 1),
            np.zeros(len(frame)),
            np.zeros((len(frame), 3)),
            np.full(len(frame), label, object),
        )

    @classmethod
    def of_positions(cls, motion: Motion, joints: Bool[np.ndarray, "frames 22"], axes: str = "xyz") -> Self:
        """These joints' positions as they are in `motion`."""
        goals = cls.of_motion(motion, joints, np.zeros((len(motion), 3), bool))
        return replace(
            goals,
            position=motion.positions[joints],
            position_axes=goals.rotation_axes & _axes(axes),
            rotation_axes=goals.rotation_axes & False,
        )

    @classmethod
    def _of_key(cls, key: KeyPose) -> Self:
        joints = np.tile(joint_mask(key.joints), (len(key.pose), 1))
        root = joints[:, :1] & [key.placed, True, key.placed]
        return cls.of_motion(key.pose, joints, root, key.label).delayed(key.frame)

    @classmethod
    def _of_pin(cls, pin: Pin) -> Self:
        frame = np.arange(pin.frame, pin.last + 1)

        def column(value: object, dtype: type, *width: int) -> np.ndarray:
            return np.full((len(frame), *width), value, dtype)

        rotation = column(quaternions.IDENTITY if pin.rotation is None else pin.rotation, float, 4)
        return cls(
            frame,
            column(joint_index(pin.joint), int),
            column(0 if pin.position is None else pin.position, float, 3),
            column(_axes("" if pin.position is None else pin.axes), bool, 3),
            rotation / np.linalg.norm(rotation, axis=1, keepdims=True),
            column(_axes("" if pin.rotation is None else pin.rotation_axes), bool, 3),
            column(pin.axes_heading, float),
            column(pin.offset, float, 3),
            column(pin.label, object),
        )

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def on_floor(self) -> Bool[np.ndarray, " n"]:
        """The rows that fix a place on the floor: both x and z."""
        return self.position_axes[:, ::2].all(1)

    @property
    def basis(self) -> Float[np.ndarray, "n 3 3"]:
        """Each row's x, y and z axes in the world, one to a matrix row."""
        return quaternions.to_matrix(quaternions.yaw(-self.axes_heading))

    def delayed(self, frames: int) -> Self:
        return replace(self, frame=self.frame + frames)

    def during(self, start: int, stop: int) -> Self:
        """The rows of these frames, counted from `start`."""
        return self[(self.frame >= start) & (self.frame < stop)].delayed(-start)

    def moved(self, turn: float = 0.0, shift: np.ndarray | float = 0.0) -> Self:
        """As `Motion.moved`."""
        spin = quaternions.yaw(np.float64(turn))
        return replace(
            self,
            position=quaternions.rotate(spin, self.position) + shift,
            rotation=quaternions.multiply(spin, self.rotation),
            axes_heading=self.axes_heading + turn,
        )

    def retimed(self, ratio: float, frames: int) -> Self:
        """At `ratio` times the frame rate. Rows on consecutive frames form a track, which is interpolated."""
        if ratio == 1 or not len(self):
            return self
        kind = np.column_stack([self.joint, self.position_axes, self.rotation_axes])
        order = np.lexsort((self.frame, *kind.T))
        rows, kind = self[order], kind[order]
        starts = np.flatnonzero(np.r_[True, (np.diff(rows.frame) != 1) | np.diff(kind, axis=0).any(1)])
        first, last = rows.frame[starts], rows.frame[np.r_[starts[1:], len(rows)] - 1]
        new_first, new_last = (np.rint(end * ratio).astype(int).clip(0, frames - 1) for end in (first, last))
        counts = new_last - new_first + 1
        track = np.repeat(np.arange(len(starts)), counts)
        frame = new_first[track] + np.arange(len(track)) - (counts.cumsum() - counts)[track]
        at = starts[track] + (frame / ratio).clip(first[track], last[track]) - first[track]
        before, after, share = rows[np.floor(at).astype(int)], rows[np.ceil(at).astype(int)], at[:, None] % 1
        position = before.position + share * (after.position - before.position)
        rotation = quaternions.slerp(before.rotation, after.rotation, share)
        return replace(before, frame=frame, position=position, rotation=rotation)

    def points(self, motion: Motion) -> Float[np.ndarray, "n 3"]:
        """Where the pinned points are in `motion`."""
        joints = motion.positions[self.frame, self.joint]
        if not self.offset.any():
            return joints
        return joints + quaternions.rotate(motion.world_rotations[self.frame, self.joint], self.offset)

    def errors(self, motion: Motion) -> Float[np.ndarray, "n 6"]:
        """How far each point must yet move, and then turn, along its own axes; zero on those left free."""
        if not len(self):  # Posing the body would be most of the work.
            return np.zeros((0, 6))
        errors = np.zeros((len(self), 2, 3))
        errors[:, 0] = self.position - self.points(motion)
        if self.rotation_axes.any():
            errors[:, 1] = quaternions.difference(
                motion.world_rotations[self.frame, self.joint], self.rotation
            )
        if self.axes_heading.any():
            errors = errors @ self.basis.swapaxes(1, 2)
        return errors.reshape(-1, 6) * np.hstack([self.position_axes, self.rotation_axes])

    def shifts(self, motion: Motion) -> Float[np.ndarray, "n 3"]:
        """The shortest move in the world that takes each point onto its goal."""
        return (self.errors(motion)[:, None, :3] @ self.basis)[:, 0]

    def turned(self, motion: Motion) -> Float[np.ndarray, "n 4"]:
        """The world rotation nearest to each joint's own that meets its goal."""
        turns = (self.errors(motion)[:, None, 3:] @ self.basis)[:, 0]
        return quaternions.turned(motion.world_rotations[self.frame, self.joint], turns)

    def misses(self, motion: Motion) -> tuple[Miss, ...]:
        """Each pin that `motion` does not meet, at its worst frame."""
        metres, radians = np.linalg.norm(self.errors(motion).reshape(-1, 2, 3), axis=-1).T
        degrees = np.degrees(radians)
        metres, degrees = metres * (metres > MET_METRES), degrees * (degrees > MET_DEGREES)
        badness, worst = metres / MET_METRES + degrees / MET_DEGREES, {}
        for row in sorted(np.flatnonzero(badness), key=lambda row: badness[row]):
            worst[self.label[row]] = Miss(
                self.label[row], int(self.frame[row]), float(metres[row]), float(degrees[row])
            )
        return tuple(sorted(worst.values(), key=lambda miss: miss.frame))
