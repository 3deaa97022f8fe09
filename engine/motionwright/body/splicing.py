"""Joining clips without a pop."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import quaternions
from .easing import smoothstep
from .motion import Motion


def chained(clips: Sequence[Motion]) -> Motion:
    """One after the other, with the first one's rate and body."""
    root, rotations = (np.concatenate([getattr(c, field) for c in clips]) for field in ("root", "rotations"))
    known = [clip.contacts for clip in clips if clip.contacts is not None]
    return Motion(
        root,
        rotations,
        clips[0].fps,
        np.concatenate(known) if len(known) == len(clips) else None,
        clips[0].offsets,
    )


def crossfaded(leaving: Motion, entering: Motion) -> Motion:
    """Two takes of the same frames: starts as the first and ends as the second."""
    share = smoothstep(np.arange(1, len(leaving) + 1) / (len(leaving) + 1))[:, None]
    contacts = None
    if leaving.contacts is not None and entering.contacts is not None:
        contacts = np.where(share < 0.5, leaving.contacts, entering.contacts)
    root = leaving.root + share * (entering.root - leaving.root)
    rotations = quaternions.slerp(leaving.rotations, entering.rotations, share[..., None])
    return replace(leaving, root=root, rotations=rotations, contacts=contacts)
