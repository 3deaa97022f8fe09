"""The movement that a character gets from its parent or its object constraints, and not from its action.

A character on a moving platform walks on the platform. So the engine is given a world in which the platform
stands still: the one that moves along with the armature's parent.
"""

import bpy
import numpy as np

from ..engine.bundle import wire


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


def described_parent_matrix(rig: wire.rig.RigDescription) -> np.ndarray:
    """The `parent_matrix` at the moment when the rig was described."""
    return rig["world"] @ np.linalg.pinv(rig["object"]["basis"])


def held_still(T_world_parent: np.ndarray, T_still_parent: np.ndarray) -> np.ndarray:
    """T_still_world on each frame: into the world in which the parent stays at `T_still_parent`."""
    return T_still_parent @ np.linalg.pinv(T_world_parent)
