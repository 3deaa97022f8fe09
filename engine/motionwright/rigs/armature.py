"""An armature as Blender or a file describes it, before anything is known about what its bones are."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int

from ..errors import InputError
from ..wire.rig import RigDescription
from .constraints import Constraint, Limit
from .matrices import Pose, Vector, inverted, linear_of, origin_of, transform_point
from .names import Name, parse

RIGS_KEPT = 4
"""What was worked out about this many rigs is kept for the next request."""

_FEWEST_BONES = 15
"""Hips, a spine bone, a head and four limbs of three bones."""
_DEFORM_PREFIX = re.compile(r"def[-_]", re.IGNORECASE)
"""How control rigs mark the bones that deform the mesh."""
_SKIN_DIGITS = 3
"""A skin's points pick up rounding errors when the object moves. To this precision they stay the same."""

_RECENT: dict[tuple[object, ...], "Armature"] = {}


@dataclass(frozen=True, eq=False)
class Skin:
    """A sample of the undeformed mesh."""

    points: Float[np.ndarray, "points 3"]
    bones: Int[np.ndarray, " points"]
    """The bone that moves each point most."""

    @cached_property
    def centres(self) -> dict[int, Vector]:
        """The middle of each bone's points, for the bones that have any."""
        return {bone: self.points[self.bones == bone].mean(0) for bone in np.unique(self.bones).tolist()}


NO_SKIN = Skin(np.empty((0, 3)), np.empty(0, int))


@dataclass(frozen=True, eq=False)
class Surface:
    """Points spread evenly over all that the character shows, undeformed."""

    points: Float[np.ndarray, "points 3"]
    bones: Int[np.ndarray, " points"]
    is_rigid: Bool[np.ndarray, " points"]
    """Whether each is on an object that hangs from its bone, as a helmet or a sword does."""


@dataclass(frozen=True, eq=False)
class Armature:
    name: str
    names: list[str]
    parents: list[int]
    """-1 for a bone with none."""
    rest: Pose
    tails: Float[np.ndarray, "bones 3"]
    flags: dict[str, Bool[np.ndarray, " bones"]] = field(default_factory=dict)
    """Those of `wire.rig.RigDescription.flags`. One that is absent is false for every bone."""
    constraints: dict[int, list[Constraint]] = field(default_factory=dict)
    limits: tuple[Limit, ...] = ()
    rotation_modes: Mapping[int, str] = field(default_factory=dict)
    """Blender's names for them. A bone that is absent turns by a quaternion."""
    skin: Skin = NO_SKIN
    surface: Surface | None = None

    @classmethod
    def from_message(cls, rig: RigDescription) -> "Armature":
        """The same object while the description is the same, so what was worked out about it is kept."""
        key = _fingerprint(rig)
        if key not in _RECENT:
            if len(_RECENT) >= RIGS_KEPT:
                del _RECENT[next(iter(_RECENT))]
            _RECENT[key] = cls._described(rig)
        return _RECENT[key]

    @classmethod
    def _described(cls, rig: RigDescription) -> Self:
        rest = rig["rest"].astype(float)
        if not np.isfinite(rest).all():
            raise InputError(f"{rig['name']} has bones whose rest position is not a number.")
        constraints: dict[int, list[Constraint]] = {}
        for entry in rig["constraints"]:
            constraints.setdefault(entry["owner"], []).append(Constraint.from_message(entry))
        skin = Skin(rig["skin"]["points"].astype(float), rig["skin"]["bones"]) if "skin" in rig else NO_SKIN
        return cls(
            name=rig["name"],
            names=rig["names"],
            parents=rig["parents"],
            rest=rest,
            tails=origin_of(rest) + linear_of(rest)[..., 1] * rig["lengths"][:, None],
            flags=_flags_with_named_deform_bones(rig),
            constraints=constraints,
            limits=tuple(map(Limit.from_message, rig.get("limits", []))),
            rotation_modes=dict(enumerate(rig["modes"])),
            skin=skin,
            surface=Surface(**rig["surface"]) if "surface" in rig else None,
        )

    def __len__(self) -> int:
        return len(self.names)

    def has(self, flag: str, bone: int) -> bool:
        return flag in self.flags and bool(self.flags[flag][bone])

    def deforms_like(self, bone: int, other: int) -> bool:
        """False only for a helper beside an `other` that deforms the mesh."""
        return self.has("helper", other) or not self.has("helper", bone)

    def rotation_mode(self, bone: int) -> str:
        return self.rotation_modes.get(bone, "QUATERNION")

    def constraints_of(self, bone: int) -> list[Constraint]:
        return self.constraints.get(bone, [])

    def parsed_name(self, bone: int) -> Name:
        return parse(self.names[bone])

    @property
    def heads(self) -> Float[np.ndarray, "bones 3"]:
        return origin_of(self.rest)

    def tails_in(self, pose: Pose) -> Float[np.ndarray, "bones 3"]:
        return transform_point(pose @ self.inverse_rest, self.tails)

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: bone for bone, name in enumerate(self.names)}

    def index(self, name: str) -> int:
        if name not in self.indices:
            raise InputError(f"{self.name} has no bone called {name!r}.")
        return self.indices[name]

    @cached_property
    def children(self) -> list[list[int]]:
        """One list for each bone, and a last one, at index -1, for the bones with no parent."""
        children: list[list[int]] = [[] for _ in range(len(self) + 1)]
        for bone, parent in enumerate(self.parents):
            children[parent].append(bone)
        return children

    @cached_property
    def inverse_rest(self) -> Pose:
        return inverted(self.rest)

    @cached_property
    def rest_in_parent(self) -> Pose:
        """Each bone's `T_parent_bone` at rest. The parent of a bone with none is the armature."""
        T_armature_parent = np.concatenate([self.rest, np.eye(4)[None]])[self.parents]
        return inverted(T_armature_parent) @ self.rest

    def lineage(self, bone: int) -> list[int]:
        """The bone's ancestors from the topmost down, and then the bone itself."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line[::-1]

    def between(self, upper: int, lower: int) -> list[int]:
        """The ancestors of `lower`, from the top, that are neither `upper` nor above it."""
        above = set(self.lineage(upper))
        return [bone for bone in self.lineage(lower)[:-1] if bone not in above]

    def common_ancestor(self, bones: Iterable[int]) -> int:
        """The lowest bone that all of these are or hang from, or -1."""
        generations = zip(*map(self.lineage, bones), strict=False)
        shared = [generation[0] for generation in generations if len(set(generation)) == 1]
        return shared[-1] if shared else -1

    def below(self, bone: int) -> list[int]:
        """Every descendant, parents before their children. All the bones are below -1."""
        found = list(self.children[bone])
        for descendant in found:
            found += self.children[descendant]
        return found

    def sources(self, bone: int) -> list[int]:
        """The bones whose pose this bone's pose is computed from."""
        sources = [self.parents[bone]]
        for constraint in self.constraints_of(bone):
            sources += [constraint.target, constraint.pole]
        return [source for source in sources if source >= 0]

    def upstream(self, bones: Iterable[int]) -> set[int]:
        """These bones and all that can move them."""
        waiting = list(bones)
        found = set()
        while waiting:
            bone = waiting.pop()
            if bone not in found:
                found.add(bone)
                waiting += self.sources(bone)
        return found

    def resting_in(self, pose: Pose) -> Self:
        """The armature as if this were its rest pose."""
        return replace(self, rest=pose, tails=self.tails_in(pose), skin=NO_SKIN, surface=None)

    def reduced_to(self, parents: Mapping[int, int]) -> Self:
        """Only these bones, with these parents. The others keep their numbers, as nameless, loose helpers."""
        is_kept = np.isin(np.arange(len(self)), list(parents))
        return replace(
            self,
            names=[name if kept else "" for name, kept in zip(self.names, is_kept, strict=True)],
            parents=[parents.get(bone, -1) for bone in range(len(self))],
            flags=self.flags | {"helper": ~is_kept},
        )


def _fingerprint(rig: RigDescription) -> tuple[object, ...]:
    """All of a description that an `Armature` is made from, in a form that can be hashed."""
    lists = [
        rig["names"],
        rig["parents"],
        rig["modes"],
        rig["constraints"],
        rig.get("limits"),
        list(rig["flags"]),
    ]
    arrays = [rig["rest"], rig["lengths"], *rig["flags"].values()]
    if "skin" in rig:
        extent = abs(origin_of(rig["rest"])).max() or 1
        rounded = np.round(rig["skin"]["points"] / extent, _SKIN_DIGITS) + 0.0  # The sum turns -0 into 0.
        arrays += [rig["skin"]["bones"], rounded]
    if "surface" in rig:
        arrays += [rig["surface"]["points"], rig["surface"]["bones"]]
    return (rig["name"], repr(lists), *(np.asarray(array).tobytes() for array in arrays))


def _flags_with_named_deform_bones(rig: RigDescription) -> dict[str, Bool[np.ndarray, " bones"]]:
    """The rig's flags, with what they do not say taken from names that begin with "DEF".

    A file forgets which bones deform, and a rig with no mesh has no weights to tell.
    """
    flags = dict(rig["flags"])
    named = np.array([bool(_DEFORM_PREFIX.match(name)) for name in rig["names"]])
    if named.sum() < _FEWEST_BONES:
        return flags
    if not any(flags.get("helper", ())):
        flags["helper"] = ~named
    if not any(flags.get("skinned", ())):
        flags["skinned"] = named
    return flags
