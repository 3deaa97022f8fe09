"""What Blender's bone constraints ask of a bone, and which kinds do alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Float

from ..wire.rig import ConstraintDescription, LimitDescription

COPIES_ROTATION = ("COPY_TRANSFORMS", "COPY_ROTATION")
COPIES_LOCATION = ("COPY_TRANSFORMS", "COPY_LOCATION")
ACTS_AS_PARENT = ("CHILD_OF", "ARMATURE")
AIMS = ("DAMPED_TRACK", "STRETCH_TO", "TRACK_TO", "LOCKED_TRACK")

FULL_INFLUENCE = 0.999
"""Drivers leave an influence a rounding error short of one."""


@dataclass(frozen=True)
class Constraint:
    """A constraint that has a target. `wire.rig.ConstraintDescription` explains the fields."""

    kind: str
    target: int
    influence: float
    local: bool
    partial: bool
    head_tail: float
    track_axis: tuple[float, ...]
    pole: int
    pole_angle: float
    chain: int
    hinge: int
    stretch: float

    @classmethod
    def from_message(cls, entry: ConstraintDescription) -> Self:
        return cls(
            kind=entry["kind"],
            target=entry["target"],
            influence=entry["influence"],
            local=entry.get("local", False),
            partial=entry.get("partial", False),
            head_tail=entry.get("head_tail", 0.0),
            track_axis=tuple(entry.get("track_axis", (0.0, 1.0, 0.0))),
            pole=entry.get("pole", -1),
            pole_angle=entry.get("pole_angle", 0.0),
            chain=entry.get("chain", 0),
            hinge=entry.get("hinge", -1),
            stretch=entry.get("stretch", 0.0),
        )

    @property
    def is_full(self) -> bool:
        """Whether nothing that it acts on is left to the bone's own channels."""
        return self.influence > FULL_INFLUENCE and not self.partial


@dataclass(frozen=True, eq=False)
class Limit:
    """A Limit Rotation or Limit Location constraint. `wire.rig.LimitDescription` explains the fields."""

    bone: int
    kind: str
    space: str
    low: Float[np.ndarray, " 3"]
    high: Float[np.ndarray, " 3"]
    order: str

    @classmethod
    def from_message(cls, entry: LimitDescription) -> Self:
        low = np.array([-np.inf if bound is None else bound for bound in entry["low"]])
        high = np.array([np.inf if bound is None else bound for bound in entry["high"]])
        return cls(entry["owner"], entry["kind"], entry["space"], low, high, entry["order"])


def title_of(kind: str) -> str:
    """A kind of constraint as Blender's menu calls it."""
    return "IK" if kind == "IK" else kind.replace("_", " ").title()
