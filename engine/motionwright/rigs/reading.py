"""`Reading`: the user's choices for how a take is read. The defaults believe the file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from ..errors import InputError
from ..wire.takes import Facing, Floor, RestPose, Up


@dataclass(frozen=True)
class Reading:
    up: Up = "auto"
    floor: Floor = "auto"
    facing: Facing = "auto"
    rest_pose: RestPose = "auto"
    keep_place: bool = True
    """If false, the take is brought to the origin and faces +Z."""
    fps: float | None = None
    """The rate of a file of arrays that holds none."""
    body_model: Path | None = None
    """An SMPL-family model file, which gives the joints of the shape in a file of its parameters."""
    fit: Callable[[Any, float], Any] | None = None
    """Makes a `Motion` of joint positions and their rate, as `Engine.fit` does, in place of the plain fit."""

    def __post_init__(self) -> None:
        _check_choice("up axis", self.up, Up)
        _check_choice("floor", self.floor, Floor)
        _check_choice("facing", self.facing, Facing)
        _check_choice("rest pose", self.rest_pose, RestPose)


def _check_choice(what: str, choice: str, choices: object) -> None:
    if choice not in get_args(choices):
        raise InputError(f"The {what} must be one of {', '.join(get_args(choices))}, not {choice!r}.")


AS_SAVED = Reading()
"""Everything as the file has it."""
