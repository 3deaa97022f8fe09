"""What rig families call their bones. To teach the mapper another family, add a row.

Words are written as `names.parse` leaves them: lower case, without sides, digits or separators. Any prefix or
suffix is allowed if a limb's bones share it, and `|` separates alternatives. Arms and legs are looked up
separately, so a rig may mix two families; where several rows fit, the earlier one wins.
"""

from typing import NamedTuple


class Family(NamedTuple):
    name: str
    arm: str
    """Upper arm, forearm and hand."""
    leg: str
    """Thigh, shin and foot."""
    hips: str
    collar: str
    toe: str


FAMILIES = (
    Family(
        "Auto-Rig Pro",
        "armstretch forearmstretch hand",
        "thighstretch legstretch foot",
        "root",
        "shoulder",
        "toes",
    ),
    Family(
        "Rigify", "upperarm forearm hand", "thigh shin foot", "hips|pelvis|spine", "shoulder|clavicle", "toe"
    ),
    Family("Mixamo, CMU", "arm forearm hand", "upleg leg foot", "hips", "shoulder", "toebase|toe"),
    Family("Unreal", "upperarm lowerarm hand|wrist", "thigh calf foot", "pelvis", "clavicle", "ball"),
    Family(
        "Biped, Character Creator",
        "upperarm forearm hand",
        "thigh calf foot",
        "hip|pelvis",
        "clavicle",
        "toe|toebase",
    ),
    Family(
        "VRM, VRoid, Unity, MakeHuman",
        "upperarm|uparm lowerarm|lowarm|forearm hand|wrist",
        "upperleg|upleg lowerleg|lowleg foot|ankle",
        "hips",
        "shoulder|clavicle|collar",
        "toes|toe|toebase",
    ),
    Family(
        "Daz, Poser",
        "shldr|shldrbend forearm|forearmbend hand",
        "thigh|thighbend shin foot",
        "hip",
        "collar",
        "toe",
    ),
    Family("MMD", "腕 ひじ|肘 手首", "足 ひざ|膝 足首", "下半身", "肩", "足先ex|つま先ex|つま先"),
    Family("VRChat", "arm elbow wrist|hand", "leg knee|shin ankle|foot", "hips", "shoulder", "toe|toes"),
    Family("Acclaim", "humerus radius wrist", "femur tibia foot", "root|hips", "clavicle", "toes"),
    Family(
        "SMPL-X, Biovision, Xsens",
        "shoulder elbow wrist|hand",
        "hip|thigh knee ankle|foot",
        "pelvis|hips|root",
        "collar|scapula|clavicle",
        "foot|toe|toes",
    ),
)

HEAD, NECK = "head|頭", "neck|necklower|首"
FINGERS = (
    "thumb|親指",
    "index|人指|人差指",
    "middle|mid|中指",
    "ring|薬指",
    "pinky|pinkie|little|small|小指",
)
PALM = "metacarpal|carpal|palm|inhand|meta"
TWIST = "twist|roll|捩"
END = "end|nub|tip|leaf|top|site|先"
DEFORM = "DEF-"
MACHINERY = (DEFORM, "ORG-", "MCH-", "VIS_")
"""Prefixes of the bones that a generated Rigify rig keeps for itself."""
