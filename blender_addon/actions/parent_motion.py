"""The movement that a character gets from its parent or its object constraints, and not from its action.

A character on a moving platform walks on the platform. So the engine is given a world in which the platform
stands still: the one that moves along with the armature's parent.
"""

from dataclasses import dataclass
from typing import Self

import bpy
import numpy as np

from ..engine.bundle import wire
from .layers import layer_places_object


def may_move(thing: bpy.types.Object) -> bool:
    """Whether the object's place in the world can differ from frame to frame."""
    return bool(thing.animation_data or thing.rigid_body) or is_moved_from_outside(thing)


def is_moved_from_outside(thing: bpy.types.Object) -> bool:
    """Whether anything but the object's own channels can move it."""
    parent = thing.parent
    if parent is None:
        return bool(thing.constraints)
    # A bone, a vertex or a curve's path can move while the object that it belongs to does not.
    return (
        bool(thing.constraints) or thing.parent_type != "OBJECT" or parent.type == "CURVE" or may_move(parent)
    )


def parent_matrix(armature: bpy.types.Object) -> np.ndarray:
    """T_world_parent: all that is applied to the armature after its own channels, on the current frame."""
    return np.array(armature.matrix_world @ armature.matrix_basis.inverted_safe())


@dataclass(frozen=True)
class StillWorld:
    """The world in which the armature's parent stays where it was when the rig was described."""

    T_still_parent: np.ndarray
    is_placed_by_layer: bool
    """Whether a layer keys the object itself. Its own channels then count as part of its parent."""

    @classmethod
    def of(cls, armature: bpy.types.Object, rig: wire.rig.RigDescription) -> Self:
        if layer_places_object(armature):
            return cls(rig["world"], is_placed_by_layer=True)
        return cls(described_parent_matrix(rig), is_placed_by_layer=False)

    def may_move(self, armature: bpy.types.Object) -> bool:
        """Whether it can differ from Blender's world."""
        return self.is_placed_by_layer or is_moved_from_outside(armature)

    def from_world(self, armature: bpy.types.Object) -> np.ndarray:
        """T_still_world on the current frame."""
        if not self.may_move(armature):
            return np.eye(4)
        T_world_parent = (
            np.array(armature.matrix_world) if self.is_placed_by_layer else parent_matrix(armature)
        )
        return self.T_still_parent @ np.linalg.pinv(T_world_parent)


def described_parent_matrix(rig: wire.rig.RigDescription) -> np.ndarray:
    """The `parent_matrix` at the moment when the rig was described."""
    return rig["world"] @ np.linalg.pinv(rig["object"]["basis"])
