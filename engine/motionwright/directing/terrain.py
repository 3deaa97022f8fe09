"""Ramps and steps. The models move on level ground; the scene's heights are added before the finish."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.floor import footholds
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS, FORWARD, LEFT, UP, XZ
from ..body.smoothing import gaussian_smoothed
from ..pins.goals import Goals
from ..sets.tracks import Places, Track, metres_along
from ..solve.scene import LEVEL_GROUND, Scene

ByFoot = Float[np.ndarray, "frames 2"]

_AROUND_A_TREAD = 0.11 * quaternions.rotate(
    quaternions.yaw(np.linspace(0, 2 * np.pi, 8, endpoint=False)), FORWARD
)
"""A ring over which the mean height of ordinary stairs is that of a ramp, whichever way they run."""
_STAIRS_SLOPE = 0.6
_LEANS = {"spine1": np.radians(7), "spine2": np.radians(3), "neck": np.radians(-5)}
"""Forward, on the way up stairs. The head stays nearly level."""
_PUSH_METRES = 0.035
"""How much higher the hips are then, over the lower foot, since its heel is up and its knee straight."""
_LEANING_SECONDS = 0.4
_SLOWEST_CLIMB = 0.35
"""Metres a second. A body that goes more slowly straightens up."""
_LEVEL_METRES = 1e-4
_STEADY_SECONDS = 0.2
_LONGEST_SWING_SECONDS = 1.0
"""A foot that is off the ground for longer is not on its way from one step to the next."""
_CLIMB_SECONDS = 0.15
"""The time over which the hips take a step's height."""
_LOWEST_STEP_METRES = 0.08
"""Feet that rest closer to zero than this are on a level floor."""
_HIGHEST_STEP_METRES = 0.3
"""How far above the other a foot may be and still stand on something."""


def ground_under(motion: Motion) -> Scene:
    """The ground that a motion's own feet show, so that what is added to it stays on its ramp or platform."""
    if (abs(footholds(motion)[:, 1]) <= _LOWEST_STEP_METRES).all():
        return LEVEL_GROUND
    return Scene(footholds(motion, _HIGHEST_STEP_METRES))


def on_level_ground(goals: Goals, scene: Scene) -> Goals:
    """The goals with their heights taken from the ground under them."""
    is_placed = goals.fixes_xz & goals.fixes_height
    if scene.is_level or not is_placed.any():
        return goals
    is_foot = np.isin(goals.joint, CONTACT_JOINTS)
    heights = np.zeros(len(goals))
    heights[is_placed & is_foot] = scene.height(goals.position[is_placed & is_foot])
    # The rest of the body goes up stairs as if on a ramp.
    around = goals.position[is_placed & ~is_foot, None] + _AROUND_A_TREAD
    heights[is_placed & ~is_foot] = scene.height(around).mean(1)
    return replace(goals, position=goals.position - heights[:, None] * UP)


def path_of_feet(motion: Motion) -> Places:
    """The steady path of the point between the feet, which stays off whatever the hips sit on or lean over."""
    between = motion.positions[:, motion.skeleton.ankles].mean(1)[:, XZ]
    return gaussian_smoothed(between, _STEADY_SECONDS * motion.fps) if len(motion) > 1 else between


def scene_under(motion: Motion, scene: Scene) -> tuple[Scene, Float[np.ndarray, " frames"]]:
    """The scene along the way that the motion takes, and the floor's height there on each frame."""
    places = path_of_feet(motion)
    track = Track.through(places, scene, None)
    return scene.along(track.points), track.at(metres_along(places))[:, 1]


def floors_underfoot(motion: Motion, scene: Scene, floor: Float[np.ndarray, " frames"]) -> ByFoot:
    """The ground that each foot stands on, or swings between. `scene` and `floor` are from `scene_under`."""
    ankles = motion.positions[:, motion.skeleton.ankles].copy()
    ankles[..., 1] = floor[:, None]
    heights = scene.height(ankles)
    frames = np.arange(len(motion))
    for side, is_down in enumerate(contacts_of(motion).reshape(-1, 2, 2).any(-1).T):
        is_known = is_down | ~ndimage.grey_closing(is_down, round(_LONGEST_SWING_SECONDS * motion.fps))
        heights[:, side] = np.interp(frames, frames[is_known], heights[is_known, side])
    return heights


def simplest(scene: Scene, motion: Motion, floors: ByFoot) -> Scene:
    """Level ground if that is all that the scene has under the motion's limbs, since it is quicker to solve on."""
    if abs(floors).max() > _LEVEL_METRES:
        return scene
    skeleton = motion.skeleton
    limbs = motion.positions[:, [*skeleton.contact_joints, *skeleton.wrists]]
    return LEVEL_GROUND if (abs(scene.height(limbs)) < _LEVEL_METRES).all() else scene


def lifts_for(floors: ByFoot, fps: float) -> Float[np.ndarray, " frames"]:
    """How far the hips go up for feet on these floors: no further than the lower foot can be reached from."""
    lower = floors.min(1, keepdims=True)
    return gaussian_smoothed(lower, _CLIMB_SECONDS * fps)[:, 0] if len(lower) > 1 else lower[:, 0]


def climbing(motion: Motion, lifts: Float[np.ndarray, " frames"]) -> Motion:
    """The motion leaning into each climb, with the hips as high as a pushing leg takes them. `lifts` are the hips'."""
    if len(motion) < 2 or np.ptp(lifts) < _LOWEST_STEP_METRES:
        return motion
    steps = np.gradient(np.column_stack([lifts, metres_along(motion.root[:, XZ])]), axis=0)
    rises, runs = ndimage.gaussian_filter1d(steps, _LEANING_SECONDS * motion.fps, axis=0, mode="nearest").T
    share = (rises / np.maximum(runs, _SLOWEST_CLIMB / motion.fps) / _STAIRS_SLOPE).clip(0, 1)[:, None]
    rotations = motion.rotations.copy()
    for joint, radians in _LEANS.items():
        index = motion.skeleton.index(joint)
        rotations[:, index] = quaternions.turned(rotations[:, index], share * radians * LEFT)
    return replace(motion, root=motion.root + share * _PUSH_METRES * UP, rotations=rotations)


def raise_onto_ground(motion: Motion, scene: Scene) -> Motion:
    """A motion that was made on level ground, with its root lifted by the ground under its feet."""
    if scene.is_level:
        return motion
    played = motion if motion.stride is None else motion.cycled(len(motion) + 1)
    scene, floor = scene_under(played, scene)
    lifts = lifts_for(floors_underfoot(played, scene, floor), motion.fps)
    lifted = motion.moved(shift=lifts[: len(motion), None] * UP)
    if motion.stride is None:
        return lifted
    return replace(lifted, stride=motion.stride + (lifts[-1] - lifts[0]) * UP)
