"""Finding known actions by words or by category."""

from numbers import Integral

import numpy as np

from ..errors import InputError
from .index import bundled_index
from .matching import bundled_matches

_NAME_WEIGHT = 1.5
"""A user sees only the name, so it counts for more than an action's other captions."""
_RANK_WEIGHT = 0.15
"""How much the best learned action is put ahead of the least."""


def nearest(text: str = "", count: int = 10, category: str | None = None) -> list[str]:
    """The names of known actions, the nearest to the text first, or with no text the best learned."""
    if not isinstance(text, str):
        raise InputError(f"Actions are searched with text, not with {type(text).__name__}.")
    if not isinstance(count, Integral) or count < 1:
        raise InputError(f"The number of actions must be a whole number of at least 1, not {count!r}.")
    listing = bundled_index().listing
    names = listing["names"]
    scores = _RANK_WEIGHT * np.linspace(1, 0, len(names))
    if text.strip():
        matches = bundled_matches(text)
        scores += (matches.overall + _NAME_WEIGHT * matches.first_caption)[: len(names)]
    order = np.argsort(-scores, kind="stable")
    if category is not None:
        order = order[np.array(listing["category_of"])[order] == _category_number(category)]
    return [names[action] for action in order[:count]]


def _category_number(category: str) -> int:
    categories = bundled_index().listing["categories"]
    for number, name in enumerate(categories):
        if name.lower() == str(category).lower():
            return number
    raise InputError(f"There is no category {category!r}. Choose from: {', '.join(categories)}.")
