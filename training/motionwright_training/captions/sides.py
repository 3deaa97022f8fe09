"""Which limb leads in a span, and captions that say so, so that a prompt which names no side is right-handed.

Training mirrors half of its clips. Without this, "wave" would mean either hand, depending on the seed.
"""

import re
from dataclasses import replace
from random import Random

import numpy as np

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES, SHOULDERS, WRISTS, joint_index

from ..corpus.clip import Clip, LeadingLimb, Span
from ..geometry import LEFT, RIGHT, Y

_TWO_HANDED = re.compile(
    r"rifle|gun|pistol|arrow|archer|sword|shield|spear|axe|golf|\bbat\b|guitar|violin|shovel|broom"
    r"|boxer|boxing|jab|fishing|rocket launcher|chainsaw|fencing|musket|flute"
)
"""Actions in which both arms are busy but differ. They are right-handed unless a caption says otherwise."""
_NAMES_A_SIDE = re.compile("left|right|both")
_NAMES_A_HAND = re.compile(r"(left|right)[ -](hand|arm)")
"""Someone who strafes left with a rifle is still right-handed."""
_NAMING_TEXTS = 2
"""A span's first texts name its action; later ones may only set a scene."""
_CHEST = joint_index("spine3")
_HANGING_WRISTS = np.array([(0.07, -0.5, 0.05), (-0.07, -0.5, 0.05)])
"""Each wrist from its shoulder when the arm hangs, in the chest's axes."""
_RAISED_PERCENTILE = 85
"""A hand is judged near its furthest from there, but not by a few frames."""
_RAISED_METRES = 0.33
"""Further than an arm swings in a walk."""
_LEADING_RATIO = 1.7
"""How many times as far as the other the leading hand goes."""
_KICK_METRES = 0.2
"""How much higher than the other a kicking foot gets."""
_ODDS_OF_NAMING = {"left": 0.92, "right": 0.1}
"""The right side is named now and then, so that naming it is understood too."""
_WORDS = {
    "hand": (" with the {} hand", " using the {} arm", ", {}-handed"),
    "leg": (" with the {} leg", " with the {} foot"),
    "stance": (", {}-handed",),
}


def _leading_limb(span: Span, motion: Motion) -> LeadingLimb:
    action = " ".join(span.texts[:_NAMING_TEXTS]).lower()
    if _TWO_HANDED.search(action) and not re.search("left[ -](hand|arm)", " ".join(span.texts).lower()):
        return "right stance"

    frames = slice(span.start, span.end)
    positions = motion.positions[frames]
    highest_ankles = positions[:, ANKLES, Y].max(0)
    if "kick" in action and np.ptp(highest_ankles) > _KICK_METRES:
        return "left leg" if highest_ankles[LEFT] > highest_ankles[RIGHT] else "right leg"

    R_chest_world = quaternions.inverse(motion.world_rotations[frames, _CHEST, None])
    wrists = quaternions.rotate(R_chest_world, positions[:, WRISTS] - positions[:, SHOULDERS])
    from_hanging = np.linalg.norm(wrists - _HANGING_WRISTS, axis=-1)
    raised = np.percentile(from_hanging, _RAISED_PERCENTILE, axis=0)
    if raised.max() > max(_RAISED_METRES, _LEADING_RATIO * raised.min()):
        return "left hand" if raised[LEFT] > raised[RIGHT] else "right hand"
    return ""


def with_leading_limbs(clip: Clip, motion: Motion) -> Clip:
    """The clip, whose `motion` is given, with each span's leading limb filled in."""
    spans = tuple(replace(span, leading_limb=_leading_limb(span, motion)) for span in clip.spans)
    return replace(clip, spans=spans)


def with_side_named(text: str, leading_limb: LeadingLimb, mirrored: bool, rng: Random) -> str:
    """The caption of a clip that may have been mirrored, with the side added mostly where it is the left."""
    if not leading_limb:
        return text
    side, limb = leading_limb.split()
    if (_NAMES_A_HAND if limb == "stance" else _NAMES_A_SIDE).search(text):
        return text
    if mirrored:
        side = "left" if side == "right" else "right"
    if rng.random() >= _ODDS_OF_NAMING[side]:
        return text
    return text.rstrip(".") + rng.choice(_WORDS[limb]).format(side)
