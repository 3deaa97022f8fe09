"""What each correction of a model's output gains: `python -m benchmarks.corrections [--model NAME]`.

Each is switched off alone, and judged on finished clips by the fault that it is there for.
"""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.console import Console
from rich.table import Table

from motionwright import Block, Engine, Motion, Pin
from motionwright.body.skeleton import WRISTS, XZ
from motionwright.directing.prompts import steps_of
from motionwright.sampling.corrections import Correction
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.evaluation.measures import jerk, skate

FPS = 30
SEEDS = 4
PUNCH_SEEDS = 12
"""Punches vary so much that one seed each moves their median by ten points."""
CALM = ("stand still", "sit on a chair", "talk", "wave")
GAITS = ("walk", "walk backwards", "jog", "sneak", "limp", "walk sideways")
PAIRS = (("walk", "sit down"), ("run", "stand still"), ("wave", "walk"), ("jump", "bow"), ("walk", "kick"))
LONE_PINS = (
    ("walk", Pin("head", 60, (0, 1.15, 2.4))),
    ("walk", Pin("right_wrist", 60, (-0.4, 1.5, 2.6))),
    ("stand still", Pin("left_wrist", 60, (0.3, 0.4, 0.4))),
    ("stand still", Pin("right_wrist", 60, (-0.3, 1.8, 0.3))),
)
LONGEST_PUNCH_SECONDS = 5
CAPTURED_SOURCES = ("cmu", "accad", "rocketbox", "mhad")

Figures = dict[str, float]


class Judge:
    def __init__(self, model: str) -> None:
        self.engine = Engine("cpu")
        self.model = model

    def clips(
        self, prompt: str | list[Block], seconds: float | None, pins: tuple[Pin, ...] = ()
    ) -> list[Motion]:
        return self.engine.variations(prompt, SEEDS, seconds, fps=FPS, pins=pins, model=self.model)

    def buzz(self) -> Figures:
        calm = [clip.positions for prompt in CALM for clip in self.clips(prompt, 4)]
        shares = []
        for number, (prompt, real) in enumerate(recorded_punches()):
            seconds = len(real) / real.fps
            first_seed = number * PUNCH_SEEDS
            made = self.engine.variations(
                prompt, PUNCH_SEEDS, seconds, first_seed, fps=real.fps, model=self.model
            )
            shares += [peak_wrist_speed(clip) / peak_wrist_speed(real) for clip in made]
        return {
            "Jerk of calm actions, m/s³": jerk(np.stack(calm), FPS),
            "Peak speed of a punch, % of the capture's": 100 * float(np.median(shares)),
        }

    def feet(self) -> Figures:
        positions = [clip.positions for prompt in GAITS for clip in self.clips(prompt, 4)]
        return {"Skate of gaits, cm/s": skate(np.stack(positions), FPS)}

    def joins(self) -> Figures:
        clips = [clip for pair in PAIRS for clip in self.clips([Block(prompt, 2) for prompt in pair], None)]
        peaks = [accelerations(clip)[round(1.5 * FPS) : round(2.2 * FPS)].mean(1).max() for clip in clips]
        return {"Peak acceleration at a join, m/s²": float(np.mean(peaks))}

    def lone_pins(self) -> Figures:
        clips = [clip for prompt, pin in LONE_PINS for clip in self.clips(prompt, 4, (pin,))]
        peaks = [accelerations(clip)[50:70].mean(1).max() for clip in clips]
        return {"Peak acceleration at a lone pin, m/s²": float(np.mean(peaks))}

    def long_walks(self) -> Figures:
        shares = []
        for clip in (clip for prompt in ("walk", "jog") for clip in self.clips(prompt, 30)):
            each_second = np.linalg.norm(np.diff(clip.root[::FPS, XZ], axis=0), axis=1)
            shares.append(each_second[-7:-1].mean() / each_second[1:7].mean())
        return {"Largest change of pace over 30 s, %": 100 * abs(np.array(shares) - 1).max()}


JUDGED_BY: dict[Correction, Callable[[Judge], Figures]] = {
    Correction.BUZZ: Judge.buzz,
    Correction.TOE_LIFT: Judge.feet,
    Correction.JOIN_BLUR: Judge.joins,
    Correction.LONE_PINS: Judge.lone_pins,
    Correction.STEADY_PACE: Judge.long_walks,
}


def accelerations(motion: Motion) -> np.ndarray:
    return np.linalg.norm(np.diff(motion.positions, 2, axis=0), axis=-1) * motion.fps**2


def peak_wrist_speed(motion: Motion) -> float:
    return float(np.linalg.norm(np.diff(motion.positions[:, WRISTS], axis=0), axis=-1).max() * motion.fps)


def recorded_punches() -> list[tuple[str, Motion]]:
    """Each short span of a capture that is named as one punch or jab, with that name."""
    punches = []
    for clip in read_corpus(Path(os.environ["MOTIONWRIGHT_SHARED"], "corpus")):
        for span in clip.spans if clip.name.split("/")[0] in CAPTURED_SOURCES else ():
            name = span.texts[0]
            if re.search(r"\b(punch|punches|jab)\b", name) and len(steps_of(name, None)) == 1:
                punches.append((name, clip.motion(span.start, span.end)))
    return [(name, motion) for name, motion in punches if len(motion) <= LONGEST_PUNCH_SECONDS * motion.fps]


def main(model: str = "direct", only: Annotated[list[Correction] | None, typer.Option()] = None) -> None:
    judge = Judge(model)
    loaded = judge.engine.model(model)
    spec = loaded.spec
    table = Table("Correction", "Listed", "Measure", "On", "Off", box=None)
    for correction in only or Correction:
        others = tuple(other for other in spec.corrections if other != correction)
        loaded.spec = replace(spec, corrections=(*others, correction))
        on = JUDGED_BY[correction](judge)
        loaded.spec = replace(spec, corrections=others)
        off = JUDGED_BY[correction](judge)
        is_listed = "yes" if correction in spec.corrections else "no"
        for measure, figure in on.items():
            table.add_row(correction, is_listed, measure, f"{figure:.1f}", f"{off[measure]:.1f}")
    Console(width=120).print(table)


if __name__ == "__main__":
    typer.run(main)
