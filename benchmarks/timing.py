"""What a speed benchmark is, and how it is timed."""

import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil
from rich.table import Table


@dataclass(frozen=True)
class Case:
    name: str
    interface: str
    """Python, command line or Blender."""
    run: Callable[[], object]
    against: str = ""
    """The name of an earlier case of the same run; the table gives the ratio of the two."""
    repeats: int = 5
    warm_up: bool = True


@dataclass(frozen=True)
class Timing:
    case: Case
    seconds: float
    """The median."""
    peak_bytes: int
    """Resident, of this process and its children together."""


def run_command(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "motionwright", *arguments], check=True, capture_output=True)


def _resident() -> int:
    me = psutil.Process()
    total = 0
    for process in (me, *me.children(recursive=True)):
        try:
            total += process.memory_info().rss
        except psutil.Error:
            continue
    return total


def _peak_during(run: Callable[[], object]) -> tuple[int, float]:
    peak, done = _resident(), threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.1):
            peak = max(peak, _resident())

    threading.Thread(target=watch, daemon=True).start()
    try:
        seconds = _seconds(run)
    finally:
        done.set()
    return max(peak, _resident()), seconds


def _seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def measure(case: Case) -> Timing:
    """Memory is watched during the first run, which counts as a timing only if there is no warm-up."""
    peak, first = _peak_during(case.run)
    times = [] if case.warm_up else [first]
    times += [_seconds(case.run) for _ in range(case.repeats - len(times))]
    return Timing(case, statistics.median(times), peak)


def timings(cases: Iterable[Case]) -> Table:
    """Each case is timed before the next is asked for, so a generator may set up and tear down around it."""
    table, seconds = Table("Case", "Interface", "Seconds", "Peak MB", "Ratio", box=None), {}
    for timing in map(measure, cases):
        case, ratio = timing.case, ""
        seconds[case.name] = timing.seconds
        if case.against:
            share = timing.seconds / seconds[case.against]
            ratio = f"{share:.2f} times the time of" if share >= 0.5 else f"{1 / share:.1f} times as fast as"
            ratio += f" '{case.against}'"
        table.add_row(case.name, case.interface, f"{timing.seconds:.3f}", f"{timing.peak_bytes >> 20}", ratio)
    return table
