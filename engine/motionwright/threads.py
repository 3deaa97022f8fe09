"""numpy's and scipy's products run on one thread here.

The solve's matrices are small, and idle BLAS threads spin, which takes the cores from torch and from each other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads its BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController


@cache
def _pools() -> ThreadpoolController:
    """Only the libraries bundled with those two: on Arm, torch multiplies with a BLAS of its own."""
    found = ThreadpoolController().select(user_api="blas")
    paths = [pool["filepath"] for pool in found.info()]
    return found.select(filepath=[path for path in paths if "numpy" in path or "scipy" in path])


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _pools().limit(limits=1):
        yield
