import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from builders.corpora import TINY, tiny, two_actions
from motionwright.errors import Cancelled, InputError, MotionwrightError
from motionwright.networks.checkpoint import read_checkpoint
from motionwright.sampling.corrections import Correction
from motionwright.sampling.spec import read_model
from motionwright_training import budget, learner
from motionwright_training.corpus.storage import read_corpus, write_corpus
from motionwright_training.processes import backend_for
from motionwright_training.trainer import train


def weights(folder):
    return torch.cat([w.flatten() for w in torch.load(folder / "state.pt")["average"].values()])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tiny("direct"), two_actions(), tmp_path_factory.mktemp("run"), "cpu")


def stop_halfway(done):
    if done >= 0.5:
        raise Cancelled


@pytest.mark.parametrize("piece_tokens", [0, 20], ids=["whole batches", "pieces"])
def test_a_run_stopped_between_saves_resumes_to_the_same_bits(piece_tokens, tmp_path):
    config = tiny("direct", f"data.piece_tokens={piece_tokens}")
    with pytest.raises(Cancelled):
        train(config, two_actions(), tmp_path, "cpu", stop_halfway)
    assert torch.load(tmp_path / "state.pt")["step"] == 2
    train(config, two_actions(), tmp_path, "cpu")
    train(config, two_actions(), tmp_path / "unbroken", "cpu")
    assert torch.equal(weights(tmp_path), weights(tmp_path / "unbroken"))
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


@pytest.mark.parametrize("piece_tokens", [0, 20], ids=["whole batches", "pieces"])
@pytest.mark.parametrize(("task", "steps"), [("distil", 3), ("finetune", 10)])
def test_a_model_made_from_another_carries_its_schedule(task, steps, piece_tokens, trained, tmp_path):
    config = replace(tiny(task, "train.steps=3", f"data.piece_tokens={piece_tokens}"), start=str(trained))
    model = train(config, two_actions(), tmp_path, "cpu")
    assert read_model(model)[0].schedule.steps == steps
    assert read_checkpoint(model).sections["checksum"] != read_checkpoint(trained).sections["checksum"]


def test_a_student_can_begin_with_the_changes_of_an_earlier_distillation(trained, tmp_path):
    def run(name, task, start, *changes):
        return train(replace(tiny(task, *changes), start=str(start)), two_actions(), tmp_path / name, "cpu")

    def flat(model):
        return torch.cat([weight.flatten() for weight in read_model(model)[1].parameters()])

    student = run("student", "distil", trained, "train={steps=2,learning_rate=0.02}")
    later = run("later", "direct", trained, "train={steps=2,learning_rate=0.02}")
    earlier = (f"distil.earlier_teacher='{trained}'", f"distil.earlier_student='{student}'")
    begun = run("begun", "distil", later, "train={steps=1,learning_rate=0.0}", *earlier)
    assert (flat(student) - flat(trained)).abs().max() > 0.01
    assert torch.allclose(flat(begun) - flat(later), flat(student) - flat(trained), atol=3e-3)
    with pytest.raises(InputError, match="both"):
        run("half", "distil", later, earlier[0])
    with pytest.raises(InputError, match="same network"):
        run("other", "distil", later, earlier[0], "distil.earlier_student='direct'")


def test_a_run_that_diverges_stops_and_saves_nothing(tmp_path):
    with pytest.raises(MotionwrightError, match="learning_rate"):
        train(tiny("direct", "train={learning_rate=1e30,save_every=6}"), two_actions(), tmp_path, "cpu")
    assert not (tmp_path / "model.safetensors").exists()


def test_a_model_records_its_rate_length_corrections_and_loss_and_passes_them_on(tmp_path):
    correction = next(iter(Correction))
    changes = ("train.steps=1", f"model={{longest_seconds=4,corrections=['{correction}']}}", "loss.changes=2")
    first = train(tiny("direct", *changes), two_actions(fps=30), tmp_path / "first", "cpu")
    assert read_checkpoint(first).sections["loss"]["changes"] == 2

    def spec_after(task, *changes, fps=30):
        config = replace(tiny(task, "train.steps=1", *changes), start=str(first))
        return read_model(train(config, two_actions(fps), tmp_path / f"{task}{fps}", "cpu"))[0]

    for spec in (read_model(first)[0], spec_after("finetune"), spec_after("distil")):
        assert (spec.fps, spec.longest_seconds, spec.corrections) == (30, 4, (correction,))
    retrained = spec_after("direct", "model.corrections=[]", fps=20)
    assert (retrained.fps, retrained.corrections) == (20, ())
    with pytest.raises(InputError, match="30 fps, and the corpus is at 20"):
        spec_after("distil", fps=20)


def test_a_time_budget_ends_annealed_and_counts_the_time_before_a_resume(tmp_path, monkeypatch):
    clock, rates, rate_at = [0.0], [], learner.learning_rate

    def ten_seconds_a_step(train, step, done):
        clock[0] += 10
        rates.append(rate_at(train, step, done))
        return rates[-1]

    monkeypatch.setattr(budget, "monotonic", lambda: clock[0])
    monkeypatch.setattr(learner, "learning_rate", ten_seconds_a_step)
    config = tiny("direct", "train={minutes=2,muon=false,decay=0.5}")
    with pytest.raises(Cancelled):
        train(config, two_actions(), tmp_path, "cpu", stop_halfway)
    clock[0] += 3600
    for _ in range(2):
        train(config, two_actions(), tmp_path, "cpu")
    assert torch.load(tmp_path / "state.pt")["step"] == len(rates) == 12
    assert rates[6] == 1e-3 and rates[-1] == pytest.approx(1e-3 * (1 / 6 + 0.01))


@pytest.mark.parametrize(
    ("device", "has_nccl", "backend"),
    [("cuda", True, "nccl"), ("cuda", False, "gloo"), ("cpu", True, "gloo")],
)
def test_nccl_is_used_only_where_it_exists(device, has_nccl, backend, monkeypatch):
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    assert backend_for(torch.device(device)) == backend
