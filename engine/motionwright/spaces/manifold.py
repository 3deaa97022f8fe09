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
from . import sphere
from .space import Clips, Space, State, Time

_ROOT_HEIGHT = 0.9
_QUATERNION_GAIN = 3.0


def factors(x: State) -> tuple[Float[Tensor, "b frames 3"], Float[Tensor, "b frames 22 4"]]:
    return x[..., :3], x[..., 3:].unflatten(-1, (22, 4))


def product(root: Float[Tensor, "b frames 3"], q: Float[Tensor, "b frames 22 4"]) -> State:
    return torch.cat([root, q.flatten(-2)], -1)


def _rest(q: Tensor) -> Tensor:
    return F.pad(torch.ones_like(q[..., :1]), (0, 3))


def _raised(root: Tensor, height: float) -> Tensor:
    return root + F.pad(torch.full_like(root[..., :1], height), (1, 1))


@dataclass(frozen=True)
class ManifoldSpace(Space):
    name = "manifold"
    features = 3 + 22 * 4

    source_scale: float = 3.0
    """The root's; the rotations' source has unit deviation on the sphere."""

    def encode(self, clips: Clips) -> State:
        return product(_raised(clips.root, -_ROOT_HEIGHT), quaternions.continuous(clips.rotations))

    def decode(self, x: State) -> Clips:
        root, q = factors(x)
        return Clips(_raised(root, _ROOT_HEIGHT), q, None)

    def source(self, count: int, frames: int, generator: torch.Generator) -> State:
        """A wrapped Gaussian about the rest pose. An arc on the sphere is half the rotation's angle."""
        noise = torch.randn(count, frames, 23, 3, generator=generator, device=generator.device)
        return product(self.source_scale * noise[:, :, 0], quaternions.exp(2 * noise[:, :, 1:]))

    def network_input(self, x_t: State, t: Time, hints: Tensor | None) -> Tensor:
        root, q = factors(x_t)
        return product(root / self.spread(t), _QUATERNION_GAIN * (q - _rest(q)))

    def end_point(self, output: Tensor, x_t: State, t: Time) -> State:
        root, q = factors(output)
        return product(root, unit(_rest(q) + q / _QUATERNION_GAIN))

    def log(self, x: State, y: State) -> State:
        (root, q), (root_end, q_end) = factors(x), factors(y)
        return product(root_end - root, sphere.log(q, q_end))

    def exp(self, x: State, tangent: State) -> State:
        (root, q), (root_step, q_step) = factors(x), factors(tangent)
        return product(root + root_step, sphere.exp(q, sphere.tangent_part(q, q_step)))

    def nearest(self, x: State) -> State:
        root, q = factors(x)
        return product(root, unit(q))
