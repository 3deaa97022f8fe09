"""What rig families call their bones. To teach the mapper another family, add a row.

Terms are written as `names.parse` leaves them: lower case, without sides, digits or separators. Any prefix or
suffix is allowed if a limb's bones share it, and `|` separates alternatives. Arms and legs are looked up
separately, so a rig may mix two families; where several rows fit, the earlier one wins.
"""

from functools import lru_cache
from typing import NamedTuple

from .armature import RIGS_KEPT, Armature
from .auto_rig_pro import AutoRigPro
from .cloudrig import CloudRig
from .control_rig import ControlRig
from .rigify import Rigify

ANY_RIG = ControlRig()


class Family(NamedTuple):
    name: str
    arm: str
    """Upper arm, forearm and hand."""
    leg: str
    """Thigh, shin and foot."""
    hips: str
    collar: str
    toe: str
    control_rig: ControlRig = ANY_RIG


FAMILIES = (
    Family(
        "Auto-Rig Pro",
        arm="armstretch forearmstretch hand",
        leg="thighstretch legstretch foot",
        hips="root",
        collar="shoulder",
        toe="toes",
        control_rig=AutoRigPro(),
    ),
    Family(
        "CloudRig",
        arm="upperarm forearm hand",
        leg="thigh knee foot",
        hips="hips|spine",
        collar="shoulder",
        toe="toes",
        control_rig=CloudRig(),
    ),
    Family(
        "Rigify",
        arm="upperarm forearm hand",
        leg="thigh shin foot",
        hips="hips|pelvis|spine",
        collar="shoulder|clavicle",
        toe="toe",
        control_rig=Rigify(),
    ),
    Family(
        "Mixamo, CMU",
        arm="arm forearm hand",
        leg="upleg leg foot",
        hips="hips",
        collar="shoulder",
        toe="toebase|toe",
    ),
    Family(
        "Unreal",
        arm="upperarm lowerarm hand|wrist",
        leg="thigh calf foot",
        hips="pelvis",
        collar="clavicle",
        toe="ball",
    ),
    Family(
        "Biped, Valve, Character Creator",
        arm="upperarm forearm hand",
        leg="thigh calf foot",
        hips="hip|pelvis",
        collar="clavicle",
        toe="toe|toebase",
    ),
    Family(
        "VRM, VRoid, Unity, MakeHuman",
        arm="upperarm|uparm lowerarm|lowarm|forearm hand|wrist",
        leg="upperleg|upleg lowerleg|lowleg foot|ankle",
        hips="hips",
        collar="shoulder|clavicle|collar",
        toe="toes|toe|toebase",
    ),
    Family(
        "Daz, Poser",
        arm="shldr|shldrbend forearm|forearmbend hand",
        leg="thigh|thighbend shin foot",
        hips="hip",
        collar="collar",
        toe="toe",
    ),
    Family(
        "MMD",
        arm="腕 ひじ|肘 手首",
        leg="足 ひざ|膝 足首",
        hips="下半身",
        collar="肩",
        toe="足先ex|つま先ex|つま先",
    ),
    Family(
        "VRChat",
        arm="arm elbow wrist|hand",
        leg="leg knee|shin ankle|foot",
        hips="hips",
        collar="shoulder",
        toe="toe|toes",
    ),
    Family(
        "Acclaim",
        arm="humerus radius wrist",
        leg="femur tibia foot",
        hips="root|hips",
        collar="clavicle",
        toe="toes",
    ),
    Family(
        "SMPL-X, Biovision, Xsens",
        arm="shoulder elbow wrist|hand",
        leg="hip|thigh knee ankle|foot",
        hips="pelvis|hips|root",
        collar="collar|scapula|clavicle",
        toe="foot|toe|toes",
    ),
    Family(
        "Any other mix of the usual words",
        arm="upperarm|uparm|arm|humerus forearm|lowerarm|lowarm|elbow hand|wrist|palm",
        leg="thigh|upperleg|upleg|femur calf|shin|lowerleg|lowleg|knee|leg|tibia foot|ankle",
        hips="hips",
        collar="shoulder",
        toe="toe",
    ),
    Family(
        "Auto-Rig Pro, exported with only some of its bones",
        arm="arm|armstretch|armtwist|armtwistoffset forearm|forearmstretch hand",
        leg="thigh|thighstretch|thightwist leg|legstretch foot",
        hips="root",
        collar="shoulder",
        toe="toes",
    ),
)

HEAD_TERMS = "head|頭"
NECK_TERMS = "neck|necklower|首"
SPINE_TERMS = "spine|chest|ribcage|torso|abdomen|waist|上半身"
FINGER_TERMS = (
    "thumb|親指",
    "index|人指|人差指",
    "middle|mid|中指",
    "ring|薬指",
    "pinky|pinkie|little|small|小指",
)
PALM_TERMS = "metacarpal|carpal|palm|inhand|meta"
TOE_TERMS = "toe|toes|ball|つま先"
LEG_TERMS = "leg|foreleg|paw|hoof"
TWIST_TERMS = "twist|roll|ulna|捩"
END_TERMS = "end|nub|tip|leaf|top|site|先"
"""A bone that only marks where its parent ends."""


def control_rig_of(armature: Armature) -> ControlRig:
    """The hook of the generator that made the armature, or `ANY_RIG`."""
    hooks = (family.control_rig for family in FAMILIES)
    return next((hook for hook in hooks if hook.matches(armature)), ANY_RIG)


@lru_cache(RIGS_KEPT)
def body_skeleton_of(armature: Armature) -> Armature:
    """The armature in which to look for the body's joints: the rig's own, unless its generator knows better."""
    parents = control_rig_of(armature).body_skeleton(armature)
    return armature if parents is None else armature.reduced_to(parents)
