"""BVH files as motion: any humanoid skeleton in, and the same skeleton out."""

from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.floor import grounded
from ..body.motion import Motion
from ..errors import InputError
from ..rigs.armature import Armature
from ..rigs.channels import LOCATION, SCALE, from_euler, to_euler
from ..rigs.character import Character
from ..rigs.mapping import map_bones
from ..rigs.matrices import Y, compose
from ..rigs.physique import Poses
from ..rigs.retarget import Clip, upright_world
from ..rigs.sampled import Sampled
from ..saving import whole_file
from .bvh import Bvh


def _columns(bvh: Bvh, kind: str) -> list[dict[int, int]]:
    """For each joint, the column of each axis, in the file's order."""
    starts = accumulate((len(joint.channels) for joint in bvh.joints), initial=0)
    return [
        {
            "XYZ".index(name[0]): start + column
            for column, name in enumerate(joint.channels)
            if name[1:] == kind
        }
        for joint, start in zip(bvh.joints, starts, strict=False)
    ]


def _order(columns: dict[int, int]) -> str:
    """A file lists rotations from the last applied to the first."""
    return "".join("XYZ"[axis] for axis in dict.fromkeys([*columns, 0, 1, 2]))[::-1]


def _local(bvh: Bvh) -> tuple[Float[np.ndarray, "frames joints 3"], Float[np.ndarray, "frames joints 4"]]:
    """Position channels replace a joint's offset, unless they are all zero."""
    places = np.tile([joint.offset for joint in bvh.joints], (len(bvh.values), 1, 1))
    angles, turns = np.zeros_like(places), np.zeros((*places.shape[:2], 4))
    rotations = _columns(bvh, "rotation")
    for joint, (moved, turned) in enumerate(zip(_columns(bvh, "position"), rotations, strict=True)):
        if (positions := bvh.values[:, list(moved.values())]).any():
            places[:, joint, list(moved)] = positions
        angles[:, joint, list(turned)] = np.radians(bvh.values[:, list(turned.values())])
    orders = np.array([_order(turned) for turned in rotations])
    for order in set(orders):
        turns[:, orders == order] = from_euler(angles[:, orders == order], order)
    return places, turns


def _chained(parents: list[int], local: Poses) -> Poses:
    poses = local.copy()
    for joint, parent in enumerate(parents):
        if parent >= 0:
            poses[:, joint] = poses[:, parent] @ local[:, joint]
    return poses


@dataclass(frozen=True, eq=False)
class BvhTake:
    bvh: Bvh
    character: Character
    poses: Poses
    motion: Motion
    """At human scale and standing on the floor, but otherwise where the file has it."""
    lift: Float[np.ndarray, " 3"]
    """What takes `motion` back to the file's own floor."""

    @classmethod
    def read(cls, path: Path, bone_map: dict[str, str] | None = None) -> Self:
        bvh = Bvh.read(path)
        parents, (places, turns) = [joint.parent for joint in bvh.joints], _local(bvh)
        poses = _chained(parents, compose(quaternions.to_matrix(turns), places))
        offsets = np.median(places[:: 1 + len(places) // 50], 0)
        offsets[0] = bvh.joints[0].offset
        rest = _chained(parents, compose(np.eye(3), offsets)[None])[0]
        ends = np.array([np.zeros(3) if joint.end is None else joint.end for joint in bvh.joints])
        armature = Armature(
            path.name, [joint.name for joint in bvh.joints], parents, rest, rest[:, :3, 3] + ends
        )
        bones = map_bones(armature, Y, bone_map, poses[0])
        bones.pop("root", None)
        character = Character(
            armature, upright_world(armature, bones, poses), poses, bones=bones, start="origin"
        )
        motion = character.read(Sampled(character.stage.world[None], poses, bvh.fps))
        return cls(bvh, character, poses, *grounded(motion))

    @property
    def clip(self) -> Clip:
        return Clip(self.motion, self.character.hands_of(self.poses))

    def write(self, motion: Motion, path: Path, overwrite: bool = False) -> None:
        """An edit of `self.motion`, on the file's own skeleton. Joints that the body lacks keep their animation."""
        if len(motion) != len(self.motion):
            raise InputError(
                f"The motion has {len(motion)} frames, and the take that it edits {len(self.motion)}."
            )
        places, turns = _local(self.bvh)
        bases = compose(
            quaternions.to_matrix(turns), places - self.character.armature.rest_in_parent[:, :3, 3]
        )
        over = Sampled(self.character.stage.world[None], self.poses, self.bvh.fps, bases)
        curves = self.character.curves(motion.moved(shift=self.lift), over=over)
        with whole_file(path, overwrite) as scratch:
            self._nearest(self._keyed(curves, self.bvh.values.copy(), motion.fps)).write(scratch)

    def _nearest(self, edit: Bvh) -> Bvh:
        """The file's own numbers wherever a rotation is unchanged, and the nearest whole turns elsewhere."""
        same = np.linalg.norm(quaternions.difference(_local(edit)[1], _local(self.bvh)[1]), axis=-1) < 1e-6
        for joint, turned in enumerate(_columns(self.bvh, "rotation")):
            old, new = (bvh.values[:, list(turned.values())] for bvh in (self.bvh, edit))
            other = new * np.where(np.arange(len(turned)) == 1, -1, 1) + 180 if len(turned) == 3 else new
            new, other = (angles + 360 * np.round((old - angles) / 360) for angles in (new, other))
            nearer = np.where((abs(other - old).sum(1) < abs(new - old).sum(1))[:, None], other, new)
            edit.values[:, list(turned.values())] = np.where(same[:, joint, None], old, nearer)
        return edit

    def write_clip(self, curves: dict, fps: float, path: Path, overwrite: bool = False) -> None:
        """Other motion on the file's skeleton, from the `curves` of its character."""
        values, rest = (
            np.zeros((curves["frames"], self.bvh.values.shape[1])),
            self.character.armature.rest_in_parent,
        )
        for joint, columns in enumerate(_columns(self.bvh, "position")):
            values[:, list(columns.values())] = rest[joint, list(columns), 3]
        values[:, [column for columns in _columns(self.bvh, "scale") for column in columns.values()]] = 1
        with whole_file(path, overwrite) as scratch:
            self._keyed(curves, values, fps).write(scratch)

    def _keyed(self, curves: dict, values: Float[np.ndarray, "frames channels"], fps: float) -> Bvh:
        armature = self.character.armature
        positions, rotations = _columns(self.bvh, "position"), _columns(self.bvh, "rotation")
        for channel in (channel for channel in curves["channels"] if channel["path"] != SCALE):
            joint = armature.index(channel["bone"])
            if channel["path"] == LOCATION:
                columns, rows = positions[joint], channel["values"] + armature.rest_in_parent[joint, :3, 3]
            else:
                columns = rotations[joint]
                rows = np.degrees(to_euler(channel["values"], _order(columns)))
            values[:, list(columns.values())] = rows[:, list(columns)]
        return Bvh(self.bvh.joints, values, fps)
