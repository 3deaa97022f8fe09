"""One run of the engine: launch it, learn its port from its log, connect and give the secret."""

import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import EngineError
from .bundle import protocol
from .child import Child
from .connection import Connection
from .environment import Python

_VARIABLES = {
    # Otherwise glibc hands arrays back to the system, and every request pays for thousands of page faults.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    # Only set-up may use the internet. A model's file must not be able to.
    "HF_HUB_OFFLINE": "1",
}

_EXIT_SECONDS = 0.5
"""A dying process closes its socket a moment before its exit code can be had."""


class EngineProcess:
    def __init__(self, python: Python, device: str) -> None:
        self.python = python
        self.device = device
        self.secret = secrets.token_hex()
        self.connection: Connection | None = None
        self.welcomed = False
        self._folder = tempfile.TemporaryDirectory(prefix="motionwright-", ignore_cleanup_errors=True)
        self.child = Child(
            python.command("motionwright.server", device),
            Path(self._folder.name, "engine.log"),
            {protocol.SECRET_VARIABLE: self.secret, **_VARIABLES},
        )

    def _connect(self) -> None:
        """Does nothing while the engine is still starting."""
        if port := re.search(re.escape(protocol.LISTENING) + r"(\d+)\s", self.child.output()):
            self.connection = Connection(int(port[1]))
            self.connection.send(protocol.pieces({"secret": self.secret}))
        elif not self.child.running:
            raise EngineError(
                f"The engine could not start ({self.child.last_words()}). "
                "Set it up again in the add-on's preferences."
            )

    def messages(self) -> Iterator[protocol.Message]:
        """What has arrived. Raises `EngineError` when this process is of no more use."""
        try:
            if not self.connection:
                self._connect()
            if not self.connection:
                return
            for message in self.connection.exchange():
                if "error" in message and "id" not in message:
                    raise EngineError(message["error"])
                self.welcomed = True
                yield message
        except (OSError, protocol.ProtocolError) as error:
            with suppress(subprocess.TimeoutExpired):
                self.child.process.wait(_EXIT_SECONDS)
            print(self.child.output())
            cause = (
                f"with a crash ({self.child.last_words()})" if self.child.crashed else "perhaps out of memory"
            )
            raise EngineError(
                f"The engine stopped unexpectedly, {cause}. Try again: it restarts by itself."
            ) from error

    def wait(self, seconds: float) -> None:
        """Sleep until there may be a message. For scripts only."""
        if self.connection:
            self.connection.wait(seconds)
        else:
            time.sleep(seconds)

    def stop(self) -> None:
        if self.connection:
            self.connection.close()
        self.child.close()
        self._folder.cleanup()
