"""What release 0.2.0 stored opens whole. That release wrote the files in `release_0_2_0/`."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from builders.corpora import two_actions
from builders.takes import stroll
from motionwright.errors import InputError
from motionwright.networks.device import CPU
from motionwright.sampling.model import TextModel
from motionwright.sampling.sampler import integrate
from motionwright_training.config_files import read_config
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.corpus.takes import read_takes
from motionwright_training.trainer import train

FINETUNE = replace(
    read_config("finetune", ["train={steps=4,save_every=2}"]), start="flow_run/model.safetensors"
)


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("release_0_2_0"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def resumed(config, clips, folder):
    """The state before and after the run's last two steps."""
    before, shares = torch.load(Path(folder, "state.pt")), []
    train(config, clips, Path(folder), "cpu", shares.append)
    after = torch.load(Path(folder, "state.pt"))
    assert shares == [0.75, 1]
    assert {state["step"].item() for state in after["optimisers"][0]["state"].values()} == {4}
    return before, after


def takes():
    Path("takes").mkdir()
    Path("takes/stroll.bvh").write_text(stroll(72).bvh(), "utf-8")
    return read_takes(Path("takes"))


def test_a_corpus_reads_whole():
    for stored, clip in zip(read_corpus(Path("corpus")), two_actions(), strict=True):
        assert (stored.name, stored.spans, stored.split, stored.fps) == (clip.name, clip.spans, "train", 20)
        assert np.abs(stored.motion().positions - clip.motion().positions).max() < 0.002
        assert np.array_equal(stored.contacts, clip.contacts)


def test_a_run_resumes_with_its_own_config_file():
    before, after = resumed(read_config("flow.toml"), read_corpus(Path("corpus")), "flow_run")
    first, second = (state["network"]["motion_in.weight"].flatten() for state in (before, after))
    assert 0.5 < torch.cosine_similarity(first, second, 0) < 1


def test_a_run_is_still_told_from_another():
    with pytest.raises(InputError, match="differs in corpus"):
        train(read_config("flow.toml"), read_corpus(Path("corpus"))[:1], Path("flow_run"), "cpu")
    with pytest.raises(InputError, match="differs in flow"):
        train(
            read_config("flow.toml", ["flow.time_power=2"]),
            read_corpus(Path("corpus")),
            Path("flow_run"),
            "cpu",
        )


def test_a_fine_tune_resumes_though_its_takes_are_now_read_differently():
    clips = takes()
    resumed(FINETUNE, clips, "finetune_run")
    with pytest.raises(InputError, match="differs in corpus"):
        train(FINETUNE, two_actions(), Path("finetune_run"), "cpu")


def test_a_fine_tuned_model_samples_as_it_did():
    model = TextModel.load("finetune_run/model.safetensors", CPU, torch.float32)
    assert (model.spec.fps, model.spec.longest_seconds) == (20, 10)
    as_it_was = [-0.015481, -0.001364, 0.0, -0.011664, 0.0, 0.012784]
    assert integrate(model, ["stroll"], 20, [0])[0, 7, :6].tolist() == pytest.approx(as_it_was, abs=1e-5)
