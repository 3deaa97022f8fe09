"""`Motion`: the one type in which clips travel between the models, the solve, rigs and files."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int

from ..errors import InputError
from . import quaternions
from .arrays import length
from .kinematics import joint_positions, world_rotations
from .skeleton import FPS, LINEAGE, OFFSETS

MAX_FPS = 1000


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
        amounts = ((self.metres, f"{self.metres * 100:.1f} cm"), (self.degrees, f"{self.degrees:.1f}°"))
        missed_by = " and ".join(text for amount, text in amounts if amount > 0)
        return f"{self.pin} is missed by {missed_by} at frame {self.frame}"


@dataclass(frozen=True, eq=False)
class Motion:
    """A clip of the 22-joint body; one frame is a pose. Treat its arrays as read-only.

    With every rotation at identity the body stands in a T-pose facing +Z. `offsets` gives its proportions;
    they vary from frame to frame where a rig bends between two of the 22 joints. NaN marks a gap to repair.
    """

    root: Float[np.ndarray, "frames 3"]
    rotations: Float[np.ndarray, "frames 22 4"]
    """Local, each joint in its parent's frame."""
    fps: float = FPS
    contacts: Bool[np.ndarray, "frames 4"] | None = None
    """Which of `skeleton.CONTACT_JOINTS` are planted, where that is known."""
    offsets: Float[np.ndarray, "*frames 22 3"] = field(default_factory=lambda: OFFSETS)
    stride: Float[np.ndarray, " 3"] | None = None
    """For a loop, the root's travel in one cycle: the frame after the last is the first, moved by this."""
    misses: tuple[Miss, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should know about how the clip was made."""

    def __post_init__(self) -> None:
        root, rotations, offsets = (np.asarray(a, float) for a in (self.root, self.rotations, self.offsets))
        if root.ndim != 2 or root.shape[1] != 3 or not len(root) or rotations.shape != (len(root), 22, 4):
            raise InputError(
                "A motion needs a root of shape (frames, 3) and rotations of shape (frames, 22, 4) "
                f"with at least one frame, not {root.shape} and {rotations.shape}."
            )
        if offsets.shape not in ((22, 3), (len(root), 22, 3)):
            raise InputError(f"Offsets must have shape (22, 3) or (frames, 22, 3), not {offsets.shape}.")
        check_fps(self.fps)
        size = length(rotations)
        with np.errstate(invalid="ignore"):
            rotations = rotations / np.where(size > 1e-6, size, np.nan)
        for name, value in (("root", root), ("rotations", rotations), ("offsets", offsets)):
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"<Motion of {len(self)} frames at {self.fps:g} fps>"

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | list[int] | np.ndarray) -> Self:
        return type(self)(
            self.root[frames],
            self.rotations[frames],
            self.fps,
            None if self.contacts is None else self.contacts[frames],
            self.offsets[frames] if self.offsets.ndim == 3 else self.offsets,
        )

    @cached_property
    def world_rotations(self) -> Float[np.ndarray, "frames 22 4"]:
        return world_rotations(self.rotations)

    @cached_property
    def positions(self) -> Float[np.ndarray, "frames 22 3"]:
        return joint_positions(self.root, self.world_rotations, self.offsets)

    @property
    def rest_positions(self) -> Float[np.ndarray, "22 3"]:
        """The joints of this body standing on the floor in its T-pose."""
        return LINEAGE @ (self.offsets if self.offsets.ndim == 2 else self.offsets[0])

    @property
    def lost_rotations(self) -> Bool[np.ndarray, "frames 22"]:
        return ~np.isfinite(self.rotations).all(-1)

    @property
    def lost_root(self) -> Bool[np.ndarray, " frames"]:
        return ~np.isfinite(self.root).all(-1)

    @property
    def has_gaps(self) -> bool:
        return not (np.isfinite(self.root).all() and np.isfinite(self.rotations).all())

    def opened(
        self,
        rotations: Bool[np.ndarray, "*frames 22"] | bool = False,
        root: Bool[np.ndarray, " frames"] | bool = False,
    ) -> Self:
        """With gaps in these places."""
        return replace(
            self,
            root=np.where(np.expand_dims(root, -1), np.nan, self.root),
            rotations=np.where(np.expand_dims(rotations, -1), np.nan, self.rotations),
        )

    def patched(
        self, other: "Motion", rotations: Bool[np.ndarray, "frames 22"], root: Bool[np.ndarray, " frames"]
    ) -> Self:
        """With exactly the other's values in these places."""
        if not (rotations.any() or root.any()):
            return self
        return replace(
            self,
            root=np.where(root[:, None], other.root, self.root),
            rotations=np.where(rotations[..., None], other.rotations, self.rotations),
        )

    def check_no_gaps(self) -> None:
        if self.has_gaps:
            raise InputError("The motion has gaps (numbers that are not finite). Repair it first.")

    def centred(self) -> Self:
        """Shifted along the floor so that it starts over the origin."""
        return self.moved(shift=-self.root[0] * (1, 0, 1))

    def at_origin(self, heading: float = 0.0) -> Self:
        """Centred, and turned to start with this heading."""
        return self.centred().moved(heading - float(quaternions.heading(self.rotations[0, 0])))

    def moved(self, turn: float = 0.0, shift: Float[np.ndarray, "*frames 3"] | float = 0.0) -> Self:
        """Turned about the vertical axis through the origin, in radians, then shifted."""
        spin, rotations = quaternions.yaw(np.float64(turn)), self.rotations.copy()
        rotations[:, 0] = quaternions.multiply(spin, rotations[:, 0])
        stride = None if self.stride is None else quaternions.rotate(spin, self.stride)
        return replace(
            self, root=quaternions.rotate(spin, self.root) + shift, rotations=rotations, stride=stride
        )

    def cycled(self, frames: Int[np.ndarray, " count"]) -> Self:
        """These frames of a loop that plays for ever, before frame 0 as well."""
        assert self.stride is not None
        cycles, within = np.divmod(frames, len(self))
        return self[within].moved(shift=cycles[:, None] * self.stride)
