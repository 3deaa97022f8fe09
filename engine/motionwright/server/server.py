"""The engine behind a loopback socket. Jobs run one at a time, in order, on the main thread."""

import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from ..engine import Engine
from ..errors import Cancelled, InputError, MotionwrightError
from ..threads import one_blas_thread
from ..wire.protocol import HOST, LISTENING, ProtocolError
from .jobs import find_job
from .session import Session, Task

_PROGRESS_SECONDS = 0.05
"""Progress is sent no more often than a bar can show it."""

_ACCEPT_AGAIN_SECONDS = 0.1
"""The pause after a connection could not be accepted, so that the failure does not spin."""

_INTERRUPT_SECONDS = 1
"""Windows delivers Ctrl+C only between waits, so no wait is longer."""

_OUT_OF_MEMORY = "The computer ran out of memory. Close other programs, or work on fewer frames at a time."


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Port {port} is busy or not allowed: {error.strerror}. Choose another, or 0 for any free port."
        ) from error


def _accept(listener: socket.socket, secret: str, submit: Callable[[Task], None]) -> None:
    while True:
        try:
            connection, _ = listener.accept()
            Session(connection, secret, submit)
        except OSError:  # The client has gone, or we are out of sockets until idle ones time out.
            time.sleep(_ACCEPT_AGAIN_SECONDS)


def _run(engine: Engine, task: Task) -> None:
    """Do the task and answer it, with its reply or with why it failed."""
    session = task.session
    reported_at = 0.0

    def progress(done: float) -> None:
        nonlocal reported_at
        if not session.wants(task):
            raise Cancelled("Cancelled.")
        if time.monotonic() - reported_at > _PROGRESS_SECONDS:
            reported_at = time.monotonic()
            session.send({"id": task.id, "progress": float(done)})

    try:
        with one_blas_thread():
            reply = find_job(task.job).run(engine, task.request, progress)
        session.finish(task, {"reply": reply})
    except (MotionwrightError, ProtocolError, OSError) as error:
        session.finish(task, {"error": str(error)})
    except MemoryError:
        session.finish(task, {"error": _OUT_OF_MEMORY})
    except Exception as error:  # noqa: BLE001  One bad job must not take the warm engine with it.
        fault = f"The engine failed unexpectedly ({type(error).__name__}: {error}). Please report this."
        session.finish(task, {"error": fault, "traceback": traceback.format_exc()})


def exit_with_parent() -> None:
    """Exit, even in the middle of a job, when the process that holds our standard input open is gone."""
    # On Windows a read pending on standard input stalls the loading of libraries, so read from a copy.
    standard_input = sys.stdin.fileno()
    pipe_from_parent = os.dup(standard_input)
    os.dup2(os.open(os.devnull, os.O_RDONLY), standard_input)

    def watch() -> None:
        with suppress(OSError):
            os.read(pipe_from_parent, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def serve(secret: str, port: int = 0, device: str = "auto") -> None:
    """Runs until the process is interrupted."""
    engine = Engine(device)
    tasks = SimpleQueue[Task]()
    listener = _listen(port)
    threading.Thread(target=_accept, args=(listener, secret, tasks.put), daemon=True).start()
    _, bound_port = listener.getsockname()
    print(f"{LISTENING}{bound_port}", flush=True)
    while True:
        with suppress(Empty):
            task = tasks.get(timeout=_INTERRUPT_SECONDS)
            if task.session.begin(task):
                _run(engine, task)
            del task  # Its request may be hundreds of megabytes, and the next may be hours away.
