"""Where a character stands: the one place that converts between Blender's axes and the engine's.

The engine's space is the armature's, turned, shifted and evenly scaled. So bones stay rigid in it whatever the
object's scale, even an uneven or mirrored one.
"""

from dataclasses import dataclass
from typing import Literal, Self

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
    carry,
    compose,
    degrees_between,
    inverted,
    rotation_of,
    scale_of,
)
from .physique import Physique
from .t_pose import joint_points

Y_UP_TO_Z_UP = compose(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3))
Start = Literal["hips", "near home", "home", "origin"]
"""Where the hips are posed; where they rest over the root, if that is near or in any case; or the world's origin."""

_TOE_HEIGHT, _ANKLE_HEIGHT = 0.02, 0.08
_NEAR_METRES, _NEAR_DEGREES = 0.4, 50
"""As far as an idle or a fighting stance takes the hips from their rest."""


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
        cls, physique: Physique, world: Matrix, pose: Float[np.ndarray, "bones 4 4"], start: Start
    ) -> Self:
        """The engine's origin and +Z are where a new clip starts and faces."""
        up, anchor = up_in(world, physique.armature.name), _anchor(physique, pose)
        ground = -world[2, 3] / np.linalg.norm(world[2, :3])
        offsets, sole = _footing(physique, ground)
        floor, origin, left = 0.0, np.zeros(3), np.linalg.solve(world[:3, :3], X)
        if start != "origin":
            floor = _floor(physique, anchor, sole, pose, up, ground)
            origin, left = _place(physique, anchor, pose, up, start)
        left = unit(across(left + 1e-6 * np.roll(up, 1) * (1, -1, 1), up))
        axes = np.stack([left, up, cross(left, up)], 1) * physique.size * scale_of(anchor)[0]
        return cls(world, compose(axes, across(origin, up) + floor * up), anchor, offsets)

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


def _anchor(physique: Physique, pose: Float[np.ndarray, "bones 4 4"]) -> Matrix:
    top = physique.bones.get("root", physique.armature.lineage(physique.bones["pelvis"])[0])
    growth = float(scale_of(pose[top]).prod() ** (1 / 3))
    if not growth > 1e-6:
        raise InputError(f"The bone {physique.armature.names[top]} is scaled to nothing. Clear its scale.")
    if "root" not in physique.bones:
        return compose(growth * np.eye(3), np.zeros(3))
    return compose(growth * rotation_of(pose[top]), pose[top, :3, 3]) @ inverted(physique.stance[top])


def _place(
    physique: Physique, anchor: Matrix, pose: Float[np.ndarray, "bones 4 4"], up: Vector, start: Start
) -> tuple[Vector, Vector]:
    """The hips and their left: as they are posed, or as they rest over the root."""
    hips, left = physique.bones["pelvis"], physique.t_pose.turns[0].T @ X
    posed = pose[hips, :3, 3], physique.turns_in(pose[None], [hips])[0, 0] @ left
    if start == "hips" or not _rests_upright(physique, anchor, up):
        return posed
    home = carry(anchor, physique.points[0]), rotation_of(anchor) @ left
    away = np.linalg.norm(across(posed[0] - home[0], up)) / physique.size / scale_of(anchor)[0]
    near = away < _NEAR_METRES and degrees_between(across(posed[1], up), across(home[1], up)) < _NEAR_DEGREES
    return home if near or start == "home" else posed


def _rests_upright(physique: Physique, anchor: Matrix, up: Vector) -> bool:
    body_up = anchor[:3, :3] @ physique.t_pose.facing[1]
    return physique.stance is physique.armature.rest and bool(degrees_between(body_up, up) <= 10)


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
    if not _rests_upright(physique, anchor, up):
        return 0.0
    level = float(carry(anchor, physique.t_pose.facing[1] * sole) @ up)
    lowest = (joint_points(pose[:, :3, 3], physique.bones) @ up).min()
    sunk = level < -0.4 * physique.size and abs(level - ground) > 0.05 * physique.size
    return 0.0 if sunk and lowest > level / 3 else level
