"""What every FBX file is made of: named records, each with some values and more records inside."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(eq=False)
class Record:
    name: str
    values: list[Any] = field(default_factory=list)
    """Numbers, text, bytes and arrays."""
    children: list["Record"] = field(default_factory=list)

    def all(self, name: str) -> list["Record"]:
        return [child for child in self.children if child.name == name]

    def __getitem__(self, name: str) -> "Record":
        """The first child of this name, or an empty record."""
        return next((child for child in self.children if child.name == name), Record(name))

    def value(self, default: Any = None) -> Any:
        return self.values[0] if self.values else default

    def array(self) -> np.ndarray:
        """Its numbers, which FBX 7 stores as one array and FBX 6 as many values."""
        if self.values and isinstance(self.values[0], np.ndarray):
            return self.values[0]
        return np.array(self.values, float)


def decoded(text: bytes) -> str:
    """Names that are not UTF-8 are escaped, so that they stay distinct."""
    return text.decode("utf-8", "backslashreplace")
