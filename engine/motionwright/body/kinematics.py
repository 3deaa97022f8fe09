"""Forward kinematics, for numpy and torch alike."""

from functools import cache

from jaxtyping import Float

from . import quaternions
from .arrays import Array, library, like
from .skeleton import HUMAN, Skeleton


@cache
def _doubling_rounds(parents: tuple[int, ...]) -> list[tuple[list[int], list[int]]]:
    """For each round, the joints and the ancestors whose rotations they absorb.

    Each round doubles how far up the tree a joint has seen, so three products pose a human body.
    """
    rounds = []
    ancestors = list(parents)
    while joints := [joint for joint, ancestor in enumerate(ancestors) if ancestor >= 0]:
        rounds.append((joints, [ancestors[joint] for joint in joints]))
        ancestors = [ancestors[ancestor] if ancestor >= 0 else -1 for ancestor in ancestors]
    return rounds


def world_rotations(
    local: Float[Array, "*b joints 4"], skeleton: Skeleton = HUMAN
) -> Float[Array, "*b joints 4"]:
    world = local * 1  # A copy, in either library.
    for joints, ancestors in _doubling_rounds(skeleton.parents):
        world[..., joints, :] = quaternions.multiply(world[..., ancestors, :], world[..., joints, :])
    return world


def local_rotations(
    world: Float[Array, "*b joints 4"], skeleton: Skeleton = HUMAN
) -> Float[Array, "*b joints 4"]:
    parents = world[..., skeleton.parent_or_self[1:], :]
    below_pelvis = quaternions.multiply(quaternions.inverse(parents), world[..., 1:, :])
    return library(world).concatenate([world[..., :1, :], below_pelvis], -2)


def joint_positions(
    root: Float[Array, "*b 3"],
    world: Float[Array, "*b joints 4"],
    offsets: Float[Array, "*#b joints 3"] | None = None,
    skeleton: Skeleton = HUMAN,
) -> Float[Array, "*b joints 3"]:
    """The joints in the world. Without `offsets` the body has the skeleton's own proportions."""
    offsets = skeleton.offsets if offsets is None else offsets
    bones = quaternions.rotate(world[..., skeleton.parent_or_self, :], like(offsets, root))
    positions = [root]
    for joint in range(1, len(skeleton)):
        positions.append(positions[skeleton.parents[joint]] + bones[..., joint, :])
    return library(root).stack(positions, -2)
