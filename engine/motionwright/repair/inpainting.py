"""Filling a clip's NaNs with the text model, which can move the whole body and follow a prompt."""

from dataclasses import replace

from ..body.motion import Motion
from ..progress import Progress, part
from .masks import below_pelvis, within_limits
from .mirror import asked_both_ways
from .models import Inpainter

_LIKELIEST_TEMPERATURE = 0.1
"""With no prompt the aim is the motion that was lost, and a source near zero comes closest to it."""


def inpainted(
    inpaint: Inpainter, motion: Motion, prompt: str, seed: int, both_ways: bool, progress: Progress
) -> Motion:
    """The motion, which is over a floor at zero, with its NaNs filled. `both_ways` asks for its mirror image too."""
    temperature = None if prompt else _LIKELIEST_TEMPERATURE
    stages = iter([part(progress, 0, 0.5), part(progress, 0.5, 1)] if both_ways else [progress])

    def guess(view: Motion) -> Motion:
        (take,) = inpaint(view, view.lost_rotations, prompt, [seed], next(stages), temperature=temperature)
        return take

    take = asked_both_ways(guess, motion) if both_ways else guess(motion)
    take = replace(take, rotations=below_pelvis(take.rotations, within_limits(take.rotations[:, 1:])))
    filled = motion.patched(take, motion.lost_rotations, motion.lost_root)
    return replace(filled, contacts=take.contacts)
