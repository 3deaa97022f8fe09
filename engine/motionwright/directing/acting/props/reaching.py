"""Planning a prop's pick-up and put-down as pins, which bring the body there and steer its reach."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....body import quaternions
from ....body.arrays import unit
from ....body.motion import Motion
from ....body.skeleton import (
    FORWARD,
    HORIZONTAL,
    JOINTS,
    LEFT,
    NECK,
    PELVIS,
    UP,
    WRISTS,
)
from ....pins.pin import Pin
from ..script import HINT
from ..whereabouts import Whereabouts
from .grips import PALM, Grips
from .hold import Hold
from .rigid import Rigid
from .shape import Vector
from .stances import Stance, arm_length, best_stance, body_size, heights_for_reach, shoulder_at_rest
from .surfaces import Surfaces

STILL_SECONDS = 0.07
"""On each side of a pick-up or a put-down, how long the hand rests on the prop."""

_STANDING_SECONDS = 0.3
"""On each side of it, how long the body is asked to stand in its place."""
_SEATED_SHARE = 0.75
"""Of their standing height. Hips that stay lower than this are seated or kneeling, and go nowhere."""
_SEATED_SECONDS = 0.7
_SEATED_LEAN = np.radians(30)
_LEVEL_METRES = 0.04
"""Toes that come this near to their rest height are on the floor at zero."""
_TURNS = 24
"""The number of headings in which a prop may be put down."""
_PUT_BACK_BONUS_METRES = 0.5
"""A prop goes back where it was, unless another spot is this much nearer."""
_FURTHEST_SPOT_METRES = 1.5
"""From the easiest place to put a thing. With no surface so near, it goes on the floor."""
_FURTHEST_SEATED_SPOT_METRES = 0.6
_OWN_SEAT_METRES = 0.35


def _ground_under(rehearsal: Motion, frame: int) -> float:
    """The height of the ground, from the lowest that a toe comes within half a second."""
    margin = round(rehearsal.fps / 2)
    toes = rehearsal.skeleton.toes
    lowest = rehearsal.positions[max(frame - margin, 0) : frame + margin + 1, toes, 1].min()
    height = float(lowest - rehearsal.rest_positions[toes, 1].min())
    return height if abs(height) > _LEVEL_METRES else 0.0


def _is_seated(clip: Motion, ground: float) -> bool:
    """Whether the hips stay low under an upright trunk. One that is bent over them is only stooping."""
    trunks = unit(clip.positions[:, NECK] - clip.positions[:, PELVIS])
    is_low = clip.root[:, 1].max() - ground < _SEATED_SHARE * clip.rest_positions[PELVIS, 1]
    return bool(is_low and trunks[:, 1].max() > np.cos(_SEATED_LEAN))


class Reach:
    """The body about to reach for something on one frame."""

    def __init__(self, grips: Grips, frame: int, frames: range, whereabouts: Whereabouts) -> None:
        self._grips = grips
        self._frame = frame
        self._frames = frames
        self._whereabouts = whereabouts
        rehearsal = whereabouts.rehearsal
        self._fps = rehearsal.fps
        self._ground = _ground_under(rehearsal, frame)
        self._is_seated = _is_seated(rehearsal[self._around(_SEATED_SECONDS)], self._ground)
        self._size = body_size(grips.body)
        self._is_led = whereabouts.is_led_at(frame)
        self._heading = float(rehearsal.headings[frame])

    def _around(self, seconds: float) -> slice:
        margin = round(seconds * self._fps)
        return slice(
            max(self._frame - margin, self._frames.start), min(self._frame + margin + 1, self._frames.stop)
        )

    def _surfaces_around(self, point: Vector) -> Surfaces:
        surfaces = self._grips.prop.surfaces
        return Surfaces.around(
            None if surfaces is None else np.asarray(surfaces),
            point * HORIZONTAL + self._ground * UP,
            self._size,
        )

    def stance(
        self, wrists: list[Rigid], costs: np.ndarray, base: Vector, start: Vector | None = None
    ) -> Stance:
        """Where to stand, and which of the poses to reach, for a prop whose underside is at `base`."""
        stays = self._is_led or (self._is_seated and start is not None)
        start = self._whereabouts.before(self._frame) if start is None else start
        stance = best_stance(
            wrists,
            costs,
            self._grips.sides,
            self._grips.body,
            start + self._ground * UP,
            self._heading if stays else None,
            self._surfaces_around(base),
            base[1],
        )
        self._whereabouts.stand(self._frame, stance.place)
        return stance

    def rehearsed_place(self) -> Vector:
        return self._whereabouts.rehearsal.root[self._frame] * HORIZONTAL

    def spot(self, came_from: Vector | None) -> Vector:
        """The handiest place for the prop's underside: where it `came_from`, on a surface, or on the floor."""
        grips = self._grips
        body = grips.body
        place = self.rehearsed_place()
        radius = np.median(np.linalg.norm((grips.shape.points - grips.base) * HORIZONTAL, axis=1))
        aside = np.mean([shoulder_at_rest(body, side)[0] for side in grips.sides]) * LEFT
        ahead = (0.8 * arm_length(body, grips.sides[0]) + radius) * FORWARD
        easiest = place + quaternions.rotate(quaternions.yaw(np.float64(self._heading)), ahead + aside)

        spots = self._surfaces_around(place).spots(float(radius))
        spots = spots[np.linalg.norm((spots - place) * HORIZONTAL, axis=1) > _OWN_SEAT_METRES * self._size]
        distances = np.linalg.norm((spots - easiest) * HORIZONTAL, axis=1)
        if came_from is not None:
            spots = np.vstack([spots, came_from])
            distances = np.append(
                distances, np.linalg.norm((came_from - easiest) * HORIZONTAL) - _PUT_BACK_BONUS_METRES
            )
        stays = self._is_seated or self._is_led
        if len(spots) and distances.min() / self._size < (
            _FURTHEST_SEATED_SPOT_METRES if stays else _FURTHEST_SPOT_METRES
        ):
            return spots[distances.argmin()]
        return easiest + self._ground * UP

    def pins(self, stance: Stance, wrists: list[Rigid]) -> list[Pin]:
        """The pins that hold the wrists in these poses, and the hints that put the body in its stance."""
        grips = self._grips
        still = self._around(STILL_SECONDS)
        pins = [
            Pin(
                JOINTS[WRISTS[side]],
                still.start,
                wrist.position,
                wrist.rotation,
                still.stop - 1,
                name=grips.prop.label,
            )
            for side, wrist in zip(grips.sides, wrists, strict=True)
        ]
        if self._is_led:
            return pins
        return pins + self._hints(stance, wrists[0].position)

    def _hints(self, stance: Stance, wrist: Vector) -> list[Pin]:
        """Hints that stand the body in its place, and bend it no further than the reach needs.

        Left to itself the model stoops to the floor for "pick up", whatever the height of the hand.
        """
        body = self._grips.body
        side = self._grips.sides[0]
        frames = self._around(_STANDING_SECONDS)
        hint = partial(Pin, frame=frames.start, until=frames.stop - 1, name=HINT)
        hints = [
            hint("pelvis", position=stance.place, axes="xz"),
            hint("pelvis", rotation=quaternions.yaw(np.float64(stance.heading)), rotation_axes="y"),
        ]
        heights = None if self._is_seated else heights_for_reach(body, side, wrist - stance.place)
        for joint, height in (heights or {}).items():
            hints.append(hint(joint, position=(self._ground + height) * UP, axes="y"))
        return hints


def picked_up(grips: Grips, until: int, lying: Rigid, reach: Reach) -> tuple[Hold, list[Pin]]:
    """The hold that takes the prop from its displacement `lying`, and its pins."""
    if wrist := grips.given_wrist:
        hold = Hold.in_way(grips, grips.nearest_way(wrist), until, wrist)
        wrists = [lying @ each for each in hold.wrists]
        stance = reach.stance([each[None] for each in wrists], np.zeros(1), lying.point(grips.base))
        return replace(hold, taken_from=lying), reach.pins(stance, wrists)
    options = [lying @ wrists for wrists in grips.wrists]
    stance = reach.stance(options, grips.costs, lying.point(grips.base))
    hold = replace(Hold.in_way(grips, stance.option, until), taken_from=lying)
    return hold, reach.pins(stance, [option[stance.option] for option in options])


def _resting_rotation(hold: Hold) -> np.ndarray:
    """How the prop is turned when it rests: as it lay or, for a long thing that never did, flat under the palm."""
    if hold.taken_from is not None:
        return hold.taken_from.rotation
    if hold.grips.is_upright:
        return quaternions.IDENTITY
    return quaternions.between(hold.wrists[0].direction(PALM), -UP)


def put_down(hold: Hold, reach: Reach) -> tuple[Hold, list[Pin]]:
    """The hold that ends with the prop at rest on its spot, and the pins for that."""
    grips = hold.grips
    resting = Rigid.taking(grips.base, np.zeros(3), _resting_rotation(hold))
    lowest = resting.point(np.asarray(grips.prop.triangles).reshape(-1, 3))[:, 1].min()
    if grips.prop.put_down is None:
        spot = reach.spot(hold.taken_from and hold.taken_from.point(grips.base))
        start = reach.rehearsed_place()
    else:
        spot = np.asarray(grips.prop.put_down)
        start = None

    turns = quaternions.yaw(np.arange(_TURNS) * 2 * np.pi / _TURNS)
    displacements = Rigid(np.tile(spot - lowest * UP, (_TURNS, 1)), turns) @ resting
    options = [displacements @ wrist for wrist in hold.wrists]
    stance = reach.stance(options, np.zeros(_TURNS), spot, start)
    pins = reach.pins(stance, [option[stance.option] for option in options])
    return replace(hold, left_at=displacements[stance.option]), pins
