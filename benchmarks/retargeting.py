"""Retargeting speed: `python -m benchmarks retargeting`. The takes are the shared ones, repeated to ten seconds."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import bpy
import numpy as np

from blender_addon.rigs.describe import describe_rig
from examples.studio import addon
from motionwright.files.bvh import Bvh
from motionwright.files.bvh_takes import BvhTake
from motionwright.files.formats import read_motion
from motionwright.rigs.character import Character
from motionwright.rigs.retarget import retarget

from .rig_scenes import MIXAMO, RIGIFY, open_rig, shared
from .timing import Case, run_command

TAKES, FRAMES = 100, 300
_RIGS = {"a game character of 66 bones": "ue_quaternius_male.glb", "the mannequin of 22": MIXAMO}


def _write_takes(folder: Path, count: int, frames: int = FRAMES) -> Path:
    """Each plays forwards and backwards in turn until it is long enough."""
    folder.mkdir()
    takes = [Bvh.read(path) for path in sorted((shared() / "takes").glob("*.bvh"))]
    for number, take in zip(range(count), cycle(takes)):
        rows = take.values[:: round(take.fps / 30)]
        values = np.pad(rows, ((0, frames), (0, 0)), "reflect")[:frames]
        replace(take, values=values, fps=30).write(folder / f"take_{number:03}.bvh")
    return folder


def _bake(folder: Path, rig: str) -> None:
    """The usual way by hand. It neither corrects rest poses nor plants feet."""
    target = open_rig(rig)
    bones = Character.from_message(describe_rig(target)).bones
    pairs = {
        bones[joint]: bone for joint, bone in BvhTake.read(next(folder.iterdir())).character.bones.items()
    }
    for path in sorted(folder.iterdir()):
        bpy.ops.import_anim.bvh(filepath=str(path))
        source = bpy.context.object
        for own, name in pairs.items():
            link = target.pose.bones[own].constraints.new(
                "COPY_TRANSFORMS" if name == "Hips" else "COPY_ROTATION"
            )
            link.target, link.subtarget = source, name
        source.select_set(False)
        target.select_set(True)
        bpy.context.view_layer.objects.active = target
        bpy.ops.nla.bake(
            frame_start=1, frame_end=FRAMES, only_selected=False, visual_keying=True, clear_constraints=True
        )
        target.animation_data.action.use_fake_user = True
        bpy.data.batch_remove([source.animation_data.action, source.data, source])


def _batch(folder: Path, rig: str) -> None:
    open_rig(rig)
    bpy.ops.motionwright.retarget(directory=str(folder))


def _command(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as output:
        run_command("batch", folder, "-o", output)


def _python(folder: Path) -> None:
    retarget(read_motion(next(folder.iterdir())), None)


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as scratch, addon():
        one, few, many = (_write_takes(Path(scratch, str(count)), count) for count in (1, TAKES // 10, TAKES))
        long = _write_takes(Path(scratch, "long"), 1, 60 * FRAMES)
        yield Case("Retarget a 10 s take", "Python", partial(_python, one))
        yield Case(
            "Retarget a 10 min take", "Python", partial(_python, long), "Retarget a 10 s take", 1, False
        )
        yield Case(
            f"Convert {TAKES} takes", "command line", partial(_command, many), repeats=1, warm_up=False
        )
        yield Case(f"Batch of {TAKES // 10} takes", "Blender", partial(_batch, few, MIXAMO), repeats=1)
        yield Case(
            f"Batch of {TAKES} takes",
            "Blender",
            partial(_batch, many, MIXAMO),
            f"Batch of {TAKES // 10} takes",
            1,
            False,
        )
        for label, rig in _RIGS.items():
            baked = f"{TAKES} takes baked onto {label}"
            yield Case(baked, "Blender", partial(_bake, many, rig), repeats=1, warm_up=False)
            yield Case(
                f"Batch of {TAKES} takes onto {label}", "Blender", partial(_batch, many, rig), baked, 1, False
            )
        open_rig(RIGIFY)
        yield Case(
            "One take onto Rigify", "Blender", partial(bpy.ops.motionwright.retarget, directory=str(one))
        )
