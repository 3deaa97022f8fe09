"""Telling four limbs that are an animal's from a person's."""

from ..armature import Armature
from ..families import LEG_TERMS
from ..matrices import degrees_between, distance
from .by_name import LimbPair
from .by_structure import limb_length

_LEVEL_TRUNK_DEGREES = (55, 110)
"""Between the trunk and the legs of an animal that stands on all fours."""
_PARALLEL_LIMBS_DEGREES = 35
"""Forelegs reach down within this angle of the hind legs."""
_WIDEST_STANCE = 1.4
"""How much further apart than the hips a person's feet can rest, in lengths of the leg: each leg at 45°."""


def are_forelegs(armature: Armature, arms: LimbPair, legs: LimbPair) -> bool:
    """Whether the arms are called legs, or reach down beside the legs from a level trunk."""
    if not arms.is_named and all(armature.parsed_name(bone).mentions(LEG_TERMS) for bone in arms.tops):
        return True
    shoulders, wrists, hips, ankles = armature.heads[[arms.tops, arms.ends, legs.tops, legs.ends]].mean(1)
    least, most = _LEVEL_TRUNK_DEGREES
    is_level = least < degrees_between(shoulders - hips, hips - ankles) < most
    reach_down = degrees_between(wrists - shoulders, ankles - hips) < _PARALLEL_LIMBS_DEGREES
    return bool(is_level and reach_down)


def are_sprawling(armature: Armature, legs: LimbPair) -> bool:
    """Whether limbs that only their structure made legs stick out sideways, as an insect's or a lizard's do."""
    if legs.is_named:
        return False
    spread = distance(*armature.heads[legs.ends]) - distance(*armature.heads[legs.tops])
    return bool(spread > _WIDEST_STANCE * limb_length(armature, legs))
