"""Which of a clip's frames each pin holds on. A pin's own frames are the scene's."""

from dataclasses import dataclass

import bpy

from ..actions.timing import Timing
from ..errors import UserError
from .pins import MAX_PIN_FRAMES, enabled_pins, last_frame


@dataclass(frozen=True)
class ClipFrames:
    """The frames of an action that are being made."""

    timing: Timing
    first: int
    last: int | None
    """None while the engine has yet to choose the length."""
    origin: int
    """The frame that the engine counts as 0."""

    def within(self, frames: range) -> range:
        """Those of the action's frames that are being made."""
        stop = frames.stop if self.last is None else min(frames.stop, self.last + 1)
        return range(max(frames.start, self.first), stop)


@dataclass(frozen=True)
class PinFrames:
    pin_object: bpy.types.Object
    frames: range
    """The action's, as far as they are in the clip."""
    is_whole: bool
    """Whether all of the pin's frames are in the clip."""


def pin_frames(armature: bpy.types.Object, clip: ClipFrames) -> list[PinFrames]:
    """The frames of each pin that is switched on."""
    return [_frames_of(pin_object, clip) for pin_object in enabled_pins(bpy.context.scene, armature)]


def _frames_of(pin_object: bpy.types.Object, clip: ClipFrames) -> PinFrames:
    pin = pin_object.motionwright_pin
    pin.check_format(f'The pin "{pin_object.name}"')
    if not 0 <= last_frame(pin) - pin.frame <= MAX_PIN_FRAMES:
        raise UserError(
            f'The pin "{pin_object.name}" must end after it starts, and within {MAX_PIN_FRAMES:,} frames.'
        )
    own_frames = clip.timing.action_frames(pin.frame, last_frame(pin))
    in_clip = clip.within(own_frames)
    # A prop may well be in the hand before the clip or after it, and an impact has only one frame.
    if pin.kind == "PROP" or (pin.kind == "BONE" and pin.impact):
        return PinFrames(pin_object, in_clip, bool(in_clip))
    if in_clip and pin.kind != "PATH":
        # On a frame that falls between two keys, the pin is met only if both keys meet it.
        held = clip.within(clip.timing.frames_shown(pin.frame, last_frame(pin)))
        return PinFrames(pin_object, held, in_clip == own_frames)
    return PinFrames(pin_object, in_clip, in_clip == own_frames)
