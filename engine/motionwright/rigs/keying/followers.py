"""Binding the bones that do not move the body, but that it must not leave behind.

Those are loose bones with skin on them, game engines' `ik_` bones, twist bones that hang from the wrong segment,
and whatever such bones aim at. Lengths are in metres at human scale.
"""

from ...body.arrays import unit
from ...body.skeleton import HUMAN, PELVIS
from ..constraints import AIMS
from ..families import TWIST_TERMS
from ..joints import ARMS, LEGS
from ..matrices import distance, distance_to_segment, origin_of, share_along
from .controls import Controls, is_on_body
from .tracing import can_be_placed, coincide, moving_the_hips, own_control, trace, trace_through_parents

_GAME_IK_JOINTS = {"foot": "ankle", "hand": "wrist"}
_WEAPON_HAND = "right"
"""Unreal's `ik_hand_gun` lies on this hand."""

_FURTHEST_SKIN = 0.3
"""Skin that lies further outside a body of usual build is a prop's, and stays where it is."""
_FURTHEST_BONE = 0.12
"""The same for a bone whose skin, if it has any, was too small to be sampled."""
_PAST_HEAD = 0.03
"""A bone is placed by a point this far along it. Importers make up bones' lengths, so its middle will not do."""
_ON_JOINT = 0.04
"""A bone that starts this near to a joint pivots there."""
_ON_AXIS = 0.02
"""A twist bone lies this near to the line of its segment."""
_LAST_TWIST_SHARE = 0.95
"""A twist bone that starts further along a segment is taken for the next segment's."""
_ROOT_BOX = (0.05, 0.2)
"""A bone this near to the body's middle, and this near to the ankles' level or below, is a root of some kind."""
_MOST_NAMED = 4
"""Of the bones that stay behind, in one note."""


def bind_followers(controls: Controls) -> None:
    already_bound = set(controls.bindings)
    _bind_palms(controls)
    _bind_stray_twist_bones(controls)
    _bind_game_ik_bones(controls)
    left_behind = _bind_loose_skin(controls)
    _bind_loose_targets(controls)
    controls.followers = controls.bindings.keys() - already_bound - moving_the_hips(controls)
    if left_behind:
        names = [controls.armature.names[bone] for bone in left_behind]
        listed = ", ".join(names[:_MOST_NAMED]) + (" and others" if len(names) > _MOST_NAMED else "")
        controls.notes.append(
            f"The skin on {listed} is not attached to the body, and stays behind. "
            "If it should come along, parent it to a bone of the body."
        )


def _free_bones(controls: Controls) -> list[int]:
    """Those that nothing but their parent moves, parents first."""
    armature = controls.armature
    taken = controls.keyed_parts.keys() | armature.constraints.keys()
    return [bone for bone in armature.below(-1) if bone not in taken and not controls.is_machinery(bone)]


def _bind_palms(controls: Controls) -> None:
    """Where a rig has a bone for each finger in place of a hand, the others go with the one that was mapped."""
    armature = controls.armature
    for arm in ARMS:
        hand = controls.calibration.joint_bones[arm.end]
        forearm = controls.calibration.joint_bones[arm.lower]
        if not controls.is_control(hand) or armature.parents[hand] != forearm:
            continue
        for sibling in armature.children[forearm]:
            is_palm = armature.parsed_name(sibling).words == armature.parsed_name(hand).words
            if is_palm and armature.children[sibling] and not armature.constraints_of(sibling):
                trace(controls, sibling, arm.end)


def _bind_stray_twist_bones(controls: Controls) -> None:
    """Binds twist bones that lie along one segment of a limb but hang from another, as 3ds Max Biped's do."""
    armature = controls.armature
    limbs = ARMS + LEGS
    joints = [joint for limb in limbs for joint in (limb.upper, limb.lower)]
    starts = controls.calibration.points[joints]
    ends = controls.calibration.points[[joint for limb in limbs for joint in (limb.lower, limb.end)]]
    for bone in _free_bones(controls):
        if not armature.parsed_name(bone).mentions(f"{TWIST_TERMS}|stretch"):
            continue
        head = origin_of(controls.calibration.neutral[bone])
        is_on_axis = distance_to_segment(head, starts, ends) < _ON_AXIS * controls.calibration.size
        holds_it = is_on_axis & (share_along(head, starts, ends) < _LAST_TWIST_SHARE)
        if not holds_it.any():
            continue
        joint = joints[int(holds_it.argmax())]
        if controls.bound_part(bone) not in HUMAN.below(joint) and not armature.has("helper", bone):
            controls.bind(bone, joint)


def _bind_game_ik_bones(controls: Controls) -> None:
    """Binds bones such as `ik_foot_l`, which tell a game engine's IK where the animation has the hands and feet."""
    armature = controls.armature
    neutral = controls.calibration.neutral
    for bone in _free_bones(controls):
        name = armature.parsed_name(bone)
        if name.words[:1] != ("ik",) or name.words[2:] not in ((), ("gun",)):
            continue
        side = _WEAPON_HAND if "gun" in name.words else name.side
        end = next((joint for word, joint in _GAME_IK_JOINTS.items() if word in name.words), None)
        if side and end and not armature.has("connected", bone):
            joint = HUMAN.index(f"{side}_{end}")
            mapped = controls.calibration.joint_bones[joint]
            rests_on_joint = coincide(controls, origin_of(neutral[bone]), origin_of(neutral[mapped]))
            controls.bind(bone, joint, neutral[bone if rests_on_joint else mapped])


def _is_root_like(controls: Controls, bone: int) -> bool:
    calibration = controls.calibration
    between_ankles = calibration.points[[leg.end for leg in LEGS]].mean(0)
    offset = (controls.armature.heads[bone] - between_ankles) / calibration.size
    most_aside, highest = _ROOT_BOX
    return bool(
        abs(offset @ calibration.t_pose.left) < most_aside and offset @ calibration.t_pose.up < highest
    )


def _joint_for_loose_bone(controls: Controls, bone: int) -> int | None:
    """The joint that a bone with skin lies on or along. None if it is no part of the body."""
    armature = controls.armature
    calibration = controls.calibration
    head = armature.heads[bone]
    skin = armature.skin.centres.get(bone)
    if skin is None and _is_root_like(controls, bone):
        return None
    just_past_head = head + unit(armature.tails[bone] - head) * _PAST_HEAD * calibration.size
    joint, metres = controls.nearest_joint(just_past_head if skin is None else skin)
    if metres > (_FURTHEST_BONE if skin is None else _FURTHEST_SKIN):
        return None
    if bone in armature.lineage(calibration.bones["pelvis"]):
        return PELVIS
    # A boot or a glove that pivots at the ankle or the wrist belongs to the foot or the hand, whatever it covers.
    for limb in ARMS + LEGS:
        pivots_at_end = distance(head, calibration.points[limb.end]) < _ON_JOINT * calibration.size
        if pivots_at_end and joint in HUMAN.below(limb.lower):
            return limb.end
    return joint


def _bind_loose_skin(controls: Controls) -> list[int]:
    """Binds each bone with skin that does not move with the body to the nearest part. Returns those too far away."""
    armature = controls.armature
    # Importers give every bone a vertex group, so the body's own controls count only if skin was seen on them.
    mechanism = armature.upstream(controls.keyed_parts) - armature.skin.centres.keys()
    left_behind = []
    for bone in armature.below(-1):
        if not armature.has("skinned", bone) or bone in mechanism or is_on_body(controls.part_of(bone)):
            continue
        joint = None if bone in controls.bindings else _joint_for_loose_bone(controls, bone)
        if joint is None:
            if bone in armature.skin.centres:
                left_behind.append(bone)
        elif not (trace(controls, bone, joint) or trace_through_parents(controls, bone)):
            left_behind.append(bone)
        elif not controls.is_control(bone) and can_be_placed(controls, bone):
            controls.last_resorts.add(bone)
    return left_behind


def _bind_loose_targets(controls: Controls) -> None:
    """Binds what eyes, tails and the like aim at, where the rig gives it no way to follow the body."""
    armature = controls.armature
    shared = moving_the_hips(controls)
    for bone, constraints in armature.constraints.items():
        aimed_at = [
            target
            for constraint in constraints
            if constraint.kind in (*AIMS, "IK") and constraint.influence
            for target in (constraint.target, constraint.pole)
        ]
        for target in aimed_at:
            if target < 0 or is_on_body(controls.part_of(target)) or not is_on_body(controls.part_of(bone)):
                continue
            control = own_control(controls, target)
            if control >= 0 and control not in shared and control not in controls.keyed_parts:
                trace(controls, control, controls.part_of(bone))
