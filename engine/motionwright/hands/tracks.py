"""The shape of each hand on each frame, as the actions of a clip call for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float32, Int

from ..body.motion import Motion
from ..body.skeleton import SIDES
from ..words.steps import Held
from .arm_features import arm_features
from .blending import GRASPING, HOLDING, Track
from .choosing import Choice, choose, choose_by_motion
from .hand_shape import BOTH, GRIP, RELAXED
from .network import load_network
from .timing import gesturing, holding

Features = Float32[np.ndarray, "frames 2 features"]


@dataclass(frozen=True)
class Activity:
    """What the body does over some frames of a clip."""

    text: str
    frames: slice
    held: tuple[Held, ...] = ()


def _shape_for(thing: str, features: Features) -> int:
    """How a hand holds this thing."""
    shapes = choose(load_network(), f"hold a {thing}", features).shapes
    return next((shape for shape in reversed(shapes) if shape in GRASPING), GRIP)


def _with_held(choice: Choice, held: Held, features: Features, holds: dict[str, int]) -> Choice:
    """The choice with a hand closed on the thing. `holds` has the shape of each thing that was held before."""
    choice = replace(choice, takes=held.taken, lets_go=held.released)
    grasps = [shape for shape in choice.shapes if shape in GRASPING]
    if grasps and not held.carried:
        # The action is about the thing, so its motion shows better than its words which hand has it.
        holds.setdefault(held.thing, grasps[-1])
        return choice
    if held.thing not in holds:
        holds[held.thing] = _shape_for(held.thing, features)
    left, right = (
        holds[held.thing] if held.hand in (hand, BOTH) else shape
        for hand, shape in zip(SIDES, choice.shapes, strict=True)
    )
    return replace(choice, shapes=(left, right))


def _timed(choice: Choice, side: int, motion: Motion, has_thing: bool) -> Int[np.ndarray, " frames"]:
    """One hand's shapes through an action. In a loop a thing is never taken or let go."""
    shape = choice.shapes[side]
    if shape in GRASPING and (choice.takes or choice.lets_go) and motion.stride is None:
        return np.where(holding(motion, side, choice.takes, choice.lets_go), shape, RELAXED)
    if shape in (RELAXED, *HOLDING) or (has_thing and shape in GRASPING):
        return np.full(len(motion), shape)
    return np.where(gesturing(motion, side), shape, RELAXED)


def chosen_track(motion: Motion, activities: Sequence[Activity]) -> Track:
    """Frames that belong to no activity are relaxed."""
    network = load_network()
    all_features = arm_features(motion)
    track = np.full((len(motion), len(SIDES)), RELAXED)
    holds: dict[str, int] = {}
    for activity in activities:
        features = all_features[activity.frames]
        if not activity.text.strip():
            track[activity.frames] = choose_by_motion(network, features, motion.fps)
            continue
        choice = choose(network, activity.text, features)
        for held in activity.held:
            choice = _with_held(choice, held, features, holds)
        action = motion if len(features) == len(motion) else motion[activity.frames]
        for side in range(len(SIDES)):
            track[activity.frames, side] = _timed(choice, side, action, bool(activity.held))
    return track
