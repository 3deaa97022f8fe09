"""A run's settings, each with its meaning. `config_files.py` reads them."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt, with_config
from pydantic import NonNegativeFloat as Amount
from pydantic import NonNegativeInt as Whole

Table = dict[str, Any]
"""Settings that only the class which they are for can check."""
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Optimisation:
    steps: PositiveInt = 1000
    minutes: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    """Above 0, the run lasts this long in place of `steps`. The rate follows the clock, so it ends annealed."""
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
    """With `torch.compile`, which pays on a GPU. Batches that go in pieces do without."""


@dataclass(frozen=True)
class Data:
    clips: PositiveInt = 200
    """In a batch, on average, for each process. Batches have about equal numbers of frames."""
    batches: PositiveInt = 12
    """Planned at once, so that clips of like length can go through the network together."""
    piece_tokens: Whole = 1100
    """On a processor, a batch goes through in pieces of about so many frames and words, one to a core at a time.

    A piece of this size stays in a core's cache. 0 keeps batches whole, as they are on a GPU.
    """
    workers: Whole = 0
    """Processes that draw crops and captions ahead of whole batches."""
    pinned: Amount = 0.0
    """The share of clips with pins."""
    mirrored: Amount = 0.5
    """The share that are mirrored, with their captions."""
    warp: Amount = 0.07
    """How much clips vary in speed. Up to twice this share of their length is trimmed."""
    short_crops: Share = 0.0
    """The share of crops of steady spans that are kept under 6.5 seconds, so that more are seen in the same time."""
    unprompted: Amount = 0.08
    """About the share whose caption is left out, which guidance needs."""
    text_noise: Amount = 0.07
    """The deviation of the noise on text features."""
    longest_travel: Amount = 1000.0
    """In metres. Spaces that hold absolute positions learn badly from long runs."""
    shares: dict[str, Amount] = field(default_factory=dict)
    """How often captions of each origin are drawn; `uncaptioned` is any crop of a recording. Empty: all alike.

    An origin of several words that is not listed takes part in the share of its first word.
    """
    held_out: tuple[str, ...] = ()
    """A clip is left out if one of these begins a word of its captions, so that whole actions can be tested on."""


@dataclass(frozen=True)
class Flow:
    """Flow matching. A clip is noised to the time `latest_time * u ** time_power`, for a uniform u."""

    latest_time: Share = 1.0
    time_power: PositiveFloat = 1.0
    """Above 1, more of the training goes to early times, where the prompt decides the action."""
    pin_weight: Amount = 0.8
    """Of the loss for missed pins."""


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
    earlier_teacher: str = ""
    """A teacher that the start was trained on from, and that was distilled before."""
    earlier_student: str = ""
    """What that was distilled to. With both, the student begins with the changes that its distillation made."""


@dataclass(frozen=True)
class Finetuning:
    rehearsal_weight: Amount = 4.0
    """Of the loss for straying from the start's answers to other prompts."""


@dataclass(frozen=True)
class Model:
    """What a text model's file says of it, besides its corpus's frame rate. What is left out is the start's."""

    longest_seconds: PositiveFloat | None = None
    """The longest clip that it learns, and so makes at once. With no start it is 10."""
    corrections: tuple[str, ...] | None = None
    """Those of the engine's `sampling/corrections.py` that its motion needs. With no start it gets all."""


@with_config(ConfigDict(extra="forbid", strict=True))
@dataclass(frozen=True)
class Config:
    task: str = "flow"
    """One of those in `tasks/registry.py`."""
    seed: Whole = 0
    start: str = ""
    """The model to start from. What it says of itself holds, unless one of the tables below changes it."""
    train: Optimisation = Optimisation()
    data: Data = Data()
    flow: Flow = Flow()
    distil: Distillation = Distillation()
    finetune: Finetuning = Finetuning()
    model: Model = Model()
    loss: Table = field(default_factory=dict)
    """The weights of the terms in the space's loss: the fields of its class in `losses/`."""
    network: Table = field(default_factory=dict)
    """The fields of the engine's `TransformerConfig`, or the arguments of `PoseMLP` or `Retrieval`."""
    space: Table = field(default_factory=dict)
    """The `name` of one of the engine's spaces, and its fields."""
    text: Table = field(default_factory=dict)
    """The fields of the engine's `TextConfig`."""
    schedule: Table = field(default_factory=dict)
    """The fields of the engine's `Schedule`: how the model samples by default."""
