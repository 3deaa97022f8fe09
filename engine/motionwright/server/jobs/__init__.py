"""What the server can be asked to do. The job "rigs.retarget" is `JOBS["retarget"]` in the module `rigs`."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, cast

from ...errors import InputError
from ...progress import Progress
from ...wire import job as declarations
from ...wire.job import ReplyT, RequestT
from ...wire.protocol import Message

if TYPE_CHECKING:
    from ...engine import Engine

Job = Callable[["Engine", Message, Progress], Message]

MODULES = tuple(module.name for module in pkgutil.iter_modules(__path__))


def served(
    declared: declarations.Job[RequestT, ReplyT], handler: Callable[["Engine", RequestT, Progress], ReplyT]
) -> dict[str, Job]:
    """An entry for a module's `JOBS`. The handler is given only requests that are as declared."""

    def job(engine: "Engine", request: Message, progress: Progress) -> Message:
        return cast(Message, handler(engine, declared.checked_request(request), progress))

    return {declared.name.partition(".")[2]: job}


def find_job(address: str) -> Job:
    """Imports the job's module on first use, so a job that needs no network never waits for torch."""
    module, _, name = address.partition(".")
    jobs = import_module(f".{module}", __name__).JOBS if module in MODULES else {}
    if name not in jobs:
        raise InputError(f"There is no job called {address[:80]!r}.")
    return jobs[name]
