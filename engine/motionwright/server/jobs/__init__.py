"""What the server can be asked to do. The job "rigs.retarget" is among the `JOBS` of the module `rigs`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic

from ...engine import Engine
from ...errors import InputError
from ...progress import Progress
from ...wire.job import Job, ReplyT, RequestT

MODULES = tuple(module.name for module in pkgutil.iter_modules(__path__))

_QUOTED_CHARACTERS = 80
"""How much of an unknown name an error repeats."""


@dataclass(frozen=True)
class ServedJob(Generic[RequestT, ReplyT]):
    declared: Job[RequestT, ReplyT]
    handler: Callable[[Engine, RequestT, Progress], ReplyT]

    def run(self, engine: Engine, request: object, progress: Progress) -> ReplyT:
        """The handler's reply. It is given only requests that are as declared."""
        return self.handler(engine, self.declared.checked_request(request), progress)


def served(
    declared: Job[RequestT, ReplyT], handler: Callable[[Engine, RequestT, Progress], ReplyT]
) -> dict[str, ServedJob[Any, Any]]:
    """An entry for a module's `JOBS`. Join several with `|`."""
    return {declared.name: ServedJob(declared, handler)}


def find_job(name: str) -> ServedJob[Any, Any]:
    """The job of this name. Its module is imported on first use, so that only jobs that need torch wait for it."""
    module, _, _ = name.partition(".")
    jobs = import_module(f".{module}", __name__).JOBS if module in MODULES else {}
    if name not in jobs:
        raise InputError(f"There is no job called {name[:_QUOTED_CHARACTERS]!r}.")
    return jobs[name]
