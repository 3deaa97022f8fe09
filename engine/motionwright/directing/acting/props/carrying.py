"""Acting out a hold: the arms are posed for the prop, and the solve is told what must stay true."""

from dataclasses import replace
from functools import partial

import numpy as np
from jaxtyping import Bool, Float

from ....body import quaternions
from ....body.arrays import unit
from ....body.easing import freedom, smoothstep
from ....body.motion import Motion
from ....body.skeleton import HORIZONTAL, NECK, UP, WRISTS
from ....body.twisting import chest_headings, twisted
from ....pins.goals import Goals
from ....solve.conditions.condition import Limit, Task
from ....solve.extras import MakeConditions, Outset
from ..head_turns import bearings_of, gaze_of, with_face_turned
from ..script import Script
from . import carry_poses, drinking
from .arms import with_wrist_on
from .conditions import PropClearance, SecondHand
from .grips import OUTWARD, PALM
from .hold import Hold
from .reaching import STILL_SECONDS
from .rigid import Rigid
from .uses import Share, Use, eased, frames_of_use, steady, with_hands_exchanged

Flags = Bool[np.ndarray, " frames"]

_REACH_SECONDS = 0.65
_LIFT_METRES = 0.05
"""A hand arcs this high on its way to or from a surface."""
_SIDESTEP_METRES = 0.04
"""An empty hand passes this far wide of the prop, and closes on it palm first."""
_FREEING_SECONDS = 0.5
"""The time over which an arm goes from its carrying pose to a pin of the user's."""
_AIM_SECONDS = 0.25
_LEVEL_AIM = 0.25
"""A gaze that is less steep than this, as a sine, aims level."""
_BLADED_CHEST = np.radians(42)
"""How far a chest is turned away from its aim, which brings the second hand forward."""
_CHEEK_BEND = np.radians([28, 12])
"""Of the neck, forward and sideways."""


def _nearness(frames: int, frame: int, before: float, after: float, fps: float) -> Share:
    """1 around a frame, falling to 0 over these many frames on each side."""
    still = round(STILL_SECONDS * fps)
    offsets = np.arange(frames) - frame
    return 1 - smoothstep((abs(offsets) - still) / np.where(offsets < 0, max(before, 1), max(after, 1)))


def _by_way_of(track: Rigid, pose: Rigid, share: Share, wide: Float[np.ndarray, "frames 3"]) -> Rigid:
    """The track, taken this share of the way to a pose on a surface. It rises first, so that it clears the edge."""
    blended = track.towards(pose, share)
    below = (pose.position[1] - track.position[:, 1]).clip(0)
    risen = 1 - (1 - share) ** 2.5
    arc = (4 * share * (1 - share))[:, None]
    return blended.shifted(UP * (below * (risen - share))[:, None] + arc * (_LIFT_METRES * UP + wide))


class _Carrier:
    """One hold's way from a take to its posed arms."""

    def __init__(self, motion: Motion, goals: Goals, script: Script, hold: Hold) -> None:
        self._hold = hold
        self._script = script
        self._frames = len(motion)
        self._is_held = np.zeros(len(motion), bool)
        self._is_held[hold.frames] = True
        self._is_pinned = self._pinned_frames(goals[np.isin(goals.joint, WRISTS)])
        self._goals = goals[np.isin(goals.joint, [WRISTS[side] for side in hold.grips.sides])]
        self._stops = self._stops_on_surfaces(motion.fps)
        self._at_rest = np.max([np.zeros(len(motion)), *(share for _, share in self._stops)], axis=0)
        by_the_user = self._pinned_frames(self._goals[self._goals.label != hold.label])
        self._freedom = freedom(by_the_user[:, None], _FREEING_SECONDS * motion.fps)[:, 0]
        self._is_sipping = np.zeros(len(motion), bool)
        self._aiming = np.zeros(len(motion))
        self._is_upright = np.zeros(len(motion), bool)

    def _pinned_frames(self, goals: Goals) -> Flags:
        return np.isin(np.arange(self._frames), goals.frame)

    def _stops_on_surfaces(self, fps: float) -> list[tuple[Rigid, Share]]:
        """The prop's displacement at its pick-up and its put-down, each with how near to it every frame is."""
        hold = self._hold
        reach = _REACH_SECONDS * fps
        between = min(reach, (hold.until - hold.frame) - 2 * STILL_SECONDS * fps)
        stops = []
        if hold.taken_from is not None:
            stops.append((hold.taken_from, _nearness(self._frames, hold.frame, reach, between, fps)))
        if hold.left_at is not None:
            stops.append((hold.left_at, _nearness(self._frames, hold.until, between, reach, fps)))
        return stops

    def _during(self, motion: Motion, *uses: Use) -> Flags:
        return frames_of_use(self._script, self._hold, motion, *uses)

    def _aim(self, motion: Motion) -> Float[np.ndarray, "frames 3"]:
        gaze = unit(steady(gaze_of(motion), motion, _AIM_SECONDS))
        return unit(gaze * HORIZONTAL + UP * gaze[:, 1:2] * smoothstep(abs(gaze[:, 1:2]) / _LEVEL_AIM - 1))

    def _with_body_ready(self, motion: Motion, has_free_hand: bool) -> Motion:
        """The motion with the action in the right hand, and the chest turned for a shouldered gun."""
        grips = self._hold.grips
        if has_free_hand:
            motion = with_hands_exchanged(motion, self._script, self._hold, self._is_pinned)
        if grips.shape.kind != "rifle" or not grips.is_two_handed:
            return motion
        self._aiming = eased(self._during(motion, Use.AIM), motion) * self._is_held * (1 - self._at_rest)
        x, _, z = self._aim(motion).T
        wanted = np.arctan2(x, z) + OUTWARD[grips.prop.side] * _BLADED_CHEST
        twist = np.angle(np.exp(1j * (wanted - chest_headings(motion)))).clip(-_BLADED_CHEST, _BLADED_CHEST)
        twist = self._aiming * steady(twist, motion, _AIM_SECONDS)
        return self._with_cheek_on_stock(twisted(motion, twist, -twist))

    def _with_cheek_on_stock(self, motion: Motion) -> Motion:
        """The motion with the neck bent towards the gun, and the face still along its aim."""
        towards_gun = np.array([_CHEEK_BEND[0], 0, -OUTWARD[self._hold.grips.prop.side] * _CHEEK_BEND[1]])
        rotations = motion.rotations.copy()
        rotations[:, NECK] = quaternions.turned(rotations[:, NECK], self._aiming[:, None] * towards_gun)
        bent = replace(motion, rotations=rotations)
        return with_face_turned(bent, bearings_of(bent, gaze_of(motion)))

    def _first_wrist(self, motion: Motion) -> tuple[Rigid, Share]:
        """The track of the first wrist while it holds the prop, and how much of that is not the model's own."""
        hold = self._hold
        grips = hold.grips
        track = carry_poses.wielded(motion, hold)
        posed = np.zeros(len(motion))
        if grips.is_upright:
            tipping = eased(self._during(motion, Use.TIP), motion)
            track = carry_poses.kept_upright(motion, hold).towards(track, tipping)
            self._is_upright = tipping == 0
        if (carried := carry_poses.carried(motion, hold)) is not None:
            own_uses = (Use.TIP,) if grips.shape.kind == "rifle" else (Use.WIELD, Use.TIP, Use.AIM)
            posed = (1 - eased(self._during(motion, *own_uses), motion)) * self._freedom
            track = track.towards(carried, posed)
        if self._aiming.any():
            track = track.towards(
                carry_poses.shouldered(motion, hold, self._aim(motion)), self._aiming * self._freedom
            )

        may_drink = self._during(motion, Use.DRINK, Use.EAT) & self._is_held & (self._at_rest < 0.5)
        if may_drink.any() and grips.shape.kind == "small":
            self._is_sipping = drinking.sips(motion, hold, may_drink & (self._freedom == 1))
            tips = eased(~self._during(motion, Use.EAT), motion)
            raised = drinking.raised_share(self._is_sipping, motion.fps)
            track = track.towards(drinking.at_the_mouth(motion, hold, self._is_sipping, tips), raised)
            posed = np.maximum(posed, raised)
        return carry_poses.within_reach(motion, hold, track) if grips.is_two_handed else track, posed

    def posed(self, motion: Motion, has_free_hand: bool) -> Motion:
        """The motion with each holding arm on the prop, from its reach to its release."""
        hold = self._hold
        motion = self._with_body_ready(motion, has_free_hand)
        first, posed = self._first_wrist(motion)
        displacement = first @ hold.wrists[0].inverse()
        is_changed = self._is_held | (self._at_rest > 0)
        for side, wrist in zip(hold.grips.sides, hold.wrists, strict=True):
            track = Rigid.of_joint(motion, WRISTS[side]).towards(
                displacement @ wrist, self._is_held.astype(float)
            )
            for resting, share in self._stops:
                pose = resting @ wrist
                wide = -_SIDESTEP_METRES * pose.direction(PALM) * ~self._is_held[:, None]
                track = _by_way_of(track, pose, share, wide)
            elbow_share = self._is_held * (posed if side == hold.grips.prop.side else 1)
            on_track = with_wrist_on(motion, side, track, np.maximum(elbow_share, self._at_rest))
            motion = motion.patched(
                on_track, is_changed[:, None] & motion.skeleton.mask(["arms"]), np.zeros_like(is_changed)
            )
        return motion

    def goals(self, posed: Motion) -> Goals:
        """Those that keep the prop upright, on the lips and on its aim, however the solve bends the body."""
        wrist = WRISTS[self._hold.grips.prop.side]
        is_turned = np.zeros(posed.rotations.shape[:2], bool)
        is_turned[:, wrist] = self._is_held & (self._is_upright | self._is_sipping | (self._aiming == 1))
        turns = self._goals[self._goals.rotation_axes.any(1)]
        is_turned[turns.frame, turns.joint] = False
        goals = Goals.of_motion(posed, is_turned, np.zeros((len(posed), 3), bool), self._hold.label)
        is_placed = self._is_sipping[goals.frame, None].repeat(3, 1)
        return replace(goals, position=posed.positions[goals.frame, wrist], position_axes=is_placed)

    def conditions(self, fps: float, outset: Outset) -> list[Task | Limit]:
        hold = self._hold
        is_in_the_open = self._is_held & ~self._is_pinned_here() & (self._aiming < 0.5)
        is_in_the_open &= drinking.raised_share(self._is_sipping, fps) < 0.8
        conditions: list[Task | Limit] = [PropClearance(hold, is_in_the_open, outset)]
        if hold.grips.is_two_handed:
            own_pins = self._goals[self._goals.label == hold.label]
            conditions.append(SecondHand(hold, self._is_held & ~self._pinned_frames(own_pins), outset))
        return conditions

    def _is_pinned_here(self) -> Flags:
        return (self._at_rest > 0.7) | (self._freedom < 0.3)


def with_hold(
    motion: Motion, goals: Goals, script: Script, hold: Hold
) -> tuple[Motion, Goals, MakeConditions]:
    """The motion with its arms posed for the hold, and the goals and conditions that the hold adds."""
    others = [each for each in script.of_kind(Hold) if each is not hold]
    shares_the_time = any(other.frame <= hold.until and hold.frame <= other.until for other in others)
    carrier = _Carrier(motion, goals, script, hold)
    posed = carrier.posed(motion, has_free_hand=not (shares_the_time or hold.grips.is_two_handed))
    return posed, carrier.goals(posed), partial(carrier.conditions, motion.fps)
