"""A run's settings: a TOML file, bundled or the user's own, with changes from the command line."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PositiveInt, TypeAdapter, ValidationError, with_config
from pydantic import NonNegativeFloat as Amount
from pydantic import NonNegativeInt as Whole
from pydantic_core import to_json

from motionwright.errors import InputError

from .text_files import read_text

CONFIGS = Path(__file__).parent / "configs"

Table = dict[str, Any]


@dataclass(frozen=True)
class Optimisation:
    steps: PositiveInt = 1000
    learning_rate: Amount = 1e-3
    warmup: Whole = 100
    """The steps over which the rate rises."""
    decay: Amount = 0.6
    """The last share of the run, over which the rate falls to nothing."""
    muon: bool = True
    """For the hidden matrices; AdamW takes the rest."""
    weight_decay: Amount = 0.1
    """Muon's. AdamW's is a tenth of it."""
    ema: Amount = 0.997
    """How much of the weights' moving average each step keeps."""
    save_every: PositiveInt = 1000
    compile: bool = False
    """With `torch.compile`, which pays on a GPU."""


@dataclass(frozen=True)
class Data:
    clips: PositiveInt = 200
    """In a batch, on average, for each process. Batches have about equal numbers of frames."""
    batches: PositiveInt = 12
    """Made at once, so that clips of like length can share a batch."""
    workers: Whole = 0
    """Processes that draw crops and captions ahead."""
    pinned: Amount = 0.0
    """The share of clips with pins."""
    mirrored: Amount = 0.5
    """The share that are mirrored, with their captions."""
    warp: Amount = 0.07
    """How much clips vary in speed. Up to twice this share of their length is trimmed."""
    unprompted: Amount = 0.08
    """About the share whose caption is left out, which guidance needs."""
    text_noise: Amount = 0.07
    """The deviation of the noise on text features."""
    longest_travel: Amount = 1000.0
    """In metres. Spaces that hold absolute positions learn badly from long runs."""
    shares: dict[str, Amount] = field(default_factory=dict)
    """How often captions of each origin are drawn; `uncaptioned` is any crop of a recording. Empty: all alike."""


@dataclass(frozen=True)
class Distillation:
    substeps: PositiveInt = 4
    """The teacher's steps within each of the student's."""
    guidance: Amount = 2.5
    """The teacher's, which the student takes into its weights."""
    guided_until: Amount = 1.0
    """The flow time from which the teacher is not guided."""
    own_states: Amount = 0.5
    """The share of steps that start where the student's earlier ones led, and not from noised data."""
    midway: Amount = 0.2
    """The share that start between two of the student's times, which keeps other step counts working."""
    pin_weight: Amount = 0.8
    """Of the loss for missed pins."""
    foot_weight: Amount = 5.0
    """Of the loss for feet that slide or sink."""


@with_config(ConfigDict(extra="forbid", strict=True))
@dataclass(frozen=True)
class Config:
    task: str = "flow"
    """One of those in `tasks/registry.py`."""
    seed: Whole = 0
    start: str = ""
    """The model to start from. Its own `network`, `space`, `text` and `schedule` hold unless changed here."""
    train: Optimisation = Optimisation()
    data: Data = Data()
    distil: Distillation = Distillation()
    network: Table = field(default_factory=dict)
    """The fields of the engine's `TransformerConfig`, or the arguments of `PoseMLP` or `Retrieval`."""
    space: Table = field(default_factory=dict)
    """The `name` of one of the engine's spaces, and its fields."""
    text: Table = field(default_factory=dict)
    """The fields of the engine's `TextConfig`."""
    schedule: Table = field(default_factory=dict)
    """The fields of the engine's `Schedule`: how the model samples by default."""


def bundled_configs() -> list[str]:
    return sorted(path.stem for path in CONFIGS.glob("*.toml"))


def _merged(table: Table, changes: Table) -> Table:
    merged = table | changes
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            merged[key] = _merged(table[key], value)
    return merged


def _parsed(text: str, source: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML ({error}). Text needs quotes: key='text'.") from error


def _validated(table: Table) -> Config:
    try:
        return TypeAdapter(Config).validate_json(to_json(table))
    except ValidationError as error:
        fault = error.errors()[0]
        place = [str(key) for key in fault["loc"]]
        name = ".".join(place)
        if fault["type"] != "unexpected_keyword_argument":
            raise InputError(f"The setting {name} cannot be {fault['input']!r}. {fault['msg']}.") from error
        known = ", ".join(entry.name for entry in fields(reduce(getattr, place[:-1], Config())))
        raise InputError(f"There is no setting {name}. The settings there are: {known}.") from error


def read_config(name: str, changes: Sequence[str] = ()) -> Config:
    """Each change is a line of TOML, such as `train.steps=500`."""
    path = CONFIGS / f"{name}.toml" if name in bundled_configs() else Path(name)
    if not path.is_file():
        raise InputError(f"The config {name!r} is neither a file nor one of {', '.join(bundled_configs())}.")
    table = _parsed(read_text(path), str(path))
    for change in changes:
        table = _merged(table, _parsed(change, change))
    return _validated(table)
