"""`Cue`: a direction whose goals depend on the take, such as where to look or what to carry."""

from abc import ABC, abstractmethod
from dataclasses import Field, replace
from typing import Any, ClassVar, Self


class Cue(ABC):
    """Unlike a pin, it becomes goals only once the model has made a take. See `directing/acting/`."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    frame: int
    until: int | None

    @property
    @abstractmethod
    def last(self) -> int:
        """The last frame that the clip must have for it."""

    @property
    @abstractmethod
    def label(self) -> str:
        """What it is called in messages."""

    def delayed(self, frames: int) -> Self:
        return replace(
            self, frame=self.frame + frames, until=None if self.until is None else self.until + frames
        )
