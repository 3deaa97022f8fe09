"""The animations in FBX and glTF files, which a hidden Blender reads."""

from pathlib import Path

from ..errors import InputError
from ..rigs.retarget import Clip, sampled_clip
from .blender import blender

SCENE_SUFFIXES = (".fbx", ".glb", ".gltf")


def read_scene(path: Path) -> dict[str, Clip]:
    """A lone animation is named after the file, and several after the file and themselves."""
    opened = blender.ask("open", path)
    if not (names := opened["actions"]):
        raise InputError(f"{path.name} holds no animation.")
    rig = opened["rig"] | {"name": path.name}
    return {
        path.stem if len(names) == 1 else f"{path.stem} {name.rpartition('|')[2]}": sampled_clip(
            rig, blender.ask("sample", path, action=name)
        )
        for name in names
    }
