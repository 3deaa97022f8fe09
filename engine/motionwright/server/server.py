"""The engine behind a loopback socket. Jobs run one at a time, in order, on the main thread."""

import os
import socket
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

PROGRESS_SECONDS = 0.05


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Port {port} is busy or not allowed ({os.strerror(error.errno or 0)}). "
            "Choose another, or 0 for any free port."
        ) from error


def _accept(listener: socket.socket, secret: str, submit: Callable[[Task], None]) -> None:
    while True:
        try:
            Session(listener.accept()[0], secret, submit)
        except OSError:  # The client has gone, or we are out of sockets until idle ones time out.
            time.sleep(0.1)


def _run(engine: Engine, task: Task) -> None:
    session, reported = task.session, 0.0

    def progress(done: float) -> None:
        nonlocal reported
        if not session.wants(task):
            raise Cancelled("Cancelled.")
        if time.monotonic() - reported > PROGRESS_SECONDS:
            reported = time.monotonic()
            session.send({"id": task.id, "progress": float(done)})

    try:
        with one_blas_thread():
            reply = find_job(task.job)(engine, task.request, progress)
        session.finish(task, {"reply": reply})
    except (MotionwrightError, ProtocolError, OSError) as error:
        session.finish(task, {"error": str(error)})
    except Exception as error:  # noqa: BLE001  One bad job must not take the warm engine with it.
        fault = f"The engine failed unexpectedly ({type(error).__name__}: {error}). Please report this."
        session.finish(task, {"error": fault, "traceback": traceback.format_exc()})


def exit_with_parent() -> None:
    """Exit, even in the middle of a job, when the process that holds our standard input open is gone."""
    # On Windows a read pending on standard input stalls the loading of libraries, so read from a copy.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        with suppress(OSError):
            os.read(lifeline, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def serve(secret: str, port: int = 0, device: str = "auto") -> None:
    """Runs until the process is interrupted."""
    engine, tasks = Engine(device), SimpleQueue[Task]()
    listener = _listen(port)
    threading.Thread(target=_accept, args=(listener, secret, tasks.put), daemon=True).start()
    print(f"{LISTENING}{listener.getsockname()[1]}", flush=True)
    while True:
        with suppress(Empty):  # Windows delivers Ctrl+C only between waits.
            task = tasks.get(timeout=1)
            if task.session.begin(task):
                _run(engine, task)
            del task
