"""Riemannian Motion Generation as its paper has it: the network gives a velocity, projected to the tangent space."""

from dataclasses import dataclass

from torch import Tensor

from . import sphere
from .manifold import ManifoldSpace, factors, product
from .space import State, Time


@dataclass(frozen=True)
class ManifoldVelocitySpace(ManifoldSpace):
    name = "manifold_velocity"

    def velocity(self, output: Tensor, x_t: State) -> State:
        root, q = factors(output)
        return product(self.source_scale * root, sphere.tangent_part(factors(x_t)[1], q))

    def end_point(self, output: Tensor, x_t: State, t: Time) -> State:
        return self.exp(x_t, (1 - t)[:, None, None] * self.velocity(output, x_t))
