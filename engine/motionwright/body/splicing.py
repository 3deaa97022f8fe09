"""Joining clips without a pop."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import quaternions
from .easing import smoothstep
from .motion import HAND_SHAPE, Motion


def _hands_or_gaps(clip: Motion) -> np.ndarray:
    return np.full((len(clip), *HAND_SHAPE), np.nan) if clip.hands is None else clip.hands


def chained(clips: Sequence[Motion]) -> Motion:
    """The clips one after the other, with the first one's rate and body."""
    first = clips[0]
    contacts = [clip.contacts for clip in clips if clip.contacts is not None]
    has_hands = any(clip.hands is not None for clip in clips)
    offsets = first.offsets
    if offsets.ndim == 3:
        offsets = np.concatenate(
            [np.broadcast_to(clip.offsets, (len(clip), *offsets.shape[1:])) for clip in clips]
        )
    starts = np.cumsum([0, *map(len, clips[:-1])]).tolist()
    return Motion(
        root=np.concatenate([clip.root for clip in clips]),
        rotations=np.concatenate([clip.rotations for clip in clips]),
        fps=first.fps,
        contacts=np.concatenate(contacts) if len(contacts) == len(clips) else None,
        offsets=offsets,
        misses=tuple(
            replace(miss, frame=start + miss.frame)
            for clip, start in zip(clips, starts, strict=True)
            for miss in clip.misses
        ),
        notes=tuple(dict.fromkeys(note for clip in clips for note in clip.notes)),
        hands=np.concatenate([_hands_or_gaps(clip) for clip in clips]) if has_hands else None,
        skeleton=first.skeleton,
    )


def crossfaded(leaving: Motion, entering: Motion) -> Motion:
    """A blend of two takes of the same frames, which starts as the first and ends as the second."""
    share = smoothstep(np.arange(1, len(leaving) + 1) / (len(leaving) + 1))[:, None]
    contacts = None
    if leaving.contacts is not None and entering.contacts is not None:
        contacts = np.where(share < 0.5, leaving.contacts, entering.contacts)
    hands = entering.hands if leaving.hands is None else leaving.hands
    if leaving.hands is not None and entering.hands is not None:
        hands = quaternions.slerp(leaving.hands, entering.hands, share.reshape(-1, 1, 1, 1, 1))
    return replace(
        leaving,
        root=leaving.root + share * (entering.root - leaving.root),
        rotations=quaternions.slerp(leaving.rotations, entering.rotations, share[..., None]),
        contacts=contacts,
        hands=hands,
    )
