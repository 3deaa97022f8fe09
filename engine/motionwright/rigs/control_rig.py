"""`ControlRig`: the hook for what a rig generator does that its constraints alone do not show."""

from collections.abc import Iterator

import numpy as np

from .armature import Armature


class ControlRig:
    """These answers suit any rig. A generator's own file overrides those that it knows better."""

    is_foreseen = False
    """Whether keys are known to play as they should on this generator's rigs, so that Blender need not check."""

    def matches(self, armature: Armature) -> bool:
        """Whether this generator made the armature."""
        return False

    def body_skeleton(self, armature: Armature) -> dict[int, int] | None:
        """The bones that lie on the body's joints, each with its anatomical parent. None if the rig's own will do."""
        return None

    def is_machinery(self, armature: Armature, bone: int) -> bool:
        """Whether the rig keeps this bone for itself, so that it must take no keys."""
        return False

    def named_controls(self, armature: Armature, joint_bones: dict[int, int]) -> Iterator[tuple[int, int]]:
        """Controls that only their names tie to the body, each with the joint that it moves with."""
        return iter(())

    def ik_shrinkage(self, bend: np.ndarray) -> np.ndarray:
        """By what share stretchy IK shortens a limb that it bends by these radians, per squared IK stretch."""
        return np.zeros_like(bend)
