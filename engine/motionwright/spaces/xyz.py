"""MotionSpaceFlow's XYZ form: the world positions of the 22 joints, with one mean and deviation for each axis."""

from dataclasses import dataclass

from jaxtyping import Float
from torch import Tensor

from ..body.kinematics import joint_positions, world_rotations
from ..body.skeleton import JOINT_COUNT
from .space import Clips, JointPositions, State
from .standardised import StandardisedSpace


@dataclass(frozen=True)
class XyzSpace(StandardisedSpace):
    name = "xyz"
    features = 3 * JOINT_COUNT

    def raw(self, clips: Clips) -> State:
        return joint_positions(clips.root, world_rotations(clips.rotations)).flatten(2)

    def positions(self, raw: State) -> JointPositions:
        return raw.unflatten(-1, (JOINT_COUNT, 3))

    def moments(self, frames: Float[Tensor, "n features"]) -> tuple[Tensor, Tensor]:
        points = frames.reshape(-1, 3)
        return points.mean(0).repeat(JOINT_COUNT), points.std(0).repeat(JOINT_COUNT)
