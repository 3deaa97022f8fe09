"""Geodesics on the unit sphere, with finite gradients where two points meet."""

import torch
from jaxtyping import Float
from torch import Tensor

from ..body.arrays import dot, length, unit

Points = Float[Tensor, "*b n"]


def tangent_part(x: Points, v: Points) -> Points:
    return v - dot(x, v) * x


def exp(x: Points, tangent: Points) -> Points:
    """x cos|v| + v sin|v| / |v|."""
    angle = length(tangent)
    return unit(x * angle.cos() + tangent * (angle.sin() / angle))


def log(x: Points, y: Points, softness: float = 1e-12) -> Points:
    """The tangent at `x` towards `y`, as long as the arc. `softness` tames it near the antipode."""
    away = tangent_part(x, y)
    sine = (dot(away, away) + softness).sqrt()
    return away * (torch.atan2(sine, dot(x, y)) / sine)
