"""Requests for actions that only `synthesis/repertoire/` teaches, in wording that training does not have.

The list was frozen before those actions were written. Like the held-out one, it is reported only as a total.
"""

import numpy as np

from ...geometry import LEFT, RIGHT, Flags, Geometry, X, Y, Z, onsets
from .check import Check, ends_fallen, often, wrists_to_head


def _mostly(flags: Flags) -> bool:
    return bool(flags.mean() > 0.6)


def _shoulders_a_long_gun(body: Geometry) -> Flags:
    """Both hands are about as high as the shoulders, one well beyond the other."""
    high = (body.hands[..., Y] > -0.22).all(1)
    return high & (body.hand_gap > 0.27) & (body.hand_gap < 0.6)


def _feet_apart(body: Geometry) -> Flags:
    return np.linalg.norm(body.ankles[:, LEFT] - body.ankles[:, RIGHT], axis=-1) > 0.35


def _head_thrown(body: Geometry) -> np.ndarray:
    """The head's furthest move from its first place within a second and a half."""
    moves = body.first(1.5).head - body.head[0]
    return moves[np.linalg.norm(moves, axis=-1).argmax()]


def _reels(body: Geometry, axis: int, sign: int) -> bool:
    thrown = _head_thrown(body)
    return sign * thrown[axis] > max(0.12, 0.7 * np.linalg.norm(thrown)) and body.standing[-1]


def _on_the_knees(body: Geometry) -> Flags:
    return (body.knees[..., Y] < 0.17).all(1) & (body.head[:, Y] > 0.6)


def _hangs(body: Geometry) -> Flags:
    return (body.hands[..., Y] > 0.25).all(1)


def _astride(body: Geometry) -> Flags:
    knee_gap = np.linalg.norm(body.knees[:, LEFT] - body.knees[:, RIGHT], axis=-1)
    thighs_raised = (body.pelvis[:, None, Y] - body.knees[..., Y] < 0.41).all(1)
    return (knee_gap > 0.42) & thighs_raised & (body.hands[..., Z] > 0.12).all(1)


def _a_hand_at_the_head(body: Geometry) -> Flags:
    return (wrists_to_head(body) < 0.26).any(1)


WANTED = (
    # Weapons and blows
    Check(
        "a soldier keeps his carbine trained on the target",
        3,
        lambda body: _mostly(_shoulders_a_long_gun(body) & _feet_apart(body)),
    ),
    Check(
        "move up the corridor with an assault rifle on target",
        4,
        lambda body: body.path > 1.5 and _mostly(_shoulders_a_long_gun(body)),
    ),
    Check(
        "take rifle shots from down on one knee",
        4,
        lambda body: _mostly(_shoulders_a_long_gun(body) & (body.pelvis[:, Y] < 0.65)),
    ),
    Check(
        "put a fresh mag in the assault rifle",
        3,
        lambda body: _shoulders_a_long_gun(body).any() and np.ptp(body.wrists[:, LEFT, Y]) > 0.25,
    ),
    Check(
        "blast away with a handgun in each fist",
        3,
        lambda body: _mostly((body.hands[..., Z] > 0.35).all(1) & (body.hand_gap > 0.25)),
    ),
    Check(
        "a knight presses forward with a string of sword cuts",
        4,
        lambda body: body.path > 1.2 and onsets(body.hand_speed[:, RIGHT] > 3) >= 2,
    ),
    Check(
        "ram a knee into the opponent's gut",
        2,
        lambda body: body.knees[..., Y].max() > 0.9 and body.ankles[..., Y].max() < 0.8,
    ),
    Check(
        "bring a boot down on a fallen foe",
        2,
        lambda body: 0.3 < body.ankles[..., Y].max() < 0.8 and body.stays and body.head[:, Y].min() > 1.1,
    ),
    # Being hurt
    Check("a blow lands on his left side and he reels", 2, lambda body: _reels(body, X, -1)),
    Check("jolted by a shot coming from the right", 2, lambda body: _reels(body, X, 1)),
    Check("someone clubs him from the rear and he lurches", 2, lambda body: _reels(body, Z, 1)),
    Check(
        "killed, she pitches forward onto her belly",
        3,
        lambda body: ends_fallen(body) and body.chest[-1, Y] < -0.5,
    ),
    Check("keel over dead onto one side", 3, lambda body: ends_fallen(body) and abs(body.chest[-1, Y]) < 0.6),
    Check("badly hurt, he sits propped up by a wall", 4, lambda body: _mostly(body.sitting_on_floor)),
    Check(
        "spasm as the current runs through the body",
        3,
        lambda body: body.stays and _mostly(body.standing) and np.median(body.hand_speed) > 0.4,
    ),
    # Getting about
    Check("scale a tall ladder", 4, lambda body: body.travel[Y] > 0.9 and often(body.hands[:, LEFT, Y] > 0)),
    Check("make your way down the rungs", 4, lambda body: body.travel[Y] < -0.7 and body.path < 1),
    Check("dangle from a cliff edge by the fingers", 3, lambda body: _mostly(_hangs(body))),
    Check(
        "inch leftward while dangling from a ledge",
        4,
        lambda body: _mostly(_hangs(body)) and body.travel[X] > 0.4,
    ),
    Check("haul yourself onto the top of a tall wall", 4, lambda body: body.travel[Y] > 0.9),
    Check(
        "swim across the lake",
        4,
        lambda body: _mostly(body.chest[:, Y] < -0.5) and abs(np.median(body.tilt[:, Y])) < 0.3,
    ),
    Check(
        "shove a big wooden crate across the room",
        4,
        lambda body: body.travel[Z] > 0.7 and _mostly((body.wrists[..., Z] > body.head[:, None, Z]).all(1)),
    ),
    Check("a cowboy canters along in the saddle", 4, lambda body: _mostly(_astride(body))),
    Check("cruise down the highway on a chopper bike", 4, lambda body: _mostly(_astride(body))),
    Check(
        "pedal to work on a bike",
        4,
        lambda body: body.ankles[..., Y].min() > 0.1 and onsets(body.ankles[:, LEFT, Y] > 0.35) >= 2,
    ),
    Check(
        "lug a wounded comrade away on one shoulder",
        4,
        lambda body: body.path > 1.5 and _mostly(body.hands[..., Y].max(1) > -0.15),
    ),
    # Daily life
    Check(
        "chat on a mobile as you go down the street",
        4,
        lambda body: body.path > 2 and _mostly(_a_hand_at_the_head(body)),
    ),
    Check(
        "wander along, hands stuffed in the pockets",
        4,
        lambda body: body.path > 2 and body.hand_speed.mean() < 0.2 and body.hands[..., Y].max() < -0.3,
    ),
    Check(
        "have dinner at the table",
        5,
        lambda body: _mostly(body.seated) and _a_hand_at_the_head(body).any(),
    ),
    Check(
        "lounge with your back to the wall",
        4,
        lambda body: _mostly(body.standing & (body.ankles[..., Z].mean(1) > body.head[:, Z] + 0.15)),
    ),
    Check(
        "prop both elbows on the balcony rail",
        4,
        lambda body: _mostly((body.tilt[:, Z] > 0.2) & (body.wrists[..., Y] > 0.85).all(1)),
    ),
    Check(
        "do chest compressions on a casualty",
        4,
        lambda body: _mostly(_on_the_knees(body) & (body.hand_gap < 0.2)),
    ),
    Check(
        "strum some chords on an acoustic guitar",
        4,
        lambda body: _mostly((body.hand_gap > 0.4) & (body.hands[:, LEFT, Y] > -0.3)),
    ),
    # Acting
    Check(
        "say a prayer down on your knees",
        4,
        lambda body: _mostly((_on_the_knees(body) & (body.hand_gap < 0.2))[len(body) // 2 :]),
    ),
    Check(
        "crumple to the knees, overcome by grief",
        4,
        lambda body: body.standing[0] and _on_the_knees(body)[-1],
    ),
    Check(
        "winded after a race, hands braced on the thighs",
        4,
        lambda body: _mostly((body.tilt[:, Z] > 0.3) & (body.wrists[..., Y] < 0.8).all(1)) and body.stays,
    ),
    Check(
        "huddle on the ground with the arms round the shins",
        4,
        lambda body: _mostly(body.sitting_on_floor & (body.knees[..., Y] > 0.35).all(1)),
    ),
    Check("hush someone with a finger on the mouth", 3, lambda body: often(_a_hand_at_the_head(body))),
    Check(
        "block out a deafening noise with both palms",
        3,
        lambda body: often((wrists_to_head(body) < 0.26).all(1)),
    ),
    Check(
        "pay attention to a friend's story",
        5,
        lambda body: body.stays and body.head[:, Y].min() > 1.45 and np.ptp(body.head, axis=0).max() > 0.04,
    ),
)
