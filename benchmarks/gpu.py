"""The CUDA path against the CPU's result, and its speed and memory: `python -m benchmarks.gpu`."""

import numpy as np
import torch

from motionwright import Engine, Pin
from motionwright.networks.device import CPU
from motionwright.sampling.model import TextModel
from motionwright.sampling.sampler import sample

from .timing import Case, measure

PROMPT, FRAMES, BATCH = "a person walks forward and turns left", 196, 64


def out_of_memory_note(engine: Engine) -> str:
    """Ask for a large batch with this process held to the memory that it already has."""
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(torch.cuda.memory_reserved() / torch.cuda.mem_get_info()[1])
    try:
        return " ".join(engine.variations(PROMPT, 24, 6)[0].notes) or "it did not run out"
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def main() -> None:
    engine = Engine("cuda")
    model = engine.model()
    exact, fast = (
        sample(m, [PROMPT], FRAMES, [0])[0] for m in (TextModel.load("direct", CPU, torch.float32), model)
    )
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {model.schedule}")
    print(
        f"Against float32 on the CPU: {1000 * np.linalg.norm(exact.positions - fast.positions, axis=-1).mean():.1f} mm"
    )
    pins = [Pin("right_wrist", 60, (-0.3, 1.2, 2.5))]
    for case in (
        Case("Sampler alone", "Python", lambda: sample(model, [PROMPT], FRAMES, [0]), repeats=20),
        Case("A clip with clean-up", "Python", lambda: engine.generate(PROMPT, FRAMES / 20), repeats=20),
        Case(
            "A clip with a pin", "Python", lambda: engine.generate(PROMPT, FRAMES / 20, pins=pins), repeats=10
        ),
    ):
        print(f"{case.name}: {1000 * measure(case).seconds:.1f} ms")
    print(f"Pins missed: {len(engine.generate(PROMPT, 5, pins=pins).misses)}")
    print(f"Most video memory reserved: {torch.cuda.max_memory_reserved() >> 20} MB")
    print(f"With no memory to spare: {out_of_memory_note(engine)}")
    for case in (
        Case(
            "Sampler alone",
            "Python",
            lambda: sample(model, [PROMPT] * BATCH, FRAMES, range(BATCH)),
            repeats=3,
        ),
        Case("With clean-up", "Python", lambda: engine.variations(PROMPT, BATCH, FRAMES / 20), repeats=3),
    ):
        print(f"{case.name}, in batches of {BATCH}: {BATCH / measure(case).seconds:.0f} clips a second")
    print(f"Most video memory reserved with batches: {torch.cuda.max_memory_reserved() >> 20} MB")


if __name__ == "__main__":
    main()
