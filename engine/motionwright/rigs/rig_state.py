"""What matters of a rig in a scene beyond its bones: its object, its animation and its skin's soles."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from jaxtyping import Float

from ..wire.rig import ObjectDescription, RigDescription
from .matrices import Matrix, Vector


@dataclass(frozen=True, eq=False)
class ObjectState:
    """The armature object's own channels."""

    rotation_mode: str
    location: Vector
    rotation: Float[np.ndarray, " width"]
    scale: Vector
    basis: Matrix
    """All three, with the object's delta transforms."""
    is_animated: bool
    is_overruled: bool
    """Whether a constraint or a driver overrules keys on its location or rotation."""

    @classmethod
    def from_message(cls, described: ObjectDescription) -> Self:
        return cls(
            rotation_mode=described["mode"],
            location=np.array(described["location"], float),
            rotation=np.array(described["rotation"], float),
            scale=np.array(described["scale"], float),
            basis=described["basis"].astype(float),
            is_animated=described["animated"],
            is_overruled=described.get("overruled", False),
        )


@dataclass(frozen=True, eq=False)
class RigState:
    """The defaults are those of a bare skeleton in a file."""

    object: ObjectState | None = None
    animated_bones: frozenset[int] = frozenset()
    soles: Float[np.ndarray, "points 3"] = field(default_factory=lambda: np.empty((0, 3)))
    """The lowest points of the undeformed skin."""
    keeps_clear: bool = True
    arm_spacing: float = 0.0
    metres_a_unit: float = 1.0

    @classmethod
    def from_message(cls, rig: RigDescription) -> Self:
        return cls(
            object=ObjectState.from_message(rig["object"]) if "object" in rig else None,
            animated_bones=frozenset(rig["animated"]),
            soles=rig.get("soles", np.empty((0, 3))),
            keeps_clear=rig.get("keeps_clear", True),
            arm_spacing=rig.get("arm_spacing", 0.0),
            metres_a_unit=rig.get("metres_a_unit", 1.0),
        )
