"""Joint positions as motion: made metres and Y up, completed to the body's joints, and fitted with a skeleton."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HEAD, HIPS, HUMAN, KNEES, NECK, PELVIS, SHOULDERS, SIDES, UP
from ..body.smoothing import gaussian_smoothed
from ..repair.interpolation import straight_across
from ..rigs.armature import Armature
from ..rigs.matrices import apply, compose, perpendicular, transposed
from ..rigs.reading import Reading
from ..rigs.take_facing import placed
from ..rigs.take_up import find_up, size_of, to_y_up
from ..rigs.takes import SkeletonTake, in_its_place, on_its_floor
from .joint_layouts import JointLayout
from .position_arrays import JointPositions, Points

_UNITS = (1.0, 100.0, 1000.0)
"""Metres, centimetres and millimetres."""

_SIZES = (0.3, 3.0)
"""The smallest and largest performer, over the default body. Outside them the unit is not one of these."""

_BACKWARD_KNEES = -0.1
"""The mean sine of the knees' bend, below which they bend backwards: the points are a mirror image."""

_STILL_METRES = 0.02
"""Hips that keep this still may be what the file's points are measured from."""

_PELVIS_METRES = 0.15
"""Whichever point of the pelvis that is, it lies this near to the hips."""

_ANKLE_DOUBT_METRES = 0.05
"""Positions do not say how high an ankle is over its sole. Within this, that is put right, and not the floor."""

_NOSE_BELOW_EARS = np.radians(12)
"""The slope from between the ears down to the tip of the nose, in a head that is level."""

_HEAD_SMOOTHING_SECONDS = 0.08
"""The face's points are close together, so their noise turns the head a long way."""

_LOWER_TRUNK = [PELVIS, HUMAN.index("spine1"), HUMAN.index("spine2")]
_UPPER_TRUNK = [HUMAN.index("spine3"), NECK, *HUMAN.pair("collar"), HEAD]

_FINGERS = ("thumb", "index", "middle", "ring", "little")
_PHALANGES = 3


def _unit_of(points: Points) -> float:
    """The file's units to a metre. In a unit that is none of the usual ones, the performer is of the default size."""
    size = size_of(points)
    smallest, largest = _SIZES
    return next((per_metre for per_metre in _UNITS if smallest <= size / per_metre <= largest), size)


def _is_mirrored(body: Points) -> bool:
    left = unit(body[:, HIPS[0]] - body[:, HIPS[1]])[:, None]
    thighs = unit(body[:, KNEES] - body[:, HIPS])
    shins = unit(body[:, ANKLES] - body[:, KNEES])
    bends = dot(cross(thighs, shins), left)
    return bool(np.nan_to_num(bends).mean() < _BACKWARD_KNEES)


def _axes(left: np.ndarray, up: np.ndarray) -> Float[np.ndarray, "frames 3 3"]:
    """The rotation whose X is `left`, and whose Y is as near to `up` as that allows."""
    left = unit(left)
    up = unit(perpendicular(up, left))
    return np.stack([left, up, cross(left, up)], -1)


def _with_trunk(body: Points) -> Points:
    """With the default body's spine, collars and head laid between the hips and the shoulders.

    Layouts without them put their own points of the trunk elsewhere, and a fit to those would hunch the back.
    """
    rest = HUMAN.lineage @ HUMAN.offsets
    rest_rise = rest[SHOULDERS, 1].mean() - rest[HIPS, 1].mean()
    rise = body[:, SHOULDERS].mean(1) - body[:, HIPS].mean(1)
    size = np.nanmedian(np.linalg.norm(rise, axis=-1)) / rest_rise
    completed = body.copy()
    for joints, (left, right) in ((_LOWER_TRUNK, HIPS), (_UPPER_TRUNK, SHOULDERS)):
        axes = _axes(body[:, left] - body[:, right], rise)
        offsets = size * (rest[joints] - rest[[left, right]].mean(0))
        completed[:, joints] = body[:, [left, right]].mean(1, keepdims=True) + apply(axes[:, None], offsets)
    return completed


def _with_head_turned(motion: Motion, ears: Float[np.ndarray, "frames 2 3"], nose: np.ndarray) -> Motion:
    """The head turned as the face's points are, with half of the turn in the neck."""
    directions = np.stack([ears[:, 0] - ears[:, 1], nose - ears.mean(1)], 1)
    directions = straight_across(directions, np.isnan(directions[..., 0]))
    if np.isnan(directions).any() or len(motion) < 2:
        return motion
    left, ahead = gaussian_smoothed(directions, _HEAD_SMOOTHING_SECONDS * motion.fps).swapaxes(0, 1)
    face = quaternions.from_matrix(_axes(left, cross(ahead, left)))
    head = quaternions.multiply(face, quaternions.exp(np.array([-_NOSE_BELOW_EARS, 0, 0])))
    chest = motion.world_rotations[:, HUMAN.parents[NECK]]
    half_turn = quaternions.exp(quaternions.log(quaternions.multiply(quaternions.inverse(chest), head)) / 2)
    rotations = motion.rotations.copy()
    rotations[:, [NECK, HEAD]] = half_turn[:, None]
    return replace(motion, rotations=rotations)


def _fitted(body: Points, fps: float) -> Motion:
    """A skeleton fitted to the points. Only this needs torch, which takes seconds to import."""
    from ..repair.fit import fit_skeleton
    from ..repair.prior import load_prior

    return fit_skeleton(load_prior().moments, body, fps, plant=True)


def _travels(body: Points) -> bool:
    """False for points that are measured from the hips, as most estimators give them."""
    hips = body[:, HIPS].mean(1)
    hips = hips[np.isfinite(hips).all(1)]
    return not len(hips) or hips.std(0).max() > _STILL_METRES or abs(hips).max() > _PELVIS_METRES


def _with_higher_ankles(motion: Motion, rise: float) -> Motion:
    """The motion raised, on a body whose joints rest that much higher over its soles."""
    offsets = motion.offsets.copy()
    offsets[PELVIS] += rise * UP
    return replace(motion, root=motion.root + rise * UP, offsets=offsets)


def read_positions(clip: JointPositions, fps: float, reading: Reading) -> Motion:
    """The motion of a skeleton with the performer's bone lengths, fitted to the positions."""
    layout = clip.layout
    up, notes = find_up(layout.on_body(clip.points), layout.up, reading.up)
    points = quaternions.rotate(to_y_up(up), clip.points) / _unit_of(layout.on_body(clip.points))
    if _is_mirrored(layout.on_body(points)):
        points = points * (-1, 1, 1)
        notes += ("The joints are a mirror image of a person's, as left-handed axes give, so X was flipped.",)
    body = layout.on_body(points)
    needs_trunk = PELVIS not in layout.columns and np.isfinite(body[:, HIPS + SHOULDERS]).all((1, 2)).any()
    fit = reading.fit or _fitted
    motion = fit(_with_trunk(body) if needs_trunk else body, fps)
    if layout.ears and layout.nose is not None:
        motion = _with_head_turned(motion, points[:, list(layout.ears)], points[:, layout.nose])
    motion, floor = on_its_floor(motion.with_notes(*notes), layout.floor, reading, _travels(body))
    if not np.ptp(floor) and abs(floor[0]) < _ANKLE_DOUBT_METRES:
        motion = _with_higher_ankles(motion, floor[0])
    return in_its_place(motion, reading)


def _skeleton_with_fingers(layout: JointLayout) -> tuple[list[str], list[int], list[int]]:
    """The names, parents and columns of the body's joints, and then of the layout's fingers."""
    names = list(HUMAN.names)
    parents = list(HUMAN.parents)
    columns = [layout.columns[joint] for joint in range(len(HUMAN))]
    for side, wrist, knuckles in zip(SIDES, HUMAN.wrists, layout.knuckles or (), strict=False):
        for finger, knuckle in zip(_FINGERS, knuckles, strict=True):
            for phalanx in range(_PHALANGES):
                parents.append(len(names) - 1 if phalanx else wrist)
                names.append(f"{side}_{finger}{phalanx + 1}")
                columns.append(knuckle + phalanx)
    return names, parents, columns


def read_posed_joints(
    clip: JointPositions,
    turns: Float[np.ndarray, "frames columns 3 3"],
    fps: float,
    reading: Reading,
    name: str,
) -> Motion:
    """The motion of joints whose rotations in the world are known too, so that nothing has to be fitted."""
    layout = clip.layout
    names, parents, columns = _skeleton_with_fingers(layout)
    points = clip.points[:, columns]
    turns = turns[:, columns]
    offsets = np.median(apply(transposed(turns[:, parents]), points - points[:, parents]), axis=0)
    heads = np.zeros_like(offsets)
    for joint, parent in enumerate(parents[1:], 1):
        heads[joint] = heads[parent] + offsets[joint]
    armature = Armature(name, names, parents, compose(np.eye(3), heads), heads)
    bone_map = {joint: joint for joint in HUMAN.names}
    take = SkeletonTake.of(
        armature, compose(turns, points), fps, reading, layout.up.axis, bone_map, layout.floor
    )
    return placed(take.motion, take.home, reading)
