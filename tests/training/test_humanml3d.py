import numpy as np
import pytest

from builders.corpora import walking
from builders.takes import stroll
from motionwright.files.smpl import write_smpl
from motionwright_training.corpus.humanml3d import SourceCaptions, read_humanml3d
from motionwright_training.corpus.takes import read_takes


@pytest.fixture
def humanml3d(tmp_path):
    folder = tmp_path / "HumanML3D"
    for part in ("texts", "new_joints"):
        (folder / part).mkdir(parents=True)
    np.save(folder / "new_joints" / "000001.npy", walking(40).positions)
    (folder / "texts" / "000001.txt").write_text("a man walks.#a/DET#0.0#0.0\nhe steps#he/PRON#0.5#1.5\n")
    (folder / "train.txt").write_text("000001\nM000001\n000002\n")
    (folder / "index.csv").write_text(
        "source_path,start_frame,end_frame,new_name\n./pose_data/CMU/02/02_01_poses.npy,10,50,000001.npy\n"
    )
    return folder


def test_humanml3d_positions_become_rotations(humanml3d, caplog):
    (made,) = read_humanml3d(humanml3d)
    assert [(s.start, s.end, s.texts) for s in made.spans] == [
        (0, 40, ("a man walks.",)),
        (10, 30, ("he steps",)),
    ]
    assert np.linalg.norm(made.motion().positions - walking(40).positions, axis=-1).mean() < 0.04
    assert "000002" in caplog.text and "M000001" not in caplog.text


def test_humanml3d_captions_reach_the_take_that_they_were_cut_from(humanml3d, tmp_path):
    (tmp_path / "02_01.bvh").write_text(stroll(72).bvh())
    (made,) = read_takes(tmp_path, humanml3d=humanml3d)
    assert [(s.start, s.end, s.origin) for s in made.spans] == [(10, 50, "humanml3d"), (20, 40, "humanml3d")]


def indexed(folder, source_path, first, last):
    header = "source_path,start_frame,end_frame,new_name"
    (folder / "index.csv").write_text(f"{header}\n./pose_data/{source_path},{first},{last},000001.npy\n")
    return folder


@pytest.mark.parametrize(
    ("dataset", "recorded_fps", "fps", "whole", "part"),
    [
        ("CMU", 120, 20, (200, 400), (210, 230)),
        ("MPI_HDM05", 120, 20, (260, 460), (270, 290)),
        ("Eyes_Japan_Dataset", 120, 20, (260, 460), (270, 290)),
        ("TotalCapture", 60, 20, (220, 420), (230, 250)),
        ("MPI_Limits", 120, 20, (220, 420), (230, 250)),
        ("Transitions_mocap", 120, 20, (210, 410), (220, 240)),
        ("MPI_HDM05", 120, 30, (390, 690), (405, 435)),
        # Every twelfth frame of 250, and every second of just under 60.
        ("Eyes_Japan_Dataset", 250, 20, (250, 442), (259, 278)),
        ("SSM_synced", 59.9999, 20, (133, 267), (140, 153)),
    ],
)
def test_a_cut_lands_where_humanml3d_made_it(dataset, recorded_fps, fps, whole, part, humanml3d, tmp_path):
    captions = SourceCaptions(indexed(humanml3d, f"{dataset}/actor/take_poses.npy", 200, 400))
    spans = captions.of(tmp_path / "take_poses.npz", recorded_fps, 1000, fps)
    assert [(span.start, span.end) for span in spans] == [whole, part]


def test_a_conversion_at_another_rate_is_timed_as_the_take_in_amass(humanml3d, tmp_path):
    captions = SourceCaptions(indexed(humanml3d, "ACCAD/Walking/B3 - walk1_poses.npy", 100, -1))
    whole, _ = captions.of(tmp_path / "B3 - walk1.bvh", 30, 300, 20)
    assert (whole.start, whole.end) == (100, 300)


def test_a_take_of_the_same_name_by_another_actor_gets_no_caption(humanml3d, tmp_path):
    index = indexed(humanml3d, "KIT/3/walk01_poses.npy", 0, 40) / "index.csv"
    index.write_text(index.read_text() + "./pose_data/KIT/4/run01_poses.npy,0,40,000001.npy\n")
    captions = SourceCaptions(humanml3d)
    found = [
        captions.of(tmp_path / folder / "walk01_poses.npz", 100, 40, 20) for folder in ("3", "4", "mine")
    ]
    assert [len(spans) for spans in found] == [2, 0, 2]


def test_the_smpl_x_release_of_amass_gets_the_same_captions(humanml3d, tmp_path):
    (tmp_path / "takes").mkdir()
    for name in ("B3_-_walk1_stageii", "01_01_stageii"):
        write_smpl(walking(60), tmp_path / "takes" / f"{name}.npz")
    indexed(humanml3d, "ACCAD/Walking/B3 - walk1_poses.npy", 10, 50)
    unknown, known = read_takes(tmp_path / "takes", humanml3d=humanml3d)
    assert unknown.spans == ()
    assert [(span.start, span.end) for span in known.spans] == [(10, 50), (20, 40)]
