"""Skeletons as real files have them: made-up End Sites, numbered fingers, mirrored names, and no hands."""

import numpy as np
import pytest

from builders.outlines import ARM, LEG, TRUNK, figure, write_bvh
from motionwright.body import quaternions
from motionwright.body.skeleton import HEAD, KNEES, UP, WRISTS
from motionwright.errors import InputError
from motionwright.files.bvh_takes import BvhTake
from motionwright.rigs.keyframes import key_motion

ARMS_DOWN = {"LeftArm": (-75, 0, 0), "RightArm": (75, 0, 0)}


@pytest.fixture
def read(tmp_path):
    return lambda *arguments: BvhTake.read(write_bvh(tmp_path / "take.bvh", *arguments))


def wrist_degrees(take):
    return np.degrees(np.linalg.norm(quaternions.log(take.motion.rotations[:, WRISTS]), axis=-1))


def arm_of(take):
    return [take.character.bones.get(f"left_{joint}") for joint in ("shoulder", "elbow", "wrist")]


def test_a_head_whose_end_site_points_sideways_stays_upright(read):
    lying = TRUNK.replace("0 20 0", "20 0 0").replace("0 10 0", "10 0 0").replace("0 18 0", "18 0 0")
    rows = figure(lying, ARM.replace("4 15 0", "0 0 0"))
    for _, name, offset in rows:
        if name in ("LeftShoulder", "RightShoulder"):
            offset[:] = (15, -4 if name == "LeftShoulder" else 4, 0)
    upright = {"Spine": (90, 0, 0)} | dict.fromkeys(("Head", "LeftShoulder", "RightShoulder"), (-90, 0, 0))
    take = read(rows, lambda frame: upright | ARMS_DOWN)
    assert quaternions.rotate(take.motion.world_rotations[:, HEAD], UP)[:, 1] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("hand_degrees", [90, 0])
def test_a_hands_end_site_across_the_arm_counts_only_if_the_take_lines_it_up(read, hand_degrees):
    hands = {"LeftHand": (hand_degrees, 0, 0), "RightHand": (-hand_degrees, 0, 0)}
    take = read(figure(arm=ARM + "    End 0 -15 0"), lambda frame: hands | ARMS_DOWN)
    assert wrist_degrees(take).max() < 1


def test_numbered_fingers_on_palm_bones_that_share_a_place_keep_their_order(read):
    def finger(number, knuckle):
        return f"""
    carpal{number}.{{S}} 3 0 0.5
     finger{number}-1.{{S}} {knuckle}
      finger{number}-2.{{S}} 2.5 -0.3 0
       finger{number}-3.{{S}} 2.5 -0.3 0"""

    knuckles = {2: "6 0 3", 3: "6 0 1", 4: "5.5 0 -1.5", 5: "5 0 -3.5", 1: "0.3 -1 2.5"}
    take = read(figure(arm=ARM + "".join(map(finger, knuckles, knuckles.values()))), lambda frame: ARMS_DOWN)
    first_bones = [
        take.character.armature.names[bone] for bone in take.character.calibration.fingers[0, :, 0]
    ]
    assert first_bones == [f"finger{number}-1.L" for number in range(1, 6)]
    assert wrist_degrees(take).max() < 1


@pytest.mark.parametrize("toes", [True, False])
def test_sides_named_as_in_a_mirror_still_walk_forward(read, toes):
    def walk(frame):
        bend = 30 + 25 * np.sin(frame)
        return {"travel": (0, 0, 4 * frame), "LeftLeg": (0, bend, 0), "RightLeg": (0, 60 - bend, 0)}

    leg = LEG if toes else LEG[: LEG.index("   {Side}ToeBase")]
    take = read(figure(leg=leg, left=-1), walk)
    assert take.character.bones["left_knee"] == "RightLeg"
    assert take.motion.headings == pytest.approx(0, abs=1e-4) and take.motion.root[-1, 2] > 0.3
    assert quaternions.log(take.motion.rotations[:, KNEES])[..., 0].min() > 0


def test_a_birds_knees_do_not_turn_it_round(read):
    take = read(figure(), lambda frame: dict.fromkeys(("LeftLeg", "RightLeg"), (0, -40, 0)))
    assert take.character.bones["left_knee"] == "LeftLeg"


@pytest.mark.parametrize("names", [("arm", "forearm", "wrist"), ("one", "two", "three")])
def test_muscle_bones_on_the_upper_arm_are_no_fingers(read, names):
    upper, lower, end = (f"b_{{s}}_{name}" for name in names)
    muscles = "".join(f"\n   p_{{s}}_muscle{number} {5 * number} 0 0" for number in range(1, 5))
    arm = f"""
b_{{s}}_shoulder 4 15 0
 p_{{s}}_scap 13 3 -6
  {upper} 1 -3 6
   {lower} 28 0 0
    {end}_twist 24 0 0
     {end} 2 0 0{muscles}"""
    assert arm_of(read(figure(arm=arm))) == [f"b_l_{name}" for name in names]


def test_palms_in_place_of_a_hand_turn_together(read):
    palms = "".join(f"\n   {{Side}}Palm{n} 26 0 0\n    {{Side}}Claw{n} 7 0 {3 * n - 6}" for n in range(1, 5))
    arm = "{Side}Shoulder 4 15 0\n {Side}UpperArm 14 0 0\n  {Side}LowerArm 28 0 0" + palms
    take = read(figure(arm=arm), lambda frame: {"LeftPalm1": (4 * frame, 0, 0)})
    assert arm_of(take) == ["LeftUpperArm", "LeftLowerArm", "LeftPalm1"]
    channels = key_motion(take.character, take.motion).to_message()["channels"]
    turns = {channel["bone"]: channel["values"] for channel in channels if "rotation" in channel["path"]}
    assert len(turns["LeftPalm1"]) == 10 and turns["LeftPalm4"] == pytest.approx(turns["LeftPalm1"])


@pytest.mark.parametrize("limb", ["Leg", "Limb"])
def test_a_sprawling_insect_is_refused(read, limb):
    def outline(end, offsets):
        return "\n".join(f"{' ' * n}{end}{limb}{n}_{{S}} {offset}" for n, offset in enumerate(offsets))

    trunk = "Thorax 0 35 0\n Collar 0 8 7\n  Stalk 0 10 5\n   Skull 0 12 4"
    front = outline("Front", ["10 2 0", "10 -8 6", "2 9 18", "4 -5 8", "6 -12 2"])
    hind = outline("Hind", ["7 -4 0", "8 -9 -6", "22 10 -6", "10 -7 -4", "4 -10 -2"])
    rows = figure(trunk, front, hind, chest=1)
    with pytest.raises(InputError, match="does not look like a humanoid"):
        read(rows)


# Hips, two spine bones, neck and head; clavicle and arm; leg and toes.
NAMINGS = {
    "Kinect": "SpineBase SpineMid SpineShoulder Neck Head, Collar{Side} Shoulder{Side} Elbow{Side} Wrist{Side}, "
    "Hip{Side} Knee{Side} Ankle{Side} Foot{Side}",
    "Second Life": "mPelvis mTorso mChest mNeck mHead, mCollar{Side} mShoulder{Side} mElbow{Side} mWrist{Side}, "
    "mHip{Side} mKnee{Side} mAnkle{Side} mFoot{Side}",
    "Synty": "Hips Spine_01 Spine_02 Neck Head, Clavicle_{S} Shoulder_{S} Elbow_{S} Hand_{S}, "
    "UpperLeg_{S} LowerLeg_{S} Ankle_{S} Ball_{S}",
    "Advanced Skeleton": "Root_M Spine1_M Chest_M Neck_M Head_M, Scapula_{S} Shoulder_{S} Elbow_{S} Wrist_{S}, "
    "Hip_{S} Knee_{S} Ankle_{S} Toes_{S}",
    "Skyrim": "NPC_Pelvis[Pelv] NPC_Spine[Spn0] NPC_Spine2[Spn2] NPC_Neck[Neck] NPC_Head[Head], "
    "NPC_{S}_Clavicle[{S}Clv] NPC_{S}_UpperArm[{S}Uar] NPC_{S}_Forearm[{S}Lar] NPC_{S}_Hand[{S}Hnd], "
    "NPC_{S}_Thigh[{S}Thg] NPC_{S}_Calf[{S}Clf] NPC_{S}_Foot[{S}ft] NPC_{S}_Toe0[{S}Toe]",
    "Spanish": "cadera columna pecho cuello cabeza, hombro.{S} brazo.{S} antebrazo.{S} mano.{S}, "
    "muslo.{S} pierna.{S} pie.{S} dedos.{S}",
    "numbered segments": "pelvis torso1 torso2 neck head, arm1.{S} arm2.{S} arm3.{S} arm4.{S}, "
    "leg1.{S} leg2.{S} leg3.{S} leg4.{S}",
    "a leg that is the thigh": "hip belly chest neck head, collar.{S} arm.{S} lowerarm.{S} hand.{S}, "
    "leg.{S} lowerleg.{S} foot.{S} toe.{S}",
}


@pytest.mark.parametrize("naming", NAMINGS)
def test_other_habits_of_naming_are_mapped(read, naming):
    parts = [part.split() for part in NAMINGS[naming].split(",")]

    def renamed(outline, names):
        rows = [line for line in outline.splitlines() if line and "End" not in line]
        return "\n".join(row.replace(row.split()[0], name) for row, name in zip(rows, names, strict=True))

    take = read(figure(*map(renamed, (TRUNK, ARM, LEG), parts)))
    joints = ["pelvis", "spine1", "spine3", "neck", "head"]
    joints += [
        f"left_{joint}" for joint in ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
    ]
    expected = [name.format(Side="Left", S="L") for part in parts for name in part]
    assert [take.character.bones.get(joint) for joint in joints] == expected
