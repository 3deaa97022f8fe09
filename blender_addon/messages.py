"""What travels to and from the engine: JSON's types, with numpy arrays anywhere inside."""

from typing import Any

Message = dict[str, Any]
