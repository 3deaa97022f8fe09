"""MotionSpaceFlow's XYZ form: the world positions of the 22 joints, with one mean and deviation for each axis."""

from dataclasses import dataclass

from jaxtyping import Float
from torch import Tensor

from ..body.kinematics import joint_positions, world_rotations
from .space import Clips, State
from .standardised import StandardisedSpace


@dataclass(frozen=True)
class XyzSpace(StandardisedSpace):
    name = "xyz"
    features = 66

    def raw(self, clips: Clips) -> State:
        return joint_positions(clips.root, world_rotations(clips.rotations)).flatten(2)

    def positions(self, raw: State) -> Float[Tensor, "b frames 22 3"]:
        return raw.unflatten(-1, (22, 3))

    def moments(self, frames: Float[Tensor, "n 66"]) -> tuple[Tensor, Tensor]:
        points = frames.reshape(-1, 3)
        return points.mean(0).repeat(22), points.std(0).repeat(22)
