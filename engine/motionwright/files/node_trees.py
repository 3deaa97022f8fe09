"""What FBX and glTF files have in common: a tree of nodes, some of which are joints, and animations of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from jaxtyping import Float

from ..rigs.matrices import Matrix
from ..wire.takes import Up

Seconds = Float[np.ndarray, " times"]

FEWEST_JOINTS = 15
"""Hips, a spine bone, a head and three bones in each limb. Fewer joints than this are no character."""


@dataclass(frozen=True, eq=False)
class Animation:
    name: str
    key_times: dict[int, list[Seconds]]
    """For each node that it moves, the times of the keys of each of its curves."""
    T_parent_node: Callable[[int, Seconds], Matrix]
    """A node's matrices at some times, or one matrix if it keeps still."""
    stated_seconds: float = 0.0
    """How long the file says that it is. This counts only for a held pose, whose keys have no length."""


@dataclass(frozen=True, eq=False)
class NodeTree:
    names: list[str]
    """No two are the same."""
    parents: list[int]
    """-1 for a node at the top. A parent may come after its child."""
    joints: set[int]
    """The nodes that the file calls joints. A file with no skin may call none so."""
    rest_poses: list[Float[np.ndarray, "nodes 4 4"]]
    """World matrices in each pose that could be the rest pose, the likeliest first."""
    animations: list[Animation]
    up: Up
    """The axis that the file says is up."""
    fps: float | None = None
    bone_map: dict[str, str] = field(default_factory=dict)

    @cached_property
    def order(self) -> list[int]:
        return parents_first(self.parents)

    def skeletons(self) -> list[list[int]]:
        """The nodes of each character, with all their ancestors and parents first. The main one comes first.

        It is the largest of those that move. In a file that calls too few nodes joints, all of them count.
        """
        joints = self.joints if len(self.joints) >= FEWEST_JOINTS else set(self.order)
        main, *others = sorted(self._grouped(joints), key=self._prominence, reverse=True) or [set()]
        characters = [group for group in others if len(group) >= FEWEST_JOINTS]
        # A leg that hangs from the hips by a plain node is a small group in the main one's tree.
        small_groups = set().union(*(group for group in others if len(group) < FEWEST_JOINTS))
        main |= small_groups & self._below(self._with_ancestors(main))
        return [self._with_ancestors(group) for group in (main, *characters)]

    def _below(self, ancestors: list[int]) -> set[int]:
        nodes = set(ancestors)
        for node in self.order:
            if self.parents[node] in nodes:
                nodes.add(node)
        return nodes

    def _prominence(self, group: set[int]) -> tuple[bool, int]:
        is_animated = any(animation.key_times.keys() & group for animation in self.animations)
        return is_animated and len(group) >= FEWEST_JOINTS, len(group)

    def _grouped(self, joints: set[int]) -> list[set[int]]:
        """The joints of each skeleton. Chains that hang from the same plain node, as from an armature, are one."""
        owners: dict[int, int] = {}
        for node in self.order:
            parent = self.parents[node]
            if parent in owners:
                owners[node] = owners[parent]
            elif node in joints:
                owners[node] = parent if parent >= 0 else node
        groups: dict[int, set[int]] = {}
        for joint in sorted(joints & owners.keys()):
            groups.setdefault(owners[joint], set()).add(joint)
        return list(groups.values())

    def _with_ancestors(self, nodes: set[int]) -> list[int]:
        wanted = set(nodes)
        for node in reversed(self.order):
            if node in wanted:
                wanted.add(self.parents[node])
        return [node for node in self.order if node in wanted]


def parents_first(parents: Sequence[int]) -> list[int]:
    """The nodes, depth first. Any that are their own ancestors, in a damaged file, are left out."""
    children: dict[int, list[int]] = {}
    for node, parent in enumerate(parents):
        children.setdefault(parent, []).append(node)
    order = []
    waiting = children.get(-1, [])[::-1]
    while waiting:
        node = waiting.pop()
        order.append(node)
        waiting += children.get(node, [])[::-1]
    return order


def world_pose(
    parents: Sequence[int], T_parent_node: Sequence[Matrix], known: dict[int, Matrix] | None = None
) -> Float[np.ndarray, "nodes 4 4"]:
    """Each node's world matrix: the `known` one if there is one, and otherwise its own under its parent's."""
    T_world_node = np.array(T_parent_node).reshape(-1, 4, 4)
    for node in parents_first(parents):
        if known and node in known:
            T_world_node[node] = known[node]
        elif parents[node] >= 0:
            T_world_node[node] = T_world_node[parents[node]] @ T_parent_node[node]
    return T_world_node


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The names, with ".001" and so on after each repeat, as Blender would give them."""
    taken = set(names)
    repeats: Counter[str] = Counter()
    distinct = []
    for name in names:
        candidate = name
        if name in repeats:
            while candidate in taken:
                candidate = f"{name}.{repeats[name]:03}"
                repeats[name] += 1
            taken.add(candidate)
        else:
            repeats[name] = 1
        distinct.append(candidate)
    return distinct
