"""Pins, key poses and routes as the one table of goals that steering and the solve read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.proportions import fitted
from ..body.skeleton import ANKLES, HIPS, KNEES
from ..errors import InputError
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin, check_within
from ..solve.feet import Floor
from .paths import Route, floor_of

Direction = Pin | KeyPose | Route


def check_directions(pins: Sequence[Direction]) -> None:
    if not all(isinstance(pin, Direction) for pin in pins):
        raise InputError("Every pin must be a Pin, a KeyPose or a Route.")


def _on_body(key: KeyPose, offsets: np.ndarray) -> KeyPose:
    """A pose read from the character itself is left exactly as it is."""
    limbs = [0, *HIPS, *KNEES, *ANKLES]
    same = np.allclose(key.pose.offsets[..., limbs, :], offsets[limbs], atol=0.01)
    return key if same else replace(key, pose=fitted(key.pose, offsets))


def goals_of(
    directions: Sequence[Direction], frames: int, fps: float, offsets: np.ndarray
) -> tuple[Goals, Floor]:
    directions = [_on_body(item, offsets) if isinstance(item, KeyPose) else item for item in directions]
    routes = [item for item in directions if isinstance(item, Route)]
    pins = [pin for route in routes for pin in route.pins(frames, fps)]
    pins_and_keys = [item for item in directions if not isinstance(item, Route)] + pins
    check_within(pins_and_keys, frames)
    return Goals.of(pins_and_keys), floor_of(routes)
