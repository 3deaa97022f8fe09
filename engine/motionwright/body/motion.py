"""`Motion`: the one type in which clips travel between the models, the solve, rigs and files."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int

from ..errors import InputError
from . import quaternions
from .arrays import length
from .kinematics import joint_positions, world_rotations
from .skeleton import HORIZONTAL, HUMAN, PELVIS, Skeleton

DEFAULT_FPS = 20
MAX_FPS = 1000

HandPoses = Float[np.ndarray, "frames 2 5 3 4"]
HAND_SHAPE = (2, 5, 3, 4)
"""Left and right, thumb to little finger, knuckle to tip, and a quaternion."""

_SHORTEST_QUATERNION = 1e-6
"""Anything shorter has no direction, and counts as a gap."""
_SKELETONS_OWN = np.empty(0)
"""Stands for the offsets of a motion that was given none."""


def check_fps(fps: float) -> None:
    if not 1 <= fps <= MAX_FPS:
        raise InputError(f"The frame rate must be between 1 and {MAX_FPS}, not {fps}.")


@dataclass(frozen=True)
class Miss:
    """A pin that the body could not meet, at its worst frame."""

    pin: str
    frame: int
    metres: float
    degrees: float

    def __str__(self) -> str:
        amounts = []
        if self.metres > 0:
            amounts.append(f"{self.metres * 100:.1f} cm")
        if self.degrees > 0:
            amounts.append(f"{self.degrees:.1f}°")
        return f"{self.pin} is missed by {' and '.join(amounts)} at frame {self.frame}"


@dataclass(frozen=True, eq=False)
class Motion:
    """A clip of a body; one frame is a pose. Treat its arrays as read-only.

    With every rotation at identity the body stands in a T-pose facing +Z. NaN marks a gap to repair.
    """

    root: Float[np.ndarray, "frames 3"]
    rotations: Float[np.ndarray, "frames joints 4"]
    """Local, each joint in its parent's frame."""
    fps: float = DEFAULT_FPS
    contacts: Bool[np.ndarray, "frames 4"] | None = None
    """Which of the skeleton's `contact_joints` are planted, where that is known."""
    offsets: Float[np.ndarray, "*frames joints 3"] = field(default_factory=lambda: _SKELETONS_OWN)
    """The body's proportions. They vary from frame to frame where a rig bends between two joints."""
    stride: Float[np.ndarray, " 3"] | None = None
    """For a loop, the root's travel in one cycle: the frame after the last is the first, moved by this."""
    misses: tuple[Miss, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should know about how the clip was made."""
    hands: HandPoses | None = None
    """Each phalanx's rotation in its hand's frame, from a flat hand. NaN for one that the source lacks."""
    skeleton: Skeleton = HUMAN

    def __post_init__(self) -> None:
        if self.offsets is _SKELETONS_OWN:
            object.__setattr__(self, "offsets", self.skeleton.offsets)
        for name in ("root", "rotations", "offsets"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), float))
        self._check_shapes()
        check_fps(self.fps)
        size = length(self.rotations)
        with np.errstate(invalid="ignore"):
            normalised = self.rotations / np.where(size > _SHORTEST_QUATERNION, size, np.nan)
        object.__setattr__(self, "rotations", normalised)

    def _check_shapes(self) -> None:
        joints = len(self.skeleton)
        frames = len(self.root) if self.root.ndim == 2 else 0
        if not frames or self.root.shape != (frames, 3) or self.rotations.shape != (frames, joints, 4):
            raise InputError(
                f"A motion needs a root of shape (frames, 3) and rotations of shape (frames, {joints}, 4) "
                f"with at least one frame, not {self.root.shape} and {self.rotations.shape}."
            )
        if self.offsets.shape not in ((joints, 3), (frames, joints, 3)):
            raise InputError(
                f"Offsets must have shape ({joints}, 3) or (frames, {joints}, 3), not {self.offsets.shape}."
            )
        if self.hands is not None and np.shape(self.hands) != (frames, *HAND_SHAPE):
            raise InputError(f"Hands must have shape {(frames, *HAND_SHAPE)}, not {np.shape(self.hands)}.")

    def __repr__(self) -> str:
        return f"<Motion of {len(self)} frames at {self.fps:g} fps>"

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | list[int] | np.ndarray) -> Self:
        """These frames, with their hands, misses and notes. Only the whole of a loop is still a loop."""
        return replace(
            self,
            root=self.root[frames],
            rotations=self.rotations[frames],
            contacts=None if self.contacts is None else self.contacts[frames],
            offsets=self.offsets[frames] if self.offsets.ndim == 3 else self.offsets,
            hands=None if self.hands is None else self.hands[frames],
            stride=self.stride if self.stride is not None and self._is_whole(frames) else None,
            misses=self._misses_within(frames),
        )

    def _is_whole(self, frames: slice | list[int] | np.ndarray) -> bool:
        every = np.arange(len(self))
        return np.array_equal(every[frames], every)

    def _misses_within(self, frames: slice | list[int] | np.ndarray) -> tuple[Miss, ...]:
        """The misses on these frames, counted from the first of them."""
        if not self.misses:
            return ()
        new_frame = {old: new for new, old in enumerate(np.arange(len(self))[frames].tolist())}
        return tuple(
            replace(miss, frame=new_frame[miss.frame]) for miss in self.misses if miss.frame in new_frame
        )

    @cached_property
    def world_rotations(self) -> Float[np.ndarray, "frames joints 4"]:
        return world_rotations(self.rotations, self.skeleton)

    @cached_property
    def positions(self) -> Float[np.ndarray, "frames joints 3"]:
        return joint_positions(self.root, self.world_rotations, self.offsets, self.skeleton)

    @property
    def rest_positions(self) -> Float[np.ndarray, "joints 3"]:
        """The joints of this body standing on the floor in its T-pose."""
        return self.skeleton.lineage @ (self.offsets if self.offsets.ndim == 2 else self.offsets[0])

    @property
    def headings(self) -> Float[np.ndarray, " frames"]:
        """The pelvis's turn to the left of +Z, in radians."""
        return quaternions.heading(self.rotations[:, PELVIS])

    @property
    def lost_rotations(self) -> Bool[np.ndarray, "frames joints"]:
        return ~np.isfinite(self.rotations).all(-1)

    @property
    def lost_root(self) -> Bool[np.ndarray, " frames"]:
        return ~np.isfinite(self.root).all(-1)

    @property
    def has_gaps(self) -> bool:
        return not (np.isfinite(self.root).all() and np.isfinite(self.rotations).all())

    def check_no_gaps(self) -> None:
        if self.has_gaps:
            raise InputError("The motion has gaps (numbers that are not finite). Repair it first.")

    def with_gaps(
        self,
        rotations: Bool[np.ndarray, "*frames joints"] | bool = False,
        root: Bool[np.ndarray, " frames"] | bool = False,
    ) -> Self:
        """The motion with NaN in these places."""
        return replace(
            self,
            root=np.where(np.expand_dims(root, -1), np.nan, self.root),
            rotations=np.where(np.expand_dims(rotations, -1), np.nan, self.rotations),
        )

    def patched(
        self, other: "Motion", rotations: Bool[np.ndarray, "frames joints"], root: Bool[np.ndarray, " frames"]
    ) -> Self:
        """The motion with exactly the other's values in these places."""
        if not (rotations.any() or root.any()):
            return self
        return replace(
            self,
            root=np.where(root[:, None], other.root, self.root),
            rotations=np.where(rotations[..., None], other.rotations, self.rotations),
        )

    def with_notes(self, *notes: str) -> Self:
        """The motion with these notes after its own, each only once."""
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def centred(self) -> Self:
        """The motion shifted along the floor so that it starts over the origin."""
        return self.moved(shift=-self.root[0] * HORIZONTAL)

    def at_origin(self, heading: float = 0.0) -> Self:
        """The motion centred, and turned to start with this heading."""
        return self.centred().moved(heading - float(quaternions.heading(self.rotations[0, PELVIS])))

    def moved(self, turn: float = 0.0, shift: Float[np.ndarray, "*frames 3"] | float = 0.0) -> Self:
        """The motion turned about the vertical axis through the origin, in radians, then shifted."""
        spin = quaternions.yaw(np.float64(turn))
        return replace(
            self.turned_about_root(np.float64(turn)),
            root=quaternions.rotate(spin, self.root) + shift,
            stride=None if self.stride is None else quaternions.rotate(spin, self.stride),
        )

    def turned_about_root(self, turns: Float[np.ndarray, "*frames"] | np.floating) -> Self:
        """The body turned to its left by these radians, while its root keeps its path."""
        if not turns.any():
            return self
        rotations = self.rotations.copy()
        rotations[:, PELVIS] = quaternions.multiply(quaternions.yaw(turns), rotations[:, PELVIS])
        return replace(self, rotations=rotations)

    def cycled(self, frames: int | Int[np.ndarray, " count"]) -> Self:
        """A loop played on for this many frames, or at these frame numbers, which may be negative."""
        if self.stride is None:
            raise InputError("Only a loop can be cycled, and this motion has no stride.")
        numbers = np.arange(int(frames)) if isinstance(frames, Integral) else np.asarray(frames)
        cycles, within = np.divmod(numbers, len(self))
        repeated = self[within]
        return replace(repeated, root=repeated.root + cycles[:, None] * self.stride, stride=None)
