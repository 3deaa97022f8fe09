import pytest
import torch

from motionwright import MotionwrightError
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import BUNDLED, TextConfig, TextEncoder


def test_the_bundled_encoder_is_the_published_one(engine):
    hub = pytest.importorskip("huggingface_hub")
    try:
        folder = hub.snapshot_download(
            BUNDLED, allow_patterns=["model.safetensors", "config.json", "tokenizer*", "vocab.txt"]
        )
    except OSError as error:
        pytest.skip(f"{BUNDLED} cannot be downloaded: {error}")
    prompts = ["", "Sneak to the door", "a person does a cartwheel"]
    (ours, our_mask), (theirs, their_mask) = (
        engine.model().encoder(prompts),
        TextEncoder(TextConfig(folder), CPU)(prompts),
    )
    assert torch.equal(our_mask, their_mask)
    assert torch.allclose(ours, theirs, atol=0.02)


def test_a_long_prompt_is_refused_and_not_cut(engine):
    with pytest.raises(MotionwrightError, match=r"too long: \d+ tokens.*32"):
        engine.generate("walk and " * 30 + "jump", 2)
