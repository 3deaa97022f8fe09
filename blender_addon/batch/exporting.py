"""Exporting one action as a step of a job."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy

from ..engine.jobs import Request
from ..saving import check_free
from .copies import Copies, this_blender
from .export import export


def exporting(
    copies: Copies,
    armature: bpy.types.Object,
    action: bpy.types.Action,
    path: Path,
    overwrite: bool,
    share: float,
) -> Generator[Request | float, Any, None]:
    """`share` is where the progress bar stands meanwhile."""
    check_free(path, overwrite)
    if copy := (yield from copies.of(armature, action, share)):
        yield Request(
            "rigs.export", {"copy": copy, "output": str(path), "blender": this_blender()}, (share, share)
        )
    else:
        export(armature, action, path)
