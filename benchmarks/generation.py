"""How fast clips are made, against MotionSpaceFlow's architecture and schedule: `python -m benchmarks generation`."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode

from motionwright import Engine, Pin
from motionwright.body.motion import DEFAULT_FPS as FPS
from motionwright.body.skeleton import joint_index
from motionwright.networks.device import CPU, fast_dtype
from motionwright.networks.transformer import MotionTransformer, TransformerConfig

from .timing import Case, measure, run_command

FRAMES, PROMPT = 196, "a person walks around"
PAPER = TransformerConfig(features=263, width=512, hidden=1024, heads=4, dual=8, single=0, text_width=768)
"""Without the paper's per-block modulation layers, second refiner layer and text encoder, all in its favour."""
_SIZES = ("a small", "a large", "an empty", "a dark")
_PLACES = ("room", "hall", "garden", "yard", "kitchen")
PAPER_PASSES, PAPER_WORDS = 97, 10


@torch.inference_mode()
def paper_clip(network: MotionTransformer) -> None:
    """Heun over 50 time points with a final Euler step, each evaluation guided, in float32."""
    x, text = torch.randn(2, FRAMES, PAPER.features), torch.randn(2, PAPER_WORDS, PAPER.text_width)
    for _ in range(PAPER_PASSES):
        network(
            x, torch.rand(2), text, torch.ones(2, PAPER_WORDS, dtype=torch.bool), torch.full((2,), FRAMES)
        )


def _places() -> Iterator[str]:
    """Words that make a prompt new. A number would be read as a count."""
    return (f"{size} {place}" for size, place in product(_SIZES, _PLACES))


def _command(seconds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_command("generate", "walk", "--seconds", str(seconds), "-o", Path(folder, "clip.bvh"))


def cases() -> Iterator[Case]:
    engine, seconds, places = Engine("cpu"), FRAMES / FPS, _places()
    paper, clip = "The paper's architecture and schedule", "196 frames with clean-up"
    yield Case(
        paper, "Python", partial(paper_clip, MotionTransformer(PAPER).eval()), repeats=1, warm_up=False
    )
    yield Case(clip, "Python", lambda: engine.generate(PROMPT, seconds), paper, repeats=15)
    yield Case(
        "The same, new prompt",
        "Python",
        lambda: engine.generate(f"{PROMPT} in {next(places)}", seconds),
        paper,
        15,
    )
    yield Case(
        "With a second action laid over it",
        "Python",
        lambda: engine.generate(f"{PROMPT} and looks about", seconds),
        clip,
    )
    yield Case(
        "The same, manifold", "Python", lambda: engine.generate(PROMPT, seconds, model="manifold"), paper
    )

    other = engine.generate(PROMPT, seconds, seed=1).positions
    joints = ("left_wrist", "head", "right_ankle", "right_wrist")
    sparse = [
        Pin(joints[n % 4], 9 * n + 10, other[9 * n + 10, joint_index(joints[n % 4])]) for n in range(20)
    ]
    dense = [Pin(joint, 0, other[:, joint_index(joint)]) for joint in ("pelvis", "right_wrist")]
    yield Case("With 20 pins", "Python", lambda: engine.generate(PROMPT, seconds, pins=sparse), clip, 15)
    yield Case(
        "With two dense tracks", "Python", lambda: engine.generate(PROMPT, seconds, pins=dense), clip, 15
    )
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            yield Case(
                "While another program is busy", "Python", lambda: engine.generate(PROMPT, seconds), clip
            )
        finally:
            busy.kill()
    made = engine.generate(PROMPT, seconds)
    yield Case("Regenerate two seconds", "Python", partial(engine.regenerate, made, "jump", start=60, end=99))
    yield Case("Eight variations", "Python", lambda: engine.variations(PROMPT, 8, seconds), clip)
    yield Case("A 1.2-second loop", "Python", lambda: engine.generate("jog", 1.2, fps=30, loop=True))
    yield Case("One minute", "Python", lambda: engine.generate("walk", 60, fps=30), repeats=3)
    yield Case(
        "Ten minutes", "Python", lambda: engine.generate("walk", 600, fps=30), "One minute", 1, warm_up=False
    )
    yield Case("Four seconds to BVH, cold", "command line", partial(_command, 4), repeats=3)
    yield Case("One minute to BVH, cold", "command line", partial(_command, 60), repeats=3)


def remarks() -> Iterator[str]:
    """The arithmetic in a whole clip, over its time, against one large product of the same number type."""
    engine, dtype = Engine("cpu"), fast_dtype(CPU)
    clip, square = partial(engine.generate, PROMPT, FRAMES / FPS), torch.randn(3072, 3072).to(dtype)
    seconds = measure(Case("", "", clip, repeats=15)).seconds
    with FlopCounterMode(display=False) as counter:
        clip()
    rate, ceiling = (
        counter.get_total_flops() / seconds,
        2 * 3072**3 / measure(Case("", "", lambda: square @ square)).seconds,
    )
    yield f"A clip runs at {rate / 1e9:.0f} GFLOP/s, {rate / ceiling:.0%} of {ceiling / 1e9:.0f} in {dtype}."
