"""A run's settings: a TOML file, bundled or the user's own, with changes from the command line."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from motionwright.errors import InputError

CONFIGS = Path(__file__).parent / "configs"

Table = dict[str, Any]


@dataclass(frozen=True)
class Optimisation:
    steps: int = 1000
    learning_rate: float = 1e-3
    warmup: int = 100
    decay: float = 0.6
    """The last share of the run, over which the rate falls to nothing."""
    muon: bool = True
    """For the hidden matrices; AdamW takes the rest."""
    weight_decay: float = 0.1
    ema: float = 0.997
    save_every: int = 1000
    compile: bool = False


@dataclass(frozen=True)
class Data:
    clips: int = 200
    """In a batch, on average, for each process. Batches have about equal numbers of frames."""
    batches: int = 12
    """Made at once, so that clips of like length can share a batch."""
    workers: int = 0
    pinned: float = 0.0
    """The share of clips with pins."""
    mirrored: float = 0.5
    warp: float = 0.07
    """How much clips vary in speed. Up to twice this share of their length is trimmed."""
    unprompted: float = 0.08
    text_noise: float = 0.07
    longest_travel: float = 1000.0
    """In metres. Spaces that hold absolute positions learn badly from long runs."""
    shares: dict[str, float] = field(default_factory=dict)
    """How often captions of each origin are drawn; `uncaptioned` is any crop of a recording. Empty: all alike."""


@dataclass(frozen=True)
class Distillation:
    substeps: int = 4
    """The teacher's steps within each of the student's."""
    guidance: float = 2.5
    guided_until: float = 1.0
    """The flow time from which the teacher is not guided."""
    own_states: float = 0.5
    """The share of steps that start where the student's earlier ones led, and not from noised data."""
    midway: float = 0.2
    """The share that start between two of the student's times, which keeps other step counts working."""
    pin_weight: float = 0.8
    foot_weight: float = 5.0


@dataclass(frozen=True)
class Config:
    task: str
    seed: int = 0
    start: str = ""
    """The model to start from. Its own `network`, `space`, `text` and `schedule` hold unless changed here."""
    train: Optimisation = Optimisation()
    data: Data = Data()
    distil: Distillation = Distillation()
    network: Table = field(default_factory=dict)
    space: Table = field(default_factory=dict)
    text: Table = field(default_factory=dict)
    schedule: Table = field(default_factory=dict)


def bundled_configs() -> list[str]:
    return sorted(path.stem for path in CONFIGS.glob("*.toml"))


def _built(kind: Any, table: Table) -> Any:
    known, values = {entry.name: entry for entry in fields(kind)}, {}
    for name, value in table.items():
        if name not in known:
            raise InputError(f"There is no setting {name!r} here. The settings are: {', '.join(known)}.")
        wanted: Any = getattr(known[name].type, "__origin__", known[name].type)
        nested = wanted in (Optimisation, Data, Distillation)
        allowed: Any = dict if nested else (int, float) if wanted is float else wanted
        if not isinstance(value, allowed):
            raise InputError(
                f"The setting {name} must be {'a table' if nested else wanted.__name__}, not {value!r}."
            )
        least = 1 if name in ("steps", "save_every", "clips", "batches", "substeps") else 0
        if wanted in (int, float) and not value >= least:
            raise InputError(f"The setting {name} must be at least {least}, not {value}.")
        values[name] = _built(wanted, value) if nested else value
    return kind(**values)


def _merged(table: Table, changes: Table) -> Table:
    return table | {
        key: _merged(table[key], value)
        if isinstance(value, dict) and isinstance(table.get(key), dict)
        else value
        for key, value in changes.items()
    }


def read_config(name: str, changes: Sequence[str] = ()) -> Config:
    """Each change is a line of TOML, such as `train.steps=500`."""
    path = CONFIGS / f"{name}.toml" if name in bundled_configs() else Path(name)
    if not path.is_file():
        raise InputError(f"The config {name!r} is neither a file nor one of {', '.join(bundled_configs())}.")
    table: Table = {"task": "flow"}
    for source, text in ((path, path.read_text("utf-8-sig")), *((change, change) for change in changes)):
        try:
            table = _merged(table, tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f"{source} is not valid TOML ({error}). Text needs quotes: key='text'."
            ) from error
    return _built(Config, table)
