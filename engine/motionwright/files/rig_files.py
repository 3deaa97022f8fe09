"""Opening a character in the hidden Blender. A file that its importers would refuse is rewritten for them first."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..wire import hidden_blender
from ..wire.rig import RigDescription
from .blender import HiddenBlender
from .fbx.document import Fbx
from .fbx.rewriting import is_old, modern_fbx
from .gltf.document import Gltf
from .gltf.skinning import with_a_skin
from .gltf.tree import gltf_tree
from .scenes import refusing_damage

SCENE_RIG_SUFFIXES = (".fbx", ".glb", ".gltf", ".vrm", ".vrma", ".blend")


@dataclass(frozen=True)
class OpenRig:
    file: hidden_blender.RigFile
    """What the hidden Blender opens for each task."""
    description: RigDescription
    scratch_folder: tempfile.TemporaryDirectory[str]
    """Holds any rewritten file, for as long as this is kept."""


def open_rig(path: Path) -> OpenRig:
    scratch_folder = tempfile.TemporaryDirectory(prefix="motionwright-", ignore_cleanup_errors=True)
    rig_file = hidden_blender.RigFile(path=str(path.absolute()), is_old_fbx=False)
    own_bone_map: dict[str, str] = {}
    if path.suffix.lower() == ".fbx":
        rig_file = _importable_fbx(path, Path(scratch_folder.name, "rig.fbx"))
    elif path.suffix.lower() != ".blend":
        rig_file, own_bone_map = _importable_gltf(path, Path(scratch_folder.name, "rig.glb"))

    try:
        description = HiddenBlender().ask(hidden_blender.DESCRIBE, rig_file)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    description["name"] = path.name
    if own_bone_map and set(own_bone_map.values()) <= set(description["names"]):
        description["bone_map"] = own_bone_map
    return OpenRig(rig_file, description, scratch_folder)


def _importable_fbx(path: Path, scratch: Path) -> hidden_blender.RigFile:
    if not is_old(path):
        return hidden_blender.RigFile(path=str(path.absolute()), is_old_fbx=False)
    with refusing_damage(path):
        fbx = Fbx.read(path)
        states_its_axes = "UpAxis" in fbx.settings
    # Blender takes a file that states no axes for Z up, where FBX's default is Y.
    if (
        states_its_axes
        and HiddenBlender().ask(hidden_blender.ABILITIES, hidden_blender.Nothing())["reads_any_fbx"]
    ):
        return hidden_blender.RigFile(path=str(path.absolute()), is_old_fbx=True)
    with refusing_damage(path):
        scratch.write_bytes(modern_fbx(fbx, path.absolute().parent))
    return hidden_blender.RigFile(path=str(scratch), is_old_fbx=False)


def _importable_gltf(path: Path, scratch: Path) -> tuple[hidden_blender.RigFile, dict[str, str]]:
    """The file, and the bone map that it declares if it is a VRM."""
    with refusing_damage(path):
        gltf = Gltf.read(path)
        tree = gltf_tree(gltf)
        if not tree.joints:
            scratch.write_bytes(with_a_skin(gltf, tree))
            path = scratch
    return hidden_blender.RigFile(path=str(path.absolute()), is_old_fbx=False), tree.bone_map
