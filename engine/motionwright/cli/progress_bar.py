"""A progress bar on standard error, shown only in a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

import rich.console
import rich.markup
import rich.progress

from ..progress import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A callback that moves a bar with this label, for as long as the block runs."""
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(rich.markup.escape(label), total=1)
        yield lambda done: bar.update(task, completed=done)
