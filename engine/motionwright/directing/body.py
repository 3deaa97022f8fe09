"""The body that a shot is made for: the default one, other proportions, or a mapped rig."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..body.proportions import fitted
from ..body.skeleton import OFFSETS
from ..errors import InputError


class Body(Protocol):
    @property
    def offsets(self) -> Float[np.ndarray, "22 3"]: ...

    @property
    def toe_length(self) -> float | None: ...

    def dress(self, motion: Motion) -> Motion:
        """The motion on these proportions."""


@dataclass(frozen=True)
class _Proportions:
    offsets: Float[np.ndarray, "22 3"]
    toe_length: float | None = None

    def dress(self, motion: Motion) -> Motion:
        return fitted(motion, self.offsets)


def as_body(body: Body | np.ndarray | None) -> Body:
    if body is not None and not isinstance(body, np.ndarray):
        return body
    if body is not None and (body.shape[-2:] != (22, 3) or not np.isfinite(body).all()):
        raise InputError("A body's offsets must be finite numbers of shape (22, 3).")
    return _Proportions(OFFSETS if body is None else body.reshape(-1, 22, 3)[0])
