import numpy as np
import pytest
from typer.testing import CliRunner

from builders.corpora import clip, posed, two_actions, walking
from motionwright.errors import MotionwrightError
from motionwright.networks.checkpoint import WEIGHTS
from motionwright_training.cli import app
from motionwright_training.config_files import read_config
from motionwright_training.corpus.storage import write_corpus
from motionwright_training.evaluation.measures import jerk, penetration, skate
from motionwright_training.evaluation.retrieval import frechet, load_retrieval, r_precision
from motionwright_training.evaluation.text_scores import Example, text_scores
from motionwright_training.trainer import train


def test_measures_have_their_units():
    gliding = posed(20, pace=0.5).positions
    assert skate(gliding) == pytest.approx(50) and skate(gliding + 0.1) == 0
    assert penetration(gliding - 0.05) == pytest.approx(3)
    assert jerk(gliding + (np.arange(20) / 20)[:, None, None] ** 3 * (1, 0, 0)) == pytest.approx(6)


def test_frechet_distance_and_r_precision_on_known_sets():
    points, others = np.random.default_rng(0).normal(size=(2, 400, 40))
    assert frechet(points, points + 0.5) == pytest.approx(10)
    assert r_precision(points, points, np.arange(400)) == 1
    assert r_precision(points, others, np.arange(400)) == pytest.approx(3 / 32, abs=0.04)


def test_a_trained_retrieval_model_tells_right_clips_from_swapped_ones(tmp_path):
    changes = [
        "train={steps=30,warmup=2,learning_rate=3e-3,ema=0.5}",
        "data={clips=6,batches=1,workers=0}",
        "network.width=32",
    ]
    retrieval = load_retrieval(
        train(read_config("retrieval", changes), two_actions(), tmp_path, "cpu"), "cpu"
    )
    examples = [Example(c.name, c.spans[0].texts[0], c.motion()) for c in two_actions()]
    right = [example.motion.positions for example in examples]
    scores = [
        text_scores(examples, [clips], retrieval)["R-precision, top 1"] for clips in (right, right[::-1])
    ]
    assert scores == [1, 0]


def evaluate(folder, *options, held_out=2):
    val = [
        clip("a", walking(100), "walk", split="val"),
        clip("b", posed(100), "stand still", "idle", split="val"),
    ]
    write_corpus(folder, [*two_actions(), *val[-held_out:]])
    command = ["evaluate", "direct", f"--corpus={folder}", "--limit=2", "--device=cpu", *options]
    table = CliRunner().invoke(app, command, catch_exceptions=False).stdout
    return {cells[1].strip(): cells[3] for line in table.splitlines() if (cells := line.split("|"))[3:]}


def test_one_command_prints_the_table(tmp_path):
    rows = evaluate(tmp_path, "--parts=text,prompts,pins,pose")
    assert float(rows["R-precision, top 1"]) == 1
    assert float(rows["Prompt checks, 2 basic, %"]) > 80
    assert float(rows["Pin error, key poses, cm"]) < 1
    assert "Pose FID" in rows


@pytest.mark.parametrize(
    ("options", "held_out", "words"),
    [
        (["--parts=text", f"--retrieval={WEIGHTS / 'pose.safetensors'}"], 2, "not a retrieval model"),
        (["--parts=repair", f"--prior={WEIGHTS / 'direct.safetensors'}"], 2, "not a pose prior"),
        (["--parts=repair"], 1, "two or more clips"),
    ],
)
def test_what_cannot_be_evaluated_is_named(options, held_out, words, tmp_path):
    with pytest.raises(MotionwrightError, match=words):
        evaluate(tmp_path, *options, held_out=held_out)


def test_a_corpus_at_another_rate_than_the_model_is_refused(tmp_path):
    write_corpus(tmp_path, [clip(name, walking(60, fps=30), "walk", split="val") for name in "ab"])
    with pytest.raises(MotionwrightError, match="20 fps, and the corpus is at 30"):
        CliRunner().invoke(app, ["evaluate", "direct", f"--corpus={tmp_path}"], catch_exceptions=False)
