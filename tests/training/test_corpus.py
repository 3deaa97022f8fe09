import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from builders.corpora import clip, posed, walking
from builders.takes import stroll
from motionwright.errors import InputError
from motionwright.files.smpl import write_smpl
from motionwright_training.corpus.clip import Span
from motionwright_training.corpus.storage import read_corpus, write_corpus
from motionwright_training.corpus.takes import read_takes


def test_a_corpus_comes_back_within_a_few_millimetres(tmp_path):
    clips = [
        clip("walk", walking(40), "walk", "é"),
        clip("idle", posed(12), "idle", split="val", steady=True),
    ]
    write_corpus(tmp_path / "corpus", clips)
    for before, after in zip(clips, read_corpus(tmp_path / "corpus"), strict=True):
        assert (after.name, after.split, after.spans) == (before.name, before.split, before.spans)
        assert np.array_equal(after.contacts, before.contacts)
        assert np.abs(after.motion().positions - before.motion().positions).max() < 0.002
    assert [c.name for c in read_corpus(tmp_path / "corpus", "val")] == ["test/idle"]
    with pytest.raises(InputError, match="not empty"):
        write_corpus(tmp_path / "corpus", clips)


def test_a_clip_with_bad_captions_is_named_and_a_damaged_corpus_refused(tmp_path, caplog):
    bad = replace(clip("bad", posed(12), "x"), spans=(Span(5, 99, ("x",)),))
    write_corpus(tmp_path, [bad, clip("good", walking(20), "walk")])
    (good,) = read_corpus(tmp_path)
    assert good.root[-1, 2] == pytest.approx(1.14, abs=1e-3) and "test/bad" in caplog.text
    (tmp_path / "clips.jsonl").write_text(json.dumps({"frames": 3}))
    with pytest.raises(InputError, match="does not match"):
        read_corpus(tmp_path)
    for damaged in (b"PK\3\4 cut short", b""):
        (tmp_path / "motions.npz").write_bytes(damaged)
        with pytest.raises(InputError, match=r"motions\.npz"):
            read_corpus(tmp_path)


def test_a_corpus_goes_into_the_current_folder_or_a_linked_one_and_touches_no_other(tmp_path, monkeypatch):
    for name in ("here", "far", "new.partial"):
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "far")
    monkeypatch.chdir(tmp_path / "here")
    for folder in (Path(), tmp_path / "link", tmp_path / "new"):
        write_corpus(folder, [clip("idle", posed(12), "idle")])
        assert len(read_corpus(folder)) == 1 and len(list(folder.iterdir())) == 2
    assert (tmp_path / "new.partial").is_dir()


def test_the_shared_corpus_reads_as_published(shared):
    clips = read_corpus(shared / "corpus", "val")
    assert len(clips) == 163
    assert all(-0.1 < c.motion()[::10].positions[..., 1].min() < 0.3 for c in clips[::8])


def test_takes_get_their_captions_and_bad_files_are_named_and_skipped(tmp_path, caplog):
    for name in ("timed", "SneakWalk_02", "late", "latin", "empty", "clock"):
        (tmp_path / f"{name}.bvh").write_text(stroll(72).bvh())
    (tmp_path / "timed.txt").write_bytes("\ufeffstroll\r\namble\r\n\r\n1-2.5: curve left\r\n".encode())
    (tmp_path / "late.txt").write_text("8-9: wave")
    (tmp_path / "latin.txt").write_bytes("flâner".encode("latin-1"))
    (tmp_path / "clock.txt").write_text("0:01-0:02: wave")
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "broken.bvh").write_text("HIERARCHY")
    (tmp_path / "amass").mkdir()
    write_smpl(walking(30), tmp_path / "amass" / "walk_poses.npz")

    clips = {c.name: c for c in read_takes(tmp_path)}
    assert set(clips) == {"takes/timed", "takes/SneakWalk_02", "amass/walk_poses"}
    assert clips["takes/timed"].spans == (Span(0, 60, ("stroll", "amble")), Span(20, 50, ("curve left",)))
    assert clips["takes/SneakWalk_02"].spans[0].texts == ("sneak walk",)
    assert clips["amass/walk_poses"].root[-1, 2] == pytest.approx(1.74, abs=0.15)
    assert all(
        name in caplog.text for name in ("late.bvh", "latin.txt", "empty.txt", "clock.txt", "broken.bvh")
    )


def test_a_range_past_the_end_of_a_short_take_does_not_let_training_crop_it(tmp_path):
    (tmp_path / "bow.bvh").write_text(stroll(72).bvh())
    (tmp_path / "bow.txt").write_text("0-60: bow")
    assert read_takes(tmp_path)[0].spans == (Span(0, 60, ("bow",), steady=False),)


def test_a_corpus_keeps_its_frame_rate_and_leading_limbs(tmp_path):
    (tmp_path / "bow.bvh").write_text(stroll(72).bvh())
    (tmp_path / "bow.txt").write_text("1-2: bow")
    (made,) = read_takes(tmp_path, fps=30)
    write_corpus(
        tmp_path / "corpus", [replace(made, spans=(replace(made.spans[0], leading_limb="left leg"),))]
    )
    (stored,) = read_corpus(tmp_path / "corpus")
    assert stored.motion().fps == 30 and stored.spans == (Span(30, 60, ("bow",), leading_limb="left leg"),)
    with pytest.raises(InputError, match="one frame rate"):
        write_corpus(tmp_path / "mixed", [made, clip("walk", walking(40), "walk")])
