"""Pins that follow another object, or a bone of another character. A Child Of constraint on the pin does it."""

import bpy
from mathutils import Matrix, Vector

from ..errors import UserError

_CONSTRAINT = "Motionwright Target"
_EYE_LEVEL = 0.4
"""How far along a head bone the eyes are."""


def follow_target(pin: bpy.types.PropertyGroup, _context: bpy.types.Context | None = None) -> None:
    """The pin jumps onto its target, and its own location becomes an offset. With no target it stays where it is."""
    pin_object = pin.id_data
    if constraint := pin_object.constraints.get(_CONSTRAINT):
        T_world_pin = pin_object.matrix_world.copy()
        pin_object.constraints.remove(constraint)
        pin_object.matrix_world = T_world_pin
    target = pin.target
    if target is None:
        return
    bone = target.pose.bones.get(pin.target_bone) if target.pose else None
    constraint = pin_object.constraints.new("CHILD_OF")
    constraint.name = _CONSTRAINT
    constraint.target = target
    constraint.subtarget = bone.name if bone else ""
    T_world_target = target.matrix_world @ bone.matrix if bone else target.matrix_world
    constraint.inverse_matrix = Matrix.Diagonal(T_world_target.to_scale().to_4d()).inverted_safe()
    constraint.set_inverse_pending = False
    pin_object.matrix_basis = Matrix.Translation(_offset(pin, T_world_target.to_scale()))


def _offset(pin: bpy.types.PropertyGroup, scale: Vector) -> Vector:
    """A mesh whose origin lies outside it, as it does once its location is applied, is looked at in its middle."""
    corners = [Vector(corner) for corner in pin.target.bound_box]
    low, high = corners[0], corners[6]
    holds_its_origin = all(least <= 0 <= most for least, most in zip(low, high, strict=True))
    if pin.kind != "LOOK" or pin.target.type == "ARMATURE" or holds_its_origin:
        return Vector()
    return (low + high) / 2 * scale


def aim_at(pin: bpy.types.PropertyGroup, target: bpy.types.Object, bone: str) -> None:
    """Gives the pin its target. A look at a whole character goes to the eyes."""
    face = None if bone or pin.kind != "LOOK" else _head_of(target if target.pose else target.find_armature())
    pin.target_bone = face.name if face else bone
    pin.target = face.id_data if face else target
    if face:
        pin.id_data.location.y = _EYE_LEVEL * (face.id_data.matrix_world.to_3x3() @ face.vector).length


def _head_of(armature: bpy.types.Object | None) -> bpy.types.PoseBone | None:
    bones = armature.pose.bones if armature else ()
    heads = [bone for bone in bones if "head" in bone.name.lower() or bone.name == "頭"]
    return min(heads, key=lambda bone: len(bone.name), default=None)


def named_target(
    context: bpy.types.Context, armature: bpy.types.Object, name: str, bone: str
) -> bpy.types.Object:
    """The scene's object of this name, once it is known to be one that the character's pin can follow."""
    target = context.scene.objects.get(name)
    if target is None:
        raise UserError(f'The scene has no object called "{name}".')
    check_target(armature, target, bone)
    return target


def check_target(armature: bpy.types.Object, target: bpy.types.Object, bone: str) -> None:
    if armature in (target, target.find_armature()):
        raise UserError(
            f"A pin of {armature.name} cannot follow {target.name}, which moves with the motion being made."
        )
    if bone and not (target.pose and bone in target.pose.bones):
        raise UserError(f'{target.name} has no bone called "{bone}".')


def check_follows(pin_object: bpy.types.Object) -> None:
    """Raises if the pin's target has gone, or has lost the bone."""
    pin = pin_object.motionwright_pin
    constraint = pin_object.constraints.get(_CONSTRAINT)
    if constraint is None:
        return
    if constraint.target is None or constraint.target.name not in bpy.context.scene.objects:
        raise UserError(
            f'The target of the pin "{pin_object.name}" has been deleted. Choose another, or remove the pin.'
        )
    check_target(pin.armature, constraint.target, constraint.subtarget)
