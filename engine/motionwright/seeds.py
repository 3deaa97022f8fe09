"""Seeds, and the run of them that a set of variations takes."""

from numbers import Integral

from .errors import InputError

MAX_SEED = 2**63 - 1
MAX_VARIATIONS = 256


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) <= MAX_SEED:
        raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}.")


def seed_range(seed: int, count: int) -> list[int]:
    """The seeds of `count` variations, from `seed` on."""
    check_seed(seed)
    if not 1 <= count <= MAX_VARIATIONS:
        raise InputError(f"Ask for 1 to {MAX_VARIATIONS} variations, not {count}.")
    return [int(seed) + number for number in range(count)]
