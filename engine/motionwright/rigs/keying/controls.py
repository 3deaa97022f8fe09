"""Which bones to key so that the mapped bones move: themselves on a plain rig, their controls on any other.

Each keyed bone is bound rigidly to one part of the body. The parts are the joints, the phalanges and the root.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from jaxtyping import Float

from ...body.motion import HAND_SHAPE
from ...body.skeleton import JOINT_COUNT, TOES, WRISTS
from ..armature import Armature
from ..calibration import Calibration
from ..constraints import ACTS_AS_PARENT, COPIES_LOCATION, COPIES_ROTATION
from ..control_rig import ControlRig
from ..families import ANY_RIG, control_rig_of
from ..joints import ARMS, LEGS
from ..matrices import Matrix, Vector, distance_to_segment
from .segments import RADII, body_segments

NO_PART = -1
FIRST_PHALANX = JOINT_COUNT
"""The phalanges are numbered from here, in the order of `Calibration.fingers.flat`."""
ROOT = FIRST_PHALANX + int(np.prod(HAND_SHAPE[:-1]))
"""It comes after the last phalanx."""

_LIMBS = [list(arm) for arm in ARMS] + [[*leg, toe] for leg, toe in zip(LEGS, TOES, strict=True)]
_LIMB_OF_JOINT = {joint: limb for limb in _LIMBS for joint in limb if joint not in WRISTS}


def is_on_body(part: int) -> bool:
    return part not in (NO_PART, ROOT)


@dataclass(frozen=True)
class Binding:
    part: int
    neutral: Matrix
    """The bone's pose while its part is in the neutral pose."""


@dataclass(frozen=True)
class Pole:
    control: int
    chain_start: int
    """The first bone of the IK chain."""
    lower: int
    """The elbow or knee."""
    angle: float


@dataclass(frozen=True)
class Hinge:
    axis: Vector
    """In the neutral pose."""
    stretch: float
    start_bone: int
    """The upper bone, where it alone sets the pose that IK starts from; otherwise -1."""


@dataclass
class Controls:
    calibration: Calibration
    bindings: dict[int, Binding] = field(default_factory=dict)
    """Of controls, and also of bones that copy them and take no keys."""
    poles: list[Pole] = field(default_factory=list)
    hinges: dict[int, Hinge] = field(default_factory=dict)
    """For each elbow or knee that IK bends about one axis only."""
    ik_solved: set[int] = field(default_factory=set)
    """Bound bones that IK puts in place."""
    tweaks: set[int] = field(default_factory=set)
    """Controls that act after IK or beside it, and so can give back what a hinge cannot do."""
    twists: dict[int, int] = field(default_factory=dict)
    """Bones that take a share of a hand's or foot's twist, and their elbow or knee."""
    followers: set[int] = field(default_factory=set)
    """Bones that do not move the body, and are keyed so that it does not leave them behind."""
    last_resorts: set[int] = field(default_factory=set)
    """Bones that are keyed though they are not controls, because no control moves them."""
    notes: list[str] = field(default_factory=list)
    _parts: dict[int, int] = field(default_factory=dict)

    @property
    def armature(self) -> Armature:
        return self.calibration.armature

    @cached_property
    def control_rig(self) -> ControlRig:
        """The generator's hook, unless the rig was exported and has lost its constraints."""
        hook = control_rig_of(self.armature)
        constrained = filter(self.armature.constraints_of, self.calibration.joint_bones.values())
        return hook if any(hook.is_machinery(self.armature, bone) for bone in constrained) else ANY_RIG

    @property
    def is_foreseen(self) -> bool:
        """Whether the keys alone decide where the bones are, with no constraint or driver that might surprise."""
        is_plain = not (self.armature.constraints or "driven" in self.armature.flags)
        return is_plain or self.control_rig.is_foreseen

    def is_machinery(self, bone: int) -> bool:
        return self.control_rig.is_machinery(self.armature, bone)

    def is_control(self, bone: int) -> bool:
        """Whether the bone takes keys."""
        if bone in self.last_resorts:
            return True
        constraints = self.armature.constraints_of(bone)
        is_overridden = any(
            constraint.kind in COPIES_ROTATION and constraint.is_full for constraint in constraints
        )
        return not is_overridden and not self.is_machinery(bone)

    def is_moved_by_ik(self, bone: int) -> bool:
        """Whether IK that is switched on has the last word on the bone."""
        return bone in self._in_active_ik

    @cached_property
    def _in_active_ik(self) -> set[int]:
        return {
            bone
            for tip, constraints in self.armature.constraints.items()
            for ik in constraints
            if ik.kind == "IK" and ik.influence
            for bone in self.armature.lineage(tip)[-ik.chain :]
        }

    @property
    def keyed_parts(self) -> dict[int, int]:
        """The part of every bone that may be keyed, twist bones and poles included."""
        bound = {bone: binding.part for bone, binding in self.bindings.items()}
        return bound | self.twists | {pole.control: pole.lower for pole in self.poles}

    def bound_part(self, bone: int) -> int:
        """The part that this bone is bound to, or its nearest bound ancestor."""
        while bone >= 0 and bone not in self.bindings:
            bone = self.armature.parents[bone]
        return self.bindings[bone].part if bone >= 0 else NO_PART

    def bind(self, bone: int, part: int, neutral: Matrix | None = None) -> None:
        self.bindings[bone] = Binding(part, self.calibration.neutral[bone] if neutral is None else neutral)
        self._parts.clear()

    def part_of(self, bone: int) -> int:
        """The part that this bone moves with, through its parents or its constraints."""
        waiting = []
        ancestor = bone
        while ancestor >= 0 and ancestor not in self._parts:
            waiting.append(ancestor)
            ancestor = self.armature.parents[ancestor]
        for unknown in reversed(waiting):
            if unknown not in self._parts:
                self._parts[unknown] = NO_PART  # What a cycle of constraints sees.
                self._parts[unknown] = self._find_part(unknown)
        return self._parts.get(bone, NO_PART)

    def _find_part(self, bone: int) -> int:
        if bone in self.bindings:
            return self.bindings[bone].part
        part = self._parts.get(self.armature.parents[bone], NO_PART)
        constraints = self.armature.constraints_of(bone)
        if not is_on_body(part):
            anchors = [each.target for each in constraints if each.kind in COPIES_LOCATION + ACTS_AS_PARENT]
            part = next(filter(is_on_body, map(self.part_of, anchors)), part)
        if part in _LIMB_OF_JOINT and any(constraint.kind == "STRETCH_TO" for constraint in constraints):
            # A chain of stretching bones hangs from the top of its limb, and bends with the limb all the same.
            middle = (self.armature.heads[bone] + self.armature.tails[bone]) / 2
            return self.nearest_joint(middle, _LIMB_OF_JOINT[part])[0]
        return part

    @cached_property
    def _segments(self) -> tuple[Float[np.ndarray, "joints 3"], Float[np.ndarray, "joints 3"]]:
        return body_segments(self.calibration)

    def nearest_joint(self, point: Vector, joints: list[int] | None = None) -> tuple[int, float]:
        """The mapped joint whose part is nearest to a point at rest, and how far outside it that is, in metres."""
        mapped = [joint for joint in joints or range(JOINT_COUNT) if joint in self.calibration.joint_bones]
        starts, ends = self._segments
        distances = distance_to_segment(point, starts[mapped], ends[mapped]) / self.calibration.size
        distances -= RADII[mapped]
        return mapped[int(distances.argmin())], float(distances.min())

    @cached_property
    def skin_by_part(self) -> dict[int, np.ndarray]:
        """The numbers of the skin's points that move with each part of the body."""
        skin = self.armature.skin
        part_of_bone = {bone: self.part_of(bone) for bone in skin.centres}
        parts = np.array([part_of_bone[bone] for bone in skin.bones.tolist()], int)
        return {
            part: np.flatnonzero(parts == part) for part in set(part_of_bone.values()) if is_on_body(part)
        }
