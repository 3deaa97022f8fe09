"""BVH files as motion: any humanoid skeleton in, and the same skeleton out."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import JOINTS, UP
from ..errors import InputError
from ..rigs.character import Character
from ..rigs.keyframes import Keyframes, key_changes
from ..rigs.matrices import Poses, compose
from ..rigs.reading import AS_SAVED, Reading
from ..rigs.samples import Samples
from ..rigs.take_facing import placed
from ..rigs.take_floor import FLOOR_AT_ZERO
from ..rigs.takes import SkeletonTake
from ..saving import whole_file
from .bvh import Bvh, ChannelKind
from .bvh_export import is_own_skeleton
from .bvh_poses import at_rest, bridged, keyed, local_transforms, nearest_to, posed_armature

_FEWEST_JOINTS = 14
"""Under the hips of the simplest humanoid: a spine, a head, and three in each limb."""


def _lost(bvh: Bvh, kind: ChannelKind, joints: list[int]) -> Bool[np.ndarray, " frames"]:
    """The frames on which any of these joints lacks a value of this kind."""
    all_columns = bvh.columns(kind)
    columns = [column for joint in joints for column in all_columns[joint].values()]
    return np.isnan(bvh.values[:, columns]).any(1)


@dataclass(frozen=True, eq=False)
class BvhTake:
    bvh: Bvh
    """As the file has it, gaps included."""
    poses: Poses
    """With the gaps bridged."""
    take: SkeletonTake

    @classmethod
    def read(cls, path: Path, bone_map: dict[str, str] | None = None, reading: Reading = AS_SAVED) -> Self:
        bvh = Bvh.read(path)
        armature, poses = posed_armature(bridged(bvh, path.name), path.name)
        floor = FLOOR_AT_ZERO if is_own_skeleton(bvh) else None
        return cls(bvh, poses, SkeletonTake.of(armature, poses, bvh.fps, reading, None, bone_map, floor))

    @property
    def character(self) -> Character:
        return self.take.character

    @property
    def motion(self) -> Motion:
        """At human scale with its floor at zero, but otherwise where the file has it."""
        return self._with_gaps(self.take.motion)

    def placed(self, reading: Reading) -> Motion:
        """The motion where the reading wants it."""
        return self._with_gaps(placed(self.take.motion, self.take.home, reading))

    def _with_gaps(self, motion: Motion) -> Motion:
        """A joint is lost where any of the file's joints is, from its parent's down to its own."""
        if not np.isnan(self.bvh.values).any():
            return motion
        bones = self.character.calibration.bones
        lineage = self.character.armature.lineage
        lost_rotations = np.zeros((len(motion), len(JOINTS)), bool)
        taken: set[int] = set()
        for joint, name in enumerate(JOINTS):
            own = [bone for bone in lineage(bones[name]) if bone not in taken] if name in bones else []
            lost_rotations[:, joint] = _lost(self.bvh, "rotation", own)
            taken.update(own)
        return motion.with_gaps(lost_rotations, root=_lost(self.bvh, "position", lineage(bones["pelvis"])))

    def write(self, motion: Motion, path: Path, overwrite: bool = False) -> None:
        """An edit of `self.motion`, on the file's own skeleton. Joints that the body lacks keep their animation."""
        if len(motion) != len(self.poses):
            raise InputError(
                f"The motion has {len(motion)} frames, and the take that it edits {len(self.poses)}."
            )
        original = bridged(self.bvh, path.name)
        places, rotations = local_transforms(original)
        rest_places = self.character.armature.rest_in_parent[:, :3, 3]
        bases = compose(quaternions.to_matrix(rotations), places - rest_places)
        samples = Samples(self.character.T_world_armature[None], self.poses, original.fps, bases)
        on_file_floor = motion.moved(shift=self.take.floor[:, None] * UP)
        changes = key_changes(self.character, on_file_floor, samples)
        edit = keyed(replace(original, fps=motion.fps), changes)
        with whole_file(path, overwrite) as scratch:
            nearest_to(edit, original).write(scratch)

    def write_keyframes(self, keyframes: Keyframes, fps: float, path: Path, overwrite: bool = False) -> None:
        """Other motion on the file's skeleton, from the keyframes of its character."""
        still = at_rest(self.bvh, self.character.armature, keyframes.frames, fps)
        with whole_file(path, overwrite) as scratch:
            keyed(still, keyframes).write(scratch)


def _notes_on_other_skeletons(character: Character) -> list[str]:
    """A note if the file has another ROOT with enough joints to be a second person, and not a prop."""
    armature = character.armature
    skeletons = [root for root in armature.children[-1] if len(armature.below(root)) >= _FEWEST_JOINTS]
    if len(skeletons) < 2:
        return []
    read = armature.names[armature.lineage(character.calibration.bones["pelvis"])[0]]
    return [f"The file holds {len(skeletons)} skeletons. Only the one under {read} was read."]


def read_bvh(path: Path, reading: Reading) -> dict[str, Motion]:
    take = BvhTake.read(path, reading=reading)
    return {path.stem: take.placed(reading).with_notes(*_notes_on_other_skeletons(take.character))}
