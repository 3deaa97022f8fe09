"""A rig given as a file, and saving motion on it: what `retarget` and `batch` do on the command line."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from ..body.motion import Motion
from ..errors import InputError
from ..rigs.character import Character
from ..rigs.game_export.game_rig import GameRig
from ..rigs.keyframes import Keyframes, KeyingOptions, key_motion
from ..rigs.root_motion import in_place
from ..rigs.samples import Samples
from ..saving import whole_file
from ..wire import export_formats, game_export, hidden_blender
from .blender import HiddenBlender
from .bone_maps import read_bone_map
from .bvh_export import write_rig_bvh
from .bvh_takes import BvhTake
from .formats import WRITABLE, write_motion
from .rig_files import SCENE_RIG_SUFFIXES, OpenRig, open_rig

RIG_SUFFIXES = (".bvh", *SCENE_RIG_SUFFIXES)


@dataclass(frozen=True)
class Output:
    """How results are written."""

    suffix: str
    keying: KeyingOptions
    overwrite: bool = False
    centimetres: bool = False
    """For a new BVH. One on a BVH skeleton has that skeleton's units."""
    game_engine: str | None = None
    """One of `game_export.GAME_ENGINES`, by its identifier."""


class Target(Protocol):
    @property
    def character(self) -> Character | None:
        """None for Motionwright's own body."""

    def save(self, motion: Motion, path: Path, output: Output) -> tuple[str, ...]:
        """Writes a motion that is on the character's proportions. Returns what to tell the user about the rig."""


class _OwnBody:
    character = None

    def save(self, motion: Motion, path: Path, output: Output) -> tuple[str, ...]:
        _save_motion(motion, path, output)
        return ()


@dataclass(frozen=True)
class _BvhSkeleton:
    take: BvhTake

    @property
    def character(self) -> Character:
        return self.take.character

    def save(self, motion: Motion, path: Path, output: Output) -> tuple[str, ...]:
        if output.suffix != ".bvh":
            _save_motion(motion, path, output)
            return ()
        keyframes = key_motion(self.character, motion, _as_bvh_allows(output.keying))
        self.take.write_keyframes(keyframes, motion.fps, path, output.overwrite)
        return keyframes.notes


@dataclass(frozen=True)
class _SceneRig:
    """A character in a file that only Blender can open."""

    rig: OpenRig
    character: Character

    def save(self, motion: Motion, path: Path, output: Output) -> tuple[str, ...]:
        if output.suffix == ".bvh":
            return self._save_bvh(motion, path, output)
        if output.suffix in WRITABLE:
            _save_motion(motion, path, output)
            return ()
        if output.game_engine:
            return self._save_for_a_game(motion, path, output, output.game_engine)
        keying = output.keying
        own_root = self.character.bones.get("root")
        has_root_motion = keying.root_motion == "root"
        if has_root_motion and not own_root and output.suffix in export_formats.BY_SUFFIX:
            keying = replace(keying, root_motion="object")  # The export moves it from there to an added bone.
        keyframes = key_motion(self.character, motion, keying)
        with whole_file(path, output.overwrite) as scratch:
            request = hidden_blender.SaveRequest(
                clip=self._clip(keyframes, motion.fps),
                output=str(scratch.absolute()),
                root={"name": own_root, "has_motion": has_root_motion},
            )
            reply = HiddenBlender().ask(hidden_blender.SAVE, request)
        return (*keyframes.notes, *reply["notes"])

    def _save_bvh(self, motion: Motion, path: Path, output: Output) -> tuple[str, ...]:
        """Blender plays the keys, since only it knows where the rig's constraints leave the bones."""
        keyframes = key_motion(self.character, motion, _as_bvh_allows(output.keying))
        with whole_file(path, output.overwrite) as scratch:
            pose = HiddenBlender().ask(hidden_blender.PLAY, self._clip(keyframes, motion.fps))
            write_rig_bvh(self.character, Samples.from_message(pose), scratch, output.centimetres)
        return keyframes.notes

    def _save_for_a_game(
        self, motion: Motion, path: Path, output: Output, game_engine: str
    ) -> tuple[str, ...]:
        keyframes = key_motion(self.character, motion, output.keying)
        clip = self._clip(keyframes, motion.fps)
        game_rig = GameRig(self.rig.description, metres_a_unit=1.0)
        skeleton = game_rig.skeleton()
        blender = HiddenBlender()
        with whole_file(path, output.overwrite) as scratch:
            skins_path = str(scratch.absolute().with_suffix(".blend"))
            request = game_export.SkinsRequest(rig=self.rig.file, skeleton=skeleton, path=skins_path)
            reply = blender.ask(game_export.SKINS_OF_A_FILE, request)
            played = Samples.from_message(blender.ask(hidden_blender.PLAY, clip))
            curves = game_rig.bake(played, clip["curves"]["cyclic"])
            file = game_export.GameFile(
                name=self.rig.description["name"],
                target=game_engine,
                skeleton=skeleton,
                skins=reply["skins"],
                clips=[{"name": path.stem, "curves": curves, "events": clip["curves"].get("events", [])}],
                fps=clip["fps"],
                output=str(scratch.absolute()),
            )
            blender.ask(game_export.WRITE_IN_BLENDER, file)
        return (*keyframes.notes, *reply["notes"])

    def _clip(self, keyframes: Keyframes, fps: float) -> hidden_blender.Clip:
        return hidden_blender.Clip(rig=self.rig.file, curves=keyframes.to_message(), fps=float(fps))


def _save_motion(motion: Motion, path: Path, output: Output) -> None:
    """The body's own 22 joints, with none of the rig's bones."""
    if output.keying.root_motion == "in_place":
        motion = in_place(motion)
    write_motion(motion, path, output.overwrite, output.centimetres)


def _as_bvh_allows(keying: KeyingOptions) -> KeyingOptions:
    """BVH has a row for every frame, and neither an object nor a bone above the hips."""
    root_motion = keying.root_motion if keying.root_motion == "in_place" else "hips"
    return replace(keying, tolerance=None, root_motion=root_motion)


def read_targets(rigs: list[Path], bone_map: Path | None, output: Output) -> list[Target]:
    """A target for each rig, or Motionwright's own body if there are none."""
    _check_output(rigs, output)
    if bone_map and not rigs:
        raise InputError(
            "--bone-map names the bones of the rig that gets the motion. Give that rig with --rig."
        )
    bones = read_bone_map(bone_map) if bone_map else None
    return [_read_target(path, bones, output.keying) for path in rigs] or [_OwnBody()]


def _check_output(rigs: list[Path], output: Output) -> None:
    suffix = output.suffix
    writable = (*WRITABLE, *export_formats.BY_SUFFIX, ".blend")
    if suffix not in writable:
        raise InputError(f"The output must be one of {', '.join(writable)}, not {suffix!r}.")
    if output.game_engine and suffix not in export_formats.BY_SUFFIX:
        raise InputError(f"--target needs one of {', '.join(export_formats.BY_SUFFIX)}, not {suffix!r}.")
    has_skeletons = any(path.suffix.lower() == ".bvh" for path in rigs)
    if output.centimetres and (suffix != ".bvh" or has_skeletons):
        raise InputError("--centimetres is for a new BVH. One on a BVH skeleton has that skeleton's units.")
    if suffix not in WRITABLE and (has_skeletons or not rigs):
        raise InputError(f"Writing {suffix} needs a character: give an FBX, glTF or .blend file as the rig.")


def _read_target(path: Path, bone_map: dict[str, str] | None, keying: KeyingOptions) -> Target:
    if path.suffix.lower() not in RIG_SUFFIXES:
        raise InputError(f"{path.name} is not a kind of file that holds a rig ({', '.join(RIG_SUFFIXES)}).")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.suffix.lower() == ".bvh":
        return _BvhSkeleton(BvhTake.read(path, bone_map))
    rig = open_rig(path)
    description = rig.description.copy()
    description["start"] = "home" if keying.root_motion == "in_place" else "near home"
    if bone_map:
        description["bone_map"] = bone_map
    return _SceneRig(replace(rig, description=description), Character.from_message(description))
