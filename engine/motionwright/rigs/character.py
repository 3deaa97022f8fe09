"""`Character`: a mapped rig standing in Blender's world. Motions and pins go between it and the engine here."""

from collections.abc import Collection
from dataclasses import replace
from typing import Self, get_args

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from ..body import quaternions
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import FPS, JOINTS, PARENTS, TOES, WRISTS
from ..errors import InputError
from ..pins.pin import Pin, checked_numbers
from ..wire.protocol import Message
from ..wire.rig import RigDescription
from .armature import Armature
from .channels import Channel
from .controls import Controls
from .dressing import dressed
from .fingers import HandPoses, relaxed_hands
from .keying import Keyer
from .mapping import map_bones
from .matrices import Matrix, Vector, carry, rotation_of, transposed
from .physique import Physique, Poses
from .reduction import reduced
from .root_motion import RootMotion, in_place
from .samples import Samples
from .seating import find_controls
from .stage import Stage, Start, up_in
from .t_pose import BoneMap, joint_points

_ENGINE_AXES = str.maketrans("yz", "zy")


class Character:
    def __init__(
        self,
        armature: Armature,
        world: Matrix,
        poses: Poses,
        *,
        bones: BoneMap | None = None,
        start: Start = "hips",
        rig: Message | None = None,
    ) -> None:
        """`poses` are some that the rig was seen in; the first is how it stands now."""
        up = up_in(world, armature.name)
        self.armature = armature
        bones = bones or map_bones(armature, up, rig and rig["bone_map"], poses[0])
        self.physique = Physique.of(armature, bones, poses, up)
        self.stage = Stage.of(self.physique, world, poses[0], start)
        self._pose = poses[:1]
        self._rig = rig or {"modes": ["QUATERNION"] * len(armature), "animated": []}

    @classmethod
    def from_message(cls, rig: RigDescription | Message, pose: Samples | None = None) -> Self:
        """From the add-on's description. A sampled `pose` helps to understand a rig whose rest is not a pose."""
        world, poses = rig["world"].astype(float), rig["pose"][None].astype(float)
        if pose is not None:
            poses = np.concatenate([poses, pose.in_space_of(world)])
        return cls(
            Armature.from_message(dict(rig)), world, poses, start=rig.get("start", "hips"), rig=dict(rig)
        )

    @property
    def calibration(self) -> Physique:
        return self.physique

    @property
    def T_world_armature(self) -> Matrix:
        return self.stage.world

    @property
    def offsets(self) -> Float[np.ndarray, "22 3"]:
        return self.stage.offsets

    @property
    def scale(self) -> float:
        """Blender units to one of the engine's metres."""
        return float(np.linalg.norm(self.stage.to_world[:3, 1]))

    @property
    def toe_length(self) -> float | None:
        """From the toe joint to the tip of the shoe, at human scale, if the rig has a skin that tells."""
        return self.physique.toe_length(self._rig["soles"]) if "soles" in self._rig else None

    @property
    def bones(self) -> dict[str, str]:
        return {slot: self.armature.names[bone] for slot, bone in self.physique.bones.items()}

    @property
    def _controls(self) -> Controls:
        return find_controls(self.physique, ())

    @property
    def standing(self) -> Motion:
        """The pose that it is in now."""
        return self.read(Samples(self.stage.world[None], self._pose, FPS))

    def to_world(self, points: ArrayLike) -> Vector:
        return carry(self.stage.to_world, np.asarray(points, float))

    def to_engine(self, points: ArrayLike) -> Vector:
        return carry(np.linalg.inv(self.stage.to_world), np.asarray(points, float))

    def dress(self, motion: Motion) -> Motion:
        return dressed(motion, self.offsets)

    def joint_of(self, bone: str) -> int:
        """The joint that a bone is, controls or hangs from."""
        index = self.armature.index(bone)
        poles = {pole.control: pole.lower for pole in self._controls.poles}
        joint = poles.get(index, self._controls.part_of(index))
        if not 0 <= joint < len(JOINTS):
            raise InputError(
                f"{bone} is not part of the body. Choose a bone of the trunk, the head or a limb."
            )
        return joint

    def placed_by_ik(self, bone: str) -> str | None:
        """The bone whose head a pin on this one asks for, if that is a knee or elbow that the rig's own IK sets."""
        return (
            self.armature.names[self._pinned_bone(bone)]
            if self.joint_of(bone) in self._controls.hinges
            else None
        )

    def _pinned_bone(self, bone: str) -> int:
        index = self.armature.index(bone)
        is_pole = any(pole.control == index for pole in self._controls.poles)
        return self.physique.joint_bones[self.joint_of(bone)] if is_pole else index

    def pin(
        self,
        bone: str,
        frame: int,
        location: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        axes: str = "xyz",
        until: int | None = None,
        name: str = "",
        rotation_axes: str = "xyz",
    ) -> Pin:
        """The bone's head and its quaternion, both in Blender's world. A pole pins its elbow or knee."""
        joint, physique = self.joint_of(bone), self.physique
        stance, turn = physique.stance[self._pinned_bone(bone)], physique.t_pose.turns[joint]
        if location is not None:
            location = self.to_engine(checked_numbers(location, (3,), f"The location of the pin on {bone}"))
        if rotation is not None:
            rows = checked_numbers(rotation, (4,), f"The rotation of the pin on {bone}")
            before, after = (self.stage.world_axes @ self.stage.axes).T, (turn @ rotation_of(stance)).T
            rows = quaternions.multiply(quaternions.from_matrix(before), rows)
            rotation = quaternions.multiply(rows, quaternions.from_matrix(after))
        return Pin(
            JOINTS[joint],
            frame,
            location,
            rotation,
            until,
            axes.translate(_ENGINE_AXES),
            name,
            rotation_axes.translate(_ENGINE_AXES),
            self.stage.world_heading,
            turn @ (stance[:3, 3] - physique.points[joint]) / physique.size,
        )

    def sampled_bones(self, to_key: bool) -> list[int]:
        """Those that `read` needs and, if the sample is `to_key` over, all that the controls depend on."""
        controls, mapped = self._controls, self.physique.joint_bones.values()
        keyed = [*controls.riders, *controls.twists, *(pole.control for pole in controls.poles)]
        return sorted(self.armature.upstream(keyed).union(mapped) if to_key else mapped)

    def read(self, pose: Samples) -> Motion:
        """On this body's own proportions."""
        physique, joints = self.physique, list(self.physique.joint_bones)
        bones = list(physique.joint_bones.values())
        poses = pose.in_space_of(self.stage.world, bones)
        from_stance = transposed(physique.t_pose.turns[joints] @ rotation_of(physique.stance[bones]))
        world = np.zeros((len(poses), 22, 4))
        world[:, joints] = quaternions.from_matrix(self.stage.axes.T @ rotation_of(poses) @ from_stance)
        for joint in sorted(set(range(22)) - set(joints)):
            world[:, joint] = world[:, PARENTS[joint]]

        columns = {JOINTS[joint]: column for column, joint in enumerate(joints)}
        points = carry(np.linalg.inv(self.stage.engine), joint_points(poses[..., :3, 3], columns))
        parents = [0, *PARENTS[1:]]
        offsets = quaternions.rotate(quaternions.inverse(world[:, parents]), points - points[:, parents])
        fixed = [0, *(toe for toe in TOES if toe not in joints)]
        offsets[:, fixed] = self.offsets[fixed]
        if not abs(offsets - self.offsets).max() > 1e-4:
            offsets = self.offsets
        return Motion(points[:, 0], quaternions.continuous(local_rotations(world)), pose.fps, offsets=offsets)

    def hands_of(self, poses: Poses) -> HandPoses | None:
        """NaN for the phalanges that the rig lacks; None if it has none."""
        physique, t_pose = self.physique, self.physique.t_pose
        if physique.fingers.max() < 0:
            return None
        wrists = physique.turns_in(poses, [physique.joint_bones[wrist] for wrist in WRISTS])
        into_hand = (t_pose.turns[WRISTS] @ transposed(wrists))[:, :, None, None]
        turns = into_hand @ physique.turns_in(poses, physique.fingers) @ transposed(t_pose.finger_turns)
        return np.where(physique.fingers[..., None] >= 0, quaternions.from_matrix(turns), np.nan)

    def keyer(self, hands: HandPoses | None = None) -> Keyer:
        phalanges = () if hands is None else tuple(np.flatnonzero(np.isfinite(hands[0, ..., 0])).tolist())
        return Keyer(find_controls(self.physique, phalanges), self.stage, self._rig)

    def curves(
        self,
        motion: Motion,
        root_motion: RootMotion = "hips",
        relax_hands: bool = False,
        tolerance: float | None = None,
        joints: Collection[int] | None = None,
        over: Samples | None = None,
        hands: HandPoses | None = None,
    ) -> Message:
        """The channels that play a motion which is already on this body's proportions.

        With `over`, a sample of the same frames, only what changes `joints` is keyed, and on every frame.
        Otherwise `tolerance`, in metres at human scale, reduces the keys.
        """
        if root_motion not in get_args(RootMotion):
            raise InputError(
                f"Root motion must be one of {', '.join(get_args(RootMotion))}, not {root_motion!r}."
            )
        if tolerance is not None and not tolerance > 0:
            raise InputError(f"The tolerance must be above zero, not {tolerance}.")
        motion.check_no_gaps()
        if over is not None:
            changed = set(range(22) if joints is None else joints)
            return self._message(
                self.keyer().part(motion, self.read(over), changed, over), len(motion), False, []
            )
        motion, cyclic = in_place(motion) if root_motion == "in_place" else motion, motion.stride is not None
        if cyclic:
            motion = replace(motion.cycled(np.arange(len(motion) + 1)), stride=None)
        if relax_hands:
            hands = relaxed_hands() if hands is None else np.where(np.isnan(hands), relaxed_hands(), hands)
        keyer = self.keyer(hands)
        channels = keyer.whole(motion, hands, root_motion)
        channels = reduced(keyer, channels, tolerance) if tolerance else channels
        return self._message(channels, len(motion), cyclic, keyer.controls.notes + self._rig.get("notes", []))

    def _message(self, channels: list[Channel], frames: int, cyclic: bool, notes: list[str]) -> Message:
        entries = [
            vars(channel) | {"bone": self.armature.names[channel.bone] if channel.bone >= 0 else None}
            for channel in channels
        ]
        return {"channels": entries, "frames": frames, "cyclic": cyclic, "notes": notes}
