"""One run of the engine: launch it, learn its port from its log, connect and give the secret."""

import re
import secrets
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ..errors import EngineError
from ..messages import Message
from .bundle import protocol
from .child import Child
from .connection import Connection
from .environment import Python

_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
"""Otherwise glibc hands arrays back to the system, and every request pays for thousands of page faults."""


class EngineProcess:
    def __init__(self, python: Python, device: str) -> None:
        self.secret = secrets.token_hex()
        self._folder = tempfile.TemporaryDirectory(prefix="motionwright-", ignore_cleanup_errors=True)
        self.child = Child(
            python.command("motionwright.server", device),
            Path(self._folder.name, "engine.log"),
            {protocol.SECRET_VARIABLE: self.secret, **_KEEP_FREED_MEMORY},
        )
        self.connection: Connection | None = None
        self.welcomed = False

    def _connect(self) -> None:
        if found := re.search(re.escape(protocol.LISTENING) + r"(\d+)\s", self.child.output()):
            self.connection = Connection(int(found[1]))
            self.connection.send(protocol.pieces({"secret": self.secret}))
        elif not self.child.running:
            raise EngineError(
                f"The engine could not start ({self.child.last_words() or 'it was killed'}). "
                "Set it up again in the add-on's preferences."
            )

    def messages(self) -> Iterator[Message]:
        """What has arrived. Raises `EngineError` when this process is of no more use."""
        try:
            if not self.connection:
                self._connect()
            for message in self.connection.exchange() if self.connection else ():
                if "error" in message and "id" not in message:
                    raise EngineError(message["error"])
                self.welcomed = True
                yield message
        except (OSError, protocol.ProtocolError) as error:
            print(self.child.output())
            raise EngineError(
                "The engine stopped unexpectedly, perhaps out of memory. Try again: it restarts by itself."
            ) from error

    def wait(self, seconds: float) -> None:
        if self.connection:
            self.connection.wait(seconds)
        else:
            time.sleep(seconds)

    def stop(self) -> None:
        if self.connection:
            self.connection.close()
        self.child.close()
        self._folder.cleanup()
