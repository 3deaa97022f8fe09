"""A stage of set-up: a child process whose progress is shown, and whose failure is explained from its log."""

import math
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from ...errors import UserError
from .. import storage
from ..child import Child
from .preflight import runtime_advice

ResultT = TypeVar("ResultT")

Stage = Generator[float | str | None, None, ResultT]
"""A part of a job that sends the engine no request."""

Report = Callable[[], Sequence[float | str]]
"""Returns the share done, and perhaps a new label."""

_REPORT_SECONDS = 0.25
"""Measuring progress reads the disk, so it is not done at every tick."""

_TELLING_CHARACTERS = 4000
"""The end of a log that says why it ended. Trouble before that was overcome."""

_QUOTED_CHARACTERS = 300
"""As much of a log's line as fits in the sidebar."""

_CAUSES = (
    (
        ("No space left", "Errno 28", "WinError 112", "quota exceeded", "File too large"),
        "The disk is full. Free some space for {home} and set up again.",
    ),
    (
        ("proxy-connection-failed", "ProxyError"),
        "The proxy did not let the download through. Check its settings, or use a folder of wheels.",
    ),
    (
        ("ssl-verification-failed", "CERTIFICATE_VERIFY_FAILED", "confirming the ssl certificate"),
        "The download site's certificate is not trusted. Check the computer's clock; behind a proxy that "
        "inspects traffic, add its certificate to the system's.",
    ),
    (
        ("DO NOT MATCH THE HASHES",),
        "A download arrived damaged. Set up again to fetch that file anew.",
    ),
    (
        ("WinError 4551", "Application Control policy", "failed to map segment"),
        "This computer does not allow programs to run from {home}. Ask its administrator for a folder where "
        "they may, and name that in the environment variable MOTIONWRIGHT_HOME.",
    ),
    (
        ("WinError 1455", "MemoryError", "Cannot allocate memory"),
        "The computer is out of memory. Close other programs and set up again.",
    ),
    (
        ("0xC0000135", "WinError 126", "WinError 998", "WinError 1114", "DLL load failed"),
        "Windows could not load a library. {runtime_advice}",
    ),
    (
        ("Errno 13", "WinError 5]", "WinError 32]"),
        "A file under {home} could not be written. Check that it is yours and no virus scanner holds it.",
    ),
)
"""Signs in a log, and what the user should do. The first that matches counts."""


class StageError(UserError):
    def __init__(self, child: Child, advice: str) -> None:
        """`advice` is for a failure whose log shows no known cause."""
        output = child.output()
        faults = [" ".join(line.split()[1:]) for line in output.splitlines() if line.startswith("WRONG ")]
        reason = faults[0] if faults else child.last_words()  # The first that `motionwright doctor` found.
        evidence = output[-_TELLING_CHARACTERS:] + reason
        for signs, known_advice in _CAUSES:
            if any(sign in evidence for sign in signs):
                advice = known_advice.format(
                    home=storage.home(), runtime_advice=runtime_advice(storage.architecture())
                )
                break
        super().__init__(f"{advice} The log says: {reason[:_QUOTED_CHARACTERS]}")


def run_stage(
    command: Sequence[str | Path], advice: str, report: Report, variables: Mapping[str, str] | None = None
) -> Stage[str]:
    """What the command printed. Raises `StageError` if it fails, and kills it if the job is cancelled."""
    with closing(Child(command, storage.log_file(), variables)) as child:
        reported_at = -math.inf
        while child.running:
            if time.monotonic() - reported_at > _REPORT_SECONDS:
                reported_at = time.monotonic()
                yield from report()
            yield None
        if child.process.returncode:
            raise StageError(child, advice)
        return child.output()


def no_report() -> Sequence[float | str]:
    return []


def estimated(start: float, end: float, usual_seconds: float) -> Report:
    """A report for a stage that gives no measure of its progress. It nears `end` and never reaches it."""
    began = time.monotonic()

    def report() -> Sequence[float | str]:
        share_left = math.exp(-2 * (time.monotonic() - began) / usual_seconds)
        return [end - (end - start) * share_left]

    return report
