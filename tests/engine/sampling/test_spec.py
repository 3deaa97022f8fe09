from dataclasses import asdict, replace

import numpy as np
import pytest

from motionwright import MotionwrightError, Pin
from motionwright.body.skeleton import HUMAN
from motionwright.networks.checkpoint import read_checkpoint, write_checkpoint
from motionwright.sampling.corrections import Correction
from motionwright.sampling.spec import model_file, read_model

ADDED_SINCE_FORMAT_1 = ("skeleton", "fps", "longest_seconds", "corrections")


def rewritten(path, **changes):
    """The bundled model's file with other sections. None takes one out."""
    checkpoint = read_checkpoint(model_file("direct"))
    sections = checkpoint.sections | changes | {"format": None, "checksum": None}
    write_checkpoint(path, checkpoint.tensors, **{name: v for name, v in sections.items() if v is not None})
    return path


def test_a_checkpoint_that_states_nothing_gets_what_its_release_assumed(tmp_path):
    config = {"features": 204, "hints": 536}  # That release left out the defaults too.
    spec, _ = read_model(
        rewritten(tmp_path / "old.safetensors", config=config, **dict.fromkeys(ADDED_SINCE_FORMAT_1))
    )
    assert (spec.skeleton, spec.fps, spec.longest_seconds) == (HUMAN, 20, 10)
    assert set(spec.corrections) == set(Correction)


def test_a_model_plays_at_the_rate_that_its_file_states(engine, tmp_path):
    faster = rewritten(tmp_path / "fast.safetensors", fps=30, longest_seconds=6, corrections=[])
    plain = rewritten(tmp_path / "plain.safetensors", corrections=[])
    at_30 = engine.generate("walk", 2, fps=30, model=faster, plant=False)
    at_20 = engine.generate("walk", 3, fps=20, model=plain, plant=False)
    assert np.array_equal(at_30.positions, at_20.positions)
    long = engine.generate("walk", 9, fps=24, model=faster, pins=[Pin("pelvis", 200, (1, 0, 14), axes="xz")])
    assert len(long) == 216 and not long.misses


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"corrections": ["magic"]}, "magic"),
        ({"fps": 0}, "frame rate"),
        ({"skeleton": asdict(replace(HUMAN, names=("hips", *HUMAN.names[1:])))}, "skeleton"),
    ],
)
def test_a_model_that_cannot_be_played_rightly_is_refused(tmp_path, changes, message):
    with pytest.raises(MotionwrightError, match=message):
        read_model(rewritten(tmp_path / "odd.safetensors", **changes))
