"""Reading the text files that users write."""

from pathlib import Path

from motionwright.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as that.") from error
