"""Settings of the process that must be in place before torch is imported."""

import gc
import os

_DEFAULTS = {
    # Threads that spin for long hold the core that their colleague needs whenever another program is busy too,
    # and a clip then takes a hundred times as long. This many rounds cost nothing on an idle computer.
    "GOMP_SPINCOUNT": "3000",
    # The same, in milliseconds, for the OpenMP libraries of Windows and macOS. Their own default is 200.
    "KMP_BLOCKTIME": "1",
    # A compiled kernel is kept for each clip length, by default up to 600 MB of them.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",
    "LRU_CACHE_CAPACITY": "64",
}
"""What torch's libraries read from the environment as they load."""

_FULL_COLLECTION_INTERVAL = 200
"""In collections of the middle generation; Python's own is 10."""


def apply() -> None:
    """Set each of them that the user has not."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def collect_old_garbage_seldom() -> None:
    """For processes of our own. Importing torch makes so many lasting objects that it sets off full collections."""
    young, middle, _old = gc.get_threshold()
    gc.set_threshold(young, middle, _FULL_COLLECTION_INTERVAL)
