"""A child process that writes to a log file, opens no console window and never makes Blender wait."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import EngineError


class Child:
    def __init__(
        self, command: Sequence[str | Path], log: Path, variables: Mapping[str, str] | None = None
    ) -> None:
        """Its standard input stays open for as long as Blender lives."""
        # Blender's own Python settings would point another interpreter at Blender's libraries.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment |= {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", **(variables or {})}
        self.log = log
        with log.open("ab") as output:
            self._start = output.tell()
            try:
                self.process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    env=environment,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise EngineError(f"{command[0]} could not be run ({error.strerror}).") from error

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def output(self) -> str:
        with self.log.open("rb") as file:
            file.seek(self._start)
            return file.read().decode(errors="replace")

    def last_words(self) -> str:
        return self.output().strip().rpartition("\n")[2].strip()

    def close(self) -> None:
        with self.process:
            self.process.kill()
