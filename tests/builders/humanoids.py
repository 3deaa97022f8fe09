"""Random humanoid skeletons: any naming habit, rest pose, rolls, proportions and object transform. Only numpy."""

from dataclasses import dataclass

import numpy as np

JOINTS = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
# The pattern for a side, the two sides' words, hips, spine, neck and head, then the eight JOINTS.
NAMINGS = {
    "mixamo": "mixamorig7:{s}{n}|Left,Right|Hips,Spine{i},Neck,Head|Shoulder,Arm,ForeArm,Hand,UpLeg,Leg,Foot,ToeBase",
    "unreal": "{n}_{s}|l,r|pelvis,spine_0{i},neck_01,head|clavicle,upperarm,lowerarm,hand,thigh,calf,foot,ball",
    "vroid": "J_Bip_{s}_{n}|L,R|Hips,Spine{i},Neck,Head|Shoulder,UpperArm,LowerArm,Hand,UpperLeg,LowerLeg,Foot,ToeBase",
    "biped": "Bip001 {s} {n}|L,R|Pelvis,Spine{i},Neck,Head|Clavicle,UpperArm,Forearm,Hand,Thigh,Calf,Foot,Toe0",
    "creator": "CC_Base_{s}_{n}|L,R|Hip,Spine0{i},NeckTwist01,Head|"
    "Clavicle,Upperarm,Forearm,Hand,Thigh,Calf,Foot,ToeBase",
    "daz": "{s}{n}|l,r|hip,abdomen{i},neckLower,head|Collar,ShldrBend,ForearmBend,Hand,ThighBend,Shin,Foot,Toe",
    "mmd": "{s}{n}|左,右|下半身,上半身{i},首,頭|肩,腕,ひじ,手首,足,ひざ,足首,つま先",
    "smplx": "{s}_{n}|left,right|pelvis,spine{i},neck,head|collar,shoulder,elbow,wrist,hip,knee,ankle,foot",
    "biovision": "{s}{n}|Left,Right|Hips,Chest{i},Neck,Head|Collar,Shoulder,Elbow,Wrist,Hip,Knee,Ankle,Toe",
    "acclaim": "{s}{n}|l,r|root,back{i},lowerneck,head|clavicle,humerus,radius,wrist,femur,tibia,foot,toes",
    "quoted": '{n} "a\\b].{s}|L,R|hips,spine{i},neck,head|shoulder,upper_arm,forearm,hand,thigh,shin,foot,toe',
}
MODES = ("QUATERNION", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE")


def turn(axis, degrees):
    x, y, z = np.array(axis, float) / np.linalg.norm(axis)
    cross, angle = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


@dataclass
class Humanoid:
    """Stands on the world's floor. Bones are in the armature's space, and `joints` is the right map."""

    names: list
    parents: list
    rest: np.ndarray
    lengths: np.ndarray
    modes: list
    flags: dict
    world: np.ndarray
    joints: dict

    def message(self):
        """As `describe_rig` would give it."""
        described = {key: value for key, value in vars(self).items() if key != "joints"}
        return described | {
            "name": "Rig",
            "constraints": [],
            "animated": [],
            "pose": self.rest,
            "bone_map": {},
        }


class _Sketch:
    """Bones by their heads, in metres, Z up and facing -Y."""

    def __init__(self, rng, naming):
        self.rng, self.names, self.parents, self.heads, self.joints = rng, [], [], [], {}
        self.pattern, *words = NAMINGS.get(naming, NAMINGS["unreal"]).split("|")
        self.sides, self.trunk, self.limbs = (part.split(",") for part in words)

    def add(self, word, side, parent, head, joint=None):
        self.names.append(self.pattern.format(n=word, s=side).replace("__", "_C_").strip("_."))
        self.parents.append(parent)
        self.heads.append(np.array(head, float))
        if joint:
            self.joints[joint] = len(self.names) - 1
        return len(self.names) - 1


def humanoid(seed, naming="mixamo", plain=False):
    """Any other `naming` numbers the bones. A `plain` one has a root, fingers, a T-pose and no object transform."""
    rng = np.random.default_rng(seed)
    sketch, maybe = _Sketch(rng, naming), lambda chance=0.5: rng.random() < chance
    leg, trunk, arm = rng.uniform((0.45, 0.45, 0.45), (0.95, 0.6, 0.62))
    has_neck, has_collars, has_toes, has_fingers = (plain or maybe(0.7) for _ in range(4))
    split, twists = (maybe(0.3) and not plain for _ in range(2))
    drop, sweep, elbow, splay, knee = rng.uniform((-20, -15, 0, 0, 0), (80, 30, 60, 8, 12)) * (not plain)

    bone = sketch.add("Base", "", -1, (0, 0, 0), "root") if plain or maybe() else -1
    thigh = turn((0, 1, 0), -splay) @ turn((1, 0, 0), -knee) @ (0, 0, -leg / 2)
    shin = thigh * (1, -1, 1)
    level = 0.08 - 2 * thigh[2]
    bone = hips = sketch.add(sketch.trunk[0], "", bone, (0, 0, level + 0.06), "pelvis")
    for number, share in enumerate(np.linspace(0.27, 0.7, rng.integers(2, 7))):
        bone = chest = sketch.add(
            sketch.trunk[1].format(i=number), "", bone, (0, 0.01, level + share * trunk)
        )
    if has_neck:
        bone = sketch.add(sketch.trunk[2], "", bone, (0, 0.01, level + trunk + 0.05), "neck")
    sketch.add(sketch.trunk[3], "", bone, (0, 0, level + trunk + 0.14), "head")

    for side, word, sign in zip(("left", "right"), sketch.sides, (1, -1), strict=True):

        def add(name, parent, head, word=word, side=side, sign=sign):
            known = name in JOINTS
            name, joint = (sketch.limbs[JOINTS.index(name)], f"{side}_{name}") if known else (name, None)
            return sketch.add(name, word, parent, np.multiply(head, (sign, 1, 1)), joint)

        def limb(names, parent, start, segments, add=add):
            for name, segment in zip(names, segments, strict=False):
                parent = add(name, parent, start)
                if split or twists:
                    extra = add(f"{name.title()}Twist", parent, start + segment / 2)
                    parent = extra if split else parent
                start = start + segment
            return add(names[2], parent, start), start

        bone = add("collar", chest, (0.03, 0, level + trunk)) if has_collars else chest
        upper = turn((0, 0, 1), -sweep) @ turn((0, 1, 0), drop)
        lower = upper @ turn((0, 0, 1), -elbow)
        segments = upper[:, 0] * arm * 0.53, lower[:, 0] * arm * 0.47
        hand, wrist = limb(JOINTS[1:4], bone, np.array([0.17, 0, level + trunk]), segments)
        for number, finger in enumerate(("Thumb", "Index", "Middle", "Ring", "Pinky") * has_fingers):
            bone = hand
            for phalanx in range(3):
                place = (
                    (0.09 + 0.03 * phalanx, 0.02 * number - 0.05, 0)
                    if number
                    else (0.03 + 0.02 * phalanx, -0.03 - 0.02 * phalanx, -0.01)
                )
                bone = add(f"{finger}{phalanx + 1}", bone, wrist + lower @ place)
        foot, ankle = limb(JOINTS[4:7], hips, np.array([0.09, 0, level]), (thigh, shin))
        if has_toes:
            add("foot", foot, ankle + np.array([0, -0.12, -0.06]))
    return _finished(sketch, naming not in NAMINGS, plain)


def _finished(sketch, numbered, plain):
    rng, count, heads = sketch.rng, len(sketch.names), np.array(sketch.heads)
    names = [f"Bone.{number:03}" for number in rng.permutation(count)] if numbered else sketch.names
    feet = [sketch.joints[f"{side}_ankle"] for side in ("left", "right")]
    aims = np.tile([0, 0, 0.1], (count, 1))
    aims[feet] = (0, -0.12, -0.06)
    followers = {parent: child for child, parent in reversed(list(enumerate(sketch.parents))) if parent > 0}
    connected, off_axis = np.zeros(count, bool), rng.random() < 0.4
    for parent, child in followers.items():
        aims[parent] = rng.normal(size=3) * 0.05 if off_axis else heads[child] - heads[parent]
        connected[child] = not off_axis and rng.random() < 0.5
    lengths = np.linalg.norm(aims, axis=1)
    y = aims / lengths[:, None]
    x = np.cross(y, rng.normal(size=(count, 3)))
    x /= np.linalg.norm(x, axis=1, keepdims=True)

    inner, size, world = np.eye(3), 1.0, np.eye(4)
    if not plain:
        inner = turn(np.eye(3)[rng.integers(3)], 90 * rng.integers(4))
        size = rng.choice([1.0, 100.0, 17.3])
        world[:3, :3] = turn((0, 0, 1), rng.uniform(0, 360)) @ inner.T / size * rng.choice([1, 0.3, 4])
        world[:2, 3] = rng.uniform(-3, 3, 2)
    rest = np.tile(np.eye(4), (count, 1, 1))
    rest[:, :3, :3], rest[:, :3, 3] = inner @ np.stack([x, y, np.cross(x, y)], -1), heads @ inner.T * size
    odd = {flag: (rng.random(count) < 0.15) & (not plain) for flag in ("own_rotation", "parent_axes")}
    modes = [str(mode) for mode in rng.choice(MODES, count)]
    joints = {joint: names[bone] for joint, bone in sketch.joints.items()}
    return Humanoid(
        names, sketch.parents, rest, lengths * size, modes, odd | {"connected": connected}, world, joints
    )
