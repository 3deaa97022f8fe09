"""The bone layouts of well-known rigs, rebuilt on one figure from their public names and descriptions."""

import numpy as np

from builders.sketches import ARM, LEG, SIDES, TRUNK, Sketch, along, at, bulge

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_UPPER_ARM_DOWN = ("shoulder", "elbow", "wrist")


def _finger_joints(number, side):
    """The knuckle, two more joints and the tip, of a flat hand in line with the forearm."""
    forward = np.array([0, -1, 0])
    if number == 0:
        return [
            along("wrist", 0.25 + 0.25 * step, side) + forward * (0.025 + 0.015 * step) for step in range(4)
        ]
    return [along("wrist", 1 + 0.3 * step, side) + forward * (0.05 - 0.02 * number) for step in range(4)]


def _finger(sketch, names, parent, number, side):
    points = _finger_joints(number, side)
    for step, name in enumerate(names):
        parent = sketch.add(name, points[step], points[step + 1], parent, f"{side}_wrist")


def _palm_bone(sketch, name, hand, number, side):
    knuckle = _finger_joints(number, side)[0]
    return sketch.add(name, 0.7 * at("wrist", side) + 0.3 * knuckle, knuckle, hand, f"{side}_wrist")


def _pole(joint, side):
    return along(joint, 1, side) + 0.4 * bulge(joint, side)


def unreal_5():
    """Manny: five spine bones, two of the neck, twist and corrective bones, metacarpals and the `ik_` bones."""
    sketch = Sketch()
    sketch.add("root", at("floor"), at("ahead"), deforms=True)
    sketch.on("pelvis", "pelvis", "root", span=(0, 0.4), skin=True)
    sketch.on("pelvis", "spine_01", "pelvis", span=(0.4, 1), skin=True)
    sketch.chain(["spine1", "spine2"], ["spine_02", "spine_03"], "spine_01", skin=True)
    sketch.on("spine3", "spine_04", "spine_03", span=(0, 0.6), skin=True)
    sketch.on("spine3", "spine_05", "spine_04", span=(0.6, 1), skin=True)
    sketch.on("neck", "neck_01", "spine_05", span=(0, 0.5), skin=True)
    sketch.on("neck", "neck_02", "neck_01", span=(0.5, 1), skin=True)
    sketch.on("head", "head", "neck_02", skin=True)
    for name in ("ik_foot_root", "ik_hand_root", "interaction", "center_of_mass"):
        sketch.marker(name, at("floor"), "root", deforms=True)
    sketch.on("wrist", "ik_hand_gun", "ik_hand_root", "right", deforms=True)
    for side in SIDES:
        s = side[0]
        sketch.chain(
            ARM,
            [f"{name}_{s}" for name in ("clavicle", "upperarm", "lowerarm", "hand")],
            "spine_05",
            side,
            True,
        )
        sketch.chain(LEG, [f"{name}_{s}" for name in ("thigh", "calf", "foot", "ball")], "pelvis", side, True)
        for joint, name in (
            ("shoulder", "upperarm"),
            ("elbow", "lowerarm"),
            ("hip", "thigh"),
            ("knee", "calf"),
        ):
            for number in (1, 2):
                span = (number / 3, number / 3 + 0.2)
                sketch.on(joint, f"{name}_twist_0{number}_{s}", f"{name}_{s}", side, span, skin=True)
            holder = sketch.on(
                joint, f"{name}_correctiveRoot_{s}", f"{name}_{s}", side, (0, 0.1), deforms=True
            )
            for way, offset in (("fwd", -0.04), ("bck", 0.04)):
                sketch.marker(
                    f"{name}_{way}_{s}", along(joint, 0, side) + (0, offset, 0), holder, deforms=True
                )
        for name in ("wrist_inner", "wrist_outer"):
            sketch.marker(f"{name}_{s}", at("wrist", side), f"hand_{s}", deforms=True)
        for number, finger in enumerate(FINGERS):
            palm = (
                _palm_bone(sketch, f"{finger}_metacarpal_{s}", f"hand_{s}", number, side)
                if number
                else f"hand_{s}"
            )
            _finger(sketch, [f"{finger}_0{step}_{s}" for step in (1, 2, 3)], palm, number, side)
        sketch.on("ankle", f"ik_foot_{s}", "ik_foot_root", side, deforms=True)
        sketch.on("wrist", f"ik_hand_{s}", "ik_hand_gun", side, deforms=True)
    return sketch


def valve():
    """Source's biped: no root, no Spine3, numbered fingers, and helpers called Shoulder, Elbow, Ulna and Wrist."""
    sketch = Sketch()

    def named(*names):
        return [f"ValveBiped.Bip01_{name}" for name in names]

    pelvis, spine, spine1, spine2, spine4, neck, head = named(
        "Pelvis", "Spine", "Spine1", "Spine2", "Spine4", "Neck1", "Head1"
    )
    sketch.chain(TRUNK, [pelvis, spine, spine1], None, skin=True)
    sketch.on("spine3", spine2, spine1, span=(0, 0.7), skin=True)
    sketch.on("spine3", spine4, spine2, span=(0.7, 1), skin=True)
    sketch.chain(["neck", "head"], [neck, head], spine4, skin=True)
    sketch.marker("ValveBiped.forward", at("head") + (0, -0.1, 0.05), head, deforms=True)
    for side in SIDES:
        s = side[0].upper()
        arm = named(f"{s}_Clavicle", f"{s}_UpperArm", f"{s}_Forearm", f"{s}_Hand")
        sketch.chain(ARM, arm, spine4, side, skin=True)
        sketch.chain(LEG, named(f"{s}_Thigh", f"{s}_Calf", f"{s}_Foot", f"{s}_Toe0"), pelvis, side, skin=True)
        shoulder, bicep, elbow, ulna, wrist = named(
            *(f"{s}_{name}" for name in ("Shoulder", "Bicep", "Elbow", "Ulna", "Wrist"))
        )
        for name, share in ((shoulder, 0.1), (bicep, 0.5), (elbow, 1)):
            sketch.on("shoulder", name, arm[1], side, (share, share + 0.1), skin=True)
        for name, share in ((ulna, 0.5), (wrist, 1)):
            sketch.on("elbow", name, arm[2], side, (share, share + 0.1), skin=True)
        for number in range(len(FINGERS)):
            _finger(
                sketch, named(*(f"{s}_Finger{number}{step}" for step in ("", 1, 2))), arm[3], number, side
            )
        sketch.marker(f"ValveBiped.Anim_Attachment_{s}H", along("wrist", 0.8, side), arm[3], deforms=True)
    return sketch


def _auto_rig_pro_limb(sketch, side, joints, stems, holder, pole_name, fk):
    """FK, IK and result chains; and deforming bones that hang from the root and stretch between the joints."""
    s = side[0]
    upper, lower, end = stems
    pole = sketch.marker(f"{pole_name}.{s}", _pole(joints[0], side))
    goal = sketch.on(joints[2], f"c_{end}_ik.{s}", None, side)
    target = sketch.on(joints[2], f"{end}_ik_target.{s}", goal, side)
    sketch.constrain(goal, "CHILD_OF", "c_traj")
    sketch.constrain(pole, "CHILD_OF", goal if end == "foot" else "c_traj")
    sketch.chain(joints[:2], [f"{stem}_ik_nostr.{s}" for stem in stems], holder, side)
    sketch.ik(f"{lower}_ik_nostr.{s}", target, pole, use_stretch=False)
    sketch.chain(joints[:2], [f"{stem}_ik.{s}" for stem in stems], holder, side)

    fk_parent = holder
    result_parent = holder
    for joint, stem in zip(joints, stems, strict=True):
        control = sketch.on(joint, f"c_{stem}_fk.{s}", fk_parent, side)
        fk_parent = sketch.on(joint, f"{stem}_fk.{s}", control, side)
        result = sketch.on(
            joint, f"{stem}.{s}", "c_traj" if stem == "forearm" else result_parent, side, skin=stem == end
        )
        if stem == "forearm":
            sketch.constrain(result, "COPY_LOCATION", result_parent, head_tail=1)
        if stem != end:
            sketch.constrain(f"{stem}_ik.{s}", "COPY_ROTATION", f"{stem}_ik_nostr.{s}")
        sketch.constrain(
            result, "COPY_ROTATION", target if stem == end else f"{stem}_ik.{s}", influence=1 - fk
        )
        sketch.constrain(result, "COPY_ROTATION", fk_parent, influence=fk)
        result_parent = result

    middle = sketch.marker(
        f"c_stretch_{'arm' if end == 'hand' else 'leg'}.{s}", along(joints[0], 1, side), f"{upper}.{s}"
    )
    twist = sketch.on(joints[0], f"{upper}_twist.{s}", holder, side, (0, 0.5), skin=True)
    sketch.constrain(twist, "DAMPED_TRACK", middle)
    stretch = sketch.on(joints[0], f"{upper}_stretch.{s}", "c_traj", side, (0.5, 1), skin=True)
    sketch.constrain(stretch, "COPY_LOCATION", twist, head_tail=1)
    sketch.constrain(stretch, "COPY_ROTATION", f"{upper}.{s}")
    sketch.constrain(stretch, "STRETCH_TO", middle)
    stretch = sketch.on(joints[1], f"{lower}_stretch.{s}", "c_traj", side, skin=True)
    sketch.constrain(stretch, "COPY_LOCATION", middle)
    sketch.constrain(stretch, "COPY_ROTATION", f"{lower}.{s}")
    sketch.constrain(stretch, "STRETCH_TO", f"{end}.{s}")
    sketch.on(joints[1], f"{lower}_twist.{s}", stretch, side, (0.5, 1), skin=True)
    sketch.chain(joints, [f"{stem}_ref.{s}" for stem in stems], "root_ref.x", side)


def auto_rig_pro(fk=0):
    """The rig as it is in Blender, with its limbs in IK or in `fk`."""
    sketch = Sketch()
    sketch.add("c_pos", at("floor"), at("ahead"))
    sketch.add("c_traj", at("floor"), at("ahead") * 0.8, "c_pos")
    sketch.on("pelvis", "root_ref.x", None)
    sketch.on("pelvis", "c_root_master.x", "c_traj")
    sketch.on("pelvis", "c_root.x", "c_root_master.x", span=(1, 0))
    sketch.on("pelvis", "root.x", "c_root.x", skin=True)
    control = "c_root_master.x"
    for number in (1, 2, 3):
        control = sketch.on(f"spine{number}", f"c_spine_0{number}.x", control)
        chest = sketch.on(f"spine{number}", f"spine_0{number}.x", control, skin=True)
    sketch.on("neck", "neck.x", sketch.on("neck", "c_neck.x", chest), skin=True)
    sketch.on("head", "head_scale_fix.x", "c_traj")
    sketch.constrain("head_scale_fix.x", "CHILD_OF", "neck.x")
    sketch.constrain("head_scale_fix.x", "COPY_LOCATION", "neck.x", head_tail=1)
    sketch.on("head", "head.x", sketch.on("head", "c_head.x", "head_scale_fix.x"), skin=True)
    for side in SIDES:
        s = side[0]
        collar = sketch.on(
            "collar", f"shoulder.{s}", sketch.on("collar", f"c_shoulder.{s}", chest, side), side, skin=True
        )
        _auto_rig_pro_limb(
            sketch, side, _UPPER_ARM_DOWN, ("arm", "forearm", "hand"), collar, "c_arms_pole", fk
        )
        buttock = sketch.add(f"c_thigh_b.{s}", at("hip", side) + (0, 0, 0.08), at("hip", side), "c_root.x")
        _auto_rig_pro_limb(sketch, side, list(LEG)[:3], ("thigh", "leg", "foot"), buttock, "c_leg_pole", fk)
        toes = sketch.on("foot", f"toes_01.{s}", f"foot.{s}", side, skin=True)
        sketch.constrain(
            toes,
            "COPY_ROTATION",
            sketch.on("foot", f"c_toes_ik.{s}", f"c_foot_ik.{s}", side),
            influence=1 - fk,
        )
        sketch.constrain(
            toes, "COPY_ROTATION", sketch.on("foot", f"c_toes_fk.{s}", f"foot_fk.{s}", side), influence=fk
        )
        for number, finger in enumerate(FINGERS):
            palm = _palm_bone(sketch, f"c_{finger}1_base.{s}", f"hand.{s}", number, side)
            _finger(sketch, [f"c_{finger}{step}.{s}" for step in (1, 2, 3)], palm, number, side)
    return sketch


def _cloudrig_skin(sketch, joints, stems, side, suffix, segments=1):
    """Deforming bones in one chain, each stretching from an STR control to the next."""
    spans = [
        (joint, stem, f"{stem}_{step + 1}{suffix}", (step / count, (step + 1) / count))
        for joint, stem in zip(joints, stems, strict=True)
        for count in [segments if joint in ("shoulder", "elbow", "hip", "knee") else 1]
        for step in range(count)
    ]
    for joint, stem, name, span in spans:
        holder = sketch.on(joint, f"P-STR-{name}", None, side, span)
        sketch.constrain(holder, "ARMATURE", stem + suffix)
        sketch.on(joint, f"STR-{name}", holder, side, span)
    tip = sketch.on(joints[-1], f"STR-TIP-{stems[-1]}{suffix}", stems[-1] + suffix, side, (1, 1.2))
    aims = [f"STR-{name}" for _, _, name, _ in spans[1:]] + [tip]
    parent = f"STR-{spans[0][2]}"
    for (joint, _, name, span), aim in zip(spans, aims, strict=True):
        parent = sketch.on(joint, f"DEF-{name}", parent, side, span, skin=True)
        sketch.constrain(parent, "STRETCH_TO", aim)


def _cloudrig_chain(sketch, joints, stems, parent, side="left", suffix="", fk_parent=None):
    """Original bones that copy a chain of FK controls."""
    sketch.chain(joints, [f"FK-{stem}{suffix}" for stem in stems], fk_parent or parent, side)
    for joint, stem in zip(joints, stems, strict=True):
        parent = sketch.on(joint, stem + suffix, parent, side)
        sketch.constrain(parent, "COPY_TRANSFORMS", f"FK-{parent}")


def _cloudrig_limb(sketch, joints, stems, parent, side, ik):
    suffix = f".{side[0].upper()}"
    upper, lower, end = (stem + suffix for stem in stems[:3])
    root = sketch.on(joints[0], f"ROOT-{upper}", parent, side)
    hinge = sketch.on(joints[0], f"FK-HNG-{upper}", None, side)
    sketch.constrain(hinge, "ARMATURE", root)
    sketch.constrain(hinge, "COPY_LOCATION", root)
    _cloudrig_chain(sketch, joints, stems, parent, side, suffix, fk_parent=hinge)

    switch = sketch.on(joints[2], f"P-IK-{end}", None, side)
    sketch.constrain(switch, "ARMATURE", "root")
    master = sketch.on(joints[2], f"IK-{end}", switch, side)
    follow = sketch.marker(f"P-IK-POLE-{upper}", _pole(joints[0], side))
    sketch.constrain(follow, "ARMATURE", master if joints[0] == "hip" else "root")
    pole = sketch.marker(f"IK-POLE-{upper}", _pole(joints[0], side), follow)
    sketch.chain(joints[:2], [f"IK-M-{upper}", f"IK-M-{lower}"], root, side)
    holder = sketch.on(joints[2], f"RIK-{end}", master, side, (1, 0)) if joints[0] == "hip" else master
    sketch.ik(f"IK-M-{lower}", sketch.on(joints[2], f"IK-M-{end}", holder, side), pole)
    for name in (upper, lower, end):
        sketch.constrain(name, "COPY_TRANSFORMS", f"IK-M-{name}", influence=ik)
    if len(stems) > len(_UPPER_ARM_DOWN):
        toes = f"FK-{stems[-1]}{suffix}"
        sketch.bones[toes].parent = None
        sketch.constrain(toes, "ARMATURE", f"IK-M-{end}" if ik else f"FK-{end}")
    _cloudrig_skin(sketch, joints, stems, side, suffix, segments=2)


def cloudrig(ik=1):
    """Original bones with no prefix, driven by FK or `ik`, under chains of stretching bones."""
    sketch = Sketch()
    sketch.add("root", at("floor"), at("ahead"))
    sketch.on("pelvis", "TORSO-Spine", "root", span=(0.5, 2))
    sketch.on("pelvis", "HIP-Spine", "TORSO-Spine", span=(1, 0))
    sketch.on("pelvis", "Spine", "HIP-Spine")
    spine = ["Waist", "RibCage", "Chest"]
    _cloudrig_chain(sketch, list(TRUNK)[1:4], spine, "Spine", fk_parent="TORSO-Spine")
    _cloudrig_chain(sketch, ["neck", "head"], ["Neck", "Head"], "Chest")
    _cloudrig_skin(sketch, list(TRUNK)[:4], ["Spine", *spine], "left", "")
    _cloudrig_skin(sketch, ["neck", "head"], ["Neck", "Head"], "left", "")
    for side in SIDES:
        suffix = f".{side[0].upper()}"
        _cloudrig_chain(sketch, ["collar"], ["Shoulder"], "Chest", side, suffix)
        _cloudrig_skin(sketch, ["collar"], ["Shoulder"], side, suffix)
        _cloudrig_limb(
            sketch, _UPPER_ARM_DOWN, ["UpperArm", "Forearm", "Wrist"], f"Shoulder{suffix}", side, ik
        )
        _cloudrig_limb(sketch, list(LEG), ["Thigh", "Knee", "Foot", "Toes"], "Spine", side, ik)
    return sketch


def exported(sketch, every_bone=True):
    """As a file holds it: no constraints, and every bone, or only those with skin, all marked as deforming."""
    sketch.constraints.clear()
    every = sketch.bones
    sketch.bones = {name: bone for name, bone in every.items() if every_bone or bone.part}
    for bone in sketch.bones.values():
        while bone.parent and bone.parent not in sketch.bones:
            bone.parent = every[bone.parent].parent
        bone.deforms = True
    return sketch


def renamed(sketch, old, new):
    """With this text replaced in the names of bones. Poles keep theirs."""

    def rename(name):
        return name and name.replace(old, new)

    sketch.bones = {rename(name): bone for name, bone in sketch.bones.items()}
    for bone in sketch.bones.values():
        bone.parent = rename(bone.parent)
    sketch.constraints = [
        (rename(owner), kind, rename(target), settings)
        for owner, kind, target, settings in sketch.constraints
    ]
    return sketch
