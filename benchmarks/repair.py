"""Repair's accuracy beside its baselines: `python -m benchmarks.repair [TASK...]`. `cases` times it."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from motionwright import Engine, Motion, Pin
from motionwright.body import quaternions
from motionwright.files.formats import write_motion
from motionwright.repair.camera import Camera
from motionwright.repair.keypoint_layouts import projected_keypoints
from motionwright.repair.schedules import PAPER_COMPLETION
from motionwright_training.config_files import read_config
from motionwright_training.corpus.clip import Clip
from motionwright_training.corpus.held_out import takes_of, without_actions
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.evaluation import repair_tasks
from motionwright_training.evaluation.injected_faults import with_fault
from motionwright_training.evaluation.repair_errors import Scores, means

from .timing import Case, run_command

FPS = 30
_TAKES_AN_ACTION = 5
"""So that the actions with many takes do not decide the score."""
_KEY_FRAMED = ("catprisbrey", "kaykit", "secondlife", "gdquest", "quaternius", "mesh2motion", "sumerian")
"""The corpus's sources that were animated by hand."""


def _shaken(motion: Motion, rng: np.random.Generator) -> Motion:
    """The motion with three degrees of jitter, since Denoise has nothing to do in a clean one."""
    return replace(
        motion, rotations=quaternions.turned(motion.rotations, rng.normal(0, 0.05, motion.positions.shape))
    )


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
    keypoints = projected_keypoints(clip.moved(np.pi, np.array([0, -1, -4])), camera, "COCO")
    yield Case("Keypoints, one picture", "Python", partial(engine.fit_keypoints, keypoints[:1], camera))
    yield Case("Keypoints, 5 s", "Python", partial(engine.fit_keypoints, keypoints, camera), repeats=1)
    for name, job in (
        ("Repair the legs", lambda motion: engine.repair(motion, "legs")),
        ("Fit 40 mm of noise", lambda motion: engine.fit(rng.normal(motion.positions, 0.04), FPS)),
        ("Denoise an action", lambda motion: engine.denoise(_shaken(motion, rng))),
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
            yield Case(
                f"Denoise {seconds} s", "Blender", partial(ops.denoise, strength=2), repeats=1, warm_up=False
            )
            bpy.ops.object.mode_set(mode="OBJECT")


def cases() -> Iterator[Case]:
    engine = Engine("cpu")
    yield from _python_cases(engine)
    with tempfile.TemporaryDirectory() as folder:
        yield from _other_cases(engine, Path(folder))


def _harm(engine: Engine, clips: list[Clip]) -> Scores:
    for clip in clips:
        name = "Key-framed" if clip.name.startswith(_KEY_FRAMED) else "Captured"
        for label, figure in repair_tasks.harm_scores(engine, [clip.motion()], name):
            yield label, figure
            yield label.replace(name, "All"), figure


def main(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help="poses, schedules, clips, rivals, denoising, detection, reaching, keypoints, harm"
        ),
    ] = None,
    count: Annotated[int, typer.Option(help="How many clips to score, with eight poses for each.")] = 32,
    actions: Annotated[
        bool, typer.Option(help="Score the actions held out whole, in place of `val`.")
    ] = False,
) -> None:
    recorded = [
        clip for clip in read_corpus(Path(os.environ["MOTIONWRIGHT_SHARED"], "corpus")) if clip.recorded
    ]
    words = read_config("pose").data.held_out
    training = without_actions([clip for clip in recorded if clip.split == "train"], words)
    if actions:
        scored = [clip for word in words for clip in takes_of(recorded, word)[1::2][:_TAKES_AN_ACTION]]
    else:
        scored = [clip for clip in recorded if clip.split == "val"][1::2]
    engine = Engine("cpu")
    tasks = repair_tasks.tasks(engine, scored, count, training) | {"harm": lambda: _harm(engine, recorded)}
    for name in names or tasks:
        for label, figure in means(tasks[name]()).items():
            print(f"{label}: {figure:.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
