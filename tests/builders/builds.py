"""Bodies of other builds on the default skeleton, with volumes fitted to skins that are made here."""

import numpy as np

from motionwright.body.skeleton import HEAD, HUMAN, OFFSETS, PELVIS
from motionwright.body.volume_fitting import SkinPoints, fit_volumes, usual_skin
from motionwright.body.volumes import TRUNK
from motionwright.finishing.fitting import Proportions

REST = HUMAN.lineage @ OFFSETS


def skin(trunk=1.0, head=1.0, limbs=1.0):
    """A slim person's, made this many times as thick."""
    usual = usual_skin(REST)
    growth = np.full((len(HUMAN), 3), limbs)
    growth[list(HUMAN.parts["arms"]), 0] = growth[list(HUMAN.parts["legs"]), 1] = 1
    growth[PELVIS] = (trunk, 1, trunk)
    growth[HEAD] = head
    joints = REST[usual.joints]
    return SkinPoints(joints + growth[usual.joints] * (usual.points - joints), usual.joints)


def build(arm_spacing=0.0, **thickness):
    return Proportions(OFFSETS, volumes=fit_volumes(OFFSETS, skin(**thickness)), arm_spacing=arm_spacing)


def depths_of_arms(motion, body, parts=(*TRUNK, "head")):
    """How far the forearms and hands reach into these parts on each frame."""
    balls = body.volumes.balls
    return (balls.radii - body.volumes.distances(motion, balls.centres(motion), *parts)).max(1)
