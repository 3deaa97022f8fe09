"""How the add-on starts the server: on any free port, for as long as Blender lives."""

import os
import sys

from ..wire.protocol import SECRET_VARIABLE
from .server import exit_with_parent, serve

exit_with_parent()
serve(os.environ.pop(SECRET_VARIABLE), device=sys.argv[1])
