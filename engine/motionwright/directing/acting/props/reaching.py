"""Planning a prop's pick-up and put-down as pins, which bring the body there and steer its reach."""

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
from ....sets.set import Set
from ..script import HINT, Script
from ..whereabouts import Whereabouts
from .grips import Grips
from .shape import Vector
from .stances import Options, Stance, Start, arm_length, best_stance, body_size, shoulder_at_rest, stoop_for
from .surfaces import Surfaces, floor_around

STILL_SECONDS = 0.07
"""On each side of a pick-up or a put-down, how long the hand rests on the prop."""

_STANDING_SECONDS = 0.3
"""On each side of it, how long the body is asked to stand in its place."""
_SEATED_SHARE = 0.75
"""Of their standing height. Hips that stay lower than this are seated or kneeling, and go nowhere."""
_SEATED_SECONDS = 0.7
"""On each side of the frame."""
_SEATED_LEAN = np.radians(30)
"""A seated trunk is this upright at some time."""
_SEATED_REACH_SHARE = 1.7
"""Of an arm's length from the hips. For anything further, a seated body gets up."""
_LEVEL_METRES = 0.04
"""Toes that come this near to their rest height are on the floor at zero."""
_PUT_BACK_BONUS_METRES = 0.5
"""A prop goes back where it was, unless another spot is this much nearer."""
_FURTHEST_SPOT_METRES = 1.5
"""From the easiest place to put a thing. With no surface so near, it goes on the floor."""
_FURTHEST_SEATED_SPOT_METRES = 0.5
"""For a body that is seated, or that the user's pins keep in its place."""
_OWN_SEAT_METRES = 0.35
"""A surface this near to the hips is what the body sits on."""
_ON_THE_FLOOR_REACH_SHARE = 0.8
"""Of an arm's length ahead of the hips."""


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

    def __init__(self, grips: Grips, frame: int, script: Script, whereabouts: Whereabouts) -> None:
        self._grips = grips
        self._frame = frame
        self._frames = script.frames
        self._has_set = bool(script.of_kind(Set))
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

    @property
    def _triangles(self) -> np.ndarray:
        surfaces = self._grips.prop.surfaces
        return np.zeros((0, 3, 3)) if surfaces is None else np.asarray(surfaces)

    @property
    def _rehearsed_place(self) -> Vector:
        return self._whereabouts.rehearsal.root[self._frame] * HORIZONTAL

    def stance(self, options: Options, base: Vector, is_nearby: bool = False) -> Stance:
        """Where to stand, and which option to take, for a prop whose underside is at `base`.

        The body comes from where it was last known to be, unless the spot `is_nearby` where it was rehearsed.
        """
        arm = arm_length(self._grips.body, self._grips.sides[0])
        distance = np.linalg.norm((base - self._rehearsed_place) * HORIZONTAL)
        self._is_seated &= bool(distance < _SEATED_REACH_SHARE * arm)
        stays = self._is_led or self._is_seated
        place = self._rehearsed_place if stays or is_nearby else self._whereabouts.before(self._frame)
        ground = self._ground
        if self._has_set and not (stays or is_nearby):  # It may be on another floor than the rehearsal.
            ground = floor_around(self._triangles, base, self._size, otherwise=ground)
        surfaces = Surfaces.around(self._triangles, base * HORIZONTAL + ground * UP, self._size)
        start = Start(
            place + ground * UP, self._whereabouts.seconds_free(self._frame), self._heading if stays else None
        )
        stance = best_stance(options, start, surfaces, base[1])
        self._whereabouts.stand(self._frame, stance.place)
        return stance

    def handiest_spot(self, came_from: Vector | None) -> Vector:
        """The place for the prop's underside: where it `came_from`, on a surface, or on the floor."""
        grips = self._grips
        place = self._rehearsed_place + self._ground * UP
        radius = float(np.median(np.linalg.norm((grips.shape.points - grips.base) * HORIZONTAL, axis=1)))
        aside = np.mean([shoulder_at_rest(grips.body, side)[0] for side in grips.sides]) * LEFT
        ahead = (_ON_THE_FLOOR_REACH_SHARE * arm_length(grips.body, grips.sides[0]) + radius) * FORWARD
        on_the_floor = place + quaternions.rotate(quaternions.yaw(np.float64(self._heading)), ahead + aside)

        def metres_between(points: np.ndarray, point: Vector) -> np.ndarray:
            return np.linalg.norm((points - point) * HORIZONTAL, axis=-1) / self._size

        spots = Surfaces.around(self._triangles, place, self._size).spots(radius)
        spots = spots[metres_between(spots, place) > _OWN_SEAT_METRES]
        distances = metres_between(spots, on_the_floor)
        if came_from is not None:
            spots = np.vstack([spots, came_from])
            distances = np.append(distances, metres_between(came_from, on_the_floor) - _PUT_BACK_BONUS_METRES)
        if self._is_seated or self._is_led:
            distances[metres_between(spots, on_the_floor) > _FURTHEST_SEATED_SPOT_METRES] = np.inf
        return (
            spots[distances.argmin()]
            if distances.min(initial=np.inf) < _FURTHEST_SPOT_METRES
            else on_the_floor
        )

    def pins(self, stance: Stance, options: Options) -> list[Pin]:
        """The pins that hold the wrists as the stance's option has them, and the hints that put the body there."""
        wrists = [each[stance.option] for each in options.wrists]
        frames = self._around(STILL_SECONDS)
        pin = partial(Pin, frame=frames.start, until=frames.stop - 1, name=self._grips.prop.label)
        pins = [
            pin(JOINTS[WRISTS[side]], position=wrist.position, rotation=wrist.rotation)
            for side, wrist in zip(self._grips.sides, wrists, strict=True)
        ]
        return pins if self._is_led else pins + self._hints(stance, wrists[0].position)

    def _hints(self, stance: Stance, wrist: Vector) -> list[Pin]:
        """Hints that stand the body in its place, and bend it no further than the reach needs.

        Left to itself the model stoops to the floor for "pick up", whatever the height of the hand.
        """
        body = self._grips.body
        side = self._grips.sides[0]
        frames = self._around(_STANDING_SECONDS)
        hint = partial(Pin, frame=frames.start, until=frames.stop - 1, name=HINT)
        facing = hint("pelvis", rotation=quaternions.yaw(np.float64(stance.heading)), rotation_axes="y")
        stoop = None if self._is_seated else stoop_for(body, side, wrist - stance.place)
        if stoop is None:
            return [facing, hint("pelvis", position=stance.place, axes="xz")]
        pelvis, head = stoop
        return [
            facing,
            hint("pelvis", position=stance.place + pelvis),
            hint("head", position=stance.place + head),
        ]
