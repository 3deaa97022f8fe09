"""What is special about rigs that CloudRig generates.

Their deforming bones stretch between `STR` controls, in chains of their own. The body's joints are the original
bones of the metarig, which copy the FK or the IK chain and take the `STR` controls along.
"""

import re

from .armature import Armature
from .control_rig import ControlRig

_PREFIX = re.compile(r"[A-Z]+-")
_ORIGINAL = "ORG-"
"""Marks the original bones in older releases. In newer ones they alone have no prefix."""
_IK_CHAIN = "IK-M-"
_MACHINERY = (
    _ORIGINAL,
    "DEF-",
    "DSP-",
    "FK-HNG-",
    "FK-W-",
    "IK-R-",
    "IK-RollBack",
    "IK-STR-",
    "LINE-",
    "P-",
    "SNAP-",
    "STR-H-",
    "STR-P-",
    "STR-TAN-",
    "W-",
)


class CloudRig(ControlRig):
    def matches(self, armature: Armature) -> bool:
        """False for an export, in which only the deforming bones matter."""
        if not armature.constraints:
            return False
        prefixes = {name.partition("-")[0] for name in armature.names}
        return {"FK", "STR", "DEF"} <= prefixes

    def body_skeleton(self, armature: Armature) -> dict[int, int]:
        originals = {bone for bone, name in enumerate(armature.names) if name.startswith(_ORIGINAL)}
        if not originals:
            originals = {bone for bone, name in enumerate(armature.names) if not _PREFIX.match(name)}
        tops = {armature.lineage(bone)[0] for bone in originals}
        kept = originals | {bone for bone in tops if not armature.constraints_of(bone)}

        def kept_parent(bone: int) -> int:
            return next((above for above in reversed(armature.lineage(bone)[:-1]) if above in kept), -1)

        return {bone: kept_parent(bone) for bone in kept}

    def is_machinery(self, armature: Armature, bone: int) -> bool:
        name = armature.names[bone]
        if name.startswith(_IK_CHAIN):
            return not _starts_ik_chain(armature, bone)
        if _PREFIX.match(name):
            return name.startswith(_MACHINERY)
        # Among the bones with no prefix, the root and other lone controls are driven by nothing.
        parent = armature.parents[bone]
        hangs_from_control = parent >= 0 and armature.names[parent].startswith("HIP-")
        return hangs_from_control or bool(armature.constraints_of(bone))


def _starts_ik_chain(armature: Armature, bone: int) -> bool:
    """Whether the bone is the first of an IK chain, which CloudRig shows to the animator."""
    constraints = (
        constraint for child in armature.children[bone] for constraint in armature.constraints_of(child)
    )
    return any(constraint.kind == "IK" for constraint in constraints)
