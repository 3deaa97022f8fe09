"""From a `Prop` to a `Hold`, with the pins and hand shapes that go with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from ....body.skeleton import SIDES, WRISTS
from ....errors import InputError
from ....hands.hand_shape import HandShape
from ....pins.pin import Pin
from ..script import Script
from ..whereabouts import Whereabouts
from .grips import Grips
from .handling import picked_up, put_down
from .hold import Hold
from .reaching import Reach
from .rigid import Rigid

MAX_PROPS = 100
"""In one shot. Each that is put down on a surface of its own choice costs a rehearsal."""
_SHORTEST_HOLD_SECONDS = 0.5
"""A prop that is let go of sooner than this is not lifted."""


def _last_frame(grips: Grips, script: Script) -> int:
    return script.frames[-1] if grips.prop.until is None else grips.prop.until


def check_hands_are_free(all_grips: Sequence[Grips], script: Script) -> None:
    if len(all_grips) > MAX_PROPS:
        raise InputError(f"A shot can have at most {MAX_PROPS} props, not {len(all_grips)}.")
    for first, second in combinations(all_grips, 2):
        at_once = first.prop.frame <= _last_frame(second, script) and second.prop.frame <= _last_frame(
            first, script
        )
        if at_once and (shared := set(first.sides) & set(second.sides)):
            raise InputError(
                f"{first.prop.label} and {second.prop.label} both need the {SIDES[shared.pop()]} hand at once. "
                "Put the first down earlier, or give one to the other hand."
            )


def _lying_at(grips: Grips, earlier: Sequence[Hold]) -> Rigid:
    """The prop's displacement when it is taken: none, unless an earlier hold has put the same thing elsewhere."""
    thing = grips.prop.thing
    places = [
        hold.left_at
        for hold in sorted(earlier, key=lambda hold: hold.frame)
        if thing and hold.grips.prop.thing == thing
    ]
    if places and places[-1] is None:
        raise InputError(f"{grips.prop.label} takes {thing} while it is still held. Put it down first.")
    return places[-1] if places and places[-1] else Rigid.none()


def _already_held(grips: Grips, until: int, whereabouts: Whereabouts) -> Hold:
    """A prop that is in the hand on the first frame that is made."""
    prop = grips.prop
    if prop.frame == 0 or prop.grip is not None:
        wrist = grips.wrist_in_hand
    else:
        wrist = Rigid.of_joint(whereabouts.rehearsal, WRISTS[prop.side])[prop.frame]
    return Hold.in_way(grips, grips.nearest_way(wrist), until, wrist)


def _hand_shapes(hold: Hold) -> list[HandShape]:
    grips = hold.grips
    return [
        HandShape(SIDES[side], places[hold.way].hand_shape, hold.frame, hold.until)
        for side, places in zip(grips.sides, grips.places, strict=True)
    ]


def planned_prop(
    grips: Grips, script: Script, whereabouts: Whereabouts, rehearse_with: Callable[[list[Pin]], None]
) -> tuple[Hold, list[Pin | HandShape]]:
    """The directions that stand for a prop. `rehearse_with` makes the rehearsal again with some more pins."""
    prop = grips.prop
    until = _last_frame(grips, script)
    pins: list[Pin] = []
    if prop.frame <= script.frames.start:
        hold = _already_held(grips, until, whereabouts)
    else:
        reach = Reach(grips, prop.frame, script, whereabouts)
        hold, pins = picked_up(grips, until, _lying_at(grips, script.of_kind(Hold)), reach)
    if until < script.frames[-1] or (prop.put_down is not None and until in script.frames):
        is_only_touched = pins and until - prop.frame < _SHORTEST_HOLD_SECONDS * whereabouts.rehearsal.fps
        if is_only_touched and prop.put_down is None:
            pins = [replace(pin, until=max(pin.last, until)) for pin in pins]
            return replace(hold, left_at=hold.taken_from), [*pins, *_hand_shapes(hold)]
        if pins:
            rehearse_with(pins)
        hold, last_pins = put_down(hold, Reach(grips, until, script, whereabouts))
        pins += last_pins
    return hold, [*pins, *_hand_shapes(hold)]
