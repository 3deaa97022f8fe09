import pytest

from blender_addon.engine.torch_build import choose_build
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
