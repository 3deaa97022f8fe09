"""The errors that users see. Each message names the cause and what to do next."""


class UserError(Exception):
    """Raised anywhere under a job, it ends the job and shows its message."""


class EngineError(UserError):
    """The engine refused or failed one request. The next may well work."""
