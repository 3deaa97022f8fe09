"""One run of `motionwright batch`: where each result goes, and what is said about it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import typer

from ..body.motion import Motion
from ..errors import InputError, MotionwrightError
from ..files.targets import Output, Target
from ..rigs.character import Character
from ..saving import check_free
from ..wire.files import UniqueStems
from ..wire.source_files import SourceFiles


@dataclass
class BatchRun:
    folders: list[tuple[Target, Path]]
    """Each rig, and the folder for its results."""
    output: Output
    sources: SourceFiles
    failures: int = 0
    _stems: UniqueStems = field(default_factory=UniqueStems)
    _said: set[str] = field(default_factory=set)

    @contextmanager
    def attempt(self, subject: str) -> Iterator[None]:
        """A failure in the block is reported and counted, and the run goes on."""
        try:
            yield
        except (MotionwrightError, OSError) as error:
            self.failures += 1
            message = str(error) if subject in str(error) else f"{subject}: {error}"
            typer.echo(f"Failed: {message}", err=True)

    def save(self, name: str, subject: str, motion_for: Callable[[Character | None], Motion]) -> None:
        """Writes one take on every rig. `subject` is what the user knows it by."""
        file_name = self._stems.claim(name) + self.output.suffix
        for target, folder in self.folders:
            on_rig = f"{subject} on {folder.name}" if len(self.folders) > 1 else subject
            with self.attempt(on_rig):
                path = folder / file_name
                if objection := self.sources.objection_to(path):
                    raise InputError(objection)
                check_free(path, self.output.overwrite)
                motion = motion_for(target.character)
                rig_notes = target.save(motion, path, self.output)
                typer.echo(path)
                self._warn([*(f"{on_rig}: {note}" for note in motion.notes), *rig_notes])

    def _warn(self, notes: list[str]) -> None:
        """A note about a rig comes with each of its takes, and is said once."""
        for note in notes:
            if note not in self._said:
                self._said.add(note)
                typer.echo(f"Warning: {note}", err=True)


def folders_for(rigs: list[Path], output: Path) -> list[Path]:
    """Several rigs get a folder each."""
    if len(rigs) <= 1:
        return [output]
    stems = UniqueStems()
    return [output / stems.claim(path.stem) for path in rigs]
