import pytest

from blender_addon.engine.setup.torch_build import choose_build, nvidia_smi
from blender_addon.errors import UserError


@pytest.mark.parametrize("system", ["Windows", "Linux"])
@pytest.mark.parametrize(
    ("cards", "index"),
    [
        ("", "cpu"),
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", "cpu"),
        ("[N/A], 580.1\n", "cpu"),
        ("3.5, 470.256.02\n", "cpu"),
        ("8.6, 516.94\r\n", "cpu"),
        ("6.1, 581.29\r\n", "cu126"),
        ("7.0, 580.65.06\n", "cu126"),
        ("8.9, 560.35.03\n", "cu126"),
        ("7.5, 580.65.06\n", "cu130"),
        ("12.0, 591.44\r\n", "cu130"),
        ("12.0, 572.16\r\n", "cpu"),
        ("6.1, 580.65.06\n12.0, 580.65.06\n", "cu130"),
    ],
)
def test_the_build_has_kernels_for_the_card_and_suits_its_driver(system, cards, index):
    assert choose_build(system, "x86_64", cards).name == index


def test_macs():
    assert choose_build("Darwin", "arm64", "").name == ""
    with pytest.raises(UserError, match="Intel Macs"):
        choose_build("Darwin", "x86_64", "")


@pytest.mark.parametrize(("cards", "driver"), [("12.0, 572.16", "572 to 580"), ("8.6, 516.94", "516 to 528")])
def test_a_card_that_its_driver_keeps_idle_is_named(cards, driver):
    assert f"Update its driver from {driver}" in choose_build("Windows", "x86_64", cards).note


def test_a_program_in_the_working_folder_is_not_taken_for_the_drivers(tmp_path, monkeypatch):
    for name in ("nvidia-smi", "nvidia-smi.exe"):
        (tmp_path / name).touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    found = nvidia_smi()
    assert found is None or not found.parent.samefile(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert nvidia_smi().parent == tmp_path
