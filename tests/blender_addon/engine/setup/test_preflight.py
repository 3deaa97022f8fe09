import os
import struct
from pathlib import Path, PureWindowsPath

import pytest

from blender_addon.engine.setup import preflight
from blender_addon.errors import UserError


def runtime(folder, minor):
    folder.mkdir()
    for name in ("vcruntime140.dll", "msvcp140.dll"):
        (folder / name).write_bytes(b"MZ..." + struct.pack("<IIHH", 0xFEEF04BD, 0x10000, minor, 14) + b"...")
    return folder


def test_a_missing_or_old_runtime_is_named_with_its_cure(tmp_path):
    old = runtime(tmp_path / "old", 29)
    new = runtime(tmp_path / "new", 40)
    preflight.check_runtime([tmp_path, new, old], "x86_64")
    with pytest.raises(UserError, match=r"version 14\.29.*vc_redist\.x64\.exe"):
        preflight.check_runtime([tmp_path, old, new], "x86_64")
    with pytest.raises(UserError, match=r"lacks vcruntime140\.dll.*vc_redist\.arm64\.exe"):
        preflight.check_runtime([tmp_path], "arm64")


def test_windows_on_arm_needs_a_newer_python():
    preflight.check_python("Windows", "arm64", (3, 13))
    preflight.check_python("Darwin", "arm64", (3, 11))
    with pytest.raises(UserError, match="x64 build"):
        preflight.check_python("Windows", "arm64", (3, 11))


@pytest.mark.parametrize(("user_name", "deepest"), [(50, preflight.USUAL_DEEPEST_FILE), (13, 167)])
def test_the_libraries_fit_in_windows_paths_even_those_of_pytorch_2_13(user_name, deepest):
    scratch = PureWindowsPath("C:/Users", "x" * user_name, "AppData/Local/Motionwright/py311/abcd")
    preflight.check_path_length(scratch, deepest)
    with pytest.raises(UserError, match="longer than Windows allows"):
        preflight.check_path_length(scratch / "ten letters", deepest)


@pytest.mark.skipif(
    os.name != "nt" or "MOTIONWRIGHT_WHEELS" not in os.environ, reason="needs Windows' wheels"
)
def test_the_figures_agree_with_real_files():
    assert preflight.deepest_file(Path(os.environ["MOTIONWRIGHT_WHEELS"])) <= preflight.USUAL_DEEPEST_FILE
    preflight.check_runtime(preflight.runtime_folders(), "x86_64")
