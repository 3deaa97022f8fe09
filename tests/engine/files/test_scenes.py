"""Takes in glTF, VRMA and FBX files, which are read without Blender."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.fbx_files import Fbx
from builders.humanoids import turn
from builders.scene_files import VRM_PARTS, Gltf, Skeleton
from builders.takes import LIMB_JOINTS, NAMES, TO_Z_UP, degrees_apart, directions, stroll
from motionwright.body import quaternions
from motionwright.body.skeleton import HEAD, joint_index
from motionwright.errors import InputError
from motionwright.files.fbx.tree import read_fbx_tree
from motionwright.files.formats import read_motion, read_motions
from motionwright.files.gltf.tree import read_gltf_tree
from motionwright.rigs.reading import Reading

TAKE = stroll(13)
SKELETON = Skeleton.of(TAKE)
ALONG_X = SKELETON.with_bones_along_x()
FBX_FORMS = [(6100, True), (6100, False), (7400, True), (7400, False), (7700, False)]


def limb_error(motion, take=TAKE):
    points = motion.positions[:, [joint_index(name) for name in LIMB_JOINTS]]
    return degrees_apart(directions(points), take.directions)


def head_error(motion):
    """The most degrees between the head's up and the take's."""
    up = quaternions.rotate(motion.world_rotations[:, HEAD], np.array([0.0, 1, 0]))
    return degrees_apart(up, TAKE.world[:, NAMES.index("Head"), :, 1])


def assert_is_the_take(motion):
    assert (len(motion), motion.fps) == (len(TAKE.root), TAKE.fps)
    assert limb_error(motion) < 0.05
    assert head_error(motion) < 1
    np.testing.assert_allclose(
        motion.root[-1] - motion.root[0], (TAKE.root[-1] - TAKE.root[0]) / 100, atol=0.02
    )
    assert motion.notes == ()


@pytest.mark.parametrize("name", ["take.glb", "take.gltf"])
@pytest.mark.parametrize("skinned", [False, True])
def test_gltf_is_read_with_or_without_a_skin(tmp_path, name, skinned):
    gltf = Gltf.of(ALONG_X).add_take("walk", ALONG_X, quantised=skinned)
    assert_is_the_take(read_motion((gltf.with_skin() if skinned else gltf).write(tmp_path / name)))


def test_gltf_that_is_left_posed_rests_as_its_skin_was_bound(tmp_path):
    bow = turn((1, 0, 0), 8)
    posed = replace(ALONG_X, rest_rotations=bow @ ALONG_X.rotations[5], rest_places=ALONG_X.places[5] @ bow.T)
    path = Gltf.of(posed).with_skin(bound=ALONG_X).add_take("walk", ALONG_X).write(tmp_path / "take.glb")
    assert_is_the_take(read_motion(path))


def test_a_vrma_is_read_by_its_own_bone_map(tmp_path):
    parts = {name: part for name, part in VRM_PARTS.items() if name != "Spine"} | {"Spine1": "spine"}
    gltf = Gltf.of(SKELETON).add_take("walk", SKELETON).with_humanoid("VRMC_vrm_animation", parts)
    path = gltf.write(tmp_path / "walk.vrma")
    assert limb_error(read_motion(path)) < 0.05
    assert read_gltf_tree(path).bone_map["left_elbow"] == f"n{NAMES.index('LeftForeArm')}"


def test_a_clip_that_moves_one_arm_still_has_the_whole_body(tmp_path):
    lowering = np.array([[0, 0, 0, 1], [0, 0, -np.sqrt(0.5), np.sqrt(0.5)]])
    gltf = Gltf.of(SKELETON).add_tracks(
        "", [(NAMES.index("LeftArm"), "rotation", np.array([0, 1]), lowering)]
    )
    motion = read_motion(gltf.write(tmp_path / "arm.glb"))
    reach = motion.positions[:, joint_index("left_wrist")] - motion.positions[:, joint_index("left_shoulder")]
    assert (len(motion), motion.fps) == (31, 30)
    np.testing.assert_allclose(
        np.degrees(np.arctan2(-reach[:, 1], reach[:, 0])), np.arange(31) * 3, atol=0.01
    )


def test_a_gltf_take_can_keep_its_place(tmp_path):
    moved = replace(SKELETON, places=SKELETON.places + (150, 0, 200))
    path = Gltf.of(SKELETON).add_take("walk", moved).with_skin().write(tmp_path / "placed.glb")
    kept = read_motion(path, Reading(keep_place=True))
    np.testing.assert_allclose(kept.root[0, [0, 2]], (1.5, 2), atol=0.03)
    assert limb_error(kept) < 0.05
    assert abs(read_motion(path, Reading(keep_place=False)).root[0, [0, 2]]).max() < 1e-6


@pytest.mark.parametrize(
    ("interpolation", "rows", "expected"),
    [
        ("STEP", [0, 4], [0, 0, 4]),
        ("LINEAR", [0, 4], [0, 2, 4]),
        ("CUBICSPLINE", [9, 0, 4, 0, 4, 9], [0, 3, 4]),
    ],
)
def test_gltf_keys_are_interpolated_as_the_file_says(tmp_path, interpolation, rows, expected):
    track = (0, "translation", np.array([0, 2]), np.outer(rows, [1, 0, 0]))
    tree = read_gltf_tree(Gltf.of(SKELETON).add_tracks("", [track], interpolation).write(tmp_path / "a.glb"))
    np.testing.assert_allclose(tree.animations[0].T_parent_node(0, np.arange(3.0))[:, 0, 3], expected)


@pytest.mark.parametrize(("version", "text"), FBX_FORMS)
def test_fbx_is_read_in_every_form(tmp_path, version, text):
    fbx = Fbx(version).add_skeleton(ALONG_X, left_on_frame=5).add_skin(ALONG_X).add_take("Take 001", ALONG_X)
    assert_is_the_take(read_motion(fbx.write(tmp_path / "take.fbx", text)))


@pytest.mark.parametrize(("version", "text"), FBX_FORMS)
def test_fbx_keys_follow_their_slopes(tmp_path, version, text):
    fbx = Fbx(version).add_skeleton(SKELETON)
    fbx.add_tracks("Take", [0, 2], {"Hips": {"Lcl Translation": np.zeros((2, 3))}}, slope=16.0)
    (animation,) = read_fbx_tree(fbx.write(tmp_path / "take.fbx", text)).animations
    np.testing.assert_allclose(animation.T_parent_node(0, np.array([0.5, 1, 1.5]))[:, 0, 3], [3, 0, -3])


def test_fbx_with_no_bind_pose_rests_in_its_pre_rotations(tmp_path):
    fbx = Fbx().add_skeleton(ALONG_X, left_on_frame=5, joint_orients=True).add_take("mixamo.com", ALONG_X)
    assert_is_the_take(read_motion(fbx.write(tmp_path / "take.fbx")))


def test_a_frame_of_an_idle_is_not_taken_for_the_rest_pose(tmp_path):
    forearm, hand, head = map(NAMES.index, ("LeftForeArm", "LeftHand", "Head"))
    droop = turn((0, 0, 1), -4)
    rotations = ALONG_X.rest_rotations.copy()
    rotations[head] = turn((1, 0, 0), 25) @ rotations[head]
    rotations[[forearm, hand]] = droop @ rotations[[forearm, hand]]
    places = ALONG_X.rest_places.copy()
    places[hand] = places[forearm] + droop @ (places[hand] - places[forearm])
    idling = replace(ALONG_X, rotations=rotations[None], places=places[None])
    fbx = Fbx().add_skeleton(idling, left_on_frame=0, joint_orients=True)
    assert_is_the_take(read_motion(fbx.add_take("Idle", ALONG_X).write(tmp_path / "take.fbx")))


def test_legs_may_hang_from_the_hips_by_nulls(tmp_path):
    subtypes = ["Null" if name in ("Hips", "LeftUpLeg", "RightUpLeg") else "LimbNode" for name in NAMES]
    fbx = Fbx().add_skeleton(SKELETON, subtypes).add_take("Take 001", SKELETON)
    assert_is_the_take(read_motion(fbx.write(tmp_path / "take.fbx")))


def test_a_lone_key_does_not_lengthen_a_take(tmp_path):
    fbx = Fbx().add_skeleton(SKELETON).add_take("Take 001", SKELETON)
    fbx.add_tracks("Take 001", [-10], {"Head": {"Lcl Translation": [[0, 0, 0]]}}, layer="Still")
    assert_is_the_take(read_motion(fbx.write(tmp_path / "take.fbx")))


def test_fbx_joints_may_be_nulls_and_z_may_be_up(tmp_path):
    z_up = replace(
        ALONG_X,
        rotations=TO_Z_UP @ ALONG_X.rotations,
        places=ALONG_X.places @ TO_Z_UP.T,
        rest_rotations=TO_Z_UP @ ALONG_X.rest_rotations,
        rest_places=ALONG_X.rest_places @ TO_Z_UP.T,
    )
    fbx = Fbx(up_axis=2).add_skeleton(z_up, subtypes=["Null"] * len(NAMES)).add_take("Take 001", z_up)
    assert_is_the_take(read_motion(fbx.write(tmp_path / "take.fbx")))


@pytest.mark.parametrize("frame", [0, 5])
def test_a_biped_take_with_no_bind_pose_holds_its_head_up(tmp_path, frame):
    """The hips are the top node and no joint, the clavicles hang from the neck, and the thighs from the spine."""
    words = {"Shoulder": "Clavicle", "Arm": "UpperArm", "UpLeg": "Thigh", "Leg": "Calf", "ToeBase": "Toe0"}
    names = ["Bip01"]
    parents = list(ALONG_X.parents)
    for node, name in enumerate(NAMES[1:], 1):
        part = name.removeprefix("Left").removeprefix("Right")
        names.append(f"Bip01 {name[0]} {words.get(part, part)}" if part != name else f"Bip01 {name}")
        if part in ("Shoulder", "UpLeg"):
            parents[node] = NAMES.index("Neck" if part == "Shoulder" else "Spine")
    biped = replace(ALONG_X, names=names, parents=parents)
    fbx = Fbx().add_skeleton(biped, ["Root"] + ["LimbNode"] * (len(names) - 1), left_on_frame=frame)
    motion = read_motion(fbx.add_take("Take 001", biped).write(tmp_path / "biped.fbx"))
    assert limb_error(motion) < 0.05
    assert head_error(motion) < 10


def test_each_take_is_read_and_its_layers_are_added_up(tmp_path):
    fbx = Fbx().add_skeleton(SKELETON).add_take("Armature|Walk", SKELETON).add_take("Turned", SKELETON)
    fbx.add_tracks("Turned", [0], {"Head": {"Lcl Rotation": [[0, 30, 0]]}}, layer="Look")
    fbx.add_tracks("Empty", [0], {})
    motions = read_motions(fbx.write(tmp_path / "hero.fbx"))
    assert list(motions) == ["hero Walk", "hero Turned"]
    plain, turned = (quaternions.to_matrix(motion.world_rotations[:, HEAD]) for motion in motions.values())
    np.testing.assert_allclose(turned, plain @ turn((0, 1, 0), 30), atol=1e-4)


def test_keys_off_the_stated_frames_are_read_at_their_own_rate(tmp_path):
    fbx = Fbx(fps_mode=6).add_skeleton(SKELETON).add_take("Take 001", SKELETON)
    assert_is_the_take(read_motion(fbx.write(tmp_path / "take.fbx")))


def test_a_held_pose_lasts_as_long_as_its_take(tmp_path):
    fbx = Fbx(fps_mode=6).add_skeleton(SKELETON)
    fbx.add_tracks("Pose", [0], {"LeftArm": {"Lcl Rotation": [[0, 0, -60]]}}, stated_seconds=1)
    assert len(read_motion(fbx.write(tmp_path / "pose.fbx"))) == 31


def test_a_second_character_is_mentioned(tmp_path):
    other = replace(SKELETON, names=[f"guard:{name}" for name in NAMES])
    fbx = Fbx().add_skeleton(other).add_skeleton(SKELETON).add_take("Take 001", SKELETON)
    motion = read_motion(fbx.write(tmp_path / "two.fbx"))
    assert limb_error(motion) < 0.05
    assert motion.notes == ("The file holds 2 skeletons. Only the one under Hips was read.",)


def test_what_cannot_be_read_is_named(tmp_path):
    endless = (
        Fbx().add_skeleton(SKELETON).add_tracks("", [0, 1e5], {"Hips": {"Lcl Rotation": np.zeros((2, 3))}})
    )
    apart = Gltf.of(SKELETON).add_take("walk", SKELETON).write(tmp_path / "apart.gltf")
    (tmp_path / "the keys.bin").unlink()
    (tmp_path / "page.fbx").write_text("<html>Not found</html>", "utf-8")
    for path, message in (
        (endless.write(tmp_path / "endless.fbx"), "100,000 seconds long"),
        (Fbx().add_skeleton(SKELETON).write(tmp_path / "rig.fbx"), "rig.fbx holds no animation"),
        (Fbx(5800).write(tmp_path / "old.fbx"), "old.fbx is FBX 5.8"),
        (tmp_path / "page.fbx", "page.fbx is not an FBX file"),
        (apart, "the keys.bin, which is not beside it"),
    ):
        with pytest.raises(InputError, match=message):
            read_motion(path)


@pytest.fixture(scope="module")
def whole_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    short = Skeleton.of(stroll(3))
    paths = [Gltf.of(short).add_take("walk", short).write(folder / "take.glb")]
    for number, (version, text) in enumerate(FBX_FORMS):
        paths.append(
            Fbx(version).add_skeleton(short).add_take("walk", short).write(folder / f"{number}.fbx", text)
        )
    return paths


@given(data=st.data())
def test_a_file_that_is_cut_short_is_refused_by_name(whole_files, data):
    whole = data.draw(st.sampled_from(whole_files))
    content = whole.read_bytes()
    path = whole.with_stem("cut")
    path.write_bytes(content[: data.draw(st.integers(0, int(0.95 * len(content))))])
    with pytest.raises(InputError, match=path.name):
        read_motion(path)
