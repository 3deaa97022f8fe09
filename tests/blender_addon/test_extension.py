"""From the built zip to moving bones, each in a Blender of its own that knows nothing of the checkout."""

import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
import pytest

from build_steps.extension import build_zip, write_index
from builders.web import web_server

PRELUDE = """
import importlib.util, json, os, sys
from pathlib import Path
import bpy

ZIP, PACKAGE = sys.argv[1], "bl_ext.user_default.motionwright"

def install():
    bpy.ops.extensions.package_install_files(filepath=ZIP, repo="user_default", enable_on_install=True)

def engine():
    return sys.modules[PACKAGE + ".engine.jobs"].client.process.child.process

def generate(prompt="a person walks forward"):
    assert bpy.ops.motionwright.generate(prompt=prompt, seconds=2, seed=3) == {"FINISHED"}

def finish(**results):
    Path("results.json").write_text(json.dumps(results))
    os._exit(0)  # As abrupt as a crash: nothing is unregistered.

sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
"""

INSTALL = """
install()
bpy.ops.motionwright.add_character()
"""

BONES = {"hips": 0, "shin.L": 4, "foot.R": 8, "toe.L": 10, "head": 15, "forearm.L": 18, "hand.R": 21}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = build_zip(tmp_path_factory.mktemp("dist"))
    yield path
    path.unlink()


@pytest.fixture
def blender(archive, tmp_path):
    def run(script, start=INSTALL, settings="Zoë の Blender", **variables):
        """What the script passed to `finish`. Another folder of `settings` stands for another Blender version."""
        (tmp_path / settings).mkdir(exist_ok=True)
        folders = {
            "BLENDER_USER_RESOURCES": str(tmp_path / settings),
            "MOTIONWRIGHT_HOME": str(tmp_path / "é"),
        }
        command = [sys.executable, "-c", PRELUDE + start + script, archive]
        subprocess.run(command, cwd=tmp_path, env=os.environ | folders | variables, check=True, timeout=1800)
        return json.loads((tmp_path / "results.json").read_text("utf-8"))

    yield run
    shutil.rmtree(tmp_path, ignore_errors=True)


def alive(pid):
    if os.name == "nt":
        import _winapi

        with suppress(OSError):
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
        return False
    with suppress(ProcessLookupError, FileNotFoundError):
        os.kill(pid, 0)
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return False


def test_the_zip_passes_blenders_validator(archive):
    validator = next(Path(bpy.utils.system_resource("SCRIPTS")).rglob("blender_ext.py"))
    subprocess.run([sys.executable, validator, "validate", archive], check=True)
    assert archive.stat().st_size < 150e6


def test_blender_installs_and_then_updates_from_the_repository(blender, archive, tmp_path):
    manifest = zipfile.Path(archive, "blender_manifest.toml").read_text("utf-8")
    version = tomllib.loads(manifest)["version"]
    earlier = archive.with_name("earlier.zip")
    with zipfile.ZipFile(earlier, "w") as contents:
        contents.writestr("blender_manifest.toml", manifest.replace(f'"{version}"', '"0.0.1"'))
        contents.writestr("__init__.py", "def register(): pass\ndef unregister(): pass")
    write_index(archive).rename(archive.with_name("later.json"))
    index = write_index(earlier)
    with web_server(archive.parent) as web:
        script = f"""
repositories = bpy.context.preferences.extensions.repos
while repositories:
    repositories.remove(repositories[0])
bpy.context.preferences.system.use_online_access = True
repository = repositories.new(name="Studio", module="studio", remote_url="{web.url}/index.json")
installed = Path(repository.directory, "motionwright/blender_manifest.toml")

bpy.ops.extensions.repo_sync(repo_index=0)
bpy.ops.extensions.package_install(repo_index=0, pkg_id="motionwright")
first = installed.read_text("utf-8")
index = Path({str(index)!r})
index.with_name("later.json").replace(index)
bpy.ops.extensions.repo_sync(repo_index=0)
bpy.ops.extensions.package_upgrade_all()
bpy.ops.motionwright.add_character()
finish(first=first, then=installed.read_text("utf-8"))
"""
        results = blender(script, start="")
    assert [tomllib.loads(results[when])["version"] for when in ("first", "then")] == ["0.0.1", version]


@pytest.mark.one_blender
def test_the_bones_are_where_the_engine_put_the_joints(blender, tmp_path):
    results = blender(f"""
scene, armature = bpy.context.scene, bpy.context.object
scene.frame_set(11)
armature.location, armature.rotation_euler.z = (2, 3, 0), 1.5707963
armature.motionwright_keeps_clear = False  # The engine's own body, to which this is compared, has no skin.
generate()
heads = []
for frame in range(11, 59):
    scene.frame_set(frame)
    heads.append([list(armature.matrix_world @ armature.pose.bones[name].head) for name in {list(BONES)}])
finish(heads=heads, pid=engine().pid, command=list(map(str, engine().args)), torch="torch" in sys.modules)
""")
    script = (
        "import numpy, motionwright; motion = motionwright.Engine().generate('a person walks forward', "
        "seconds=2, seed=3, fps=24); numpy.save('joints.npy', motion.positions)"
    )
    subprocess.run([os.environ["MOTIONWRIGHT_PYTHON"], "-c", script], cwd=tmp_path, check=True)
    left, up, ahead = np.load(tmp_path / "joints.npy")[:, list(BONES.values())].T
    assert ahead[0, -1] > 0.5
    np.testing.assert_allclose(results["heads"], np.stack([2 + ahead, 3 + left, up]).T, atol=0.005)
    assert any("Zoë の Blender" in argument for argument in results["command"])
    assert not results["torch"]

    deadline = time.monotonic() + 30
    while alive(results["pid"]):
        assert time.monotonic() < deadline, "the engine outlived Blender"
        time.sleep(0.05)


def test_upgrading_or_disabling_during_a_job_stops_its_engine(blender):
    results = blender("""
def interrupt(action):
    jobs = importlib.import_module(PACKAGE + ".engine.jobs")
    job = jobs.Job(jobs.ask(jobs.wire.engine.WARM, {}), "Warming")
    job.advance()
    process = engine()
    action()
    return job.cancelled and process.poll() is not None

upgraded = interrupt(install)
disabled = interrupt(lambda: bpy.ops.preferences.addon_disable(module=PACKAGE))
bpy.ops.preferences.addon_enable(module=PACKAGE)

weights = next(Path(sys.modules[PACKAGE].__file__).parent.rglob("direct.safetensors"))
whole = weights.read_bytes()
weights.write_bytes(whole[:-1000])
try:
    generate()
except RuntimeError as error:
    damaged = [str(error), len(bpy.data.actions)]
weights.write_bytes(whole)
generate()
finish(upgraded=upgraded, disabled=disabled, damaged=damaged, actions=len(bpy.data.actions))
""")
    assert results["upgraded"]
    assert results["disabled"]
    assert "is damaged" in results["damaged"][0]
    assert (results["damaged"][1], results["actions"]) == (0, 1)


@pytest.mark.skipif("MOTIONWRIGHT_WHEELS" not in os.environ, reason="MOTIONWRIGHT_WHEELS names no wheels")
def test_set_up_makes_an_engine_that_survives_upgrades_of_the_add_on_and_of_blender(blender, tmp_path):
    first = """
bpy.context.preferences.addons[PACKAGE].preferences.wheels = os.environ["MOTIONWRIGHT_WHEELS"]
bpy.ops.motionwright.set_up()
install()
generate()
finish(actions=len(bpy.data.actions), polluted=bool(importlib.util.find_spec("torch")))
"""
    next_version = """
generate()
sys.modules[PACKAGE + ".batch.copies"].has_window = lambda: True  # The hidden Blender then exports.
bpy.ops.motionwright.export_actions(directory="Ёж 動き")
bpy.ops.motionwright.retarget(directory="Ёж 動き")
bpy.ops.motionwright.remove_engine()
finish(actions=len(bpy.data.actions), can_generate=bpy.ops.motionwright.generate.poll())
"""
    bare = {"MOTIONWRIGHT_PYTHON": "", "PATH": ""}
    assert blender(first, **bare) == {"actions": 1, "polluted": False}
    assert not list((tmp_path / "Zoë の Blender").rglob("torch"))
    assert blender(next_version, settings="next", **bare) == {"actions": 2, "can_generate": False}
    assert not (tmp_path / "é").exists()
