"""How often a generated clip has the right hand shapes, and what they cost: `python -m benchmarks.hand_shapes`."""

import time
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np

from motionwright import Engine, Motion
from motionwright.hands.anatomy import bends_of
from motionwright.hands.hand_shape import RELAXED, SHAPES
from motionwright.hands.library import SHAPE_BENDS

_LEAST_SHARE = 0.2
"""Of the frames, for a shape to be the hand's. The opening before a grasp is shorter."""


def shapes_taken(motion: Motion) -> set[str]:
    """For each hand, the shape other than relaxed that it is nearest to for longest, if it has one."""
    assert motion.hands is not None
    distances = np.square(bends_of(motion.hands)[:, :, None] - SHAPE_BENDS).sum((-1, -2, -3))
    shares = np.eye(len(SHAPES))[distances.argmin(-1)].mean(0)
    shares[:, RELAXED] = 0
    return {SHAPES[hand.argmax()] for hand in shares if hand.max() >= _LEAST_SHARE}


def is_right(taken: set[str], right: set[str]) -> bool:
    lacks_a_trigger = "trigger" in right - taken
    return (taken or {"relaxed"}) <= right and not lacks_a_trigger


def main() -> None:
    table = tomllib.loads(Path(__file__).with_name("hand_prompts.toml").read_text("utf-8"))
    engine = Engine("cpu")
    engine.generate("walk")
    verdicts: dict[str, list[bool]] = {"all prompts": [], "those not relaxed": []}
    clip_seconds = hand_seconds = 0.0
    for shapes, prompts in table.items():
        for prompt in prompts:
            start = time.process_time()
            motion = engine.generate(prompt, fps=30)
            made = time.process_time()
            engine.add_hands(replace(motion, hands=None), prompt)
            clip_seconds += made - start
            hand_seconds += time.process_time() - made

            taken = shapes_taken(motion)
            verdict = is_right(taken, set(shapes.split()))
            verdicts["all prompts"].append(verdict)
            if shapes != "relaxed":
                verdicts["those not relaxed"].append(verdict)
            if not verdict:
                print(f"{prompt}: {' and '.join(sorted(taken)) or 'relaxed'}, for {shapes}")
    for name, results in verdicts.items():
        print(f"Right for {sum(results)} of {len(results)}, {np.mean(results):.1%}, of {name}")
    print(
        f"Adding the hands again takes {hand_seconds / clip_seconds:.1%} of the processor time of the clips"
    )


if __name__ == "__main__":
    main()
