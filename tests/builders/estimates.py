"""A motion as pose estimators and motion generators save it: joints in their orders, and their containers."""

import io
import pickle
import sys
from types import ModuleType

import numpy as np

from motionwright.body import quaternions
from motionwright.body.skeleton import HEAD, JOINTS, joint_index

_FACE = {"nose": (0, 0.05, 0.12), "left_ear": (0.075, 0.075, 0), "right_ear": (-0.075, 0.075, 0)}


def _sided(*names):
    return [f"{side}_{name}" for name in names for side in ("left", "right")]


def _limb(side, *names):
    return [f"{side}_{name}" for name in names]


_LEG = ("hip", "knee", "ankle")
_ARM = ("shoulder", "elbow", "wrist")
_SOMA_TRUNK = ["pelvis", "spine1", "spine2", "spine3", "neck", "neck", "head"]

ORDERS = {
    "SMPL": [*JOINTS, "left_wrist", "right_wrist"],
    "Human3.6M": [
        "pelvis",
        *_limb("right", *_LEG),
        *_limb("left", *_LEG),
        *("spine2", "neck", "nose", "head"),
        *_limb("left", *_ARM),
        *_limb("right", *_ARM),
    ],
    "COCO": ["nose", "nose", "nose", *_sided("ear", *_ARM, *_LEG)],
    "BODY_25": [
        *("nose", "neck", *_limb("right", *_ARM), *_limb("left", *_ARM)),
        *("pelvis", *_limb("right", *_LEG), *_limb("left", *_LEG)),
        *("nose", "nose", "right_ear", "left_ear"),
        *_limb("left", "foot", "foot", "ankle"),
        *_limb("right", "foot", "foot", "ankle"),
    ],
    "MediaPipe": [
        *["nose"] * 7,
        *_sided("ear"),
        *["nose"] * 2,
        *_sided(*_ARM, "wrist", "wrist", "wrist", *_LEG, "ankle", "foot"),
    ],
    "SOMA": [
        *_SOMA_TRUNK,
        *["head"] * 4,
        *_limb("left", "collar", *_ARM, *["wrist"] * 24),
        *_limb("right", "collar", *_ARM, *["wrist"] * 24),
        *_limb("left", *_LEG, "foot", "foot"),
        *_limb("right", *_LEG, "foot", "foot"),
    ],
}
"""The body's joint, or point of the face, that stands for each of a tool's."""


def joints_in(order, motion):
    """(frames, joints, 3), in metres and Y up."""
    points = dict(zip(JOINTS, motion.positions.swapaxes(0, 1), strict=True))
    for name, offset in _FACE.items():
        points[name] = points["head"] + quaternions.rotate(motion.world_rotations[:, HEAD], np.array(offset))
    return np.stack([points[name] for name in ORDERS[order]], 1)


def kimodo_arrays(motion, curl):
    """SOMA's 77 joints, with each phalanx of the left index finger turned by `curl` radians about -Z."""
    points = joints_in("SOMA", motion)
    turns = motion.world_rotations[:, [joint_index(name) for name in ORDERS["SOMA"]]]
    for wrist, outward in ((14, 1), (42, -1)):
        for finger, (first, count) in enumerate([(1, 4), (5, 5), (10, 5), (15, 5), (20, 5)]):
            parent = wrist
            for number, joint in enumerate(range(wrist + first, wrist + first + count)):
                offset = np.array([0.035 * outward, 0, 0 if number else 0.04 - 0.02 * finger])
                points[:, joint] = points[:, parent] + quaternions.rotate(turns[:, parent], offset)
                bend = -curl if (wrist, finger) == (14, 1) and number else 0.0
                turns[:, joint] = quaternions.multiply(
                    turns[:, parent], quaternions.exp(np.array([0, 0, bend]))
                )
                parent = joint
    return {"posed_joints": points, "global_rot_mats": quaternions.to_matrix(turns)}


def humanml_features(motion):
    """(frames - 1, 263), of a motion that starts at the origin facing +Z. Only the positions' part is filled."""
    into_body = quaternions.yaw(-motion.headings)
    about_pelvis = quaternions.rotate(into_body[:, None], motion.positions - motion.root[:, None] * (1, 0, 1))
    features = np.zeros((len(motion) - 1, 263), np.float32)
    features[:, 0] = -np.diff(np.unwrap(motion.headings)) / 2
    features[:, 1:3] = quaternions.rotate(into_body[1:], np.diff(motion.root, axis=0))[:, [0, 2]]
    features[:, 3] = motion.root[:-1, 1]
    features[:, 4:67] = about_pelvis[:-1, 1:].reshape(-1, 63)
    return features


def stand_in_class(monkeypatch, module, name):
    """A class that pickles under the name of one from a package that is not installed."""
    kind = type(name, (), {"__module__": module})
    for dotted in (module.partition(".")[0], module):
        monkeypatch.setitem(sys.modules, dotted, ModuleType(dotted))
    setattr(sys.modules[module], name, kind)
    return kind


def joblib_bytes(data, monkeypatch):
    """As joblib lays a file out: each array's bytes follow its description, outside the pickle's frames."""
    wrapper = stand_in_class(monkeypatch, "joblib.numpy_pickle", "NumpyArrayWrapper")
    file = io.BytesIO()

    class Pickler(pickle._Pickler):
        def save(self, value, save_persistent_id=True):
            if not isinstance(value, np.ndarray):
                return super().save(value)
            description = wrapper()
            vars(description).update(
                subclass=np.ndarray,
                shape=value.shape,
                order="C",
                dtype=value.dtype,
                numpy_array_alignment_bytes=16,
            )
            super().save(description)
            self.framer.commit_frame(force=True)
            padding = 16 - (file.tell() + 1) % 16
            return file.write(bytes([padding]) + b"\xff" * padding + value.tobytes())

    Pickler(file, 4).dump(data)
    return file.getvalue()
