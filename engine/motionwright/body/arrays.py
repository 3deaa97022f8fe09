"""Lets one formula serve numpy arrays (rigs, the solve) and torch tensors (models, training)."""

from importlib import import_module
from typing import Any

import numpy as np

Array = Any
"""A numpy array or a torch tensor. Results are of the same kind as the arguments."""


def library(x: Array) -> Any:
    """The module, numpy or torch, that `x` belongs to."""
    return np if isinstance(x, np.ndarray | np.generic) else import_module("torch")


def like(values: Array, x: Array) -> Array:
    """`values` with the library, type and device of `x`."""
    if isinstance(x, np.ndarray):
        return np.asarray(values, x.dtype)
    return library(x).as_tensor(values, dtype=x.dtype).to(x.device, non_blocking=x.is_cuda)


def split(x: Array) -> list[Array]:
    """The components along the last axis."""
    return [x[..., i] for i in range(x.shape[-1])] if isinstance(x, np.ndarray) else list(x.unbind(-1))


def join(*components: Array) -> Array:
    """The components stacked along a new last axis."""
    if isinstance(components[0], np.ndarray | np.generic):  # `np.stack` takes longer to check than to copy
        joined = np.empty((*components[0].shape, len(components)), components[0].dtype)
        for index, component in enumerate(components):
            joined[..., index] = component
        return joined
    return library(components[0]).stack(components, -1)


def dot(a: Array, b: Array) -> Array:
    """The dot product over the last axis, which is kept."""
    if isinstance(a, np.ndarray):
        return np.einsum("...i,...i", a, b)[..., None]
    return (a * b).sum(-1, keepdim=True)


def cross(a: Array, b: Array) -> Array:
    ax, ay, az = split(a)
    bx, by, bz = split(b)
    return join(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def length(x: Array) -> Array:
    """The norm over the last axis, which is kept. Never zero, so quotients and gradients stay finite."""
    return (dot(x, x) + 1e-18) ** 0.5


def unit(x: Array) -> Array:
    return x / length(x)
