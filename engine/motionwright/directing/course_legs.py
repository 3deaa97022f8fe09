"""One block's leg of the course: a route for a gait, headings for a turn, or footprints for counted steps."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from jaxtyping import Float, Int

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.skeleton import FORWARD, HORIZONTAL
from ..pins.pin import Pin
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from ..words.clauses import first_clause
from ..words.directions import side_of, turning_prompt
from ..words.sentences import sentence_of
from ..words.verbs import Kind
from .blocks import Block
from .directions import Direction
from .footprints import footprints
from .paths import Route
from .rests import Rests, ease_seconds
from .step_seconds import speed_of, travels_steadily

Point = Float[np.ndarray, " 3"]

_STANDING_FAMILIES = ("stand", "stop", "wave", "salute", "clap", "nod", "point", "shrug")
_ARC_DEGREES = 15
"""Between the points of a curved route."""
_FREE_TURN_DEGREES = 100
"""A turn of up to this much is pinned only at its ends."""
_PINNED_TURN_DEGREES = 45
"""Between the headings of a larger one, so that the model goes round the right way and only once."""
_SETTLING_SECONDS = 0.25
"""A turn is complete this long before its block ends."""
_SMALLEST_FREE_TURN = np.radians(60)
"""A trial clip that ends turned by less has only shifted its stance."""
_SHORTEST_METRES = 0.03
"""A route must be longer."""
_NOTED_SHARE = 0.03
"""A speed that is off by more than this is not as asked."""
_TRIALS_KEPT = 32


@dataclass(frozen=True, eq=False)
class Standing:
    place: Point
    heading: float
    """Radians to the left of +Z."""

    def ahead(self, metres: float, bearing: float = 0.0) -> Point:
        """The place this far away, at this many radians to the left of the heading."""
        return self.place + metres * quaternions.rotate(
            quaternions.yaw(np.float64(self.heading + bearing)), FORWARD
        )


@dataclass(frozen=True)
class Span:
    """A block's first and last frame on the course."""

    start: int
    end: int
    fps: float
    rests: Rests
    fills_a_loop: bool

    @property
    def seconds(self) -> float:
        """A loop arrives on the first frame of its next cycle."""
        return (self.end - self.start + self.fills_a_loop) / self.fps


@dataclass(frozen=True, eq=False)
class Leg:
    block: Block
    directions: list[Direction]
    points: Float[np.ndarray, "points 3"]
    """Evenly spaced along the way."""
    heading: float
    """At the end."""

    @property
    def end(self) -> Standing:
        return Standing(self.points[-1], self.heading)

    def places_at(self, frames: Int[np.ndarray, " n"], span: Span) -> Float[np.ndarray, "n 3"]:
        """About where the body is on these frames."""
        point_frames = np.linspace(span.start, span.end, len(self.points))
        return np.column_stack([np.interp(frames, point_frames, values) for values in self.points.T])


def _name(block: Block) -> str:
    return f'"{sentence_of(block)}"'


def _pelvis_pin(frame: int, place: Point | None, heading: float, name: str) -> Pin:
    return Pin(
        "pelvis", frame, place, quaternions.yaw(np.float64(heading)), axes="xz", rotation_axes="y", name=name
    )


def _arc(start: Standing, metres: float, bearing: float, turn: float) -> Float[np.ndarray, "points 3"]:
    """Points along a way that turns evenly by `turn` radians."""
    shares = np.linspace(0, 1, int(np.degrees(abs(turn)) / _ARC_DEGREES) + 2)
    chords = metres * shares * np.sinc(turn * shares / (2 * np.pi))
    return np.array(
        [start.ahead(chord, bearing + turn * share / 2) for chord, share in zip(chords, shares, strict=True)]
    )


def _with_note_on_speed(block: Block, speed: float) -> Block:
    if not (block.metres and block.speed) or abs(speed / block.speed - 1) <= _NOTED_SHARE:
        return block
    note = f"{_name(block)} goes at {speed * block.stature:.3g} m/s, to cover its distance in the time that it has."
    return replace(block, notes=(*block.notes, note))


def _steady_leg(block: Block, span: Span, start: Standing, model: TextModel) -> Leg:
    speed = speed_of(block, model)
    ease = min(ease_seconds(speed), span.seconds / 2)
    seconds_at_full_speed = span.seconds - sum(span.rests) * ease / 2
    metres = max(block.metres or speed * seconds_at_full_speed, _SHORTEST_METRES)
    bearing, turn = np.radians([block.bearing or 0, block.degrees or 0])
    points = _arc(start, metres, bearing, turn)

    # Headings would take the sway out of the hips, so a plain walk forward has one only where it stops.
    headings = (
        np.degrees(start.heading + np.linspace(0, turn, len(points))).tolist() if bearing or turn else None
    )
    route = Route(
        points,
        headings=headings,
        start=span.start,
        end=span.end,
        name=_name(block),
        ease_in=ease if span.rests.at_start else 0,
        ease_out=ease if span.rests.at_end else 0,
        end_paces=(1 - span.rests.at_start, 1 - span.rests.at_end),
    )
    noted = _with_note_on_speed(block, metres / seconds_at_full_speed)
    directions: list[Direction] = [route]
    if headings is None and span.rests.at_end == 1:
        directions.append(_pelvis_pin(span.end, None, start.heading, _name(block)))
    return Leg(noted, directions, points, start.heading + turn)


def _footstep_leg(block: Block, span: Span, start: Standing) -> Leg:
    assert block.footsteps is not None
    bearing = float(np.radians(block.bearing or 0))
    pins, metres = footprints(
        block.footsteps, block.metres, bearing, range(span.start, span.end + 1), _name(block)
    )
    spin = quaternions.yaw(np.float64(start.heading))
    placed = [
        replace(pin, position=start.place + quaternions.rotate(spin, np.asarray(pin.position)))
        for pin in pins
    ]
    end = start.ahead(metres, bearing)
    ends = [
        _pelvis_pin(span.start, start.place, start.heading, _name(block)),
        _pelvis_pin(span.end, end, start.heading, _name(block)),
    ]
    return Leg(block, [*ends, *placed], np.array([start.place, end]), start.heading)


def _turning_leg(block: Block, span: Span, start: Standing) -> Leg:
    """A turn on the spot. Its prompt follows its degrees, which the user may have corrected."""
    assert block.degrees is not None
    turn = np.radians(block.degrees)
    turned_by = max(span.end - round(_SETTLING_SECONDS * span.fps), span.start + 1)
    frames = np.arange(span.start, turned_by + 1)
    shares = (smoothstep(np.linspace(0, 1, len(frames))) + np.linspace(0, 1, len(frames))) / 2
    is_small = abs(block.degrees) <= _FREE_TURN_DEGREES
    pieces = 1 if is_small else int(np.ceil(abs(block.degrees) / _PINNED_TURN_DEGREES))
    on_the_way = np.unique(np.searchsorted(shares, np.arange(1, pieces) / pieces))

    name = _name(block)
    pins = [_pelvis_pin(span.start, start.place, start.heading, name)]
    pins += [
        _pelvis_pin(int(frames[index]), None, start.heading + turn * shares[index], name)
        for index in on_the_way
    ]
    pins.append(_pelvis_pin(span.end, start.place, start.heading + turn, name))
    if len(on_the_way) < pieces - 1:
        block = replace(block, notes=(*block.notes, f"{name} has too few frames to go all the way round."))
    if side_of(set(block.prompt.split())) != np.sign(turn):
        prompt = turning_prompt(float(np.degrees(turn)))
        block = replace(block, prompt=prompt, reading=prompt)
    return Leg(block, list(pins), np.array([start.place, start.place]), start.heading + turn)


def _leg_in_one_go(block: Block, span: Span, start: Standing) -> Leg:
    """A jump or a roll: only its ends are fixed, and the model times the rest."""
    metres = block.metres or (block.speed or 0) * span.seconds
    end = start.ahead(metres, np.radians(block.bearing or 0))
    heading = start.heading + np.radians(block.degrees or 0)
    pins = [
        _pelvis_pin(span.start, start.place, start.heading, _name(block)),
        _pelvis_pin(span.end, end, heading, _name(block)),
    ]
    return Leg(block, list(pins), np.array([start.place, end]), heading)


def leg_of(block: Block, span: Span, start: Standing, model: TextModel) -> Leg | None:
    """The block's leg, unless its way is left to the model."""
    travels = block.bearing is not None or block.metres or block.speed or block.pace
    if block.footsteps:
        return _footstep_leg(block, span, start)
    if travels and travels_steadily(block) and (block.metres or np.inf) > _SHORTEST_METRES:
        return _steady_leg(block, span, start, model)
    if block.degrees and not travels and first_clause(block.prompt).kind is Kind.TURN:
        return _turning_leg(block, span, start)
    if block.metres or block.speed or block.degrees:
        return _leg_in_one_go(block, span, start)
    return None


def staying_put(block: Block, span: Span, start: Standing) -> list[Pin]:
    """A pin that keeps a standing block where the course has brought the body, which would drift on a little."""
    clause = first_clause(block.prompt)
    if clause.family not in _STANDING_FAMILIES:
        return []
    return [_pelvis_pin(span.end, start.place, start.heading, _name(block))] if span.end > span.start else []


@lru_cache(_TRIALS_KEPT)
def _trial_end(model: TextModel, prompt: str, frames: int) -> Standing:
    """Where one trial clip ends, which is the same whatever the shot's seed."""
    (trial,) = sample(model, [prompt], frames, [0])
    trial = trial.at_origin()
    turn = float(trial.headings[-1])
    return Standing(trial.root[-1] * HORIZONTAL, turn if abs(turn) > _SMALLEST_FREE_TURN else 0.0)


def free_end(block: Block, start: Standing, model: TextModel) -> Standing:
    """About where a block ends that is left to the model. The next leg's first pin holds it to that."""
    seconds = block.seconds or 0
    tried_seconds = float(np.clip(seconds, 1, model.spec.longest_seconds))
    trial = _trial_end(model, block.prompt, model.frames(tried_seconds))
    way = quaternions.rotate(quaternions.yaw(np.float64(start.heading)), trial.place)
    return Standing(start.place + way * seconds / tried_seconds, start.heading + trial.heading)
