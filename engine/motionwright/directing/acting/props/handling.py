"""Deciding how a prop is picked up and how it is put down."""

from dataclasses import replace

import numpy as np

from ....body import quaternions
from ....body.skeleton import UP
from ....pins.pin import Pin
from .grips import PALM, Grips
from .hold import Hold
from .reaching import Reach
from .rigid import Rigid
from .stances import Options

_TURNS = 24
"""The number of headings in which a prop may be put down."""


def picked_up(grips: Grips, until: int, lying: Rigid, reach: Reach) -> tuple[Hold, list[Pin]]:
    """The hold that takes the prop from its displacement `lying`, and its pins."""
    given = grips.given_wrist
    if given is None:
        holds = [Hold.in_way(grips, way, until) for way in range(len(grips.costs))]
        costs = grips.costs
    else:
        holds = [Hold.in_way(grips, grips.nearest_way(given), until, given)]
        costs = np.zeros(1)
    wrists = [
        lying @ Rigid.stacked([hold.wrists[hand] for hold in holds]) for hand in range(len(grips.sides))
    ]
    options = Options(grips, wrists, Rigid.stacked([lying] * len(holds)), costs)
    stance = reach.stance(options, lying.point(grips.base))
    hold = replace(holds[stance.option], taken_from=lying, surfaces=(stance.surfaces,))
    return hold, reach.pins(stance, options)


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
    is_chosen = grips.prop.put_down is not None
    came_from = None if hold.taken_from is None else hold.taken_from.point(grips.base)
    spot = np.asarray(grips.prop.put_down) if is_chosen else reach.handiest_spot(came_from)

    resting = Rigid.taking(grips.base, np.zeros(3), _resting_rotation(hold))
    lowest = resting.point(np.asarray(grips.prop.triangles).reshape(-1, 3))[:, 1].min()
    turns = quaternions.yaw(np.arange(_TURNS) * 2 * np.pi / _TURNS)
    displacements = Rigid(np.tile(spot - lowest * UP, (_TURNS, 1)), turns) @ resting
    options = Options(
        grips, [displacements @ wrist for wrist in hold.wrists], displacements, np.zeros(_TURNS)
    )
    stance = reach.stance(options, spot, is_nearby=not is_chosen)
    hold = replace(hold, left_at=displacements[stance.option], surfaces=(*hold.surfaces, stance.surfaces))
    return hold, reach.pins(stance, options)
