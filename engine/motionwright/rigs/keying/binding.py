"""Finding the controls of a rig, by following its constraints from the mapped bones."""

from functools import lru_cache

import numpy as np

from ...body.skeleton import HIPS, PELVIS
from ..armature import RIGS_KEPT
from ..calibration import Calibration
from ..constraints import AIMS, COPIES_ROTATION, Constraint, title_of
from ..families import TWIST_TERMS
from ..joints import CHEST, LIMB_OF_LOWER
from ..matrices import degrees_between, linear_of, origin_of
from .controls import FIRST_PHALANX, NO_PART, ROOT, Controls
from .followers import bind_followers
from .ik_chains import bind_ik_chains
from .tracing import can_be_placed, coincide, trace, trace_through_parents

_SAME_DIRECTION_DEGREES = 2
"""Generators bend an IK chain slightly, to show it which way to go."""
_KEPT_FOR_EACH_RIG = 2
"""One with fingers and one without."""


@lru_cache(_KEPT_FOR_EACH_RIG * RIGS_KEPT)
def find_controls(calibration: Calibration, phalanges: tuple[int, ...] = ()) -> Controls:
    """The controls of the body and of these `phalanges`, which are counted through `calibration.fingers`."""
    mapped = _mapped_bones(calibration, phalanges)
    controls = Controls(calibration)
    for control, joint in controls.control_rig.named_controls(calibration.armature, calibration.joint_bones):
        trace(controls, control, joint)
    for part, bone in mapped.items():
        controls.bindings.pop(bone, None)
        controls.tweaks.update(trace(controls, bone, part))
    traced = sorted(controls.bindings)

    upstream = sorted(calibration.armature.upstream(mapped.values()))
    _bind_parallel_chains(controls, mapped, upstream)
    _bind_holding_parents(controls, mapped)
    _bind_centre_of_gravity(controls)
    bind_ik_chains(controls, upstream)
    _bind_aim_targets(controls, traced)
    _find_twist_bones(controls)
    _bind_bones_that_inherit_no_rotation(controls, upstream)
    bind_followers(controls)
    _note_overriding_constraints(controls, set(mapped.values()))
    return controls


def _mapped_bones(calibration: Calibration, phalanges: tuple[int, ...]) -> dict[int, int]:
    """The bone of each part that is to move."""
    mapped = {ROOT: calibration.bones["root"]} if "root" in calibration.bones else {}
    mapped |= calibration.joint_bones
    for number in phalanges:
        bone = int(calibration.fingers.flat[number])
        if bone >= 0:
            mapped[FIRST_PHALANX + number] = bone
    return mapped


def _bind_parallel_chains(controls: Controls, mapped: dict[int, int], upstream: list[int]) -> None:
    """Binds FK and IK chains, which lie exactly on the bones that they drive."""
    neutral = controls.calibration.neutral
    heads = origin_of(neutral[upstream])
    directions = linear_of(neutral[upstream])[..., 1]
    # Bones whose own channels others copy, such as a finger's master control, are best left at rest.
    masters = {
        each.target
        for constraints in controls.armature.constraints.values()
        for each in constraints
        if each.local
    }
    for part, bone in mapped.items():
        stretches = any(
            constraint.kind == "STRETCH_TO" for constraint in controls.armature.constraints_of(bone)
        )
        if part == ROOT or (controls.is_control(bone) and not stretches):
            continue
        same_place = coincide(controls, heads, origin_of(neutral[bone]))
        same_direction = degrees_between(directions, linear_of(neutral[bone])[:, 1]) < _SAME_DIRECTION_DEGREES
        for twin in np.array(upstream)[same_place & same_direction].tolist():
            if twin not in masters and twin not in controls.bindings:
                controls.bind(twin, part)


def _bind_holding_parents(controls: Controls, mapped: dict[int, int]) -> None:
    """Finds a control for each part that has none yet: the one that its bone hangs from, or else that bone."""
    controlled = {binding.part for bone, binding in controls.bindings.items() if controls.is_control(bone)}
    for part, bone in mapped.items():
        if part in controlled or trace_through_parents(controls, bone):
            continue
        if not controls.armature.constraints_of(bone):
            controls.last_resorts.add(bone)


def _bind_centre_of_gravity(controls: Controls) -> None:
    """Binds the bone that takes the whole body along: above both legs and spine, and free to move."""
    armature = controls.armature
    calibration = controls.calibration
    trunk = [
        bone
        for bone, binding in controls.bindings.items()
        if binding.part in (PELVIS, CHEST) and controls.is_control(bone)
    ]
    # A thigh that is connected to a bone beside the hips can only go where that bone goes.
    thighs = [calibration.joint_bones[hip] for hip in HIPS]
    trunk += [thigh for thigh in thighs if controls.is_control(thigh) and armature.has("connected", thigh)]

    root_and_above = armature.lineage(calibration.bones.get("root", -1))
    free = [
        bone
        for bone in armature.lineage(armature.common_ancestor(trunk))
        if controls.is_control(bone) and not armature.has("connected", bone) and bone not in root_and_above
    ]
    # A control that only holds the bone behind the hips is the one that animators use.
    if len(free) > 1 and free[-1] in controls.bindings and armature.has("helper", free[-2]):
        free.pop()
    if free:
        trace(controls, free[-1], PELVIS)

    hips = calibration.bones["pelvis"]
    is_taken_along = controls.bound_part(armature.parents[hips]) == PELVIS
    if not controls.is_control(hips) and not is_taken_along and can_be_placed(controls, hips):
        controls.last_resorts.add(hips)


def _bind_aim_targets(controls: Controls, bones: list[int]) -> None:
    """Binds the controls that these bones aim at, which would otherwise turn them from their keys."""
    for bone in bones:
        part = controls.bindings[bone].part
        for constraint in controls.armature.constraints_of(bone):
            target = constraint.target
            aims = constraint.kind in AIMS and constraint.influence and target >= 0
            if aims and controls.is_control(target) and controls.bound_part(target) != part:
                trace(controls, target, part)


def _find_twist_bones(controls: Controls) -> None:
    """Finds the bones in each forearm and shin that nothing drives: in the chain, or beside it and so named."""
    armature = controls.armature
    joint_bones = controls.calibration.joint_bones
    for limb in LIMB_OF_LOWER.values():
        lower = joint_bones[limb.lower]
        end = joint_bones[limb.end]
        if not controls.is_control(lower) or lower not in armature.lineage(end):
            continue
        in_chain = armature.between(lower, end)
        beside = [
            child
            for child in armature.children[lower]
            if child not in in_chain and armature.parsed_name(child).mentions(f"{TWIST_TERMS}|wrist")
        ]
        for bone in in_chain[-1:] + beside:
            if not armature.constraints_of(bone) and bone not in controls.bindings:
                controls.twists[bone] = limb.lower


def _bind_bones_that_inherit_no_rotation(controls: Controls, upstream: list[int]) -> None:
    """Such a bone would not turn with the body, and would hold back those connected to it."""
    for bone in upstream:
        if controls.armature.has("own_rotation", bone) and controls.is_control(bone):
            part = controls.bound_part(bone)
            if part != NO_PART and bone not in controls.bindings:
                controls.bind(bone, part)


def _overrides_keys(controls: Controls, bone: int, constraint: Constraint, is_mapped: bool) -> bool:
    if not constraint.influence or constraint.kind.startswith(("LIMIT", "COPY_SCALE")):
        return False
    if constraint.target < 0:
        return True
    if not is_mapped:
        return False
    if constraint.kind not in COPIES_ROTATION:
        return constraint.kind in ("ACTION", "TRANSFORM")
    if constraint.local and constraint.target not in controls.bindings:
        return False  # It adds what a control at rest does, which is nothing.
    return controls.bound_part(constraint.target) != controls.bindings[bone].part


def _note_overriding_constraints(controls: Controls, mapped: set[int]) -> None:
    """Names the constraints on the body that no key can overrule."""
    for bone in controls.bindings:
        for constraint in controls.armature.constraints_of(bone):
            if _overrides_keys(controls, bone, constraint, bone in mapped):
                controls.notes.append(
                    f"The {title_of(constraint.kind)} constraint on {controls.armature.names[bone]} "
                    "overrides the keys. Mute it to see the whole motion."
                )
