"""The engine's end of the hidden Blender, which opens characters and saves them as FBX, glTF and .blend.

It starts on first use and leaves when it has been idle for a while. Being another process, it cannot leave
anything in the user's scene, and a file that crashes it harms nothing.
"""

import atexit
import contextlib
import os
import queue
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ..errors import InputError
from ..wire import protocol
from ..wire.job import Job, ReplyT, RequestT

VARIABLE = "MOTIONWRIGHT_BLENDER"

SCRIPT = Path(__file__).resolve().parents[2] / "motionwright_blender/hidden_blender/__main__.py"
"""Its package lies beside the engine's in the wheel, in the add-on's zip and in a checkout."""

_IDLE_SECONDS = 20.0
"""Long enough to last from one take of a batch to the next."""

_PATIENCE_SECONDS = 600
"""An export of a heavy character takes a minute or two."""

_POLL_SECONDS = 0.1
"""How soon a cancelled job notices."""

_LAST_WORDS = 200
"""How many characters of a dead Blender's output an error repeats."""


@dataclass(frozen=True)
class HiddenBlender:
    program: str | None = None
    """Blender, or a Python that has the `bpy` module. With none, it is looked for."""
    while_waiting: Callable[[], None] = lambda: None
    """Called often while Blender works. It cancels the task by raising."""

    def ask(self, task: Job[RequestT, ReplyT], request: RequestT) -> ReplyT:
        message = {"task": task.name, "request": request}
        answer = _KEPT.exchange(_command(self.program or _find_program()), message, self.while_waiting)
        if "error" in answer:
            raise InputError(answer["error"])
        return task.checked_reply(answer["reply"])


def _find_program() -> str:
    if named := os.environ.get(VARIABLE):
        program = shutil.which(named)
        if not program:
            raise InputError(f"{VARIABLE} names {named}, which is not a program.")
        return str(Path(program).absolute())
    if find_spec("bpy"):
        return sys.executable
    # Not `shutil.which`, which on Windows would take a "blender.bat" that came with the user's files.
    name = "blender.exe" if os.name == "nt" else "blender"
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and (folder / name).is_file():
            return str(folder / name)
    raise InputError(
        f"FBX, glTF and .blend characters need Blender. Put it on the PATH, name it in {VARIABLE}, "
        "or install the bpy module."
    )


def _command(program: str) -> list[str]:
    if Path(program).name.lower().startswith("python"):
        return [program, "-P", "-X", "utf8", str(SCRIPT)]
    return [program, "--background", "--factory-startup", "--disable-autoexec", "--python", str(SCRIPT)]


class _Process:
    """A running Blender. Its working folder is its own and holds only the message, so nothing there can run."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self._folder = tempfile.TemporaryDirectory(prefix="motionwright-", ignore_cleanup_errors=True)
        self._message_file = Path(self._folder.name, "message")
        # Importers print names from the file, so the word is one that no file can hold.
        self._answered = secrets.token_hex(16)
        self._process = subprocess.Popen(
            [*command, "--", str(self._message_file), self._answered],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._folder.name,
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._events: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def _listen(self) -> None:
        """Queues None for each answer, and Blender's last line of output when it ends."""
        assert self._process.stdout
        last_line = ""
        with self._process.stdout as output:
            for line in (line.decode("utf-8", "replace").strip() for line in output):
                if self._answered in line:
                    self._events.put(None)
                elif line:
                    last_line = line
        self._events.put(last_line)

    def exchange(self, message: protocol.Message, while_waiting: Callable[[], None]) -> protocol.Message:
        assert self._process.stdin
        self._message_file.write_bytes(protocol.encode(message))
        with contextlib.suppress(OSError):  # If it has died, its last line says more than a broken pipe does.
            self._process.stdin.write(b"\n")
            self._process.stdin.flush()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                last_line = self._events.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                while_waiting()
                continue
            if last_line is not None:
                raise InputError(f"Blender stopped ({last_line[-_LAST_WORDS:]}).")
            answer = protocol.decode(self._message_file.read_bytes())
            self._message_file.unlink()  # If the engine is killed, only an empty folder stays behind.
            return answer
        raise InputError(f"Blender did not finish within {_PATIENCE_SECONDS} seconds.")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):  # A line may still be in its buffer.
            self._process.stdin.close()
        self._folder.cleanup()


class _KeptProcess:
    """At most one Blender, which is kept between tasks because it takes a second to start."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._idle_timer: threading.Timer | None = None
        self._lock = threading.RLock()

    def exchange(
        self, command: list[str], message: protocol.Message, while_waiting: Callable[[], None]
    ) -> protocol.Message:
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            if self._process and (self._process.command != command or not self._process.is_running):
                self.close()
            try:
                self._process = self._process or _Process(command)
                answer = self._process.exchange(message, while_waiting)
            except BaseException:
                self.close()
                raise
            self._idle_timer = threading.Timer(_IDLE_SECONDS, self.close)
            self._idle_timer.daemon = True
            self._idle_timer.start()
        return answer

    def close(self) -> None:
        with self._lock:
            if self._process:
                self._process.close()
            self._process = None


_KEPT = _KeptProcess()
atexit.register(_KEPT.close)
