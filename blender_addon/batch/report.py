"""What the last batch has to tell the user, by file. The Batch panel shows it."""

problems: list[str] = []
"""What could not be made or saved."""

notes: list[str] = []
"""What was guessed about a source, and the checks that a result failed."""


def start_afresh() -> None:
    problems.clear()
    notes.clear()


def add_problem(subject: str, error: Exception) -> None:
    _add(problems, subject, str(error))


def add_note(subject: str, note: str) -> None:
    _add(notes, subject, note)


def _add(lines: list[str], subject: str, text: str) -> None:
    line = text if text.startswith(subject) else f"{subject}: {text}"
    if line not in lines:
        lines.append(line)
