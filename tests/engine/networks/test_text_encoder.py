import json
import os
import subprocess
import sys

import pytest
import torch

from builders.web import web_server
from motionwright import Block, MotionwrightError
from motionwright.networks import hub_encoder
from motionwright.networks.checkpoint import WEIGHTS, read_checkpoint, write_checkpoint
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
    ours, our_mask = engine.model().encoder(prompts)
    theirs, their_mask = TextEncoder(TextConfig(folder), CPU)(prompts)
    assert torch.equal(our_mask, their_mask)
    assert torch.allclose(ours, theirs, atol=0.02)


def test_the_longest_prompt_is_read_and_a_longer_literal_one_is_refused_and_not_cut(engine):
    encoder = engine.model().encoder
    most = encoder.config.max_tokens
    words = most - len(encoder.tokens(""))
    assert len(encoder.tokens("hop " * words)) == most
    with pytest.raises(MotionwrightError, match=rf"too long: {most + 1} tokens.*reads {most}"):
        engine.generate([Block.literal("hop " * (words + 1), 2)])


def test_another_encoder_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setattr(hub_encoder, "find_spec", lambda name: None)
    with pytest.raises(MotionwrightError, match=r'pip install "\.\[transformers\]"'):
        TextEncoder(TextConfig("someone/encoder"), CPU)


def encoder_folder(folder, **config):
    """A tiny BERT whose configuration says what its sender wants, and a module that leaves a mark if it runs."""
    folder.mkdir()
    sizes = {"hidden_size": 12, "num_hidden_layers": 1, "intermediate_size": 4, "vocab_size": 30522}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", **sizes, **config}))
    (folder / "tokenizer.json").write_bytes((WEIGHTS / "text_encoder/tokenizer.json").read_bytes())
    (folder / "sent.py").write_text(f"open({str(folder.parent / 'ran')!r}, 'w')")
    torch.save({}, folder / "pytorch_model.bin")
    return str(folder)


def test_a_checkpoint_can_neither_download_nor_run_code(tmp_path):
    own_code = {"model_type": "sent", "auto_map": {"AutoConfig": "sent.Config", "AutoModel": "sent.Model"}}
    kernel = "kernels-community/sent"
    outcomes = {
        "someone/encoder": "is not on this computer",
        encoder_folder(tmp_path / "code", **own_code): "could not be loaded",
        encoder_folder(tmp_path / "quantised", quantization_config={"quant_method": "fp8"}): "Quantised",
        encoder_folder(tmp_path / "kernel", attn_implementation=kernel): "loaded",
        encoder_folder(tmp_path / "inner", _attn_implementation_internal=kernel): "loaded",
    }
    bundled = read_checkpoint(WEIGHTS / "direct.safetensors")
    sections = {name: value for name, value in bundled.sections.items() if name not in ("format", "checksum")}
    sections["text"]["encoder"] = "someone/encoder"
    write_checkpoint(tmp_path / "sent.safetensors", bundled.tensors, **sections)
    script = f"""
import motionwright
from motionwright.networks.text_encoder import TextConfig, TextEncoder

def attempt(load):
    try:
        load()
        print("outcome: loaded")
    except motionwright.MotionwrightError as error:
        print("outcome:", repr(error))

attempt(lambda: motionwright.Engine("cpu").generate("walk", model="sent.safetensors"))
for folder in {list(outcomes)[1:]!r}:
    attempt(lambda: TextEncoder(TextConfig(folder), "cpu")(["walk"]))
"""
    with web_server(tmp_path / "empty") as hub:
        variables = os.environ | {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "cache")}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=variables, input="y\n" * 20, text=True
        )
    for wanted, outcome in zip(outcomes.values(), printed.split("outcome:")[1:], strict=True):
        assert wanted in outcome
    assert hub.requests == []
    assert not (tmp_path / "ran").exists()
