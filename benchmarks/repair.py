"""Repair's accuracy beside its baselines: `python -m benchmarks.repair [TASK...]`. `cases` times it."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from motionwright import Engine, Pin
from motionwright.files.formats import write_motion
from motionwright.repair.camera import Camera, attachments
from motionwright.repair.schedules import PAPER_COMPLETION
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.evaluation import repair_tasks
from motionwright_training.evaluation.injected_faults import with_fault

from .timing import Case, run_command

FPS = 30


def _python_cases(engine: Engine) -> Iterator[Case]:
    rng, minute = np.random.default_rng(0), engine.generate("walk", 60, fps=FPS)
    clip, pose = minute[: 5 * FPS], minute[40:41]
    paper = "Five completions, the paper's schedule"
    yield Case(
        paper, "Python", partial(engine.complete, pose, "arms", schedule=PAPER_COMPLETION), "", 1, False
    )
    yield Case("Five completions", "Python", partial(engine.complete, pose, "arms"), paper)
    pins = [Pin("right_wrist", 0, (-0.3, 1.2, 0.5)), Pin("left_ankle", 0, (0.1, 0.08, 0))]
    yield Case("Natural IK", "Python", partial(engine.reach, pins))
    camera = Camera()
    pixels = camera.project(clip.moved(np.pi, np.array([0, -1, -4])).positions[:, attachments(17)[0]])
    keypoints = np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    yield Case("Keypoints, one picture", "Python", partial(engine.fit_keypoints, keypoints[:1], camera))
    yield Case("Keypoints, 5 s", "Python", partial(engine.fit_keypoints, keypoints, camera), repeats=1)
    for name, job in (
        ("Repair the legs", lambda motion: engine.repair(motion, "legs")),
        ("Fit 40 mm of noise", lambda motion: engine.fit(rng.normal(motion.positions, 0.04), FPS)),
        ("Denoise an action", engine.denoise),
        ("Detect", engine.detect),
    ):
        yield Case(f"{name}, 5 s", "Python", partial(job, clip))
        yield Case(f"{name}, 60 s", "Python", partial(job, minute), f"{name}, 5 s", 1, warm_up=False)


def _other_cases(engine: Engine, folder: Path) -> Iterator[Case]:
    import bpy

    from examples.studio import addon

    for seconds in (5, 60):
        broken, _ = with_fault(engine.generate("walk", seconds, fps=FPS), "flip", np.random.default_rng(0))
        write_motion(broken, take := folder / f"{seconds}.bvh")
        run = partial(run_command, "repair", take, "-o", folder / "out.bvh", "--overwrite")
        yield Case(f"Find and repair a flip in {seconds} s of BVH, cold", "command line", run, repeats=2)
    with addon():
        ops, bpy.context.scene.render.fps = bpy.ops.motionwright, FPS
        for seconds in (5, 60):
            ops.add_character()
            ops.generate(prompt="walk", seconds=seconds)
            yield Case(f"Detect in {seconds} s", "Blender", ops.detect, repeats=2)
            bpy.ops.object.mode_set(mode="POSE")
            bpy.ops.pose.select_all(action="SELECT")
            yield Case(
                f"Repair 1 s of {seconds}", "Blender", partial(ops.repair, frame_start=60, frame_end=89)
            )
            yield Case(f"Denoise {seconds} s", "Blender", ops.denoise, repeats=1, warm_up=False)
            bpy.ops.object.mode_set(mode="OBJECT")


def cases() -> Iterator[Case]:
    engine = Engine("cpu")
    yield from _python_cases(engine)
    with tempfile.TemporaryDirectory() as folder:
        yield from _other_cases(engine, Path(folder))


def main(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="poses, schedules, clips, denoising, detection, reaching, keypoints"),
    ] = None,
    count: Annotated[int, typer.Option(help="How many clips to score, with eight poses for each.")] = 48,
) -> None:
    corpus = Path(os.environ["MOTIONWRIGHT_SHARED"], "corpus")
    held_out, training = read_corpus(corpus, split="val")[1::2], read_corpus(corpus, split="train")
    tasks = repair_tasks.tasks(Engine("cpu"), held_out, count, training)
    for name in names or tasks:
        for label, figure in repair_tasks.means(tasks[name]()).items():
            print(f"{label}: {figure:.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
