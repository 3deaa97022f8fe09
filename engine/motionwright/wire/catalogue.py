"""The list of known actions, which the add-on reads from its file so as to suggest them without waiting."""

from pathlib import Path
from typing import TypedDict

from .files import data_folder

NAMES_FILE = "actions.json"
"""In the engine's folder of weights."""


class Listing(TypedDict):
    categories: list[str]
    names: list[str]
    """The best learned first."""
    category_of: list[int]
    """For each name."""


def languages_folder() -> Path:
    """Where the encoder for other languages is, once the user has downloaded it."""
    return data_folder() / "languages"


def has_languages() -> bool:
    """Whether its download ran to the end."""
    return any(languages_folder().glob("names-*.npy"))
