"""SMPL, SMPL-H and SMPL-X parameters in .npz files, under AMASS's names or those of the `smplx` package."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.skeleton import OFFSETS, PARENTS
from ..errors import InputError
from ..saving import whole_file

_WHOLE, _PELVIS, _BODY = ("poses", "pose"), ("root_orient", "global_orient"), ("pose_body", "body_pose")
_TRANSLATIONS, _AMASS_RATES = ("trans", "transl"), ("mocap_framerate", "mocap_frame_rate")
_RATES, _USUAL_FPS, _MAX_BYTES = (*_AMASS_RATES, "fps"), 30.0, 2**30
_NAMES = (*_WHOLE, *_PELVIS, *_BODY, *_TRANSLATIONS, *_RATES, "betas")
_UPRIGHT = quaternions.exp(np.array([[0, 0, 0], [-np.pi / 2, 0, 0], [np.pi, 0, 0]]))
"""The turns into the engine's axes from Y up, Z up (AMASS) and Y down (a camera's)."""
_SMPL_PELVIS = np.array([0.0, -0.22, 0.03])
"""About where the pelvis of SMPL's mean shape lies from the point that the translation moves."""


def is_smpl(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(f"{name}.npy" in archive.namelist() for name in _WHOLE + _BODY)


def _arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as file:
            if sum(member.file_size for member in file.zip.infolist()) > _MAX_BYTES:
                raise ValueError(f"it unpacks to more than {_MAX_BYTES >> 30} GB")
            return {name: file[name].astype(float) for name in _NAMES if name in file}
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} is not an .npz file of SMPL parameters ({error}).") from error


def _rows(array: np.ndarray) -> np.ndarray:
    """A row for each frame; a flat array is one frame."""
    return array.reshape(len(array) if array.ndim > 1 else 1, -1)


def _first(arrays: dict[str, np.ndarray], names: tuple[str, ...]) -> np.ndarray | None:
    return next((_rows(arrays[name]) for name in names if name in arrays and arrays[name].size), None)


def _rotation_vectors(arrays: dict[str, np.ndarray], name: str) -> Float[np.ndarray, "frames 22 3"]:
    whole, pelvis, body = (_first(arrays, names) for names in (_WHOLE, _PELVIS, _BODY))
    if whole is None and body is not None and (pelvis is None or pelvis.shape == (len(body), 3)):
        whole = np.hstack([np.zeros((len(body), 3)) if pelvis is None else pelvis, body])
    if whole is None or whole.shape[1] not in (66, 72, 156, 165):
        raise InputError(
            f"{name} needs `poses` with 66, 72, 156 or 165 axis-angle numbers a frame, "
            "or `global_orient` with 3 and `body_pose` with 63 or 69."
        )
    return whole[:, :66].reshape(-1, 22, 3)


def body_joints(model: Path, betas: np.ndarray) -> tuple[Float[np.ndarray, "22 3"], float]:
    """The joints at rest for this shape, and the height of the soles, from the user's own body model file."""
    try:
        import smplx
        import torch
    except ImportError as error:
        raise InputError("Body models need the smplx package: pip install smplx.") from error
    try:
        body = smplx.create(str(model), ext=model.suffix[1:], use_pca=False, flat_hand_mean=True)
        shape = np.pad(betas, (0, body.num_betas))[: body.num_betas]
        rest = body(betas=torch.tensor(shape[None], dtype=torch.float32))
    except (AssertionError, AttributeError, ImportError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{model.name} cannot be loaded as a body model ({error}). Keep its name, such as SMPLX_NEUTRAL.npz."
        ) from error
    return rest.joints[0, :22].detach().double().numpy(), rest.vertices[0, :, 1].min().item()


def _upright(pelvis: Float[np.ndarray, "frames 4"], root: np.ndarray, amass: bool) -> Float[np.ndarray, " 4"]:
    """The files do not say which way is up. People mostly stand, and their height hardly changes."""
    ups = quaternions.rotate(quaternions.inverse(_UPRIGHT), np.array([0.0, 1.0, 0.0]))
    standing = np.nan_to_num(quaternions.rotate(pelvis, ups[0])).mean(0) @ ups.T
    usual, heights = int(amass), np.nan_to_num(root) @ ups.T
    standing[usual] += 0.5 + 0.6 * (0.05 < np.median(heights[:, usual]) < 0.4)
    return _UPRIGHT[standing.argmax()]


@dataclass(frozen=True)
class SmplTake:
    """A file's motion, with what it takes to write another into a copy of the file."""

    path: Path
    motion: Motion
    upright: Float[np.ndarray, " 4"]
    pelvis: Float[np.ndarray, " 3"]
    """Added to the file's translation, it gives the pelvis, with the floor at zero."""

    @classmethod
    def read(cls, path: Path, body_model: Path | None = None) -> Self:
        """Without a body model the rotations are put on the default body."""
        arrays = _arrays(path)
        rotations = quaternions.exp(_rotation_vectors(arrays, path.name))
        translation, rate, betas = (_first(arrays, names) for names in (_TRANSLATIONS, _RATES, ("betas",)))
        translation = np.zeros((len(rotations), 3)) if translation is None else translation
        if translation.shape != (len(rotations), 3):
            raise InputError(
                f"{path.name} has {len(rotations)} poses but translations of {translation.shape}."
            )
        offsets, pelvis = OFFSETS, _SMPL_PELVIS
        if body_model:
            joints, soles = body_joints(body_model, np.zeros(1) if betas is None else betas.mean(0))
            offsets, pelvis = joints - joints[list(PARENTS)], joints[0]
            offsets[0] = 0, pelvis[1] - soles, 0
        upright = _upright(rotations[:, 0], translation, any(name in arrays for name in _AMASS_RATES))
        rotations[:, 0] = quaternions.multiply(upright, rotations[:, 0])
        fps = _USUAL_FPS if rate is None else rate.item(0)
        motion = Motion(quaternions.rotate(upright, translation + pelvis), rotations, fps, offsets=offsets)
        motion, lift = grounded(motion)
        return cls(path, motion, upright, pelvis - quaternions.rotate(quaternions.inverse(upright), lift))

    def write(self, motion: Motion, path: Path, overwrite: bool = False) -> None:
        """Hands, face, shape and all else in the file are kept."""
        if len(motion) != len(self.motion):
            raise InputError(f"{self.path.name} has {len(self.motion)} frames, not {len(motion)}.")
        vectors, translation = _parameters(motion, self.upright, self.pelvis)
        parts = {_WHOLE: vectors, _PELVIS: vectors[:, :3], _BODY: vectors[:, 3:], _TRANSLATIONS: translation}
        values = {f"{name}.npy": value for names, value in parts.items() for name in names}
        with (
            whole_file(path, overwrite) as scratch,
            zipfile.ZipFile(self.path) as old,
            zipfile.ZipFile(scratch, "w") as new,
        ):
            for member in old.namelist():
                if member not in values:
                    new.writestr(member, old.read(member))
                    continue
                with old.open(member) as source, new.open(member, "w") as target:
                    array = np.ascontiguousarray(np.lib.format.read_array(source))
                    array = array if array.dtype.kind == "f" else array.astype(float)
                    _rows(array)[:, : values[member].shape[1]] = values[member]
                    np.save(target, array)


def _parameters(motion: Motion, upright: np.ndarray, pelvis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    back, rotations = quaternions.inverse(upright), motion.rotations.copy()
    rotations[:, 0] = quaternions.multiply(back, rotations[:, 0])
    return quaternions.log(rotations).reshape(-1, 66), quaternions.rotate(back, motion.root) - pelvis


def read_smpl(path: Path, body_model: Path | None = None) -> Motion:
    return SmplTake.read(path, body_model).motion


def write_smpl(motion: Motion, path: Path, overwrite: bool = False) -> None:
    """A new file as AMASS has them: SMPL-H, Z up, flat hands and the mean shape."""
    vectors, translation = _parameters(motion, _UPRIGHT[1], _SMPL_PELVIS)
    with whole_file(path, overwrite) as scratch, scratch.open("wb") as file:
        poses = np.pad(vectors, ((0, 0), (0, 90)))
        np.savez(
            file,
            poses=poses,
            trans=translation,
            betas=np.zeros(16),
            gender="neutral",
            mocap_framerate=motion.fps,
        )
