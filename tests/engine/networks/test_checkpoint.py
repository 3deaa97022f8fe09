import pytest
import torch
from safetensors.torch import save_file

from motionwright import MotionwrightError
from motionwright.networks import checkpoint


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model.safetensors"
    checkpoint.write_checkpoint(path, {"w": torch.arange(500.0)}, config={"width": 3})
    return path


def test_round_trip(saved):
    read = checkpoint.read_checkpoint(saved)
    assert read.sections["config"] == {"width": 3}
    assert read.tensors["w"].tolist() == list(range(500))


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[:-100],
        lambda b: b"",
        lambda b: b[:-9] + b"\x01" + b[-8:],
        lambda b: b"version https://git-lfs",
    ],
)
def test_damage_is_named(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(MotionwrightError, match=r"model\.safetensors is damaged"):
        checkpoint.read_checkpoint(saved)


@pytest.mark.parametrize(("metadata", "message"), [({"format": "99"}, "newer"), (None, "not a Motionwright")])
def test_foreign_files_are_refused(saved, metadata, message):
    save_file({"w": torch.zeros(1)}, saved, metadata)
    with pytest.raises(MotionwrightError, match=message):
        checkpoint.read_checkpoint(saved)


def test_a_pose_model_is_not_taken_for_a_text_model(engine):
    with pytest.raises(MotionwrightError, match="not a text-to-motion model"):
        engine.generate("walk", 1, model=checkpoint.WEIGHTS / "pose.safetensors")


def test_others_may_read_a_checkpoint_as_they_may_any_file(saved):
    plain = saved.with_name("plain")
    plain.touch()
    assert saved.stat().st_mode == plain.stat().st_mode


def test_weights_of_another_network_are_named(saved):
    with pytest.raises(MotionwrightError, match="another kind of model: bias does not fit"):
        checkpoint.read_checkpoint(saved).fill(torch.nn.Linear(2, 2))
