"""`Character`: a mapped rig standing in Blender's world, and the body that the engine animates for it.

`keyframes` puts motions on it, and `bone_pins` turns pins on its bones into pins on the body.
"""

from typing import Self

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from ..body.motion import DEFAULT_FPS, HandPoses, Motion
from ..body.placement import Placement
from ..body.skeleton import JOINT_COUNT
from ..body.volumes import Volumes
from ..errors import InputError
from ..wire.rig import RigDescription, Start
from ..wire.takes import RestPose
from .armature import Armature
from .bone_motion import motion_of_bones
from .calibration import calibrate
from .engine_space import find_engine_space, ground_level_in
from .hands import finger_bones, resting_hands
from .joints import BoneMap
from .keying.binding import find_controls
from .keying.controls import Controls
from .keying.rotation_limits import within_limits
from .mapping import map_bones
from .matrices import Matrix, Poses, Vector, transform_point
from .rest_pose import up_in
from .rig_state import RigState
from .samples import Samples
from .skin_volumes import volumes_of
from .soles import find_stance


class Character:
    def __init__(
        self,
        armature: Armature,
        T_world_armature: Matrix,
        poses: Poses,
        *,
        bones: BoneMap,
        start: Start = "hips",
        state: RigState | None = None,
        rest_pose: RestPose = "auto",
    ) -> None:
        """`poses` are some that the rig was seen in; the first is how it stands now."""
        self.armature = armature
        self.state = state or RigState()
        up = up_in(T_world_armature, armature.name)
        self.calibration = calibrate(armature, bones, poses, up, rest_pose)
        self._stance = find_stance(self.calibration, ground_level_in(T_world_armature), self.state.soles)
        self.space = find_engine_space(
            self.calibration, T_world_armature, up, poses[0], self._stance.sole_level, start
        )
        self.pose = poses[0]
        """How its bones stand now, in the armature's space."""

    @classmethod
    def from_message(
        cls, rig: RigDescription, samples: Samples | None = None, rest_pose: RestPose = "auto"
    ) -> Self:
        """The rig that the add-on described, as it stands now or on the first of some `samples` of its animation."""
        armature = Armature.from_message(rig)
        T_world_armature = rig["world"].astype(float)
        up = up_in(T_world_armature, armature.name)
        poses = rig["pose"][None].astype(float) if samples is None else samples.in_space_of(T_world_armature)
        bones = map_bones(armature, up, rig["bone_map"], poses)
        start = rig.get("start", "hips")
        state = RigState.from_message(rig)
        return cls(
            armature, T_world_armature, poses, bones=bones, start=start, state=state, rest_pose=rest_pose
        )

    @property
    def bones(self) -> dict[str, str]:
        """The name of the root's bone and of each joint's, for those that the rig has."""
        return {slot: self.armature.names[bone] for slot, bone in self.calibration.bones.items()}

    @property
    def offsets(self) -> Float[np.ndarray, "joints 3"]:
        """The body's proportions, with legs of human length."""
        return self._stance.offsets

    @property
    def toe_length(self) -> float | None:
        """From the toe joint to the tip of the shoe, at human scale, if the rig has a skin that tells."""
        return self._stance.toe_length

    @property
    def heel_length(self) -> float | None:
        """From under the ankle to the back of the shoe, likewise."""
        return self._stance.heel_length

    @property
    def volumes(self) -> Volumes | None:
        """What its limbs are kept out of, if the rig has a skin and that is not switched off."""
        return volumes_of(self.calibration) if self.state.keeps_clear else None

    @property
    def arm_spacing(self) -> float:
        """Radians by which its hanging arms are swung out besides."""
        return self.state.arm_spacing

    @property
    def resting_hands(self) -> HandPoses | None:
        """One frame of the fingers as the rig rests, if it has any."""
        return resting_hands(self.calibration)

    @property
    def scale(self) -> float:
        """Blender units to one of the engine's metres."""
        return self.space.scale

    @property
    def stature(self) -> float:
        """The scene's metres to one of the engine's."""
        return self.scale * self.state.metres_a_unit

    @property
    def placement(self) -> Placement:
        """Where the character's own space lies in the scene frame that all characters share."""
        return self.space.placement

    @property
    def T_world_armature(self) -> Matrix:
        return self.space.T_world_armature

    @property
    def controls(self) -> Controls:
        """Those of the body, without the fingers."""
        return find_controls(self.calibration, ())

    @property
    def is_foreseen(self) -> bool:
        """Whether the engine knows where Blender will put the bones, as on a plain rig and on Rigify."""
        controls = self.controls
        is_limited = any(not controls.is_machinery(limit.bone) for limit in self.armature.limits)
        return controls.is_foreseen and not is_limited and not controls.notes

    @property
    def standing(self) -> Motion:
        """The pose that it is in now."""
        return self.read(Samples(self.T_world_armature[None], self.pose[None], DEFAULT_FPS))

    def to_world(self, points: ArrayLike) -> Vector:
        return transform_point(self.space.T_world_engine, np.asarray(points, float))

    def to_engine(self, points: ArrayLike) -> Vector:
        return transform_point(np.linalg.inv(self.space.T_world_engine), np.asarray(points, float))

    def read(self, samples: Samples) -> Motion:
        """The sampled animation on this body's own proportions, with hands if the fingers were sampled."""
        return motion_of_bones(self.calibration, self.space, self.offsets, samples)

    def within_limits(self, motion: Motion) -> Motion:
        """The motion as the rig's Limit Rotation constraints let it play: the same object, if they change nothing."""
        return within_limits(self.controls, motion) if self.armature.limits else motion

    def joint_of(self, bone: str) -> int:
        """The joint that a bone is, controls or moves with."""
        index = self.armature.index(bone)
        pole_joints = {pole.control: pole.lower for pole in self.controls.poles}
        joint = pole_joints.get(index, self.controls.part_of(index))
        if not 0 <= joint < JOINT_COUNT:
            raise InputError(
                f"{bone} is not part of the body. Choose a bone of the trunk, the head or a limb."
            )
        return joint

    def sampled_bones(self, to_key: bool) -> list[int]:
        """The bones that `read` needs and, if the sample is `to_key` over, all that the controls depend on."""
        bones = set(self.calibration.joint_bones.values())
        if to_key:
            bones |= self.armature.upstream([*self.controls.keyed_parts, *finger_bones(self.calibration)])
        return sorted(bones)
