"""Two-bone IK that puts the feet where they were planned, bending each knee in its own plane."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, dot, length, unit
from ..body.easing import upper_envelope
from ..body.motion import Motion
from ..body.skeleton import ANKLES, FORWARD, HIPS, KNEES, TOES
from .feet import Footing, Ground, pitch, pitched
from .limits import UPPER

_STRAIGHTENING = 0.6
"""The share of its remaining length that a leg may gain. All of it would snap the knee."""
_LARGEST_CROUCH, _CROUCH_SECONDS = 0.12, 0.2
_TOE_LENGTH, _LARGEST_HEEL_RISE = 0.08, 0.7
_SLIDE_METRES = 0.002


class _Legs:
    """Both legs' geometry. With the knee bent by b, |ankle - hip|^2 = middle + swing * cos(b)."""

    def __init__(self, motion: Motion) -> None:
        self.hips, knees, ankles = (motion.positions[:, joints] for joints in (HIPS, KNEES, ANKLES))
        self.thighs, self.shins = knees - self.hips, ankles - knees
        self.distance = length(ankles - self.hips)[..., 0]
        # A nearly straight leg has no plane of its own, so the thigh's hinge axis takes over.
        axis = quaternions.rotate(motion.world_rotations[:, HIPS], np.array([1.0, 0.0, 0.0]))
        normal = cross(unit(self.thighs), unit(self.shins))
        self.hinges = unit(normal + (0.2 + 2 * (-dot(normal, axis)).clip(0)) * axis)
        along = dot(self.thighs, self.hinges) * dot(self.shins, self.hinges)
        cosine, sine = dot(self.thighs, self.shins) - along, dot(cross(self.thighs, self.shins), self.hinges)
        self.middle = (dot(self.thighs, self.thighs) + dot(self.shins, self.shins) + 2 * along)[..., 0]
        self.swing, self.bend = 2 * np.hypot(cosine, sine)[..., 0], np.arctan2(sine, cosine)[..., 0]
        self.longest = np.sqrt(self.middle + self.swing)


def easy_reach(motion: Motion) -> Float[np.ndarray, "frames 2"]:
    legs = _Legs(motion)
    return legs.distance + _STRAIGHTENING * (legs.longest - legs.distance)


def crouched(motion: Motion, footing: Footing, freedom: Float[np.ndarray, " frames"]) -> Motion:
    """The hips lowered, smoothly and no more than needed, until the held feet are within reach."""
    down = motion.positions[:, HIPS] - footing.ankles
    room = np.sqrt((footing.reach**2 - down[..., 0] ** 2 - down[..., 2] ** 2).clip(0))
    standing = footing.held & (down[..., 1] > 0.6 * footing.reach)
    needed = ((down[..., 1] - room) * standing).max(1).clip(0, _LARGEST_CROUCH)
    drop = upper_envelope(needed, _CROUCH_SECONDS * motion.fps) * freedom
    return replace(motion, root=motion.root - drop[:, None] * (0, 1, 0))


def _on_tiptoe(motion: Motion, legs: _Legs, footing: Footing) -> tuple[np.ndarray, np.ndarray]:
    """Ankles and foot rotations with the heel raised where only that keeps a planted toe in reach."""
    ankles, rotations = footing.ankles.copy(), footing.rotations.copy()
    short = (
        footing.contacts[..., 1]
        & ~footing.pinned
        & (length(ankles - legs.hips)[..., 0] > legs.longest + 1e-5)
    )
    if short.any():
        flat, ball = rotations[short], np.broadcast_to(motion.offsets[..., TOES, :], ankles.shape)[short]
        toes, rise = ankles[short] + quaternions.rotate(flat, ball), np.zeros(len(flat))
        for _ in range(6):
            excess = length(ankles[short] - legs.hips[short])[:, 0] - legs.longest[short]
            rise = (rise + excess / length(ball)[:, 0]).clip(0, _LARGEST_HEEL_RISE)
            rotations[short] = pitched(flat, -rise)
            ankles[short] = toes - quaternions.rotate(rotations[short], ball)
    return ankles, rotations


def _toes(
    motion: Motion, ankles: np.ndarray, feet: np.ndarray, ground: Ground
) -> Float[np.ndarray, "frames 2 4"]:
    """Local rotations, bent up as far as keeps the tips out of the floor."""
    floor, reach = ground.floor, ground.toe_length or _TOE_LENGTH
    world = quaternions.multiply(feet, motion.rotations[:, TOES])
    joints = ankles + quaternions.rotate(feet, motion.offsets[..., TOES, :])
    tips = joints + reach * quaternions.rotate(world, FORWARD)
    clearance = joints[..., 1] - motion.rest_positions[TOES, 1] - np.minimum(floor(joints), floor(tips))
    rise = (np.arcsin((-clearance / reach).clip(-1, 0)) - pitch(world)).clip(0)
    return quaternions.multiply(quaternions.inverse(feet), pitched(world, rise))


def footed(motion: Motion, footing: Footing, ground: Ground) -> Motion:
    """The legs bent to the plan. The contacts returned are those that did hold."""
    legs = _Legs(motion)
    ankles, feet = _on_tiptoe(motion, legs, footing)
    wanted = ankles - legs.hips
    furthest = np.where(footing.held, legs.longest, np.maximum(footing.reach, legs.distance))
    distance = np.minimum(length(wanted)[..., 0], furthest)
    bend = np.arccos(((distance**2 - legs.middle) / legs.swing).clip(-1, 1))
    flex = quaternions.exp(
        legs.hinges * (np.minimum(bend, np.maximum(UPPER[KNEES, 0], legs.bend)) - legs.bend)[..., None]
    )
    folded = legs.thighs + quaternions.rotate(flex, legs.shins)
    aim = quaternions.between(folded, wanted)

    world, rotations = motion.world_rotations, motion.rotations.copy()
    thighs = quaternions.multiply(aim, world[:, HIPS])
    shins = quaternions.multiply(quaternions.multiply(aim, flex), world[:, KNEES])
    for joints, parents, children in (
        (HIPS, world[:, :1], thighs),
        (KNEES, thighs, shins),
        (ANKLES, shins, feet),
    ):
        rotations[:, joints] = quaternions.multiply(quaternions.inverse(parents), children)
    landed = legs.hips + quaternions.rotate(aim, folded)
    rotations[:, TOES] = _toes(motion, landed, feet, ground)

    slipped = np.stack(
        [length(landed - place)[..., 0] > _SLIDE_METRES for place in (footing.ankles, ankles)], -1
    )
    return replace(motion, rotations=rotations, contacts=(footing.contacts & ~slipped).reshape(-1, 4))
