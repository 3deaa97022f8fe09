import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.humanoids import NAMINGS, humanoid, turn
from motionwright.errors import InputError
from motionwright.files.bone_maps import read_bone_map, vrm_bone_map
from motionwright.rigs.character import Character
from motionwright.rigs.names import parse

seeds = st.integers(0, 10**6)


def bones_of(body, **changes):
    return Character.from_message(body.message() | changes).bones


@pytest.mark.parametrize("naming", [*NAMINGS, "numbers"])
@given(seeds)
def test_random_humanoids_are_mapped(naming, seed):
    body = humanoid(seed, naming)
    assert {joint: bone for joint, bone in bones_of(body).items() if "spine" not in joint} == body.joints


@given(seeds)
def test_numbers_that_an_exporter_appends_change_nothing(seed):
    body = humanoid(seed)
    renamed = {name: f"{name}_0{number}" for number, name in enumerate(body.names)}
    expected = {joint: renamed[bone] for joint, bone in bones_of(body).items()}
    assert bones_of(body, names=list(renamed.values())) == expected


@pytest.mark.parametrize("naming", ["mixamo", "numbers"])
def test_fingers_are_found_in_order(naming):
    named = humanoid(3, plain=True)
    fingers = Character.from_message(humanoid(3, naming, plain=True).message()).calibration.fingers
    expected = ["LeftThumb1", "LeftIndex1", "LeftMiddle1", "LeftRing1", "LeftPinky1"]
    assert [named.names[bone].partition(":")[2] for bone in fingers[0, :, 0]] == expected
    assert (np.diff(fingers) == 1).all()


@pytest.mark.parametrize(
    ("name", "side", "words"),
    [
        ("mixamorig1:LeftForeArm", "left", ("fore", "arm")),
        ("DEF-upper_arm.R.001", "right", ("def", "upper", "arm")),
        ("lShldrBend", "left", ("shldr", "bend")),
        ("右足ＩＫ", "right", ("足", "ik")),
        ("rightupleg", "right", ("upleg",)),
        ("root", "", ("root",)),
    ],
)
def test_names_give_side_and_words(name, side, words):
    assert parse(name)[:2] == (side, words)


@pytest.mark.parametrize("naming", ["unreal", "numbers"])
def test_a_rig_without_arms_is_told_what_it_lacks(naming):
    body = humanoid(1, naming, plain=True)
    rest = body.rest.copy()
    cut = {body.names.index(body.joints[f"{side}_collar"]) for side in ("left", "right")}
    for bone, parent in enumerate(body.parents):
        cut |= {bone} if parent in cut else set()
    helpers = np.isin(np.arange(len(rest)), list(cut))
    names = [f"x{bone}" if bone in cut else name for bone, name in enumerate(body.names)]
    with pytest.raises(InputError, match="left upper arm, left forearm, left hand") as error:
        bones_of(body, names=names, flags={"helper": helpers})
    assert "thigh" not in str(error.value)


def test_a_four_legged_animal_is_refused():
    body = humanoid(1, "unreal", plain=True)
    rest, hips = body.rest.copy(), body.rest[body.names.index("pelvis"), :3, 3]
    upper = ~np.array([any(w in n for w in ("thigh", "calf", "foot", "ball", "Base")) for n in body.names])
    rest[upper, :3, 3] = (rest[upper, :3, 3] - hips) @ turn((1, 0, 0), 90).T + hips
    for side in "lr":
        shoulder = rest[body.names.index(f"upperarm_{side}"), :3, 3]
        for drop, part in ((0.4, "lowerarm"), (0.8, "hand")):
            rest[body.names.index(f"{part}_{side}"), :3, 3] = shoulder - (0, 0, drop)
    with pytest.raises(InputError, match="upper arm"):
        bones_of(replace(body, rest=rest))


def test_a_stored_map_is_obeyed_and_a_partial_one_corrects():
    body = humanoid(2, plain=True)
    found = bones_of(body)
    without_toes = {joint: bone for joint, bone in found.items() if not joint.endswith("foot")}
    assert bones_of(body, bone_map=without_toes) == without_toes
    corrected = bones_of(body, bone_map={"head": found["neck"]})
    assert corrected["head"] == found["neck"] and "neck" not in corrected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"head": "Skull"}, "lacks: Skull"),
        ({"tail": "mixamorig7:Head"}, "joints that do not exist: tail"),
        ({"left_wrist": "mixamorig7:Head"}, "to both"),
    ],
)
def test_a_wrong_map_is_explained(changes, message):
    body = humanoid(2, plain=True)
    with pytest.raises(InputError, match=message):
        bones_of(body, bone_map=bones_of(body) | changes)


def test_a_whole_map_gets_its_root_unless_it_says_that_there_is_none(tmp_path):
    body = humanoid(2, plain=True)
    found = bones_of(body)
    rootless = {slot: bone for slot, bone in found.items() if slot != "root"}
    assert bones_of(body, bone_map=rootless) == found
    (tmp_path / "map.json").write_text(json.dumps({"format": 1, "bones": rootless}), "utf-8")
    assert bones_of(body, bone_map=read_bone_map(tmp_path / "map.json")) == rootless


@pytest.mark.parametrize("extension", ["VRM", "VRMC_vrm", "VRMC_vrm_animation"])
def test_a_vrm_file_says_which_node_is_which(extension):
    nodes = {"hips": 2, "spine": 0, "chest": 3, "leftUpperArm": 1, "jaw": 4, "head": 99}
    if extension == "VRM":
        human_bones = [{"bone": part, "node": node} for part, node in nodes.items()]
    else:
        human_bones = {part: {"node": node} for part, node in nodes.items()}
    gltf = {
        "nodes": [{"name": name} for name in "abcde"],
        "extensions": {extension: {"humanoid": {"humanBones": human_bones}}},
    }
    assert vrm_bone_map(gltf) == {"pelvis": "c", "spine1": "a", "spine3": "d", "left_shoulder": "b"}
