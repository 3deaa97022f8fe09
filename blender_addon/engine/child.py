"""A child process that writes to a log file, opens no console window and never makes Blender wait."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import EngineError

_FIRST_WINDOWS_FAULT = 0xC0000000
"""From this exit code up, Windows itself ended the program."""

_FAULT_SIGNALS = ("SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGSEGV", "SIGTRAP")
"""A program dies of these by its own fault. Other signals are sent to it."""


class Child:
    def __init__(
        self, command: Sequence[str | Path], log: Path, variables: Mapping[str, str] | None = None
    ) -> None:
        """Its output is added to `log`. Its standard input stays open for as long as Blender lives."""
        # Blender's own Python settings would point another interpreter at Blender's libraries.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment = {**inherited, "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", **(variables or {})}
        self.log = log
        with log.open("ab") as output:
            self._start = output.tell()
            try:
                self.process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    # Blender's working folder may hold anyone's files, and Windows looks for libraries there.
                    cwd=Path(sys.executable).parent,
                    env=environment,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise EngineError(f"{command[0]} could not be run ({error.strerror}).") from error

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    @property
    def crashed(self) -> bool:
        """Whether a fault in its machine code has ended it."""
        code = self.process.poll() or 0
        fault_signals = [getattr(signal, name) for name in _FAULT_SIGNALS if hasattr(signal, name)]
        return code >= _FIRST_WINDOWS_FAULT or -code in fault_signals

    def output(self) -> str:
        """All that it has printed."""
        with self.log.open("rb") as file:
            file.seek(self._start)
            return file.read().decode(errors="replace")

    def last_words(self) -> str:
        """Why it ended: its last line, or if it crashed or printed nothing, its exit code."""
        last_line = self.output().strip().rpartition("\n")[2].strip()
        if last_line and not self.crashed:
            return last_line
        code = self.process.wait()
        if code < 0:
            return f"ended by a signal: {signal.strsignal(-code)}"
        return f"exit code 0x{code:X}" if code >= _FIRST_WINDOWS_FAULT else f"exit code {code}"

    def close(self) -> None:
        """Kill it, and wait until it has gone."""
        with self.process:
            self.process.kill()
