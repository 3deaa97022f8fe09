"""The engine as Blender meets it: cold start, click to keys, the longest pause of the UI, and memory."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType
from unittest.mock import patch

import bpy
import psutil

from examples.studio import addon
from motionwright import Engine

from .rig_scenes import MIXAMO, RIGIFY, open_rig, shared
from .timing import Case, report

PROMPT, SECONDS, REQUESTS = "a person walks around and looks about", 9.8, 500


def _jobs() -> ModuleType:
    """Enabling the add-on loads it afresh, so it cannot be imported beforehand."""
    return import_module("blender_addon.engine.jobs")


def _generate(prompt: str = PROMPT, seconds: float = SECONDS, **options: object) -> None:
    bpy.ops.motionwright.generate(prompt=prompt, seconds=seconds, **options)


def _cold_start() -> None:
    _jobs().client.stop()
    _generate("a person waves", 4)


def cases() -> Iterator[Case]:
    own = "The engine alone, 9.8 s at 30 fps"
    with addon():
        open_rig(MIXAMO)
        yield Case("Cold start to the first keys", "Blender", _cold_start, repeats=3)
        yield Case(own, "Python", partial(Engine().generate, PROMPT, SECONDS, fps=30), repeats=11)
        yield Case("Click to keys, plain rig", "Blender", _generate, own, 11)
        open_rig(RIGIFY)
        yield Case("Click to keys, Rigify", "Blender", _generate, own, 11)


def _longest_pause(operator: Callable[[], object]) -> float:
    """The UI runs between calls to `Job.advance`, so the longest call is the longest that it waits."""
    job_type, pauses = _jobs().Job, []
    advance = job_type.advance

    def timed(job: object) -> bool:
        start = time.perf_counter()
        more = advance(job)
        pauses.append(time.perf_counter() - start)
        return more

    with patch.object(job_type, "advance", timed):
        operator()
    return max(pauses)


def pauses() -> Iterator[str]:
    operators, takes = bpy.ops.motionwright, str(shared() / "takes")
    for rig in (MIXAMO, RIGIFY):
        open_rig(rig)
        with tempfile.TemporaryDirectory() as folder:
            export = partial(operators.generate_list, prompts="walk", export="FBX", export_folder=folder)
            jobs: dict[str, Callable[[], object]] = {
                "cold start": _cold_start,
                "one minute": partial(_generate, seconds=60),
                "eight variations": partial(_generate, variations=8),
                "9.8 s": _generate,
                "regenerate a range": partial(operators.regenerate, frame_start=40, frame_end=120),
                "retarget six takes": partial(operators.retarget, directory=takes),
                "export to FBX": export,
            }
            for name, job in jobs.items():
                yield f"Longest pause, {rig}, {name}: {_longest_pause(job) * 1000:.0f} ms"


def memory() -> Iterator[str]:
    """Every request has a new prompt and length, so that no cache stays small by luck."""
    open_rig(MIXAMO)
    _jobs().client.stop()
    chance = random.Random(0)
    for number in range(1, REQUESTS + 1):
        prompt = f"{chance.choice(['walk', 'run', 'jump', 'dance'])} {number} times"
        _generate(prompt, chance.uniform(1, 10), model="manifold" if number % 10 == 0 else "direct")
        bpy.data.batch_remove(list(bpy.data.actions))
        if number == 10 or number % 100 == 0:
            resident = psutil.Process(_jobs().client.process.child.process.pid).memory_info().rss
            yield f"The engine after {number} requests: {resident >> 20} MB"


if __name__ == "__main__":
    report(cases())
    with addon():
        print(*pauses(), *memory(), sep="\n")
