"""Pins, key poses and routes as the table of goals and the scene that steering and the solve read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.proportions import Offsets, with_proportions
from ..body.skeleton import ANKLES, HIPS, KNEES, PELVIS
from ..errors import InputError
from ..hands.hand_shape import HandShape
from ..pins.cue import Cue
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin, check_within
from ..sets.geometry import Meshes
from ..sets.seat import Seat
from ..sets.set import Set, as_set
from ..solve.scene import Scene
from .paths import Route, ground_of

Direction = Pin | KeyPose | Route | Cue | HandShape | Set | Seat

_SAME_BODY_METRES = 0.01
"""A pose whose legs are this near to the character's was read from the character itself."""


def check_directions(directions: Sequence[Direction]) -> None:
    for direction in directions:
        if not isinstance(direction, Direction):
            kind = type(direction).__name__
            raise InputError(f"Every pin must be a Pin, a KeyPose, a Route or the like, not a {kind}.")


def with_set(pins: Sequence[Direction] | None, meshes: Set | Meshes | None) -> list[Direction]:
    """The pins, and after them the set if there is one."""
    return [*(pins or ()), *([] if meshes is None else [as_set(meshes)])]


def _on_body(key: KeyPose, offsets: Offsets) -> KeyPose:
    """The key pose on these proportions. One from the character itself is left exactly as it is."""
    lower_body = [PELVIS, *HIPS, *KNEES, *ANKLES]
    if np.allclose(key.pose.offsets[..., lower_body, :], offsets[lower_body], atol=_SAME_BODY_METRES):
        return key
    return replace(key, pose=with_proportions(key.pose, offsets))


def goals_and_scene(
    directions: Sequence[Direction], frames: int, fps: float, offsets: Offsets, loop: bool
) -> tuple[Goals, Scene]:
    routes = [direction for direction in directions if isinstance(direction, Route)]
    pins = [
        _on_body(direction, offsets) if isinstance(direction, KeyPose) else direction
        for direction in directions
        if isinstance(direction, Pin | KeyPose)
    ]
    for route in routes:
        pins += route.pins(frames, fps, loop)
    check_within(pins, frames)
    return Goals.of(pins), ground_of(routes)
