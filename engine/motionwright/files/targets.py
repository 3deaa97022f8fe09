"""A rig given as a file, and saving motion on it: what `retarget` and `batch` do on the command line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..body.motion import Motion
from ..errors import InputError
from ..rigs.character import Character
from ..rigs.fingers import HandPoses
from ..rigs.root_motion import in_place
from ..rigs.sampled import Sampled
from ..saving import whole_file
from .blender import blender
from .bone_maps import read_bone_map
from .bvh_export import write_rig_bvh
from .bvh_takes import BvhTake
from .formats import SUFFIXES, write_motion
from .scenes import SCENE_SUFFIXES

RIG_SUFFIXES = (".bvh", *SCENE_SUFFIXES, ".vrm", ".blend")
OUTPUT_SUFFIXES = (*SUFFIXES, ".fbx", ".glb", ".blend")


@dataclass(frozen=True)
class Target:
    path: Path | None = None
    """None for the default body."""
    character: Character | None = None
    skeleton: BvhTake | None = None

    @classmethod
    def read(cls, path: Path, bone_map: dict[str, str] | None = None) -> Self:
        if path.suffix.lower() not in RIG_SUFFIXES:
            raise InputError(
                f"{path.name} is not a kind of file that holds a rig ({', '.join(RIG_SUFFIXES)})."
            )
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        if path.suffix.lower() == ".bvh":
            take = BvhTake.read(path, bone_map)
            return cls(path, take.character, take)
        rig = blender.ask("open", path)["rig"]
        rig |= {"name": path.name, "bone_map": bone_map or rig["bone_map"], "start": "near home"}
        return cls(path, Character.from_message(rig))

    def check_output(self, suffix: str) -> None:
        if suffix.lower() not in OUTPUT_SUFFIXES:
            raise InputError(f"The output must be one of {', '.join(OUTPUT_SUFFIXES)}, not {suffix!r}.")
        if suffix.lower() not in SUFFIXES and (self.skeleton or not self.path):
            raise InputError(
                f"Writing {suffix} needs a character: give an FBX, glTF or .blend file as the rig."
            )

    def save(
        self, motion: Motion, hands: HandPoses | None, path: Path, overwrite: bool, **options: Any
    ) -> None:
        """`options` are those of `Character.curves`. Only Blender's formats can hold all of them."""
        suffix = path.suffix.lower()
        if suffix == ".npz" or not (self.path and self.character):
            write_motion(
                in_place(motion) if options.get("root_motion") == "in_place" else motion, path, overwrite
            )
            return
        if suffix == ".bvh":
            options |= {
                "tolerance": None,
                "root_motion": options.get("root_motion", "hips").replace("object", "hips"),
            }
        curves = self.character.curves(motion, hands=hands, **options)
        if self.skeleton:
            self.skeleton.write_clip(curves, motion.fps, path, overwrite)
            return
        with whole_file(path, overwrite) as scratch:
            pose = blender.ask(
                "save", self.path, curves=curves, fps=motion.fps, output=str(scratch.absolute())
            )
            if suffix == ".bvh":
                write_rig_bvh(self.character, Sampled(**pose), scratch)


def read_targets(rigs: list[Path], bone_map: Path | None, suffix: str) -> list[Target]:
    """The default body if there are no rigs. Each is checked against the kind of output."""
    bones = read_bone_map(bone_map) if bone_map else None
    targets = [Target.read(path, bones) for path in rigs] or [Target()]
    for target in targets:
        target.check_output(suffix)
    return targets
