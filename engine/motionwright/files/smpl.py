"""SMPL, SMPL-H and SMPL-X parameters as motion, and motion written as them."""

import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import JOINT_COUNT, OFFSETS, PARENTS, PELVIS, UP
from ..errors import InputError
from ..rigs.reading import Reading
from ..rigs.take_support import Heights
from ..rigs.take_up import find_up, to_y_up
from ..rigs.takes import on_its_floor
from ..saving import whole_file
from .body_models import body_joints
from .rates import rate_of
from .smpl_layouts import PACKED_PARAMETERS, SMPL_LAYOUTS, SmplLayout, without_prefix
from .smpl_poses import (
    BOTH_HANDS_NAME,
    HAND_NAMES,
    SMPLH_JOINTS,
    SMPLX_JOINTS,
    RotationVectors,
    finger_vectors_of,
    first_array,
    holds_matrices,
    joint_vectors,
    read_hands,
)

_SMPL_PELVIS = np.array([0.0, -0.22, 0.03])
"""About where the pelvis of SMPL's mean shape lies from the point that the translation moves."""

_SMPLX_PELVIS = np.array([0.0, -0.35, 0.01])
"""The same for SMPL-X."""

_FRAME_NUMBERS = ("frame_ids", "frame_id")
"""A tracker lists the frames of the video on which it saw the person."""

_MOST_FRAMES_FOR_EACH_SEEN = 20
"""Frame numbers that are sparser than this are something else, such as time stamps."""

_AMASS_BETAS = 16
_AMASS_SOFT_TISSUE_COMPONENTS = 8


def named_arrays(data: Any) -> dict[str, Any]:
    """A file's plain data by name, and by the names that the layouts use."""
    if isinstance(data, dict):
        named = {str(name): value for name, value in data.items()}
        return {without_prefix(name): value for name, value in named.items()} | named
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] in PACKED_PARAMETERS:
        return {name: data[:, columns] for name, columns in PACKED_PARAMETERS[data.shape[1]].items()}
    return {"an array": data}


def each_clip(arrays: dict[str, Any], layout: SmplLayout) -> list[dict[str, Any]]:
    """The arrays of each clip, where a batch of several shares the file."""
    translation = first_array(arrays, layout.translation)
    if translation is None or translation.ndim != 3 or 1 in translation.shape:
        return [arrays]
    clips_and_frames = translation.shape[:2]
    batched = {name for name, value in arrays.items() if getattr(value, "shape", ())[:2] == clips_and_frames}
    return [arrays | {name: arrays[name][clip] for name in batched} for clip in range(len(translation))]


def layout_of(arrays: dict[str, Any]) -> SmplLayout | None:
    """The first layout whose poses are among these arrays."""
    for layout in SMPL_LAYOUTS:
        is_marked = not layout.marks or any(mark in arrays for mark in layout.marks)
        if is_marked and any(name in arrays for name in layout.whole + layout.body):
            return layout
    return None


def _translations(arrays: dict[str, Any], layout: SmplLayout, frames: int, name: str) -> np.ndarray:
    """In metres; zero for a file that has none."""
    translation = first_array(arrays, layout.translation)
    if translation is None:
        return np.zeros((frames, 3))
    if translation.size != 3 * frames or translation.shape[-1] != 3:
        raise InputError(f"{name} has {frames} poses but translations of {translation.shape}.")
    return translation.reshape(frames, 3) / _scale(arrays, layout)


def _scale(arrays: dict[str, Any], layout: SmplLayout) -> float:
    scale = first_array(arrays, layout.scale)
    return scale.item(0) if scale is not None and scale.item(0) > 0 else 1.0


def _body(arrays: dict[str, Any], joints: int, model: Path | None) -> tuple[np.ndarray, np.ndarray]:
    """The body's offsets, and its pelvis from the point that the translation moves."""
    if not model:
        return OFFSETS, _SMPLX_PELVIS if joints == SMPLX_JOINTS else _SMPL_PELVIS
    betas = first_array(arrays, ("betas",))
    shape = np.zeros(1) if betas is None or not betas.ndim else betas.reshape(-1, betas.shape[-1]).mean(0)
    rest, soles = body_joints(model, shape)
    offsets = rest - rest[list(PARENTS)]
    offsets[PELVIS] = (rest[PELVIS, 1] - soles) * UP
    return offsets, rest[PELVIS]


def _with_unseen_frames(motion: Motion, arrays: dict[str, Any]) -> Motion:
    """With a gap on each frame on which a tracker lost the person, so that the rest keep their time."""
    numbers = first_array(arrays, _FRAME_NUMBERS)
    if numbers is None or numbers.shape != (len(motion),) or not (np.diff(numbers) >= 1).all():
        return motion
    seen = np.rint(numbers - numbers[0])
    if not len(motion) <= seen[-1] < _MOST_FRAMES_FOR_EACH_SEEN * len(motion):
        return motion
    every = np.arange(seen[-1] + 1)
    unseen = ~np.isin(every, seen)
    return motion[np.searchsorted(seen, every)].with_gaps(unseen[:, None], root=unseen)


def _turned(motion: Motion, turn: Float[np.ndarray, " 4"]) -> Motion:
    """The whole motion turned about the origin."""
    rotations = motion.rotations.copy()
    rotations[:, PELVIS] = quaternions.multiply(turn, rotations[:, PELVIS])
    return replace(motion, root=quaternions.rotate(turn, motion.root), rotations=rotations)


@dataclass(frozen=True, eq=False)
class SmplTake:
    """A file's motion, with what it takes to write another into a copy of the file."""

    path: Path
    layout: SmplLayout
    motion: Motion
    """Y up with its floor at zero, but otherwise where the file has it."""
    to_y_up: Float[np.ndarray, " 4"]
    floor: Heights
    pelvis: Float[np.ndarray, " 3"]
    scale: float
    saved_frames: int
    """Fewer than the motion's, if the file leaves out those on which nobody was seen."""
    after_body: RotationVectors
    """The joints that the file has in one array with the body's: palms, or a face and fingers."""

    @classmethod
    def of(cls, path: Path, arrays: dict[str, Any], layout: SmplLayout, reading: Reading) -> Self:
        """Without a body model the rotations are put on the default body."""
        vectors = joint_vectors(arrays, layout, path.name)
        if not np.isfinite(vectors).any():
            raise InputError(f"{path.name} holds no motion: none of its poses is a number.")
        translations = _translations(arrays, layout, len(vectors), path.name)
        offsets, pelvis = _body(arrays, vectors.shape[1], reading.body_model)
        hands, hand_notes = read_hands(arrays, vectors)
        fps, rate_notes = rate_of(arrays, layout.fps, reading)
        with np.errstate(invalid="ignore"):
            rotations = quaternions.exp(vectors[:, :JOINT_COUNT])
        motion = Motion(translations + pelvis, rotations, fps, offsets=offsets, hands=hands)
        motion = _with_unseen_frames(motion, arrays)

        up, up_notes = find_up(motion.positions, layout.up, reading.up)
        motion = _turned(motion, to_y_up(up)).with_notes(*rate_notes, *hand_notes, *up_notes)
        motion, floor = on_its_floor(motion, layout.floor, reading, travels=bool(translations.any()))
        scale = _scale(arrays, layout)
        return cls(
            path, layout, motion, to_y_up(up), floor, pelvis, scale, len(vectors), vectors[:, JOINT_COUNT:]
        )

    def _new_fingers(self, motion: Motion) -> RotationVectors | None:
        """The motion's fingers, unless they are the file's own."""
        new, old = (finger_vectors_of(each.hands, len(motion)) for each in (motion, self.motion))
        return None if motion.hands is None or np.allclose(new, old) else new

    def write(self, motion: Motion, path: Path, overwrite: bool = False) -> None:
        """An edit of `self.motion` in a copy of the .npz file. Face, shape and all else are kept."""
        if len(motion) != len(self.motion):
            raise InputError(f"{self.path.name} has {len(self.motion)} frames, not {len(motion)}.")
        as_saved = _turned(motion.moved(shift=self.floor[:, None] * UP), quaternions.inverse(self.to_y_up))
        vectors = quaternions.log(as_saved.rotations)
        edits = {
            self.layout.whole: vectors,
            self.layout.pelvis: vectors[:, :1],
            self.layout.body: vectors[:, 1:],
            self.layout.translation: (as_saved.root[:, None] - self.pelvis) * self.scale,
        }
        added = {}
        if (fingers := self._new_fingers(motion)) is not None:
            edits[(BOTH_HANDS_NAME,)] = fingers
            if JOINT_COUNT + self.after_body.shape[1] >= SMPLH_JOINTS:
                edits[self.layout.whole] = np.hstack(
                    [vectors, self.after_body[:, : -fingers.shape[1]], fingers]
                )
            # These are written afresh, since a file may lack them or hold PCA components in them.
            added = dict(zip(HAND_NAMES, np.hsplit(fingers.reshape(len(motion), -1), 2), strict=True))
        by_name = {name: edit for names, edit in edits.items() for name in names}
        with (
            whole_file(path, overwrite) as scratch,
            zipfile.ZipFile(self.path) as old,
            zipfile.ZipFile(scratch, "w") as new,
        ):
            for name, array in added.items():
                with new.open(f"{name}.npy", "w") as target:
                    np.save(target, array)
            for member in old.namelist():
                name = without_prefix(member.removesuffix(".npy"))
                if name in added:
                    continue
                with old.open(member) as source, new.open(member, "w") as target:
                    if name in by_name:
                        np.save(target, _edited(np.lib.format.read_array(source), by_name[name]))
                    else:
                        target.write(source.read())


def _edited(array: np.ndarray, vectors: RotationVectors) -> np.ndarray:
    """The array in its own shape and form, with these in place of each frame's first joints."""
    values = quaternions.to_matrix(quaternions.exp(vectors)) if holds_matrices(array) else vectors
    values = values.reshape(len(values), -1)
    edited = np.array(array, array.dtype if array.dtype.kind == "f" else float, order="C")
    if edited.size:
        edited.reshape(len(values), -1)[:, : values.shape[1]] = values
    return edited


def write_smpl(motion: Motion, path: Path, overwrite: bool = False) -> None:
    """A new file as AMASS has them: SMPL-H, Z up and of the mean shape."""
    z_up = _turned(motion, quaternions.inverse(to_y_up("z")))
    vectors = np.hstack([quaternions.log(z_up.rotations), finger_vectors_of(motion.hands, len(motion))])
    with whole_file(path, overwrite) as scratch, scratch.open("wb") as file:
        np.savez(
            file,
            poses=vectors.reshape(len(motion), -1),
            trans=z_up.root - _SMPL_PELVIS,
            betas=np.zeros(_AMASS_BETAS),
            dmpls=np.zeros((len(motion), _AMASS_SOFT_TISSUE_COMPONENTS)),
            gender="neutral",
            mocap_framerate=motion.fps,
        )
