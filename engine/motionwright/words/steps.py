"""`Step`: one action of a plan, with all that its words say about it."""

from dataclasses import KW_ONLY, dataclass
from math import isfinite
from numbers import Integral, Real
from typing import Literal, Self, TypeVar

from ..errors import InputError

MAX_SECONDS = 3600
MAX_PROMPT_CHARACTERS = 100_000

MAX_COUNT = 1000
"""Of repeats or footsteps. More repeats would hardly fit the longest shot."""
MAX_DEGREES = 36_000
"""A hundred whole turns."""

Hand = Literal["left", "right", "both"]


@dataclass(frozen=True)
class Held:
    """A thing that is in the hands at some time in a step."""

    thing: str
    hand: Hand
    taken: bool = False
    """Whether the step starts without it, and picks it up."""
    released: bool = False
    """Whether the step puts it down or throws it."""
    carried: bool = False
    """Whether the step is about something else, so that the arm only keeps hold of it."""


@dataclass(frozen=True)
class Layer:
    """An action of the upper body that is laid over a step's own."""

    prompt: str
    parts: tuple[str, ...] = ()
    """The body parts that it takes over. With none, it takes those that it moves."""
    count: int | None = None


def check_seconds(seconds: object) -> None:
    if not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_SECONDS:
        raise InputError(f"The length must be more than 0 and at most {MAX_SECONDS} seconds, not {seconds}.")


def _check_positive(value: object, what: str) -> None:
    if value is not None and not (isinstance(value, Real) and isfinite(value) and float(value) > 0):
        raise InputError(f"{what} must be a number above 0, not {value!r}.")


def _check_angle(value: object, what: str) -> None:
    if value is not None and not (isinstance(value, Real) and abs(float(value)) <= MAX_DEGREES):
        raise InputError(f"{what} must be at most {MAX_DEGREES} degrees either way, not {value!r}.")


def _check_count(value: object, what: str) -> None:
    if value is not None and not (isinstance(value, Integral) and 1 <= int(value) <= MAX_COUNT):
        raise InputError(f"{what} must be a whole number from 1 to {MAX_COUNT}, not {value!r}.")


@dataclass(frozen=True)
class Step:
    prompt: str
    seconds: float | None = None
    """Left out, it follows from the distance or the count, or is a share of the shot's length, or is the usual."""
    _: KW_ONLY
    metres: float | None = None
    speed: float | None = None
    """In metres a second."""
    pace: float | None = None
    """The speed as a multiple of the gait's own, for "a little faster"."""
    footsteps: int | None = None
    bearing: float | None = None
    """The way that it travels, in degrees to the left of the way that it faces. None if it is no gait."""
    degrees: float | None = None
    """How far it turns to the left."""
    count: int | None = None
    layers: tuple[Layer, ...] = ()
    held: tuple[Held, ...] = ()
    notes: tuple[str, ...] = ()
    """Which of the typed words were changed or not used."""
    stature: float = 1.0
    """The scene's metres to one of the metres above, once they have been fitted to a character."""
    reading: str | None = None
    """The prompt as the parser left it. A prompt that differs from this is read again."""

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str) or len(self.prompt) > MAX_PROMPT_CHARACTERS:
            raise InputError(f"A prompt must be text of at most {MAX_PROMPT_CHARACTERS} characters.")
        if self.seconds is not None:
            check_seconds(self.seconds)
        _check_positive(self.metres, "A distance")
        _check_positive(self.speed, "A speed")
        _check_positive(self.stature, "A stature")
        _check_positive(self.pace, "A pace")
        _check_angle(self.bearing, "A bearing")
        _check_angle(self.degrees, "A turn")
        _check_count(self.footsteps, "A number of steps")
        for count in (self.count, *(layer.count for layer in self.layers)):
            _check_count(count, "A count")

    @classmethod
    def literal(cls, prompt: str, seconds: float | None = None) -> Self:
        """A step whose prompt goes to the model exactly as it is."""
        return cls(prompt, seconds, reading=prompt)

    @property
    def is_read(self) -> bool:
        return self.reading == self.prompt

    @property
    def description(self) -> str:
        """The prompt and the actions that are laid over it, as one text."""
        return " while ".join([self.prompt, *(layer.prompt for layer in self.layers if not layer.parts)])


StepT = TypeVar("StepT", bound=Step)
