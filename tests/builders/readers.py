"""Exported files as three.js plays them, and as the Khronos validator judges them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

READERS = Path(__file__).parents[1] / "readers"


def played(path, fps):
    """What `readers/play.js` prints."""
    if not (shutil.which("node") and (READERS / "node_modules").is_dir()):
        pytest.skip("It needs Node.js, and npm install in tests/readers")
    result = subprocess.run(["node", READERS / "play.js", path, str(fps)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
