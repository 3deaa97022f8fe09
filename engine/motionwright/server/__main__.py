"""How the add-on starts the server: on any free port, for as long as Blender lives."""

import os
import sys

from ..torch_settings import collect_old_garbage_seldom
from ..wire.protocol import SECRET_VARIABLE
from .server import exit_with_parent, serve

collect_old_garbage_seldom()
exit_with_parent()
serve(os.environ.pop(SECRET_VARIABLE), device=sys.argv[1])
