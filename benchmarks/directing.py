"""How well pins are met on `val` clips, and what they cost in skate and jerk: `python -m benchmarks.directing`.

Each clip's first five seconds give a caption and pins on one joint at evenly spaced frames.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console
from rich.table import Table

from motionwright import Engine, Motion, MotionwrightError, Pin
from motionwright.body.motion import DEFAULT_FPS as FPS
from motionwright.body.skeleton import CONTACT_JOINTS, joint_index
from motionwright.directing.blocks import Block
from motionwright.directing.prompts import steps_of
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.evaluation.measures import jerk, skate

FRAMES, AROUND = 100, 5
JOINTS, COUNTS = ("pelvis", "left_foot", "head", "right_wrist"), (1, 2, 5, 49, FRAMES)


def val_clips(engine: Engine, count: int) -> list[tuple[str, Motion]]:
    clips = []
    for clip in read_corpus(Path(os.environ["MOTIONWRIGHT_SHARED"], "corpus"), split="val"):
        span = next((span for span in clip.spans if span.end - span.start >= FRAMES), None)
        if span is None or not clip.recorded or len(steps_of(span.texts[0], None)) > 1:
            continue
        try:
            engine.model().encoder.tokens(span.texts[0])
        except MotionwrightError:
            continue
        motion = clip.motion(span.start, span.start + FRAMES)
        clips.append((span.texts[0], motion.at_origin()))
    return [clips[number] for number in np.linspace(0, len(clips) - 1, min(count, len(clips))).astype(int)]


def pinned_frames(count: int) -> np.ndarray:
    return np.arange(FRAMES) if count == FRAMES else np.linspace(0, FRAMES, count + 2)[1:-1].astype(int)


def jerk_around(positions: np.ndarray, frames: np.ndarray) -> float:
    """Of the whole body, within a quarter of a second of any pin."""
    near = abs(np.arange(FRAMES - 3)[:, None] + 1.5 - frames).min(1) <= AROUND
    return float(np.linalg.norm(np.diff(positions, 3, axis=1), axis=-1)[:, near].mean() * FPS**3)


def planted_speed(motions: list[Motion]) -> float:
    """Of heels and toes while they are flagged as planted, in cm/s."""
    speeds = [
        np.linalg.norm(np.diff(m.positions[:, CONTACT_JOINTS], axis=0), axis=-1)[
            m.contacts[1:] & m.contacts[:-1]
        ]
        * m.fps
        for m in motions
        if m.contacts is not None
    ]
    return float(100 * np.concatenate(speeds).mean())


def rows(
    engine: Engine, clips: list[tuple[str, Motion]], counts: list[int], **settings: Any
) -> Iterator[list[str]]:
    real = np.stack([motion.positions for _, motion in clips])
    yield ["real clips", "", "", "", f"{skate(real):.1f}", "", f"{jerk(real):.0f}", ""]
    for name, count in [("no pins", 0), *((name, count) for name in JOINTS for count in counts)]:
        frames, joint = pinned_frames(count), joint_index(name) if count else 0
        made = [
            engine.generate(
                [Block(prompt, FRAMES / FPS)],
                seed=seed,
                pins=[Pin(name, frame, motion.positions[frame, joint]) for frame in frames],
                **settings,
            )
            for seed, (prompt, motion) in enumerate(clips)
        ]
        positions, near = (
            np.stack([motion.positions for motion in made]),
            frames if count else np.arange(FRAMES),
        )
        misses = (
            1000 * np.linalg.norm((positions - real)[:, frames, joint], axis=-1) if count else np.zeros(1)
        )
        figures = [
            f"{misses.mean():.2f}",
            f"{misses.max():.1f}",
            f"{skate(positions):.1f}",
            f"{planted_speed(made):.2f}",
        ]
        yield [
            name,
            str(count),
            *figures,
            f"{jerk_around(positions, near):.0f}",
            f"{jerk_around(real, near):.0f}",
        ]


def main(
    clips: int = 24,
    counts: Annotated[list[int] | None, typer.Option("--count")] = None,
    model: str = "direct",
    sampler: str = "told",
) -> None:
    engine = Engine()
    table = Table(
        "Joint",
        "Pins",
        "Mean miss mm",
        "Worst mm",
        "Skate cm/s",
        "Planted cm/s",
        "Jerk",
        "Real jerk",
        box=None,
    )
    for row in rows(engine, val_clips(engine, clips), counts or list(COUNTS), model=model, sampler=sampler):
        table.add_row(*row)
    Console(width=120).print(table)


if __name__ == "__main__":
    typer.run(main)
