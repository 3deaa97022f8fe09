"""An armature as Blender or a file describes it, before anything is known about what its bones are."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from jaxtyping import Bool, Float

from ..errors import InputError
from .families import DEFORM
from .matrices import inverted

RIGS_KEPT = 4
"""What was worked out about this many rigs is kept for the next request."""
_FEWEST_BONES = 15
_RECENT: dict[tuple[object, ...], "Armature"] = {}


@dataclass(frozen=True)
class Constraint:
    kind: str
    """Blender's name for the type, such as "COPY_ROTATION"."""
    target: int
    """A bone of the same armature, or -1 for another object."""
    influence: float = 1.0
    """Zero while muted."""
    local: bool = False
    head_tail: float = 0.0
    pole: int = -1
    pole_angle: float = 0.0
    chain: int = 0
    hinge: int = -1
    """For IK, the only axis about which the bone may bend, if it has just one."""
    stretch: float = 0.0


@dataclass(frozen=True, eq=False)
class Armature:
    name: str
    names: list[str]
    parents: list[int]
    rest: Float[np.ndarray, "bones 4 4"]
    tails: Float[np.ndarray, "bones 3"]
    flags: dict[str, Bool[np.ndarray, " bones"]] = field(default_factory=dict)
    """Any of "helper" (deforms nothing), "connected", "own_rotation" and "parent_axes"; false if absent."""
    constraints: dict[int, list[Constraint]] = field(default_factory=dict)

    @classmethod
    def from_message(cls, rig: dict[str, Any]) -> "Armature":
        """The same object while the description is the same, so what was worked out about it is kept."""
        arrays = (rig["rest"], rig["lengths"], *rig["flags"].values())
        words = repr([rig["name"], rig["names"], rig["parents"], rig["constraints"], list(rig["flags"])])
        key = (words, *(np.asarray(array).tobytes() for array in arrays))
        if key not in _RECENT:
            if len(_RECENT) >= RIGS_KEPT:
                del _RECENT[next(iter(_RECENT))]
            _RECENT[key] = cls._described(rig)
        return _RECENT[key]

    @classmethod
    def _described(cls, rig: dict[str, Any]) -> Self:
        rest, constraints = rig["rest"].astype(float), dict[int, list[Constraint]]()
        if not np.isfinite(rest).all():
            raise InputError(f"{rig['name']} has bones whose rest position is not a number.")
        for entry in rig["constraints"]:
            settings = dict(entry)
            constraints.setdefault(settings.pop("owner"), []).append(Constraint(**settings))
        tails = rest[:, :3, 3] + rest[:, :3, 1] * rig["lengths"][:, None]
        flags, unmarked = rig["flags"], np.array([not name.startswith(DEFORM) for name in rig["names"]])
        if (~unmarked).sum() >= _FEWEST_BONES and not any(flags.get("helper", ())):
            flags = flags | {"helper": unmarked}  # a Rigify rig from a file, which forgets which bones deform
        return cls(rig["name"], rig["names"], rig["parents"], rest, tails, flags, constraints)

    def __len__(self) -> int:
        return len(self.names)

    def has(self, flag: str, bone: int) -> bool:
        return flag in self.flags and bool(self.flags[flag][bone])

    @property
    def heads(self) -> Float[np.ndarray, "bones 3"]:
        return self.rest[:, :3, 3]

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
    def rest_in_parent(self) -> Float[np.ndarray, "bones 4 4"]:
        return inverted(np.concatenate([self.rest, np.eye(4)[None]])[self.parents]) @ self.rest

    def lineage(self, bone: int) -> list[int]:
        """From the topmost ancestor down to the bone itself."""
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
        shared = [level[0] for level in zip(*map(self.lineage, bones), strict=False) if len(set(level)) == 1]
        return shared[-1] if shared else -1

    def below(self, bone: int) -> list[int]:
        """Every descendant, parents before their children. All the bones are below -1."""
        found = list(self.children[bone])
        for descendant in found:
            found += self.children[descendant]
        return found

    def sources(self, bone: int) -> list[int]:
        """The bones whose pose this bone's pose is computed from."""
        targets = [end for link in self.constraints.get(bone, ()) for end in (link.target, link.pole)]
        return [source for source in (self.parents[bone], *targets) if source >= 0]

    def upstream(self, bones: Iterable[int]) -> set[int]:
        """These bones and all that can move them."""
        waiting, found = list(bones), set()
        while waiting:
            if (bone := waiting.pop()) not in found:
                found.add(bone)
                waiting += self.sources(bone)
        return found
