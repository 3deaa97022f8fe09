import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from builders.corpora import TINY, tiny, two_actions
from motionwright.errors import Cancelled, InputError, MotionwrightError
from motionwright.networks.checkpoint import read_checkpoint
from motionwright.sampling.model import read_model
from motionwright_training.config import bundled_configs, read_config
from motionwright_training.corpus.storage import read_corpus, write_corpus
from motionwright_training.trainer import train


def weights(folder):
    return torch.cat([w.flatten() for w in torch.load(folder / "state.pt")["average"].values()])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tiny("direct"), two_actions(), tmp_path_factory.mktemp("run"), "cpu")


def test_a_run_stopped_between_saves_resumes_to_the_same_bits(trained, tmp_path):
    def stop(done):
        if done >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(tiny("direct"), two_actions(), tmp_path, "cpu", stop)
    assert torch.load(tmp_path / "state.pt")["step"] == 2
    train(tiny("direct"), two_actions(), tmp_path, "cpu")
    assert torch.equal(weights(tmp_path), weights(trained.parent))
    assert list(tmp_path.glob("events.out.tfevents.*"))


def test_another_run_is_never_overwritten(trained):
    before = trained.read_bytes()
    with pytest.raises(InputError, match="differs in train"):
        train(tiny("direct", "train.steps=9"), two_actions(), trained.parent, "cpu")
    with pytest.raises(InputError, match="differs in corpus"):
        train(tiny("direct"), two_actions()[:1], trained.parent, "cpu")
    assert trained.read_bytes() == before


def test_a_finished_run_writes_its_model_again_and_a_foreign_state_is_refused(trained, tmp_path):
    shutil.copy(trained.with_name("state.pt"), tmp_path)
    again = train(tiny("direct"), two_actions(), tmp_path, "cpu")
    assert read_checkpoint(again).sections == read_checkpoint(trained).sections
    torch.save({"epoch": 3}, tmp_path / "state.pt")
    with pytest.raises(InputError, match="damaged"):
        train(tiny("direct"), two_actions(), tmp_path, "cpu")


def test_two_ranks_learn_from_each_other(tmp_path):
    write_corpus(tmp_path / "corpus", two_actions())
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    job = ["-m", "motionwright_training", "train", "direct", "--corpus=corpus", "-o", "two", "--device=cpu"]
    subprocess.run(
        [*launch, *job, *(f"--set={change}" for change in TINY)], cwd=tmp_path, check=True, timeout=120
    )
    train(tiny("direct"), read_corpus(tmp_path / "corpus"), tmp_path / "one", "cpu")
    assert torch.load(tmp_path / "two" / "state.pt")["identity"]["processes"] == 2
    assert 0 < (weights(tmp_path / "two") - weights(tmp_path / "one")).abs().max() < 0.05


@pytest.mark.parametrize(("task", "steps"), [("distil", 3), ("finetune", 10)])
def test_a_model_made_from_another_carries_its_schedule(task, steps, trained, tmp_path):
    model = train(replace(tiny(task, "train.steps=3"), start=str(trained)), two_actions(), tmp_path, "cpu")
    assert read_model(model)[0].schedule.steps == steps
    assert read_checkpoint(model).sections["checksum"] != read_checkpoint(trained).sections["checksum"]


def test_a_run_that_diverges_stops_and_saves_nothing(tmp_path):
    with pytest.raises(MotionwrightError, match="learning_rate"):
        train(tiny("direct", "train={learning_rate=1e30,save_every=6}"), two_actions(), tmp_path, "cpu")
    assert not (tmp_path / "model.safetensors").exists()


def test_every_bundled_config_reads():
    assert {read_config(name).task for name in bundled_configs()} == {
        "flow",
        "distil",
        "finetune",
        "pose",
        "retrieval",
    }


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("train.stepz=3", "no setting train.stepz.* steps, learning_rate"),
        ("sede=3", "no setting sede.* task, seed"),
        ("train=3", "train cannot be 3"),
        ("train.steps=0", "train.steps cannot be 0"),
        ("train.steps='many'", "integer"),
        ("train.steps=true", "integer"),
        ("data.shares.user='most'", "data.shares.user"),
        ("data.shares.user=-1", "data.shares.user"),
        ("space.name=xyz", "needs quotes"),
        ("space.name='voxels'", "must be one of"),
        ("network.depth=3", "depth"),
        ("network.heads=5", "heads"),
        ("task='distil'", "needs a teacher"),
    ],
)
def test_a_bad_setting_is_named(change, words, tmp_path):
    with pytest.raises(InputError, match=words):
        train(tiny("direct", change), two_actions(), tmp_path, "cpu")


@pytest.mark.parametrize("name", ["pose", "retrieval"])
@pytest.mark.parametrize(("change", "words"), [("network.depth=3", "depth"), ("start='direct'", "scratch")])
def test_a_setting_that_a_task_has_no_use_for_is_refused(name, change, words, tmp_path):
    with pytest.raises(InputError, match=words):
        train(read_config(name, ["train.steps=1", "data.clips=2", change]), two_actions(), tmp_path, "cpu")


def test_a_config_file_must_be_utf_8_and_may_have_a_byte_order_mark(tmp_path):
    path, text = tmp_path / "mine.toml", "seed = 3  # café\r\ndata.longest_travel = inf"
    path.write_bytes(text.encode("utf-8-sig"))
    assert (read_config(str(path)).seed, read_config(str(path)).data.longest_travel) == (3, float("inf"))
    path.write_bytes(text.encode("latin-1"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_config(str(path))
