"""Rigs drawn bone by bone on one figure, with constraints and a skin of boxes, built in Blender."""

from dataclasses import dataclass, field

import bpy
import numpy as np
from mathutils import Vector

# In metres, Z up and facing -Y, in an A-pose with knees and elbows a little bent. The limbs are the left ones.
FIGURE = {
    "floor": (0, 0, 0),
    "ahead": (0, -0.3, 0),
    "pelvis": (0, 0, 0.96),
    "waist": (0, 0, 1.06),
    "ribs": (0, 0.01, 1.18),
    "chest": (0, 0.01, 1.3),
    "neck": (0, 0.01, 1.48),
    "head": (0, 0, 1.58),
    "crown": (0, 0, 1.78),
    "collar": (0.03, 0, 1.43),
    "shoulder": (0.18, 0.01, 1.43),
    "elbow": (0.39, 0.04, 1.25),
    "wrist": (0.58, 0.01, 1.087),
    "knuckles": (0.65, 0, 1.027),
    "hip": (0.09, 0, 0.91),
    "knee": (0.09, -0.03, 0.5),
    "ankle": (0.09, 0, 0.08),
    "ball": (0.09, -0.13, 0.02),
    "tip": (0.09, -0.2, 0.02),
}
SIDES = {"left": 1, "right": -1}
# Each joint of the body, with the ends of its bone.
TRUNK = {
    "pelvis": ("pelvis", "waist"),
    "spine1": ("waist", "ribs"),
    "spine2": ("ribs", "chest"),
    "spine3": ("chest", "neck"),
    "neck": ("neck", "head"),
    "head": ("head", "crown"),
}
ARM = {
    "collar": ("collar", "shoulder"),
    "shoulder": ("shoulder", "elbow"),
    "elbow": ("elbow", "wrist"),
    "wrist": ("wrist", "knuckles"),
}
LEG = {"hip": ("hip", "knee"), "knee": ("knee", "ankle"), "ankle": ("ankle", "ball"), "foot": ("ball", "tip")}
_ENDS = TRUNK | ARM | LEG
_BOX_WIDTH = 0.02


def at(landmark, side="left"):
    return np.multiply(FIGURE[landmark], (SIDES[side], 1, 1))


def along(joint, share, side="left"):
    """A point on the line of a joint's bone."""
    start, end = (at(landmark, side) for landmark in _ENDS[joint])
    return start + share * (end - start)


def bulge(joint, side):
    """The way that the elbow or the knee at the end of this joint's bone sticks out."""
    chain = ("shoulder", "elbow", "wrist") if joint in ARM else ("hip", "knee", "ankle")
    top, middle, end = (at(landmark, side) for landmark in chain)
    line = (end - top) / np.linalg.norm(end - top)
    out = middle - top - line * ((middle - top) @ line)
    return out / np.linalg.norm(out)


@dataclass
class Bone:
    head: np.ndarray
    tail: np.ndarray
    parent: str | None
    part: str | None
    """The joint that its skin must move with, if it has skin."""
    z_axis: np.ndarray | None
    deforms: bool


@dataclass
class Sketch:
    bones: dict = field(default_factory=dict)
    constraints: list = field(default_factory=list)

    def add(self, name, head, tail, parent=None, part=None, z_axis=None, deforms=False):
        self.bones[name] = Bone(np.array(head), np.array(tail), parent, part, z_axis, deforms or bool(part))
        return name

    def on(self, joint, name, parent, side="left", span=(0, 1), skin=False, deforms=False):
        """A bone along a joint's own, or along a `span` of it. Those of limbs have Z towards the elbow or knee."""
        part = joint if joint in TRUNK else f"{side}_{joint}"
        z_axis = bulge(joint, side) if joint in ("shoulder", "elbow", "hip", "knee") else None
        head, tail = (along(joint, share, side) for share in span)
        return self.add(name, head, tail, parent, part if skin else None, z_axis, deforms)

    def chain(self, joints, names, parent, side="left", skin=False):
        for joint, name in zip(joints, names, strict=False):
            parent = self.on(joint, name, parent, side, skin=skin)
        return parent

    def marker(self, name, point, parent=None, deforms=False):
        return self.add(name, point, np.add(point, (0, 0.08, 0)), parent, deforms=deforms)

    def constrain(self, owner, kind, target=None, **settings):
        self.constraints.append((owner, kind, target, settings))

    def ik(self, owner, target, pole, **settings):
        self.constrain(
            owner, "IK", target, chain_count=2, pole_subtarget=pole, pole_angle=np.pi / 2, **settings
        )

    def build(self, name="Rig"):
        """The armature, active, with a box of skin on each bone that has a `part`."""
        armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
        bpy.context.scene.collection.objects.link(armature)
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="EDIT")
        edit_bones = {bone_name: armature.data.edit_bones.new(bone_name) for bone_name in self.bones}
        for bone_name, bone in self.bones.items():
            edit_bone = edit_bones[bone_name]
            edit_bone.head = bone.head
            edit_bone.tail = bone.tail
            edit_bone.parent = edit_bones.get(bone.parent)
            edit_bone.use_deform = bone.deforms
            if bone.z_axis is not None:
                edit_bone.align_roll(Vector(bone.z_axis))
        bpy.ops.object.mode_set(mode="OBJECT")
        for owner, kind, target, settings in self.constraints:
            _constrain(armature, owner, kind, target, settings)
        self._add_skin(armature)
        bpy.context.view_layer.update()
        return armature

    def _add_skin(self, armature):
        """As an importer does, it makes a vertex group for every deforming bone, with weights or not."""
        boxed = [armature.data.bones[name] for name, bone in self.bones.items() if bone.part]
        corners = [(x, y, z) for y in (0, 1) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        faces = [(0, 1, 2, 3), (7, 6, 5, 4), *((i, i + 4, (i + 1) % 4 + 4, (i + 1) % 4) for i in range(4))]
        points = [
            bone.matrix_local @ Vector((x * _BOX_WIDTH, y * bone.length, z * _BOX_WIDTH))
            for bone in boxed
            for x, y, z in corners
        ]
        mesh = bpy.data.meshes.new("Skin")
        mesh.from_pydata(
            points, [], [[8 * box + i for i in face] for box in range(len(boxed)) for face in faces]
        )
        skin = bpy.data.objects.new("Skin", mesh)
        bpy.context.scene.collection.objects.link(skin)
        groups = {
            name: skin.vertex_groups.new(name=name) for name, bone in self.bones.items() if bone.deforms
        }
        for box, bone in enumerate(boxed):
            groups[bone.name].add(range(8 * box, 8 * box + 8), 1, "REPLACE")
        skin.parent = armature
        skin.modifiers.new("Armature", "ARMATURE").object = armature


def _constrain(armature, owner, kind, target, settings):
    constraint = armature.pose.bones[owner].constraints.new(kind)
    if kind == "ARMATURE":
        entry = constraint.targets.new()
        entry.target = armature
        entry.subtarget = target
    elif target:
        constraint.target = armature
        constraint.subtarget = target
    if settings.get("pole_subtarget"):
        constraint.pole_target = armature
    for name, value in settings.items():
        setattr(constraint, name, value)
    if kind == "CHILD_OF":
        constraint.set_inverse_pending = False
        constraint.inverse_matrix = armature.data.bones[target].matrix_local.inverted()
    if kind == "STRETCH_TO":
        constraint.rest_length = armature.data.bones[owner].length


def plain(root=False):
    """The figure with one bone for each joint, named as the joint is."""
    sketch = Sketch()
    top = sketch.add("root", at("floor"), at("ahead")) if root else None
    sketch.chain(TRUNK, TRUNK, top, skin=True)
    for side in SIDES:
        sketch.chain(ARM, [f"{side}_{joint}" for joint in ARM], "spine3", side, skin=True)
        sketch.chain(LEG, [f"{side}_{joint}" for joint in LEG], "pelvis", side, skin=True)
    return sketch


def skin_points(armature, frames):
    """The deformed skin in the world, (frames, points, 3)."""
    (skin,) = (child for child in armature.children if child.type == "MESH")
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        deformed = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        rows.append([skin.matrix_world @ vertex.co for vertex in deformed.data.vertices])
    return np.array(rows)
