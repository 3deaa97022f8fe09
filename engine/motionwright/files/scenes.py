"""The animations in FBX and glTF files, which a hidden Blender reads."""

from pathlib import Path

from ..errors import InputError
from ..rigs.retarget import Clip, sampled_clip
from ..rigs.sampled import Sampled
from .blender import blender

SCENE_SUFFIXES = (".fbx", ".glb", ".gltf")


def read_scene(path: Path) -> dict[str, Clip]:
    """A lone animation is named after the file, and several after the file and themselves."""
    opened = blender.ask("open", path)
    if not (names := opened["actions"]):
        raise InputError(f"{path.name} holds no animation.")
    rig = opened["rig"] | {"name": path.name}
    labels = [path.stem] if len(names) == 1 else [f"{path.stem} {name.rpartition('|')[2]}" for name in names]
    poses = (Sampled(**blender.ask("sample", path, action=name)) for name in names)
    return {label: sampled_clip(rig, pose) for label, pose in zip(labels, poses, strict=True)}
