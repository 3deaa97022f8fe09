"""Which bones to key so that the mapped bones move: themselves on a plain rig, their controls on any other.

Each keyed bone rides one part of the body rigidly. The parts are the 22 joints, then 30 phalanges, then the root.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..body.skeleton import ANKLES, ELBOWS, KNEES, WRISTS
from .armature import Constraint
from .families import MACHINERY
from .matrices import Matrix
from .physique import Physique

FIRST_FINGER, ROOT = 22, 52
END_OF = dict(zip(ELBOWS + KNEES, WRISTS + ANKLES, strict=True))
COPIES = ("COPY_TRANSFORMS", "COPY_ROTATION")


@dataclass(frozen=True)
class Rider:
    part: int
    matrix: Matrix
    """Where the bone is while its part is in the stance."""


@dataclass(frozen=True)
class Pole:
    control: int
    top: int
    """The first bone of the IK chain."""
    lower: int
    """The elbow or knee."""
    angle: float


@dataclass(frozen=True)
class Hinge:
    axis: np.ndarray
    stretch: float
    starter: int
    """The upper bone, where it alone sets the pose that IK starts from; otherwise -1."""


@dataclass
class Controls:
    physique: Physique
    riders: dict[int, Rider] = field(default_factory=dict)
    """Controls, and also bones that follow them and take no keys."""
    poles: list[Pole] = field(default_factory=list)
    hinges: dict[int, Hinge] = field(default_factory=dict)
    """For each elbow or knee that IK bends about one axis only."""
    tweaks: set[int] = field(default_factory=set)
    """Controls that act after IK, and so can give back what a hinge cannot do."""
    twists: dict[int, int] = field(default_factory=dict)
    """Bones that take a share of a hand's or foot's twist, and their elbow or knee."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def is_rigify(self) -> bool:
        """Whether it is a generated Rigify rig with its constraints, whose own bones must take no keys."""
        names = self.physique.armature.names
        return any(
            names[bone].startswith(MACHINERY) and self.links(bone)
            for bone in self.physique.joint_bones.values()
        )

    def links(self, bone: int) -> list[Constraint]:
        return self.physique.armature.constraints.get(bone, [])

    def is_control(self, bone: int) -> bool:
        overridden = any(link.kind in COPIES and link.influence > 0.999 for link in self.links(bone))
        return not overridden and not (
            self.is_rigify and self.physique.armature.names[bone].startswith(MACHINERY)
        )

    def part_of(self, bone: int) -> int:
        """The part that this bone rides, or that its nearest riding ancestor does; -1 if none."""
        riding = [ancestor for ancestor in self.physique.armature.lineage(bone) if ancestor in self.riders]
        return self.riders[riding[-1]].part if riding else -1
