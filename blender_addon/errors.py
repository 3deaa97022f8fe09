"""The errors that users see. Each message names the cause and what to do next."""


class UserError(Exception):
    """Raised anywhere under a job, it ends the job and shows its message."""


class EngineError(UserError):
    """The engine refused or failed one request. The next may well work."""


def cause_of(error: Exception) -> str:
    """The last line of what one of Blender's own operators raised, which may be a whole traceback."""
    report, _, _ = str(error).partition("\nLocation:")
    lines = report.strip().splitlines()
    return lines[-1].removeprefix("Error: ") if lines else "Blender gave no reason."
