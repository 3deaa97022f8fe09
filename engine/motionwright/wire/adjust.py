"""The messages of adjusting a take, and of making others like it. Frames count from the sampled pose's first."""

from typing import NamedTuple


class Amount(NamedTuple):
    neutral: float
    """The value that changes nothing."""
    least: float
    most: float


AMOUNTS = {
    "speed": Amount(1, 0.1, 10),
    "size": Amount(1, 0, 2.5),
    "energy": Amount(1, 0, 2),
    "lean": Amount(0, -45, 45),
    "crouch": Amount(0, -0.3, 0.5),
    "stride": Amount(1, 0.25, 2),
    "arm_spacing": Amount(0, -45, 90),
    "head_height": Amount(0, -60, 45),
    "travel_speed": Amount(0, 0, 15),
}
"""The numbers of an adjustment, which the engine and the sliders both keep within these bounds."""
