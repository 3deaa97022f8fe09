"""`Source`: a take that is about to be changed, with the goals and the ground that it must stay on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body.contacts import contacts_of
from ..body.floor import grounded
from ..body.motion import Motion
from ..directing.directions import Direction, check_directions, goals_and_scene
from ..directing.terrain import ground_under
from ..finishing.finish import CAPTURED, finish
from ..finishing.fitting import Body, as_body, as_it_is
from ..pins.goals import Goals
from ..solve.scene import Scene


@dataclass(frozen=True, eq=False)
class Source:
    motion: Motion
    """With its contacts, and with its floor at zero."""
    goals: Goals
    scene: Scene
    lift: Float[np.ndarray, " 3"]
    """What puts the motion and the goals back on their own floor."""
    body: Body | None
    """The rig's `Character` that the motion was read from, if there is one."""

    @classmethod
    def of(cls, motion: Motion, directions: Sequence[Direction], body: Body | None) -> Self:
        check_directions(directions)
        motion.check_no_gaps()
        offsets = as_body(body or motion.offsets).offsets
        goals, scene = goals_and_scene(
            directions, len(motion), motion.fps, offsets, motion.stride is not None
        )
        lift = np.zeros(3)
        if scene.is_level:
            motion, lift = grounded(motion)
            scene = ground_under(motion)
        return cls(replace(motion, contacts=contacts_of(motion)), goals.moved(shift=-lift), scene, lift, body)

    def finished(
        self,
        changed: Motion,
        goals: Goals,
        frozen: Bool[np.ndarray, "frames joints"],
        keeps_clear: bool = True,
    ) -> Motion:
        """The changed motion on these goals, with its feet planted, and back on its own floor.

        If it `keeps_clear`, its arms are also taken out of the body's mesh.
        """
        finished = finish(
            changed, CAPTURED, as_it_is(changed, self.body, keeps_clear), goals, self.scene, frozen
        )
        return finished.moved(shift=self.lift)
