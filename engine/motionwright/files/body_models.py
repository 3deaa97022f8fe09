"""The joints of a shape, from the user's own SMPL, SMPL-H or SMPL-X model file. Only its arrays are read."""

from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float
from scipy import sparse

from ..body.skeleton import JOINT_COUNT
from ..errors import InputError
from .pickles import Unbuilt
from .plain_data import numbers, read_plain_data

_SHAPE_COMPONENTS = 300
"""SMPL-X keeps its facial expressions after these, in the same array."""


def _dense(value: Any) -> np.ndarray:
    """The numbers of an array, or of the chumpy and scipy objects in which the .pkl models hold theirs."""
    if isinstance(value, Unbuilt) and value.kind.endswith("csc_matrix"):
        parts = value.state
        shape = parts.get("_shape", parts.get("shape"))
        matrix = sparse.csc_array((parts["data"], parts["indices"], parts["indptr"]), shape, copy=True)
        matrix.check_format()
        return matrix.toarray()
    array = numbers(value.state["x"] if isinstance(value, Unbuilt) else value)
    if array is None:
        raise ValueError("one of its arrays holds no numbers")
    return array


def _joints_and_skin(model: dict[str, Any], betas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        import torch
        from smplx.lbs import blend_shapes, vertices2joints
    except ImportError as error:
        raise InputError("Body models need the smplx package: pip install smplx.") from error
    template, directions, regressor = (
        torch.from_numpy(_dense(model[name])) for name in ("v_template", "shapedirs", "J_regressor")
    )
    count = min(len(betas), directions.shape[-1], _SHAPE_COMPONENTS)
    skin = template + blend_shapes(torch.from_numpy(betas[None, :count]), directions[..., :count])
    return vertices2joints(regressor, skin)[0].numpy(), skin[0].numpy()


def body_joints(
    path: Path, betas: Float[np.ndarray, " betas"]
) -> tuple[Float[np.ndarray, "joints 3"], float]:
    """The body's joints at rest for this shape, and the height of its soles. The file may have any name."""
    if not path.is_file():
        raise InputError(f"{path.name} cannot be loaded as a body model: there is no file {path}.")
    model = read_plain_data(path)
    try:
        joints, skin = _joints_and_skin(model, betas)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, MemoryError) as error:
        raise InputError(
            f"{path.name} cannot be loaded as a body model: it needs `v_template`, `shapedirs` and "
            f"`J_regressor`, as SMPL's files have them ({error})."
        ) from error
    if len(joints) < JOINT_COUNT:
        raise InputError(f"{path.name} is not a model of a whole body: it has {len(joints)} joints.")
    return joints[:JOINT_COUNT], float(skin[:, 1].min())
