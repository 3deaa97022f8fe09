"""Which of a rig's bones a game needs, and what each hangs from.

A control rig's deforming bones follow one another through constraints, and hang from its machinery. In a game a
bone follows only its parent, so each is hung from the deforming bone that it really moves with.
"""

import numpy as np

from ...body.skeleton import ANKLES, ELBOWS, HUMAN, KNEES, PELVIS, WRISTS
from ..calibration import Calibration
from ..hands import finger_bones
from ..matrices import degrees_between, distance, distance_to_segment

ROOT = -1
"""Stands for the root among the rig's bones, whether or not the rig has one."""

_SAME_PLACE_METRES = 0.002
_SAME_DIRECTION_DEGREES = 5
_AFTER_TWIST_BONES = (*ELBOWS, *WRISTS, *KNEES, *ANKLES)
"""Two-bone IK needs these joints to hang straight from the one before, so twist bones between become leaves."""
_NEAR_THE_BODY_METRES = 0.3
"""A loose bone that is further from every limb is a prop or a marker, and hangs from the root."""


class Hierarchy:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._armature = armature = calibration.armature
        self._own_root = calibration.bones.get("root", ROOT)
        deforming = {bone for bone in range(len(armature)) if not armature.has("helper", bone)}
        self._kept = (deforming | {*calibration.joint_bones.values(), *finger_bones(calibration)}) - {
            self._own_root
        }
        self._joint_of = {bone: joint for joint, bone in calibration.joint_bones.items()}

        self.parents: dict[int, int] = {}
        """Of each bone that is kept, in an order in which parents come first."""
        for bone in calibration.joint_bones.values():
            self._hang_joint(bone)
        for bone in sorted(self._kept):
            self._hang(bone)

    def _kept_above(self, bone: int) -> list[int]:
        """The kept bones among its ancestors, the nearest first."""
        found = []
        while (bone := self._armature.parents[bone]) >= 0:
            if bone in self._kept:
                found.append(bone)
        return found

    def _hang_joint(self, bone: int) -> None:
        """It hangs from the joint before it, through any bones that the rig has between the two."""
        joint = self._joint_of[bone]
        if joint == PELVIS:
            # A bone above the hips, such as a centre of mass, is kept beside them: engines expect hips at the root.
            self.parents[bone] = ROOT
            return
        joint_before = HUMAN.parents[joint]
        while joint_before not in self._calibration.joint_bones:
            joint_before = HUMAN.parents[joint_before]
        parent = self._calibration.joint_bones[joint_before]
        above = self._kept_above(bone)
        if parent in above and joint not in _AFTER_TWIST_BONES:
            between = above[: above.index(parent)]
            for link in reversed(between if self._joint_of.keys().isdisjoint(between) else []):
                self.parents.setdefault(link, parent)
                parent = link
        self.parents[bone] = parent

    def _hang(self, bone: int, below: frozenset[int] = frozenset()) -> None:
        """`below` are the bones that wait to hang from this one, which it therefore cannot hang from."""
        if bone == ROOT or bone in self.parents:
            return
        parent = self._carrier(self._armature.parents[bone], below | {bone})
        if parent is None:
            parent = self._nearest_limb(bone)
        self._hang(parent, below | {bone})
        self.parents[bone] = parent

    def _carrier(self, bone: int, barred: frozenset[int]) -> int | None:
        """The first of this bone and its ancestors that is kept, or that a kept bone lies on."""
        while bone >= 0:
            if bone in self._kept and bone not in barred:
                return bone
            if twins := [twin for twin in self._twins(bone) if twin not in barred]:
                return twins[0]
            bone = self._armature.parents[bone]
        return None

    def _twins(self, bone: int) -> list[int]:
        armature = self._armature
        is_there = (
            distance(armature.heads, armature.heads[bone]) < _SAME_PLACE_METRES * self._calibration.size
        )
        directions = armature.tails - armature.heads
        is_along = degrees_between(directions, directions[bone]) < _SAME_DIRECTION_DEGREES
        return [twin for twin in np.flatnonzero(is_there & is_along).tolist() if twin in self._kept]

    def _nearest_limb(self, bone: int) -> int:
        """For a bone that only constraints move. One with none moves with nothing, and hangs from the root."""
        armature = self._armature
        if not any(armature.constraints_of(each) for each in armature.lineage(bone)):
            return ROOT
        limbs = list(self._joint_of)
        distances = distance_to_segment(armature.heads[bone], armature.heads[limbs], armature.tails[limbs])
        is_near = distances.min() < _NEAR_THE_BODY_METRES * self._calibration.size
        return limbs[int(distances.argmin())] if is_near else ROOT

    def stand_in(self, bone: int) -> int:
        """The bone that carries, in the game, what hangs from this one in Blender."""
        if bone == self._own_root:
            return ROOT
        carrier = self._carrier(bone, frozenset())
        return self._nearest_limb(bone) if carrier is None else carrier
