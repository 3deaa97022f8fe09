"""A gait's feet as curves that belong to no direction: when each is down, and its swing, lift and pitch.

Arrays have a row for each frame of one cycle, and a column for the left foot and the right.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import runs, smoothstep
from ..body.floor import sole_heights
from ..body.motion import Motion
from ..body.resampling import resample_loop
from ..body.skeleton import FORWARD, HORIZONTAL, LEFT, UP

ByFoot = Float[np.ndarray, "frames 2"]

SIDE_SIGNS = np.array([1.0, -1.0])
"""Of the left foot and the right."""

_LEAST_TRACK_METRES = 0.125
"""From the left foot's line to the right's. The model's runners tread on one line, and brush their calves."""
_FINE_FRAMES = 120
"""A cycle is resampled to this many frames to find when the feet land and leave."""
_PLANTED_SPEED_SHARE = 0.4
"""Of the body's speed. A heel or toe that is slower, and low, bears weight."""
_PLANTED_HEIGHT_METRES = 0.045
"""Over the lowest that any foot comes."""
_LONGEST_FLICKER_SHARE = 0.1
"""Of a cycle. A shorter break in a stance is no step."""
_STANCE_SHARES = (0.2, 0.72)
"""The least and the most of a cycle for which a foot is down: a sprint's, and a creep's."""
_TOE_CLEARANCE_METRES = 0.035
"""In the middle of a swing."""
_FLAT_WITHIN = np.radians(2)
"""A foot that is pitched less is flat. Closing the loop leaves this much."""
_MOST_TOE_OUT = np.radians(35)
"""A foot that is turned further would twist the knee once the hips turn too."""

WALKING_STANCE_SHARE = 0.48
"""Of a cycle. Feet that are down for less leave the body in flight."""
_FULL_FLIGHT_SHARE = 0.12
"""Feet that are down for this much less still are a runner's."""
_WALKING_RAMP_SHARE = 0.25
"""Of a direct swing, spent in speeding up and again in slowing down."""
_RUNNING_RAMP_SHARE = 0.15
"""About two frames at 30 a second. Less is seen as a jerk."""
_MID_SWING_SLOWING = 0.35
"""The share of its speed that a runner's foot loses while the other is down."""


@dataclass(frozen=True)
class Footwork:
    since_landing: ByFoot
    """The share of a cycle since the foot last landed."""
    stance_share: Float[np.ndarray, " 2"]
    """Of a cycle, from the first frame on which the foot is down to the last."""
    progress: ByFoot
    """The share of a stride by which the foot has moved on from its last foothold."""
    lift: ByFoot
    """The height of the foot's lowest part."""
    pitch: ByFoot
    """Radians, with the toes up positive."""
    swerve: ByFoot
    """Metres to the left of the straight way between two footholds. It is never towards the other foot."""
    footholds: Float[np.ndarray, "2 3"]
    """Each ankle's place on the floor from under the pelvis, halfway through its stance."""
    toe_out: Float[np.ndarray, " 2"]
    """Radians to the left."""

    @property
    def swing(self) -> ByFoot:
        """The share of its swing that each foot has behind it, which is 0 while it is down."""
        return ((self.since_landing - self.stance_share) / (1 - self.stance_share)).clip(0)

    @property
    def is_down(self) -> Bool[np.ndarray, "frames 2"]:
        return self.swing == 0

    @classmethod
    def of(cls, loop: Motion, landings: np.ndarray, stance_frames: np.ndarray) -> Self:
        """The footwork of a loop along +Z, whose feet land on these frames and stay for so many more."""
        assert loop.stride is not None
        frames = len(loop)
        frames_since_landing = (np.arange(frames)[:, None] - landings) % frames
        is_down = frames_since_landing <= stance_frames
        swing = ((frames_since_landing - stance_frames) / (frames - stance_frames)).clip(0)
        toe_out, pitch = _foot_angles(loop, is_down)

        # Measured from the even line of travel, a foot's places repeat with each cycle.
        line = np.arange(frames)[:, None, None] / frames * loop.stride
        from_line = _flat_ankles(loop, toe_out, pitch) - line
        since_landing = frames_since_landing / frames
        places = from_line + since_landing[..., None] * loop.stride
        at_landing = np.array([places[is_down[:, side], side].mean(0) for side in range(2)])
        moved = places - at_landing
        sides = np.arange(2)
        at_leaving = moved[(landings + stance_frames) % frames, sides]
        short_of_landing = moved[landings % frames, sides]
        moved -= at_leaving + swing[..., None] * (short_of_landing - at_leaving)
        moved[is_down] = 0

        stance_share = stance_frames / frames
        footholds = (at_landing - stance_share[:, None] / 2 * loop.stride) * HORIZONTAL
        too_narrow = max(_LEAST_TRACK_METRES - (footholds[0, 0] - footholds[1, 0]), 0)
        return cls(
            since_landing=since_landing,
            stance_share=stance_share,
            progress=moved[..., 2] / loop.stride[2],
            lift=np.maximum(moved[..., 1], _TOE_CLEARANCE_METRES * np.sin(np.pi * swing)),
            pitch=pitch,
            swerve=SIDE_SIGNS * (SIDE_SIGNS * moved[..., 0]).clip(0),
            footholds=footholds + too_narrow / 2 * SIDE_SIGNS[:, None] * LEFT,
            toe_out=toe_out,
        )

    def evened(self, share: float, sideways: float) -> Self:
        """The footwork with this share of its style given up for a swing that goes directly to the next foothold.

        `sideways` goes from 0, for travel along the way that the body faces, to 1 for travel across it.
        """
        direct = _direct_progress(self.swing, float(self.stance_share.mean()), sideways)
        return replace(
            self, progress=self.progress + share * (direct - self.progress), swerve=(1 - share) * self.swerve
        )


def _direct_progress(swing: ByFoot, stance_share: float, sideways: float) -> ByFoot:
    """From 0 to 1 over a swing, with a ramp at each end.

    A runner's foot does most of its travel while the body is in flight, and least while the other foot is down. That
    keeps the feet from spreading, which matters once they spread sideways.
    """
    running = sideways * np.clip((WALKING_STANCE_SHARE - stance_share) / _FULL_FLIGHT_SHARE, 0, 1)
    ramp = _WALKING_RAMP_SHARE + running * (_RUNNING_RAMP_SHARE - _WALKING_RAMP_SHARE)
    fine = np.linspace(0, 1, _FINE_FRAMES)
    speeds = smoothstep(np.minimum(fine, 1 - fine) / ramp) * (
        1 - running * _MID_SWING_SLOWING * np.sin(np.pi * fine) ** 2
    )
    distances = np.r_[0, (speeds[1:] + speeds[:-1]).cumsum()]
    return np.interp(swing, fine, distances / distances[-1])


def foot_rotations(toe_out: np.ndarray, pitch: ByFoot) -> Float[np.ndarray, "frames 2 4"]:
    return quaternions.multiply(quaternions.yaw(toe_out), quaternions.exp(-pitch[..., None] * LEFT))


def roll_of_ankles(motion: Motion, toe_out: np.ndarray, pitch: ByFoot) -> Float[np.ndarray, "frames 2 3"]:
    """How far each ankle is from where it would be on a flat foot. A heel rises about the ball of the foot."""
    to_toes = motion.offsets[motion.skeleton.toes]
    flat = quaternions.rotate(quaternions.yaw(toe_out), to_toes)
    return flat - quaternions.rotate(foot_rotations(toe_out, np.minimum(pitch, 0)), to_toes)


def _flat_ankles(loop: Motion, toe_out: np.ndarray, pitch: ByFoot) -> Float[np.ndarray, "frames 2 3"]:
    return loop.positions[:, loop.skeleton.ankles] - roll_of_ankles(loop, toe_out, pitch)


def _foot_angles(loop: Motion, is_down: Bool[np.ndarray, "frames 2"]) -> tuple[np.ndarray, ByFoot]:
    """Each foot's turn to the left while it is down, and its pitch on each frame."""
    feet = loop.world_rotations[:, loop.skeleton.ankles]
    toe_out = np.average(quaternions.heading(feet), axis=0, weights=is_down).clip(
        -_MOST_TOE_OUT, _MOST_TOE_OUT
    )
    ahead = quaternions.rotate(quaternions.yaw(-toe_out), quaternions.rotate(feet, FORWARD))
    pitch = np.arctan2(ahead @ UP, ahead @ FORWARD)
    return toe_out, pitch * smoothstep(abs(pitch) / _FLAT_WITHIN - 1)


def stances_of(loop: Motion) -> tuple[Float[np.ndarray, " 2"], Float[np.ndarray, " 2"]]:
    """The phase at which each foot of a loop lands, and the share of the cycle for which it stays down."""
    assert loop.stride is not None
    fine = resample_loop(loop, _FINE_FRAMES, loop.fps)
    points = fine.cycled(np.arange(-1, _FINE_FRAMES + 1)).positions[:, loop.skeleton.contact_joints]
    speed_shares = (
        np.linalg.norm((points[2:] - points[:-2]) * HORIZONTAL, axis=-1) / 2 * _FINE_FRAMES / loop.stride[2]
    )
    heights = sole_heights(fine)
    heights -= heights.min()
    # Under 1 where a heel or toe is both slow and low.
    unrest = np.maximum(speed_shares / _PLANTED_SPEED_SHARE, heights / _PLANTED_HEIGHT_METRES)
    unrest_by_foot = unrest.reshape(_FINE_FRAMES, 2, 2).min(-1).T

    landings = []
    shares = []
    for foot_unrest in unrest_by_foot:
        is_down = ndimage.grey_closing(
            foot_unrest < 1, round(_LONGEST_FLICKER_SHARE * _FINE_FRAMES), mode="wrap"
        )
        longest = max((run.stop - run.start for run in runs(np.tile(is_down, 2))), default=0)
        share = np.clip(longest / _FINE_FRAMES, *_STANCE_SHARES)
        window = round(share * _FINE_FRAMES)
        calmest_middle = ndimage.uniform_filter1d(foot_unrest, window, mode="wrap").argmin()
        landings.append(calmest_middle / _FINE_FRAMES - share / 2)
        shares.append(share)
    return np.array(landings) % 1, np.array(shares)
