"""Acting out a hold: the arms are posed for the prop, and the solve is told what must stay true."""

from dataclasses import replace
from functools import partial

import numpy as np
from jaxtyping import Float

from ....body.motion import Motion
from ....body.skeleton import UP, WRISTS
from ....pins.goals import Goals
from ....solve.conditions.condition import Limit, Task
from ....solve.extras import MakeConditions, Outset
from ..script import Script
from . import carry_poses, drinking, shooting, two_handed_poses
from .arms import with_wrist_on
from .conditions import PropClearance, SecondHand
from .grips import PALM
from .hold import Hold
from .rigid import Rigid
from .timing import Flags, HoldTiming
from .uses import Share, Use, frames_of_reloading, with_hands_exchanged

_LIFT_METRES = 0.05
"""A hand arcs this high on its way to or from a surface."""
_RISE_STEEPNESS = 2.5
"""How much sooner a hand rises to a surface than it moves over it."""
_SIDESTEP_METRES = 0.04
"""An empty hand passes this far wide of the prop, and closes on it palm first."""
_IN_PLACE_SHARE = 0.7
"""A prop that is this far on its way to a surface, the lips, the shoulder or a pin is meant to touch."""


def _by_way_of(track: Rigid, pose: Rigid, share: Share, wide: Float[np.ndarray, "frames 3"]) -> Rigid:
    """The track, taken this share of the way to a pose on a surface. It rises first, so that it clears the edge."""
    below = (pose.position[1] - track.position[:, 1]).clip(0)
    risen = 1 - (1 - share) ** _RISE_STEEPNESS
    early_rise = UP * (below * (risen - share))[:, None]
    arc = (4 * share * (1 - share))[:, None] * (_LIFT_METRES * UP + wide)
    return track.towards(pose, share).shifted(early_rise + arc)


def _carried(motion: Motion, timing: HoldTiming) -> tuple[Rigid, Share]:
    """The first wrist as it carries or wields the prop, and how much of that is not the model's own."""
    hold = timing.hold
    grips = hold.grips
    if grips.is_two_handed:
        carried = two_handed_poses.in_both_hands(motion, hold)
        swinging = timing.share_of(Use.TIP) if grips.is_upright else timing.share_of(Use.WIELD, Use.TIP)
        track = carried.towards(two_handed_poses.swung(motion, hold, carried), swinging)
        return Rigid.of_joint(motion, WRISTS[grips.prop.side]).towards(
            track, timing.unpinned
        ), timing.unpinned
    track = carry_poses.wielded(motion, hold)
    if not grips.is_upright:
        return track, np.zeros(len(motion))
    track = carry_poses.kept_upright(motion, hold).towards(track, timing.share_of(Use.TIP))
    posed = timing.share_of(Use.CARRY, Use.DRINK, Use.EAT) * timing.unpinned
    return track.towards(carry_poses.in_one_hand(motion, hold), posed), posed


def _first_wrist(motion: Motion, timing: HoldTiming, is_sipping: Flags) -> tuple[Rigid, Share]:
    """The first wrist in all of the prop's uses, and how much of that is not the model's own."""
    hold = timing.hold
    track, posed = _carried(motion, timing)
    if hold.grips.is_gun:
        reloading = timing.share_of(Use.RELOAD) * timing.unpinned
        track = track.towards(two_handed_poses.gun_across(motion, hold, is_raised=True), reloading)
    if timing.aiming.any():
        aimed = shooting.shouldered if hold.grips.is_gun else shooting.bow_held_out
        track = track.towards(aimed(motion, hold), timing.aiming)
    if is_sipping.any():
        raised = drinking.raised_share(is_sipping, motion.fps)
        tips = 1 - timing.share_of(Use.EAT)
        track = track.towards(drinking.at_the_mouth(motion, hold, is_sipping, tips), raised)
        posed = np.maximum(posed, raised)
    if hold.grips.is_two_handed:
        track = two_handed_poses.within_reach(motion, hold, track)
    return track, posed


def _with_arm_on_prop(motion: Motion, timing: HoldTiming, hand: int, holding: Rigid, posed: Share) -> Motion:
    """The motion with the first or the second hand on this track while it holds the prop, and reaching around that."""
    side = timing.hold.grips.sides[hand]
    is_held = timing.is_held
    track = Rigid.of_joint(motion, WRISTS[side]).towards(holding, is_held.astype(float))
    for resting, nearness in timing.stops:
        pose = resting @ timing.hold.wrists[hand]
        wide = -_SIDESTEP_METRES * pose.direction(PALM) * ~is_held[:, None]
        track = _by_way_of(track, pose, nearness, wide)
    on_track = with_wrist_on(motion, side, track, np.maximum(is_held * posed, timing.at_a_stop))
    is_changed = (is_held | (timing.at_a_stop > 0))[:, None] & motion.skeleton.mask(["arms"])
    return motion.patched(on_track, is_changed, np.zeros_like(is_held))


def _with_arms_on_prop(motion: Motion, timing: HoldTiming, is_sipping: Flags) -> Motion:
    hold = timing.hold
    first, posed = _first_wrist(motion, timing, is_sipping)
    motion = _with_arm_on_prop(motion, timing, 0, first, posed)
    if not hold.grips.is_two_handed:
        return motion
    displacement = first @ hold.wrists[0].inverse()
    second = displacement @ hold.wrists[1]
    if (is_reloading := frames_of_reloading(timing.script, hold, motion)).any():
        second = shooting.second_hand_reloading(motion, hold, displacement, is_reloading)
    return _with_arm_on_prop(motion, timing, 1, second, np.ones(len(motion)))


def _goals(posed: Motion, timing: HoldTiming, is_sipping: Flags) -> Goals:
    """Those that keep the prop upright, on the lips, on its aim or by the magazine, however the solve bends."""
    hold = timing.hold
    wrist = WRISTS[hold.grips.prop.side]
    is_upright = hold.grips.is_upright & (timing.share_of(Use.TIP) == 0)
    is_turned = np.zeros(posed.rotations.shape[:2], bool)
    is_turned[:, wrist] = timing.is_held & (is_upright | is_sipping | (timing.aiming == 1))
    turns = timing.wrist_goals[timing.wrist_goals.rotation_axes.any(1)]
    is_reloading = frames_of_reloading(timing.script, hold, posed) & (timing.unpinned == 1)
    is_turned[:, WRISTS] |= is_reloading[:, None]
    is_turned[turns.frame, turns.joint] = False
    goals = Goals.of_motion(posed, is_turned, np.zeros((len(posed), 3), bool), hold.label)
    is_placed = (is_sipping | is_reloading)[goals.frame, None].repeat(3, 1)
    return replace(goals, position=posed.positions[goals.frame, goals.joint], position_axes=is_placed)


def _conditions(timing: HoldTiming, is_sipping: Flags, outset: Outset) -> list[Task | Limit]:
    hold = timing.hold
    raised = drinking.raised_share(is_sipping, timing.take.fps)
    in_place = np.max([timing.at_a_stop, raised, timing.aiming, 1 - timing.unpinned], axis=0)
    conditions: list[Task | Limit] = [
        PropClearance(hold, timing.is_held & (in_place < _IN_PLACE_SHARE), outset)
    ]
    if hold.grips.is_two_handed:
        is_pinned_already = timing.frames_of(timing.wrist_goals[timing.wrist_goals.label == hold.label])
        is_reloading = frames_of_reloading(timing.script, hold, timing.take)
        conditions.append(SecondHand(hold, timing.is_held & ~is_pinned_already & ~is_reloading, outset))
    return conditions


def _has_free_hand(script: Script, hold: Hold) -> bool:
    others = [other for other in script.of_kind(Hold) if other is not hold]
    shares_the_time = any(other.frame <= hold.until and hold.frame <= other.until for other in others)
    return not (shares_the_time or hold.grips.is_two_handed)


def with_hold(
    motion: Motion, goals: Goals, script: Script, hold: Hold
) -> tuple[Motion, Goals, MakeConditions]:
    """The motion with its arms posed for the hold, and the goals and conditions that the hold adds."""
    timing = HoldTiming(hold, script, motion, goals)
    if _has_free_hand(script, hold):
        motion = with_hands_exchanged(
            motion, script, hold, timing.frames_of(goals[np.isin(goals.joint, WRISTS)])
        )
    if hold.grips.is_gun and timing.aiming.any():
        motion = shooting.with_body_behind_gun(motion, hold, timing.aiming)
    is_free_to_drink = timing.is_held & (timing.at_a_stop < _IN_PLACE_SHARE / 2) & (timing.unpinned == 1)
    is_sipping = drinking.sips(motion, hold, is_free_to_drink & timing.is_used_for(Use.DRINK, Use.EAT))
    posed = _with_arms_on_prop(motion, timing, is_sipping)
    return posed, _goals(posed, timing, is_sipping), partial(_conditions, timing, is_sipping)
