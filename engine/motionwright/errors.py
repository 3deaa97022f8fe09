"""The errors that users see. Each message names the cause and, where there is one, the way out."""


class MotionwrightError(Exception):
    """Any failure whose message is meant for the user."""


class InputError(MotionwrightError, ValueError):
    """A prompt, number, rig or file that cannot be used as given."""


class WeightsError(MotionwrightError):
    """A model file that is missing, damaged or from a newer release."""


class Cancelled(MotionwrightError):
    """Raised by a progress callback to stop the job that called it."""
