"""Where a character stands: the one place that converts between Blender's axes and the engine's.

The engine's space is the armature's, turned, shifted and evenly scaled. So bones stay rigid in it whatever the
object's scale, even an uneven or mirrored one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body.arrays import cross, unit
from ..body.skeleton import ANKLES, HIPS, OFFSETS, TOES
from ..errors import InputError
from .matrices import (
    Matrix,
    Rotation,
    Vector,
    X,
    Y,
    across,
    compose,
    degrees_between,
    inverted,
    rotation_of,
    scale_of,
)
from .physique import Physique
from .t_pose import joint_points

Y_UP_TO_Z_UP = compose(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3))
_TOE_HEIGHT, _ANKLE_HEIGHT = 0.02, 0.08


def up_in(world: Matrix, name: str) -> Vector:
    """The normal of the world's floor, in the space of an object with this matrix."""
    if not np.isfinite(world).all() or np.linalg.cond(world[:3, :3]) > 1e6:
        raise InputError(f"{name} is scaled to nothing. Give it a scale other than zero.")
    return unit(world[2, :3] / abs(world[2, :3]).max())


@dataclass(frozen=True, eq=False)
class Stage:
    world: Matrix
    """From the armature's space to Blender's world."""
    engine: Matrix
    """From the engine's space to the armature's."""
    anchor: Matrix
    """How the root bone, which carries the floor and the character's size, is posed."""
    offsets: Float[np.ndarray, "22 3"]

    @classmethod
    def of(
        cls, physique: Physique, world: Matrix, pose: Float[np.ndarray, "bones 4 4"], placed: bool
    ) -> Self:
        """The engine's origin and +Z are where the character stands and faces in `pose`, or else the world's."""
        up, hips = up_in(world, physique.armature.name), physique.bones["pelvis"]
        top = physique.bones.get("root", physique.armature.lineage(hips)[0])
        growth = float(scale_of(pose[top]).prod() ** (1 / 3))
        if not growth > 1e-6:
            raise InputError(
                f"The bone {physique.armature.names[top]} is scaled to nothing. Clear its scale."
            )
        anchor = compose(growth * np.eye(3), np.zeros(3))
        if "root" in physique.bones:
            anchor = compose(growth * rotation_of(pose[top]), pose[top, :3, 3]) @ inverted(
                physique.stance[top]
            )
        ground = -world[2, 3] / np.linalg.norm(world[2, :3])
        offsets, sole = _footing(physique, ground)
        floor, origin, left = 0.0, np.zeros(3), np.linalg.solve(world[:3, :3], X)
        if placed:
            floor = _floor(physique, anchor, sole, pose, up, ground)
            origin = pose[hips, :3, 3]
            left = physique.turns_in(pose[None], [hips])[0, 0] @ physique.t_pose.turns[0].T @ X
        left = unit(across(left + 1e-6 * np.roll(up, 1) * (1, -1, 1), up))
        axes = np.stack([left, up, cross(left, up)], 1)
        return cls(
            world, compose(axes * physique.size * growth, across(origin, up) + floor * up), anchor, offsets
        )

    @property
    def axes(self) -> Rotation:
        return rotation_of(self.engine)

    @property
    def to_world(self) -> Matrix:
        return self.world @ self.engine

    @property
    def world_axes(self) -> Rotation:
        """The armature's rotation in the world. Blender negates a mirrored matrix to find it, and so does this."""
        left, _, right = np.linalg.svd(self.world[:3, :3])
        return left @ right * np.sign(np.linalg.det(self.world[:3, :3]))

    @property
    def world_heading(self) -> float:
        """The turn about the vertical that takes the engine's X onto the world's."""
        x, _, z = np.linalg.solve(self.to_world[:3, :3], X)
        return float(np.arctan2(-z, x))


def _footing(physique: Physique, ground: float) -> tuple[Float[np.ndarray, "22 3"], float]:
    """The body's offsets at human scale, and the level of its soles in the stance.

    The soles are on the armature's origin, or else on the world's ground, if either is where soles could be.
    """
    offsets, up = physique.t_pose.offsets / physique.size, physique.t_pose.facing[1]
    ankle = float(physique.points[ANKLES].mean(0) @ up) / physique.size
    has_toes = all(toe in physique.joint_bones for toe in TOES)
    drop = -float(offsets[TOES, 1].mean())
    guess = max(drop, 0) + _TOE_HEIGHT if has_toes and drop > 0.01 else _ANKLE_HEIGHT
    lowest, highest = (max(drop - 0.01, 0), max(drop + 0.1, 0.14)) if has_toes else (0.01, 0.34)
    heights = [ankle - level / physique.size for level in (0, ground)]
    height = next((height for height in heights if lowest <= height <= highest), guess)
    legs = physique.points[HIPS] - physique.points[ANKLES]
    ankle_height = height if degrees_between(legs, up).max() < 14 else min(height, guess)
    for toe in set(TOES) - set(physique.joint_bones):
        offsets[toe] = (0, min(_TOE_HEIGHT - ankle_height, 0), OFFSETS[toe, 2])
    offsets[0] = Y * (ankle_height - offsets[[1, 2, 4, 5, 7, 8], 1].sum() / 2)
    return offsets, (ankle - height) * physique.size


def _floor(
    physique: Physique,
    anchor: Matrix,
    sole: float,
    pose: Float[np.ndarray, "bones 4 4"],
    up: Vector,
    ground: float,
) -> float:
    """Under the soles of the stance, so that neither a jump nor a crouch moves it.

    A rig that rests lying down, or rests with its hips at its origin but is posed to stand there, as skeletons
    from capture files are, has its floor at its origin.
    """
    body_up = physique.t_pose.facing[1]
    if physique.stance is not physique.armature.rest or degrees_between(anchor[:3, :3] @ body_up, up) > 10:
        return 0.0
    level = float((anchor[:3, :3] @ body_up * sole + anchor[:3, 3]) @ up)
    lowest = (joint_points(pose[:, :3, 3], physique.bones) @ up).min()
    sunk = level < -0.4 * physique.size and abs(level - ground) > 0.05 * physique.size
    return 0.0 if sunk and lowest > level / 3 else level
