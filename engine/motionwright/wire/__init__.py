"""Everything that crosses between processes, declared once for both ends.

The add-on loads this very package, so it imports only the standard library and numpy.
"""

from . import batch, engine, files, generate, job, protocol, repair, rig, schema

__all__ = ["batch", "engine", "files", "generate", "job", "protocol", "repair", "rig", "schema"]
