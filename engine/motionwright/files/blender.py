"""A hidden Blender that opens and saves the files only it can: FBX, glTF and .blend.

It runs the add-on's `batch/converter.py`, starts on first use and leaves when it has been idle for a while. Being
another process, it cannot leave anything in the user's scene, and a file that crashes it harms nothing.
"""

import atexit
import contextlib
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from ..errors import InputError, MotionwrightError
from ..wire import protocol
from ..wire.protocol import Message

VARIABLE = "MOTIONWRIGHT_BLENDER"
_ANSWERED, _IDLE_SECONDS, _PATIENCE_SECONDS = b"Motionwright has answered", 20.0, 600


def _converter() -> Path:
    """In a checkout, in the add-on's zip, or where the wheel puts it."""
    above = Path(__file__).resolve().parents
    for addon in (above[3] / "blender_addon", above[2] / "motionwright_blender", above[3].parent):
        if (script := addon / "batch" / "converter.py").is_file():
            return script
    raise MotionwrightError("The add-on's files are missing from this installation. Install it again.")


def _command(program: str | None) -> list[str]:
    """`program` is Blender, or a Python that has the `bpy` module."""
    program = (
        program
        or os.environ.get(VARIABLE)
        or (sys.executable if find_spec("bpy") else shutil.which("blender"))
    )
    if not program:
        raise InputError(
            f"FBX, glTF and .blend files need Blender. Put it on the PATH, name it in {VARIABLE}, "
            "or install the bpy module."
        )
    is_python = Path(program).name.lower().startswith("python")
    flags = ["-P"] if is_python else ["--background", "--factory-startup", "--disable-autoexec", "--python"]
    return [program, *flags, str(_converter()), "--", protocol.__file__]


class _Child:
    def __init__(self, command: list[str]) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._events: queue.Queue[bytes | None] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """None for each answer, and the last words when it ends."""
        assert self._process.stdout
        last = b""
        with self._process.stdout as output:
            for line in output:
                last = line.strip() or last
                if _ANSWERED in line:
                    self._events.put(None)
        self._events.put(last)

    def ask(self, request: Message, waiting: Callable[[], None]) -> Message:
        assert self._process.stdin
        with tempfile.TemporaryDirectory(prefix="motionwright-") as folder:
            letter = Path(folder, "message")
            letter.write_bytes(protocol.encode(request))
            self._process.stdin.write(os.fsencode(letter) + b"\n")
            self._process.stdin.flush()
            for _ in range(_PATIENCE_SECONDS * 10):
                try:
                    last_words = self._events.get(timeout=0.1)
                except queue.Empty:
                    waiting()
                    continue
                if last_words is not None:
                    raise InputError(f"Blender stopped ({last_words.decode(errors='replace')[-200:]}).")
                return protocol.decode(letter.read_bytes())
        raise InputError(f"Blender did not finish within {_PATIENCE_SECONDS} seconds.")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):  # a request may still be in its buffer
            self._process.stdin.close()


class Blender:
    def __init__(self) -> None:
        self.program: str | None = None
        self.waiting: Callable[[], None] = lambda: None
        """Called while Blender works. It cancels by raising."""
        self._child: _Child | None = None
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()
        atexit.register(self.close)

    def ask(self, task: str, path: Path, **arguments: object) -> Message:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            try:
                self._child = self._child or _Child(_command(self.program))
                reply = self._child.ask(
                    {"task": task, "path": str(path.absolute()), **arguments}, self.waiting
                )
            except BaseException:
                self.close()
                raise
            self._timer = threading.Timer(_IDLE_SECONDS, self.close)
            self._timer.daemon = True
            self._timer.start()
        if "error" in reply:
            raise InputError(reply["error"] if "copy" in arguments else f"{path.name}: {reply['error']}")
        return reply

    def close(self) -> None:
        with self._lock:
            if self._child:
                self._child.close()
            self._child = None


blender = Blender()
