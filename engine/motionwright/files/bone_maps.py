"""Bone map presets, as the sidebar saves them."""

import json
from pathlib import Path
from typing import Literal

import pydantic

from ..errors import InputError


class _Preset(pydantic.BaseModel):
    format: Literal[1]
    bones: dict[str, str]


def read_bone_map(path: Path) -> dict[str, str]:
    try:
        return _Preset.model_validate(json.loads(path.read_bytes())).bones
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{key}: " for key in first["loc"])
        raise InputError(f"{path.name} is not a bone map of this release ({where}{first['msg']}).") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a bone map ({error}).") from None
