"""Drawing over the Timeline and the Dope Sheet, from a draw handler."""

import bpy
import gpu
from gpu_extras.batch import batch_for_shader


def frame_x(frame: float) -> float:
    """The frame's distance from the region's left edge, in pixels."""
    return bpy.context.region.view2d.view_to_region(frame, 0, clip=False)[0]


def draw_box(left: float, right: float, bottom: float, top: float, colour: tuple[float, ...]) -> None:
    """Fills a rectangle, given in the region's pixels, with an RGBA colour."""
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    corners = [(left, bottom), (right, bottom), (left, top), (right, top)]
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")
