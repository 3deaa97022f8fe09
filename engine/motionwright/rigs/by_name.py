"""Finding limbs, and the bones around them, from the tables in `families`."""

from collections import defaultdict
from typing import NamedTuple

from .armature import Armature
from .families import FAMILIES
from .names import parse

SIDES = ("left", "right")


class Limbs(NamedTuple):
    """A pair of arms or of legs, each from the shoulder or hip down."""

    left: list[int]
    right: list[int]
    affix: str = "*"
    """What their names share around the family's words."""


class NameIndex:
    def __init__(self, armature: Armature) -> None:
        self._armature = armature
        self._bones: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for bone in armature.below(-1):
            name = parse(armature.names[bone])
            for run, affix in name.runs.items():
                self._bones[name.side, run][affix].append(bone)

    def find(self, alternatives: str, side: str, affix: str) -> list[int]:
        """The bones called by the first of these words that any is, topmost first."""
        found = (self._bones[side, word].get(affix) for word in alternatives.split("|"))
        return next(filter(None, found), [])

    def _topmost(self, alternatives: str, side: str, affix: str) -> int:
        bones = [bone for word in alternatives.split("|") for bone in self.find(word, side, affix)]
        return min(bones, key=lambda bone: len(self._armature.lineage(bone)), default=-1)

    def limbs(self, part: str) -> Limbs | None:
        """Both of `part`, "arm" or "leg". Of several chains, the one that deforms the mesh."""
        candidates = []
        for row, family in enumerate(FAMILIES):
            words = getattr(family, part).split()
            for affix in {affix for word in words[0].split("|") for affix in self._bones["left", word]}:
                left, right = ([self._topmost(word, side, affix) for word in words] for side in SIDES)
                if min(left + right) >= 0:
                    helpers = sum(self._armature.has("helper", bone) for bone in left + right)
                    candidates.append(
                        (helpers, "def" not in affix, len(affix), row, Limbs(left, right, affix))
                    )
        return min(candidates)[-1] if candidates else None
