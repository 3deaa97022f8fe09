"""Both legs as two bones on a hinge."""

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import cross, dot, length, unit
from ...body.motion import Motion
from ...body.skeleton import LEFT

_STRAIGHTENING = 0.6
"""The share of its remaining length that a leg may gain. All of it would snap the knee."""
_THIGH_AXIS_WEIGHT = 0.2
"""Against the sine of the knee's bend: a nearly straight leg has no plane, so the thigh's own axis takes over."""


class Legs:
    """Arrays are (frames, 2, ...). With the knee bent by b, |ankle - hip|^2 = constant + amplitude * cos(b)."""

    def __init__(self, motion: Motion) -> None:
        skeleton = motion.skeleton
        knees = motion.positions[:, skeleton.knees]
        self.hips = motion.positions[:, skeleton.hips]
        self.thighs = knees - self.hips
        self.shins = motion.positions[:, skeleton.ankles] - knees
        self.distance = length(self.thighs + self.shins)[..., 0]

        thigh_axis = quaternions.rotate(motion.world_rotations[:, skeleton.hips], LEFT)
        normal = cross(unit(self.thighs), unit(self.shins))
        # The normal of a knee that is bent backwards is mirrored, so that its hinge still points left.
        backwards = (-dot(normal, thigh_axis)).clip(0)
        self.hinges = unit(normal + (_THIGH_AXIS_WEIGHT + 2 * backwards) * thigh_axis)

        # What thigh and shin have along the hinge does not change as the knee bends.
        along_hinge = dot(self.thighs, self.hinges) * dot(self.shins, self.hinges)
        cosine = (dot(self.thighs, self.shins) - along_hinge)[..., 0]
        sine = dot(cross(self.thighs, self.shins), self.hinges)[..., 0]
        self._constant = (dot(self.thighs, self.thighs) + dot(self.shins, self.shins) + 2 * along_hinge)[
            ..., 0
        ]
        self._amplitude = 2 * np.hypot(cosine, sine)
        self.bend = np.arctan2(sine, cosine)
        self.longest = np.sqrt(self._constant + self._amplitude)

    @property
    def easy_reach(self) -> Float[np.ndarray, "frames 2"]:
        """How far each ankle may be from its hip without the knee snapping straight."""
        return self.distance + _STRAIGHTENING * (self.longest - self.distance)

    def bend_for(self, distance: Float[np.ndarray, "frames 2"]) -> Float[np.ndarray, "frames 2"]:
        """The knee's angle that puts each ankle this far from its hip."""
        return np.arccos(((distance**2 - self._constant) / self._amplitude).clip(-1, 1))
