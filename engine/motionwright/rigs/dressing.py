"""The old name of `finishing.fitting.fit_to_body`."""

from ..finishing.fitting import fit_to_body as dressed

__all__ = ["dressed"]
