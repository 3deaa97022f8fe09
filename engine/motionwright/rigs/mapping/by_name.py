"""Finding limbs, and the bones around them, from the tables in `families`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...body.skeleton import SIDES
from ..armature import Armature
from ..families import FAMILIES
from ..matrices import distance

_MOST_UNEVEN = 5
"""No limb has one of its two segments this many times as long as the other."""


class LimbPair(NamedTuple):
    """Both arms or both legs. Each is three bones, from the shoulder or hip down."""

    left: list[int]
    right: list[int]
    affix: str = "*"
    """What their names share around the family's terms."""
    is_named: bool = False
    """Whether the names told what they are."""

    @property
    def sides(self) -> tuple[list[int], list[int]]:
        return self.left, self.right

    @property
    def tops(self) -> list[int]:
        """The upper arms or the thighs."""
        return [self.left[0], self.right[0]]

    @property
    def ends(self) -> list[int]:
        """The hands or the feet."""
        return [self.left[-1], self.right[-1]]

    def swapped(self) -> "LimbPair":
        return self._replace(left=self.right, right=self.left)


class NameIndex:
    def __init__(self, armature: Armature) -> None:
        self._armature = armature
        # By side and term, then by affix.
        self._bones: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for bone in armature.below(-1):
            name = armature.parsed_name(bone)
            for run, affix in name.runs.items():
                self._bones[name.side, run][affix].append(bone)

    def find(self, alternatives: str, side: str, affix: str) -> list[int]:
        """The bones called by the first of these terms that any is, topmost first."""
        for term in alternatives.split("|"):
            if bones := self._bones[side, term].get(affix):
                return bones
        return []

    def limbs(self, part: Literal["arm", "leg"]) -> LimbPair | None:
        """Both arms or both legs. Of several chains, the one that deforms the mesh."""
        candidates = []
        for row, family in enumerate(FAMILIES):
            for pair in self._pairs(family.arm if part == "arm" else family.leg):
                helpers = sum(self._armature.has("helper", bone) for bone in pair.left + pair.right)
                rank = (self._is_lopsided(pair), helpers, "def" not in pair.affix, len(pair.affix), row)
                candidates.append((rank, pair))
        return min(candidates)[1] if candidates else None

    def _pairs(self, limb_terms: str) -> Iterator[LimbPair]:
        """Every pair of limbs whose bones have these three terms and one affix."""
        terms = limb_terms.split()
        affixes = {affix for term in terms[0].split("|") for affix in self._bones["left", term]}
        for affix in affixes:
            left, right = ([self._topmost(term, side, affix) for term in terms] for side in SIDES)
            if min(left + right) >= 0:
                yield LimbPair(left, right, affix, is_named=True)

    def _topmost(self, alternatives: str, side: str, affix: str) -> int:
        bones = [bone for term in alternatives.split("|") for bone in self.find(term, side, affix)]
        return min(bones, key=lambda bone: len(self._armature.lineage(bone)), default=-1)

    def _is_lopsided(self, pair: LimbPair) -> bool:
        """Whether the names led to something other than a limb, such as a corrective bone beside a joint."""
        heads = self._armature.heads[pair.left]
        lengths = distance(heads[1:], heads[:-1])
        return bool(lengths.max() > _MOST_UNEVEN * lengths.min())
