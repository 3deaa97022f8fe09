"""Riemannian Motion Generation: flow matching on R^3 x (S^3)^22, the root and local quaternions.

The network names the end point, so the velocity Log(x_t, x_1) / (1 - t) is tangent by construction.
"""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F

from ..body import quaternions
from ..body.arrays import unit
from ..body.skeleton import JOINT_COUNT
from . import sphere
from .space import Clips, Space, State, Time

_ROOT_HEIGHT = 0.9
"""Metres taken off the root, so that a standing body lies near the source's mean."""
_QUATERNION_GAIN = 3.0
"""Scales a quaternion's distance from rest to about unit deviation for the network."""


def factors(x: State) -> tuple[Float[Tensor, "b frames 3"], Float[Tensor, "b frames joints 4"]]:
    """The root and the quaternions of a state or a tangent."""
    return x[..., :3], x[..., 3:].unflatten(-1, (JOINT_COUNT, 4))


def product(root: Float[Tensor, "b frames 3"], q: Float[Tensor, "b frames joints 4"]) -> State:
    """The state that `factors` takes apart."""
    return torch.cat([root, q.flatten(-2)], -1)


def _rest(q: Tensor) -> Tensor:
    """Identity quaternions in the shape of `q`."""
    return F.pad(torch.ones_like(q[..., :1]), (0, 3))


def _raised(root: Tensor, height: float) -> Tensor:
    return root + F.pad(torch.full_like(root[..., :1], height), (1, 1))


@dataclass(frozen=True)
class ManifoldSpace(Space):
    name = "manifold"
    features = 3 + 4 * JOINT_COUNT
    flat = False

    source_scale: float = 3.0
    """The root's; the rotations' source has unit deviation on the sphere."""

    def encode(self, clips: Clips) -> State:
        return product(_raised(clips.root, -_ROOT_HEIGHT), quaternions.continuous(clips.rotations))

    def decode(self, x: State) -> Clips:
        root, q = factors(x)
        return Clips(_raised(root, _ROOT_HEIGHT), q, None)

    def source(self, count: int, frames: int, generator: torch.Generator) -> State:
        """A wrapped Gaussian about the rest pose. An arc on the sphere is half the rotation's angle."""
        noise = torch.randn(count, frames, 1 + JOINT_COUNT, 3, generator=generator, device=generator.device)
        return product(self.source_scale * noise[:, :, 0], quaternions.exp(2 * noise[:, :, 1:]))

    def network_input(self, x_t: State, t: Time, hints: Tensor | None) -> Tensor:
        root, q = factors(x_t)
        return product(root / self.spread(t), _QUATERNION_GAIN * (q - _rest(q)))

    def end_point(self, output: Tensor, x_t: State, t: Time) -> State:
        root, q = factors(output)
        return product(root, unit(_rest(q) + q / _QUATERNION_GAIN))

    def log(self, x: State, y: State) -> State:
        root, q = factors(x)
        root_end, q_end = factors(y)
        return product(root_end - root, sphere.log(q, q_end))

    def exp(self, x: State, tangent: State) -> State:
        root, q = factors(x)
        root_step, q_step = factors(tangent)
        return product(root + root_step, sphere.exp(q, sphere.tangent_part(q, q_step)))

    def nearest(self, x: State) -> State:
        root, q = factors(x)
        return product(root, unit(q))
