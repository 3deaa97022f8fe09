"""Pickles, in every wrapping, give their arrays and run nothing."""

import contextlib
import io
import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from builders.estimates import joblib_bytes
from motionwright.errors import InputError
from motionwright.files.formats import read_motion
from motionwright.files.pickles import read_pickle
from motionwright.files.plain_data import read_plain_data
from motionwright.rigs.reading import Reading

GRID = np.arange(12.0).reshape(3, 4)
DATA = {
    "grid": GRID,
    "the same grid": GRID,
    "by columns": np.asfortranarray(GRID),
    "big-endian": GRID.astype(">f4"),
    "tensor": torch.tensor(GRID.T.copy()).T,
    "view": torch.tensor(np.pad(GRID, 1))[1:-1, 1:-1].float(),
}


def assert_grids(data, names=DATA):
    for name in names:
        assert np.array_equal(data[name], GRID), name


@pytest.mark.parametrize("protocol", range(6))
def test_every_protocol_gives_its_arrays_and_plain_values(protocol):
    people = defaultdict(dict, {np.int64(7): DATA | {"text": ["é"], "rate": np.float32(25), "none": None}})
    person = read_pickle(io.BytesIO(pickle.dumps(people, protocol)))[7]
    assert_grids(person)
    assert (person["text"], person["rate"], person["none"]) == (["é"], 25, None)


def test_torch_numpy_and_joblib_files_give_their_arrays(tmp_path, monkeypatch):
    torch.save(DATA, tmp_path / "a.pt")
    np.save(tmp_path / "a.npy", DATA)
    np.savez_compressed(tmp_path / "a.npz", inner=DATA)
    (tmp_path / "a.pkl").write_bytes(joblib_bytes({"grid": GRID, "after": GRID.astype(int)}, monkeypatch))
    assert_grids(read_plain_data(tmp_path / "a.pt"))
    assert_grids(read_plain_data(tmp_path / "a.npy"))
    assert_grids(read_plain_data(tmp_path / "a.npz")["inner"])
    assert_grids(read_plain_data(tmp_path / "a.pkl"), ["grid", "after"])


class Marker:
    """Python's own reader would make the file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


SAVERS = {
    ".pkl": lambda data, path: path.write_bytes(pickle.dumps(data)),
    ".pt": torch.save,
    ".npy": lambda data, path: np.save(path, data),
    ".npz": lambda data, path: np.savez(path, **data),
}


@pytest.mark.parametrize("suffix", SAVERS)
def test_neither_a_take_nor_a_body_model_runs_code(tmp_path, suffix):
    marker = Marker(tmp_path / "marker")
    np.savez(tmp_path / "plain.npz", poses=np.zeros((2, 72)))
    SAVERS[suffix]({"poses": np.zeros((2, 72)), "extra": marker}, take := tmp_path / f"take{suffix}")
    SAVERS[suffix]({"v_template": marker}, model := tmp_path / f"SMPLX_NEUTRAL{suffix}")
    assert len(read_motion(take)) == 2
    with pytest.raises(InputError, match="holds no motion"):
        read_motion(model)
    with pytest.raises(InputError, match=r"(?i)body model"):
        read_motion(tmp_path / "plain.npz", Reading(body_model=model))
    assert not marker.path.exists()


SOUND = pickle.dumps({"poses": np.full((2, 66), 0.1), "trans": np.ones((2, 3)), "fps": 25}, 2)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 260), st.integers(0, 255)), max_size=3), st.integers(0, 9))
def test_a_damaged_pickle_gives_a_motion_or_a_clear_error(tmp_path_factory, damage, cut):
    data = bytearray(SOUND)
    for place, byte in damage:
        data[place * (-1) ** place] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.pkl"
    path.write_bytes(data[: len(data) - 20 * cut * (cut % 3 == 1)])
    with contextlib.suppress(InputError):
        assert len(read_motion(path)) >= 1
