"""The shape of each hand on each frame, as the actions of a clip call for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float32, Int

from ..body.motion import Motion
from ..body.skeleton import SIDES
from ..words.steps import Held
from .arm_features import arm_features
from .blending import GRASPING, HOLDING, Track
from .choosing import Choice, choose, choose_by_motion, shape_for
from .hand_shape import BOTH, GRIP, RELAXED, TRIGGER
from .network import load_network
from .timing import gesturing, holding

_HOLDING_PHRASE = (
    r"\b(hold\w*|carry\w*|with)( \w+){{0,3}} {thing}\b(?P<hand> in( \w+){{1,2}} hand)?( and| while)?"
)
"""The words by which an action mentions a thing that is only held meanwhile."""


@dataclass(frozen=True)
class Activity:
    """What the body does over some frames of a clip."""

    text: str
    frames: slice
    held: tuple[Held, ...] = ()
    layers: tuple[str, ...] = ()
    """What the upper body does meanwhile."""


def _with_held(choice: Choice, held: Held) -> Choice:
    """The choice with a hand closed on the thing, in the one shape that it has through all the actions."""
    if held.carried:
        choice = replace(choice, takes=False, lets_go=False)
    choice = replace(choice, takes=choice.takes or held.taken, lets_go=choice.lets_go or held.released)
    grasps = [shape in GRASPING for shape in choice.shapes]
    if not (held.carried or any(grasps) or choice.shapes == (RELAXED, RELAXED)):
        return choice  # It is no thing, as in "hold a plank".
    if held.carried or not any(grasps):
        # Where the model has closed a hand on it, the motion shows better than the words which hand that is.
        grasps = [held.hand in (hand, BOTH) for hand in SIDES]
    elif all(grasps) and choice.shapes[0] != choice.shapes[1]:
        return choice  # Each hand has a part of its own, as on a bow.
    shape = shape_for(load_network(), held.thing)
    left, right = (shape if has_it else own for has_it, own in zip(grasps, choice.shapes, strict=True))
    # Only one hand is on a trigger.
    return replace(choice, shapes=(GRIP if left == right == TRIGGER else left, right))


def _gesture_beside(
    text: str, held: Held, features: Float32[np.ndarray, "frames 2 features"]
) -> Choice | None:
    """The shapes for a text such as "wave while holding a mug". None unless it has both a gesture and the thing."""
    mention = re.search(_HOLDING_PHRASE.format(thing=re.escape(held.thing)), text)
    if mention is None or held.hand == BOTH:
        return None
    rest = f"{text[: mention.start()]} {text[mention.end() :]}".strip()
    gesture = choose(load_network(), rest, features)
    if not rest or gesture.shapes == (RELAXED, RELAXED) or any(shape in GRASPING for shape in gesture.shapes):
        return None
    side = SIDES.index(held.hand)
    if not (held.carried or mention["hand"]) and gesture.shapes[1 - side] == RELAXED:
        side = 1 - side  # Nothing says which hand has the thing, so it is the one that does not gesture.
    return _with_held(gesture, replace(held, hand="right" if side else "left", carried=True))


def _overlaid(under: Choice, over: Choice) -> Choice:
    """The upper action's shapes, except on a hand that it leaves relaxed or that holds something."""
    is_full = [shape in HOLDING for shape in under.shapes]
    acts = [shape != RELAXED for shape in over.shapes]
    # An arm that carries something is up too, and can be taken for the one that acts.
    upper = over.shapes[::-1] if acts == is_full else over.shapes
    left, right = (
        old if new == RELAXED or full else new
        for old, new, full in zip(under.shapes, upper, is_full, strict=True)
    )
    return Choice((left, right), under.takes or over.takes, under.lets_go or over.lets_go)


def _choice_for(activity: Activity, features: Float32[np.ndarray, "frames 2 features"]) -> Choice:
    is_simple = len(activity.held) == 1 and not activity.layers
    if is_simple and (choice := _gesture_beside(activity.text, activity.held[0], features)):
        return choice
    choice = choose(load_network(), activity.text, features)
    for text in activity.layers:
        choice = _overlaid(choice, choose(load_network(), text, features))
    for held in activity.held:
        choice = _with_held(choice, held)
    return choice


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
    all_features = arm_features(motion)
    track = np.full((len(motion), len(SIDES)), RELAXED)
    for activity in activities:
        features = all_features[activity.frames]
        if not activity.text.strip():
            track[activity.frames] = choose_by_motion(load_network(), features, motion.fps)
            continue
        choice = _choice_for(activity, features)
        action = motion if len(features) == len(motion) else motion[activity.frames]
        for side in range(len(SIDES)):
            track[activity.frames, side] = _timed(choice, side, action, bool(activity.held))
    return track
