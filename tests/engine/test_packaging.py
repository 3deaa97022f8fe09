import os
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_installed_package_generates_outside_the_checkout(tmp_path):
    options = [
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--no-compile",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True).stdout

    assert os.fsencode(tmp_path) in run(sys.executable, "-c", "import motionwright as m; print(m.__file__)")
    run(
        tmp_path / "site/bin/motionwright", "generate", "walk", "--seconds", "1", "--fps", "20", "-o", "a.bvh"
    )
    assert "Frames: 20" in (tmp_path / "a.bvh").read_text()
    assert (tmp_path / "site/motionwright/weights/text_encoder/NOTICE").is_file()
    version = tomllib.loads((ROOT / "manifest.toml").read_text("utf-8"))["version"]
    assert run(tmp_path / "site/bin/motionwright", "--version").split() == [b"motionwright", version.encode()]
