"""Reading a run's settings: a TOML file, bundled or the user's own, with changes from the command line.

A file that says `extends = "direct"` starts from that bundled config.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import fields
from functools import reduce
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from motionwright.errors import InputError

from .config import Config, Table
from .text_files import read_text

CONFIGS = Path(__file__).parent / "configs"

Settings = TypeVar("Settings")


def bundled_configs() -> list[str]:
    """Their names, such as `direct` and `cpu/teacher`."""
    return sorted(path.relative_to(CONFIGS).with_suffix("").as_posix() for path in CONFIGS.rglob("*.toml"))


def _merged(table: Table, changes: Table) -> Table:
    merged = table | changes
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            merged[key] = _merged(table[key], value)
    return merged


def _changed(table: Table, changes: Table) -> Table:
    """The settings with these changes. A new number of steps ends an earlier time budget."""
    train = changes.get("train")
    if isinstance(train, dict) and "steps" in train:
        table = _merged(table, {"train": {"minutes": 0}})
    return _merged(table, changes)


def _parsed(text: str, source: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML ({error}). Text needs quotes: key='text'.") from error


def _read_table(name: str) -> Table:
    """A file's settings, over those of the config that it extends."""
    bundled = bundled_configs()
    path = CONFIGS / f"{name}.toml" if name in bundled else Path(name)
    if not path.is_file():
        raise InputError(f"The config {name!r} is neither a file nor one of {', '.join(bundled)}.")
    table = _parsed(read_text(path), str(path))
    base = table.pop("extends", None)
    if base is None:
        return table
    if base not in bundled:
        raise InputError(f"{path} extends {base!r}, which is not one of {', '.join(bundled)}.")
    return _changed(_read_table(base), table)


def validated(kind: type[Settings], table: Table, within: Sequence[str] = ()) -> Settings:
    """The table as a dataclass whose fields all have defaults. `within` is the table's place in a config."""
    try:
        return TypeAdapter(kind).validate_json(to_json(table))
    except ValidationError as error:
        fault = error.errors()[0]
        place = [str(key) for key in fault["loc"]]
        name = ".".join([*within, *place])
        if fault["type"] != "unexpected_keyword_argument":
            raise InputError(f"The setting {name} cannot be {fault['input']!r}. {fault['msg']}.") from error
        section = reduce(getattr, place[:-1], kind())
        known = ", ".join(entry.name for entry in fields(section)) or "none"  # type: ignore[arg-type]
        raise InputError(f"There is no setting {name}. The settings there are: {known}.") from error


def read_config(name: str, changes: Sequence[str] = ()) -> Config:
    """The settings of a bundled config or a file. Each change is a line of TOML, such as `train.steps=500`."""
    table = _read_table(name)
    for change in changes:
        table = _changed(table, _parsed(change, change))
    return validated(Config, table)
