"""Forward kinematics of the 22-joint body, for numpy and torch alike."""

from jaxtyping import Float

from . import quaternions
from .arrays import Array, library, like
from .skeleton import OFFSETS, PARENTS

_PARENTS = [max(parent, 0) for parent in PARENTS]


def _doubling_rounds() -> list[tuple[list[int], list[int]]]:
    """Joints and the ancestors they absorb, doubling the reach each round: three products pose the body."""
    rounds, above = [], list(PARENTS)
    while joints := [joint for joint, ancestor in enumerate(above) if ancestor >= 0]:
        rounds.append((joints, [above[joint] for joint in joints]))
        above = [above[ancestor] if ancestor >= 0 else -1 for ancestor in above]
    return rounds


_ROUNDS = _doubling_rounds()


def world_rotations(local: Float[Array, "*b 22 4"]) -> Float[Array, "*b 22 4"]:
    world = local * 1
    for joints, ancestors in _ROUNDS:
        world[..., joints, :] = quaternions.multiply(world[..., ancestors, :], world[..., joints, :])
    return world


def local_rotations(world: Float[Array, "*b 22 4"]) -> Float[Array, "*b 22 4"]:
    below = quaternions.multiply(quaternions.inverse(world[..., _PARENTS[1:], :]), world[..., 1:, :])
    return library(world).concatenate([world[..., :1, :], below], -2)


def joint_positions(
    root: Float[Array, "*b 3"], world: Float[Array, "*b 22 4"], offsets: Float[Array, "*#b 22 3"] = OFFSETS
) -> Float[Array, "*b 22 3"]:
    bones = quaternions.rotate(world[..., _PARENTS, :], like(offsets, root))
    positions = [root]
    for joint in range(1, len(PARENTS)):
        positions.append(positions[PARENTS[joint]] + bones[..., joint, :])
    return library(root).stack(positions, -2)
