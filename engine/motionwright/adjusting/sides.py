"""Exchanging a take's left and right: in a mirror, or along the path that it already takes."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import length
from ..body.contacts import contacts_of
from ..body.mirroring import POINT_SIGNS, mirrored
from ..body.motion import Motion
from ..body.proportions import Offsets
from ..body.smoothing import gaussian_smoothed
from ..body.travel import smoothed_path
from ..hands.blending import blended_hands

_HEADING_SECONDS = 0.5
"""Smoothing over this long leaves the way that the body faces, without the swing of its hips."""
_SAME_PLACE_METRES = 0.15
"""A foot that would stand this near on either side stays where it is."""


def mirror_image(motion: Motion, at_rest: Offsets) -> Motion:
    """The mirrored motion on its own body, which rests with these offsets and may not be symmetric."""
    image = mirrored(motion)
    mirrored_at_rest = at_rest[..., list(motion.skeleton.mirror), :] * POINT_SIGNS
    hands = image.hands
    if hands is not None and motion.hands is not None:
        hands = np.where(np.isnan(hands), motion.hands, hands)  # A finger that has no twin keeps its pose.
    return replace(image, offsets=image.offsets + (at_rest - mirrored_at_rest), hands=hands)


def with_sides_exchanged(motion: Motion, at_rest: Offsets, shares: Float[np.ndarray, "frames 1"]) -> Motion:
    """The motion, blended by these shares into one that takes the same path with the other hand and foot."""
    motion = replace(motion, contacts=contacts_of(motion))
    headings = gaussian_smoothed(np.unwrap(motion.headings)[:, None], _HEADING_SECONDS * motion.fps)[:, 0]
    path = smoothed_path(motion)
    turns = 2 * headings  # The mirror has turned each heading into its negative.
    image = mirror_image(motion, at_rest).turned_about_root(turns)
    image_root = path + quaternions.rotate(quaternions.yaw(turns), (motion.root - path) * POINT_SIGNS)

    # While one side's steps turn into the other's, a foot is planted only where it would be in both.
    feet = motion.skeleton.contact_joints
    image = replace(image, root=image_root)
    is_same_place = length(image.positions[:, feet] - motion.positions[:, feet])[..., 0] < _SAME_PLACE_METRES
    is_down = (contacts_of(motion) | (shares == 1)) & (contacts_of(image) | (shares == 0))
    contacts = is_down & (is_same_place | (shares == 0) | (shares == 1))

    hands = motion.hands
    if hands is not None and image.hands is not None:
        hands = blended_hands(hands, image.hands, shares)
    offsets = motion.offsets
    if offsets.ndim == 3:
        offsets = offsets + shares[..., None] * (image.offsets - offsets)
    return replace(
        motion,
        root=motion.root + shares * (image.root - motion.root),
        rotations=quaternions.slerp(motion.rotations, image.rotations, shares[..., None]),
        contacts=contacts,
        offsets=offsets,
        hands=hands,
    )
