"""What came of a prop in a finished motion: its own movement, and whether both hands stayed on it."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ....body.motion import Miss, Motion
from ....body.skeleton import JOINTS, WRISTS
from ....finishing.fitting import Body, as_it_is
from ....pins.pin import Pin
from ....pins.prop import Prop
from ..script import Script
from .conditions import second_hand_errors
from .grips import Grips
from .hold import Hold
from .rigid import Rigid
from .uses import frames_of_reloading

_ON_THE_PROP_METRES = 0.01
_ON_THE_PROP_DEGREES = 10


class PropTrack(NamedTuple):
    """On each frame, a point p of the prop as it lay is at `rotate(rotation, p) + translation`."""

    translation: Float[np.ndarray, "frames 3"]
    rotation: Float[np.ndarray, "frames 4"]


def prop_track(motion: Motion, prop: Prop, body: Body | None = None) -> PropTrack:
    """How the prop moves in a motion that was made with it, for the same `body`."""
    wrist = Rigid.of_joint(motion, WRISTS[prop.side])
    gripping = wrist[prop.frame] if prop.frame else Grips(prop, body or as_it_is(motion)).wrist_in_hand
    held_frames = np.arange(len(motion)).clip(prop.frame, prop.until)
    displacement = wrist[held_frames] @ gripping.inverse()
    return PropTrack(displacement.position, displacement.rotation)


def contact_pins(motion: Motion, prop: Prop) -> list[Pin]:
    """Pins that keep the hand where `motion` has it when it takes the prop and when it lets go."""
    joint = WRISTS[prop.side]
    frames = [frame for frame in (prop.frame, prop.until) if frame and frame < len(motion)]
    wrists = Rigid.of_joint(motion, joint)
    return [
        Pin(JOINTS[joint], frame, wrists.position[frame], wrists.rotation[frame], name=prop.label)
        for frame in frames
    ]


def missed_second_hands(motion: Motion, script: Script) -> list[Miss]:
    """Each two-handed prop that the second hand comes off, at its worst frame."""
    misses = []
    for hold in script.of_kind(Hold):
        if not hold.grips.is_two_handed:
            continue
        is_on_it = ~frames_of_reloading(script, hold, motion)
        errors = (second_hand_errors(motion, hold) * is_on_it[:, None])[hold.frames]
        metres, radians = np.linalg.norm(errors.reshape(-1, 2, 3), axis=-1).T
        degrees = np.degrees(radians)
        severity = np.maximum(metres / _ON_THE_PROP_METRES, degrees / _ON_THE_PROP_DEGREES)
        worst = int(severity.argmax())
        if severity[worst] > 1:
            misses.append(Miss(hold.label, hold.frame + worst, float(metres[worst]), float(degrees[worst])))
    return misses
