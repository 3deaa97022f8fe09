"""A character's meshes as Blender deforms them, by part of the body, and how far one part is inside another.

Nothing here uses the engine's own volumes, so that these measures can show where those are wrong.
"""

from importlib import import_module

import bpy
import numpy as np
from scipy.spatial import ConvexHull

from motionwright.body.skeleton import HUMAN, PELVIS, XZ
from motionwright.rigs.character import Character

TRUNK = (PELVIS, *HUMAN.parts["spine"])
HEAD = (HUMAN.index("head"),)
FOREARMS_AND_HANDS = (*HUMAN.elbows, *HUMAN.wrists)

_OFF_THE_SPINE = 0.3
"""A trunk's bone that starts this share of the shoulders' width from the spine moves a cloak or a strap."""


def character_in_scene(armature: bpy.types.Object) -> Character:
    return Character.from_message(import_module("blender_addon.rigs.describe").describe_rig(armature))


class Skin:
    """The meshes that one armature deforms, and any helmet. A vertex belongs to the joint that moves it most."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.character = character_in_scene(armature)
        meshes = [thing for thing in bpy.context.scene.objects if thing.type == "MESH"]
        self._meshes = [mesh for mesh in meshes if mesh.find_armature() == armature]
        self._meshes += [mesh for mesh in meshes if mesh.parent == armature and self._is_helmet(mesh)]
        self.joints = np.array([joint for mesh in self._meshes for joint in self._joints_of(mesh)], int)

    def _is_helmet(self, mesh: bpy.types.Object) -> bool:
        return mesh.parent_type == "BONE" and self._joint_of_bone(mesh.parent_bone) in HEAD

    def _joint_of_bone(self, name: str) -> int:
        character = self.character
        if name not in character.armature.indices:
            return -1
        bone = character.armature.index(name)
        joint = character.controls.part_of(bone)
        if joint in TRUNK:
            points = character.calibration.points
            from_joint = character.calibration.t_pose.R_tpose_neutral[joint] @ (
                character.armature.heads[bone] - points[joint]
            )
            width = np.linalg.norm(np.subtract(*points[HUMAN.pair("shoulder")]))
            if np.linalg.norm(from_joint[XZ]) > _OFF_THE_SPINE * width:
                return -1
        return joint

    def _joints_of(self, mesh: bpy.types.Object) -> list[int]:
        if self._is_helmet(mesh):
            return list(HEAD) * len(mesh.data.vertices)
        joint_of_group = [self._joint_of_bone(group.name) for group in mesh.vertex_groups]
        joints = []
        for vertex in mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices:
            weights: dict[int, float] = {}
            for membership in vertex.groups:
                joint = joint_of_group[membership.group]
                if mesh.vertex_groups[membership.group].name in self.character.armature.indices:
                    weights[joint] = weights.get(joint, 0) + membership.weight
            joints.append(max(weights, key=weights.__getitem__, default=-1))
        return joints

    def vertices(self) -> np.ndarray:
        """In the world, on the current frame."""
        graph = bpy.context.evaluated_depsgraph_get()
        found = []
        for mesh in self._meshes:
            deformed = mesh.evaluated_get(graph)
            points = np.empty((len(deformed.data.vertices), 3), np.float32)
            deformed.data.vertices.foreach_get("co", points.reshape(-1))
            matrix = np.array(deformed.matrix_world)
            found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
        return np.concatenate(found)

    def on(self, joints: tuple[int, ...]) -> np.ndarray:
        """Which vertices belong to these joints."""
        return np.isin(self.joints, joints)


def depths_inside(points: np.ndarray, part: np.ndarray) -> np.ndarray:
    """How far each point is inside the convex hull of a part's vertices; zero outside."""
    planes = ConvexHull(part).equations
    is_near = ((points > part.min(0)) & (points < part.max(0))).all(1)
    depths = np.zeros(len(points))
    depths[is_near] = -(points[is_near] @ planes[:, :3].T + planes[:, 3]).max(1)
    return depths.clip(0)
