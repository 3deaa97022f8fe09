"""The limit that keeps knees, elbows and wrists out of the ground. The foot plan does that for the feet."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ...body.motion import Motion
from ...body.skeleton import UP
from ...pins.goals import Goals
from ..rows import Rows, Term
from ..scene import Scene
from .condition import TASK_DAMPING, Limit, Status

LIMB_CLEARANCE = 0.03
"""Metres from the ground to a joint that lies on it: about half a wrist's thickness."""
_SLACK_METRES = LIMB_CLEARANCE / 3
_PIN_MARGIN_SECONDS = 0.3
"""A joint is left alone this near to its own pins, which may be as low as the user likes."""
_LEAST_DAMPING = 1e-3
"""Soft enough that a limb comes down to the ground and leaves it without a jolt."""


def lowest_heights(
    motion: Motion,
    clearance: Float[np.ndarray, "frames joints"],
    goals: Goals,
    fixed: Bool[np.ndarray, "frames joints+1"],
) -> Float[np.ndarray, "frames joints"]:
    """How low over the ground each joint may go; minus infinity where the limit does not apply."""
    skeleton = motion.skeleton
    is_pinned = np.zeros(clearance.shape, bool)
    is_pinned[goals.frame, goals.joint] = True
    margin = round(_PIN_MARGIN_SECONDS * motion.fps)
    near_pin = ndimage.maximum_filter1d(is_pinned, 2 * margin + 1, 0)
    is_limb = np.isin(range(len(skeleton)), skeleton.knees + skeleton.elbows + skeleton.wrists)
    bone_is_fixed = fixed[:, skeleton.parent_or_self]
    return np.where(is_limb & ~near_pin & ~bone_is_fixed, clearance, -np.inf)


class AboveGround(Limit):
    def __init__(self, scene: Scene, lowest: Float[np.ndarray, "frames joints"], actor: int = 0) -> None:
        """The scene is in the actor's own space."""
        self.actor = actor
        self._scene = scene
        self._lowest = lowest
        self._limbs = np.flatnonzero(np.isfinite(lowest).any(0))
        self.active = np.zeros(lowest.shape, bool)

    def depths(self, motion: Motion) -> Float[np.ndarray, "frames joints"]:
        """How far each joint is below the lowest that it may go."""
        depths = self._lowest - motion.positions[..., 1]
        depths[:, self._limbs] += self._scene.height(motion.positions[:, self._limbs])
        return depths

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """A row for each active joint, which lifts it."""
        motion = motions[self.actor]
        depths = self.depths(motion)
        self.active |= depths > 0

        frame, joint = np.nonzero(self.active)
        depth = depths[self.active]
        up = np.tile(UP, (len(frame), 1))
        term = Term(self.actor, motion.skeleton.lineage[joint], motion.positions[frame, joint], along=up)
        rows = Rows(frame, (term,), depth, TASK_DAMPING * depth**2 + _LEAST_DAMPING)
        return rows, Status.CLOSE if (depths > _SLACK_METRES).any() else Status.MET
