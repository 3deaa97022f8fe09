"""The engine as Blender meets it: cold start, click to keys, the longest pause of the UI, and memory."""

import gc
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from unittest.mock import patch

import bpy
import psutil

from examples.studio import addon
from motionwright import Engine
from motionwright.catalogue.english import known_words
from motionwright.progress import silent
from motionwright.server.jobs.generate import shot
from motionwright.threads import one_blas_thread
from motionwright.wire.generate import ShotRequest

from .rig_scenes import MIXAMO, RIGIFY, open_rig, shared
from .timing import Case

PROMPT, SECONDS, REQUESTS = "a person walks around", 9.8, 500
_ENGINE = Engine()


def _jobs() -> ModuleType:
    """Enabling the add-on loads it afresh, so it cannot be imported beforehand."""
    return import_module("blender_addon.engine.jobs")


def _generate(prompt: str = PROMPT, seconds: float = SECONDS, **options: object) -> None:
    bpy.ops.motionwright.generate(prompt=prompt, seconds=seconds, **options)


def _cold_start() -> None:
    _jobs().client.stop()
    _generate("a person waves", 4)


def _engine_side(armature: bpy.types.Object) -> Callable[[], object]:
    """The very job that the button sends, with no Blender and no socket in the way."""
    rig = import_module("blender_addon.rigs.describe").describe_rig(armature)
    request: ShotRequest = {
        "rig": rig,
        "prompt": PROMPT,
        "count": 1,
        "seconds": SECONDS,
        "fps": 30,
        "loop": False,
        "plant": True,
        "sampling": {"model": "direct", "seed": 0, "steps": None, "guidance": None, "sampler": "told"},
        "keying": {},
        "pins": [],
    }
    return one_blas_thread()(partial(shot, _ENGINE, request, silent))


def cases() -> Iterator[Case]:
    operators = bpy.ops.motionwright
    with addon(), tempfile.TemporaryDirectory() as folder:
        open_rig(MIXAMO)
        yield Case("Cold start to the first keys", "Blender", _cold_start, repeats=3)
        yield Case(
            "9.8 s at 30 fps with no rig",
            "Python",
            partial(_ENGINE.generate, PROMPT, SECONDS, fps=30),
            repeats=21,
        )
        for rig, hand in ((MIXAMO, "mixamorig1:RightHand"), (RIGIFY, "hand_ik.R")):
            armature, own = open_rig(rig), f"The engine's own time, {rig}"
            _generate()
            yield Case(own, "Python", _engine_side(armature), repeats=21)
            yield Case(f"Click to keys, {rig}", "Blender", _generate, own, 21)
            again = partial(operators.regenerate, prompt="jump", frame_start=60, frame_end=119)
            yield Case(f"Regenerate two seconds, {rig}", "Blender", again)
            export = partial(operators.export_actions, directory=folder, all_actions=False, overwrite=True)
            yield Case(f"Export to FBX, {rig}", "Blender", export, repeats=1)
            operators.add_pin(bone=hand, frame=90, location=(-0.3, -2.0, 1.2))
            yield Case(f"Click to keys with a pin, {rig}", "Blender", _generate, repeats=11)
            yield Case(f"One minute, {rig}", "Blender", partial(_generate, seconds=60), repeats=1)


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


def _retarget_from(source: bpy.types.Object) -> None:
    bpy.ops.motionwright.add_character()
    bpy.ops.motionwright.retarget_actions(source=source.name)


def _pauses(rig: str, folder: str) -> Iterator[str]:
    operators, armature = bpy.ops.motionwright, open_rig(rig)
    jobs: dict[str, Callable[[], object]] = {
        "cold start": _cold_start,
        "eight variations": partial(_generate, variations=8),
        "retarget six takes": partial(operators.retarget, directory=str(shared() / "takes")),
        "9.8 s": _generate,
        "one minute": partial(_generate, seconds=60),
        "regenerate a range of it": partial(
            operators.regenerate, prompt="jump", frame_start=40, frame_end=120
        ),
        "detect": operators.detect,
        "denoise": operators.denoise,
        "export": partial(operators.export_actions, directory=folder, all_actions=False, overwrite=True),
        "retarget it onto another rig": partial(_retarget_from, armature),
    }
    for name, job in jobs.items():
        yield f"Longest pause, {rig}, {name}: {_longest_pause(job) * 1000:.0f} ms"


@cache
def _words() -> list[str]:
    return [word for word in known_words() if len(word) > 6]


def _memory() -> Iterator[str]:
    """Every request has a new prompt and length, so that no cache stays small by luck."""
    open_rig(MIXAMO)
    _jobs().client.stop()
    chance = random.Random(0)
    for number in range(1, REQUESTS + 1):
        prompt = f"{chance.choice(['walk', 'run', 'jump', 'dance'])} like a {chance.choice(_words())}"
        _generate(prompt, chance.uniform(1, 10), model="manifold" if number % 10 == 0 else "direct")
        bpy.data.batch_remove(list(bpy.data.actions))
        if number == 10 or number % 100 == 0:
            resident = psutil.Process(_jobs().client.process.child.process.pid).memory_info().rss
            yield f"The engine after {number} requests: {resident >> 20} MB"


def remarks() -> Iterator[str]:
    gc.freeze()  # Collecting torch's objects, which no user's Blender holds, would be the longest pause.
    with addon(), tempfile.TemporaryDirectory() as folder:
        with patch("blender_addon.batch.copies.has_window", return_value=True):
            for rig in (MIXAMO, RIGIFY):
                yield from _pauses(rig, folder)
        yield from _memory()
