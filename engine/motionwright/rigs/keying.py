"""From a motion to the keys that play it on one rig."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import ANKLES, JOINTS, PARENTS, TOES, WRISTS
from ..errors import InputError
from .channels import LOCATION, SCALE, Channel, rotation_channels, thinned, turns_of
from .controls import END_OF, ROOT, Controls
from .fingers import HandPoses
from .goals import Moves, bone_goals, finger_moves
from .matrices import (
    Matrix,
    X,
    Y,
    about,
    angle_about,
    carry,
    compose,
    inverted,
    scale_of,
    spin,
    times,
)
from .posing import Poser
from .root_motion import RootMotion, ground_track
from .samples import Samples
from .stage import Stage

_TIPS = {JOINTS.index("head"), *WRISTS, *TOES}
"""Joints whose scale moves no other joint, so the user's is left alone."""


@dataclass(frozen=True, eq=False)
class Keyer:
    controls: Controls
    stage: Stage
    rig: dict[str, Any]
    """What matters of the rig's description: "modes", "animated" and "object"."""

    def moves(self, motion: Motion, hands: HandPoses | None = None) -> Moves:
        physique, engine = self.controls.physique, self.stage.engine
        turns = quaternions.multiply(
            quaternions.from_matrix(self.stage.axes), motion.world_rotations.swapaxes(0, 1)
        )
        growth, moves = scale_of(engine)[0] / physique.size, {}
        places = carry(engine, motion.positions)
        for joint, turn in enumerate(quaternions.to_matrix(turns)):
            linear = times(turn, growth * physique.t_pose.turns[joint])
            moves[joint] = about(linear, physique.points[joint], places[:, joint])
        moves[ROOT] = np.broadcast_to(self.stage.anchor, (len(motion), 4, 4))
        return moves if hands is None else moves | finger_moves(physique, moves, hands)

    def _travel(self, motion: Motion) -> Matrix:
        """What takes the place where the stance stands along under the pelvis."""
        physique, stage = self.controls.physique, self.stage
        standing = inverted(stage.engine) @ stage.anchor
        left = standing[:3, :3] @ physique.t_pose.facing[0]
        home = compose(spin(Y * angle_about(Y, X, left)), carry(standing, physique.points[0]) * (1, 0, 1))
        return stage.engine @ ground_track(motion) @ inverted(stage.engine @ home)

    def _neutral(self, bone: int) -> Matrix:
        physique = self.controls.physique
        armature, parent = physique.armature, physique.armature.parents[bone]
        if physique.stance is armature.rest or parent < 0:
            return np.eye(4)
        return inverted(physique.stance[parent] @ armature.rest_in_parent[bone]) @ physique.stance[bone]

    def _bases(
        self, moves: Moves, keyed: Collection[int] | None = None, over: Samples | None = None
    ) -> Moves:
        """The channels of the `keyed` controls, all of them by default. With `over`, other bones play as they did."""
        controls, armature = self.controls, self.controls.physique.armature
        wanted = bone_goals(controls, moves)
        goals, poles = wanted.matrices, wanted.poles
        keyed = [bone for bone in (*goals, *poles) if controls.is_control(bone)] if keyed is None else keyed
        solved = {
            bone for bone in goals if any(link.kind == "IK" for link in armature.constraints.get(bone, ()))
        }
        known = {bone: goals[bone] for bone in goals if bone in keyed or bone in solved}
        if over is None:
            poser = Poser(armature, known, self._neutral)
        else:
            unmoved = [
                bone for bone in armature.upstream(keyed) if armature.upstream([bone]).isdisjoint(keyed)
            ]
            known |= {bone: over.matrix(bone) for bone in unmoved}
            poser = Poser(armature, known, over.basis)
        for bone in poles.keys() & set(keyed):
            known[bone] = compose(poser.matrix(bone)[..., :3, :3], poles[bone])
        return {bone: poser.basis_for(bone, wanted.starts.get(bone, known[bone])) for bone in keyed}

    def whole(self, motion: Motion, hands: HandPoses | None, root_motion: RootMotion) -> list[Channel]:
        """Keys for every bone that bears on the body, so that the pose before does not show through."""
        controls, armature = self.controls, self.controls.physique.armature
        moves, travel = self.moves(motion, hands), None
        if root_motion == "root":
            if "root" not in controls.physique.bones:
                raise InputError(
                    f"{armature.name} has no root bone. Put the root motion on the hips or the object."
                )
            moves[ROOT] = self._travel(motion) @ self.stage.anchor
        elif root_motion == "object":
            travel = self._travel(motion)
            back = inverted(travel)
            moves = {part: move if part == ROOT else back @ move for part, move in moves.items()}
        bases = self._bases(moves)
        idle = armature.upstream(controls.riders).union(self.rig["animated"]) - bases.keys()
        held = {bone: self._neutral(bone)[None] for bone in sorted(idle) if controls.is_control(bone)}
        return self._channels(bases, True) + self._channels(held, True) + self._object_channels(travel)

    def part(self, motion: Motion, before: Motion, joints: Collection[int], over: Samples) -> list[Channel]:
        """Keys for the controls of `joints`, and any that must follow them, over the animation that was sampled."""
        controls = self.controls
        into_frames = np.linalg.inv(over.T_world_armature) @ self.stage.world
        new, old = (
            {part: into_frames @ move for part, move in self.moves(m).items()} for m in (motion, before)
        )
        bases, former = self._bases(new), self._bases(old)
        parts = {bone: rider.part for bone, rider in controls.riders.items()} | controls.twists
        parts |= {pole.control: pole.lower for pole in controls.poles}
        keyed = {
            bone for bone in bases if parts[bone] in joints or abs(bases[bone] - former[bone]).max() > 1e-4
        }
        for lower in {pole.lower for pole in controls.poles} | controls.hinges.keys():
            limb = {bone for bone in bases if parts[bone] in (PARENTS[lower], lower, END_OF[lower])}
            keyed |= limb if limb & keyed else set()
        return self._channels(self._bases(new, sorted(b for b in keyed if parts[b] != ROOT), over), False)

    def _channels(self, bases: Moves, with_scale: bool) -> list[Channel]:
        if not bases:
            return []
        physique, bones, channels = self.controls.physique, list(bases), []
        matrices = np.stack(np.broadcast_arrays(*bases.values()), 1)
        sizes = scale_of(matrices)
        turns = quaternions.from_matrix(matrices[..., :3, :3] / sizes[..., None, :])
        rotations = rotation_channels(bones, turns, [self.rig["modes"][bone] for bone in bones])
        locations, scales = thinned(matrices[..., :3, 3].copy(), 1e-5 * physique.size), thinned(sizes, 1e-4)
        for bone, location, rotation, scale in zip(bones, locations, rotations, scales, strict=True):
            if not physique.armature.has("connected", bone):
                channels.append(Channel(bone, LOCATION, location))
            channels.append(rotation)
            if len(scale) > 1 or (with_scale and self.controls.part_of(bone) not in _TIPS):
                channels.append(Channel(bone, SCALE, scale))
        return channels

    def _object_channels(self, travel: Matrix | None) -> list[Channel]:
        """An object that the last action moved is held where it is, or it would stay wherever that one left it."""
        own = self.rig.get("object")
        if own is None or (travel is None and not own["animated"]):
            return []
        travel, scale = np.eye(4)[None] if travel is None else travel, np.array(own["scale"])
        turn = quaternions.from_matrix(scale[:, None] * travel[:, :3, :3] / scale)
        turns = quaternions.multiply(turns_of(np.array([own["rotation"]]), own["mode"]), turn)
        locations = own["location"] + travel[:, :3, 3] @ own["basis"][:3, :3].T
        (rotation,) = rotation_channels([-1], turns[:, None], [own["mode"]])
        return [Channel(-1, LOCATION, locations), rotation, Channel(-1, SCALE, scale[None])]

    def probes(self, values: dict[tuple[int, str], np.ndarray]) -> dict[int, Float[np.ndarray, "frames 3"]]:
        """Where these channel values put the controls of the hands, feet and head, in Blender's world."""
        controls, own = self.controls, self.rig.get("object")
        turns = {bone: rows for (bone, path), rows in values.items() if path not in (LOCATION, SCALE)}

        def basis(bone: int) -> Matrix:
            if bone not in turns:
                return self._neutral(bone)
            mode = own["mode"] if own and bone < 0 else self.rig["modes"][bone]
            linear = (
                quaternions.to_matrix(turns_of(turns[bone], mode))
                * values.get((bone, SCALE), np.ones(3))[..., None, :]
            )
            return compose(linear, values.get((bone, LOCATION), np.zeros(3)))

        world = (
            self.stage.world @ np.linalg.inv(own["basis"]) @ basis(-1)
            if own and -1 in turns
            else self.stage.world
        )
        poser, ends = Poser(controls.physique.armature, {}, basis), _TIPS.union(ANKLES)
        bones = [bone for bone, rider in controls.riders.items() if rider.part in ends and bone in turns]
        return {bone: carry(world, poser.matrix(bone)[..., :3, 3]) for bone in bones}
