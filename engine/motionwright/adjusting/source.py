"""`Source`: a take that is about to be changed, with the goals and the ground that it must stay on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body.contacts import contacts_of
from ..body.floor import grounded, sole_heights
from ..body.motion import Motion
from ..body.skeleton import HEAD
from ..directing.acting.props.results import contact_pins
from ..directing.directions import Direction, check_directions, goals_and_scene
from ..directing.terrain import ground_under
from ..finishing.finish import CAPTURED, GENERATED, Policy, finish
from ..finishing.fitting import Body, as_body, as_it_is
from ..pins.goals import Goals
from ..pins.look_at import LookAt
from ..pins.pin import Pin, check_within
from ..pins.prop import Prop
from ..repair.cycles import Unrolled
from ..solve.scene import Scene

_NO_GROUND = Scene(np.array([[0.0, -1e6, 0.0]]))
"""For a body on a ladder or the like. Its feet keep their own paths, and are not planted anew."""
_STILL_SPEED = 0.03
"""Metres a second. A planted foot is slower, even with few keys."""
_PLANTED_SHARE = 0.6
"""A motion whose feet are that still on this share of their contacts has been planted."""
_SUNK_LIMB_METRES = 0.015
"""A motion with a knee, an elbow or a wrist lower than this is believed wherever its limbs go."""
_OFF_GROUND_METRES = 0.06
"""A sole that is further into a ground, or is planted further above it, does not stand on that ground."""


def _own_contacts(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    """Its contacts. If it has been planted already, a foot that pivots or drags a little is meant to."""
    if motion.contacts is not None or len(motion) == 1:
        return contacts_of(motion)
    found = contacts_of(motion)
    steps = np.diff(motion.positions[:, motion.skeleton.contact_joints], axis=0)
    is_still = np.linalg.norm(steps, axis=-1) * motion.fps < _STILL_SPEED
    planted = found & (np.pad(is_still, ((1, 0), (0, 0))) | np.pad(is_still, ((0, 1), (0, 0))))
    return planted if planted.sum() >= _PLANTED_SHARE * found.sum() else found


def _is_on(scene: Scene, motion: Motion) -> bool:
    heights = sole_heights(motion) - scene.height(motion.positions[:, motion.skeleton.contact_joints])
    lower_of_foot = heights.reshape(len(motion), 2, 2).min(-1).repeat(2, axis=1)
    is_planted_in_air = contacts_of(motion) & (lower_of_foot > _OFF_GROUND_METRES)
    return bool(heights.min() > -_OFF_GROUND_METRES and not is_planted_in_air.any())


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
        motion = replace(motion, contacts=_own_contacts(motion))
        is_on_ground = _is_on(scene, Unrolled(motion).motion)
        return cls(motion, goals, scene if is_on_ground else _NO_GROUND, lift, body)

    @property
    def _policy(self) -> Policy:
        """Limbs that were out of the ground are kept out of it."""
        skeleton = self.motion.skeleton
        limbs = self.motion.positions[:, skeleton.knees + skeleton.elbows + skeleton.wrists]
        is_sunk = (limbs[..., 1] - self.scene.height(limbs)).min() < _SUNK_LIMB_METRES
        return CAPTURED if is_sunk else GENERATED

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
            changed,
            self._policy,
            as_it_is(changed, self.body, keeps_clear),
            goals,
            self.scene,
            frozen,
            plant=self.scene is not _NO_GROUND,
        )
        return finished.moved(shift=self.lift)
