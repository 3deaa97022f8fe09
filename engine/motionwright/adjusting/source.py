"""`Source`: a take that is about to be changed, with the goals and the ground that it must stay on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body.contacts import contacts_of
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.skeleton import HEAD
from ..directing.acting.props.results import contact_pins
from ..directing.directions import Direction, check_directions, goals_and_scene
from ..directing.terrain import ground_under
from ..finishing.finish import CAPTURED, finish
from ..finishing.fitting import Body, as_body, as_it_is
from ..pins.goals import Goals
from ..pins.look_at import LookAt
from ..pins.pin import Pin, check_within
from ..pins.prop import Prop
from ..solve.scene import Scene


def _as_pins(motion: Motion, direction: Direction) -> Sequence[Direction]:
    """What keeps a direction met in a motion that meets it. A look or a prop is kept as it was acted out."""
    if isinstance(direction, Prop):
        return contact_pins(motion, direction)
    if isinstance(direction, LookAt):
        check_within([direction], len(motion))
        faces = motion.world_rotations[direction.frame : direction.last + 1, HEAD]
        return [Pin("head", direction.frame, rotation=faces, name=direction.label)]
    return [direction]


def goals_to_hold(motion: Motion, directions: Sequence[Direction], body: Body | None) -> tuple[Goals, Scene]:
    """The goals that keep these directions met while the motion is changed, and the ground of any route."""
    check_directions(directions)
    pins = [pin for direction in directions for pin in _as_pins(motion, direction)]
    offsets = as_body(body or motion.offsets).offsets
    return goals_and_scene(pins, len(motion), motion.fps, offsets, motion.stride is not None)


@dataclass(frozen=True, eq=False)
class Source:
    motion: Motion
    """With its contacts, and with its floor at zero."""
    goals: Goals
    scene: Scene
    lift: Float[np.ndarray, " 3"]
    """What puts the motion back on its own floor, where the goals are."""
    body: Body | None
    """The rig's `Character` that the motion was read from, if there is one."""

    @classmethod
    def of(cls, motion: Motion, directions: Sequence[Direction], body: Body | None) -> Self:
        motion.check_no_gaps()
        goals, scene = goals_to_hold(motion, directions, body)
        lift = np.zeros(3)
        if scene.is_level:
            motion, lift = grounded(motion)
            scene = ground_under(motion)
        return cls(replace(motion, contacts=contacts_of(motion)), goals, scene, lift, body)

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
        goals = goals.moved(shift=-self.lift)
        finished = finish(
            changed, CAPTURED, as_it_is(changed, self.body, keeps_clear), goals, self.scene, frozen
        )
        return finished.moved(shift=self.lift)
