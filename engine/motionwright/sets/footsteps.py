"""`Footsteps`: both feet, frame by frame, wherever a body's way takes it over steps."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.skeleton import ANKLES, UP
from ..pins.goals import Goals

_NAME = "The steps"


@dataclass(frozen=True, eq=False)
class Footsteps:
    """Arrays have a row for each frame and a column for each foot, and count only where it `is_planned`."""

    is_planned: Bool[np.ndarray, "frames 2"]
    ankles: Float[np.ndarray, "frames 2 3"]
    rotations: Float[np.ndarray, "frames 2 4"]
    contacts: Bool[np.ndarray, "frames 2 2"]
    """Heel and toe."""
    floors: Float[np.ndarray, "frames 2"]
    """The height of the tread that each foot is on, or between those that it leaves and is bound for."""
    notes: tuple[str, ...] = ()

    @classmethod
    def none(cls, frames: int) -> Self:
        return cls(
            is_planned=np.zeros((frames, 2), bool),
            ankles=np.zeros((frames, 2, 3)),
            rotations=np.tile(quaternions.IDENTITY, (frames, 2, 1)),
            contacts=np.zeros((frames, 2, 2), bool),
            floors=np.zeros((frames, 2)),
        )

    def only(self, where: Bool[np.ndarray, "frames 2"]) -> Self:
        return replace(self, is_planned=self.is_planned & where)

    def goals(self) -> Goals:
        """What the solve is to meet."""
        frame, side = np.nonzero(self.is_planned)
        every_axis = np.ones((len(frame), 3), bool)
        return Goals(
            frame=frame,
            joint=np.take(ANKLES, side),
            position=self.ankles[frame, side],
            position_axes=every_axis,
            rotation=self.rotations[frame, side],
            rotation_axes=every_axis,
            axes_heading=np.zeros(len(frame)),
            offset=np.zeros((len(frame), 3)),
            label=np.full(len(frame), _NAME, object),
        )

    def level_goals(self) -> Goals:
        """What the model is shown: where the feet stand, as if on level ground."""
        level = replace(self, ankles=self.ankles - self.floors[..., None] * UP)
        return level.only(self.contacts.all(-1)).goals().limited_to("xyz", "")
