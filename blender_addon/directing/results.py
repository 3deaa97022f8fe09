"""What the user is told of a result: every missed or unused pin is named, in the list and in a warning."""

import textwrap

import bpy

from ..messages import Message
from .pins import pins_of


def action_name(prompt: str) -> str:
    words = " ".join(prompt.split())
    return (textwrap.shorten(words, 48, placeholder="") or words[:48]) or "In-betweens"


def _amount(miss: Message, scene: bpy.types.Scene) -> str:
    centimetres = 100 * miss["metres"] * scene.unit_settings.scale_length
    return " and ".join(
        [f"{centimetres:.1f} cm"] * (centimetres > 0) + [f"{miss['degrees']:.1f}°"] * (miss["degrees"] > 0)
    )


def show_warnings(
    armature: bpy.types.Object, takes: list[Message], first_frame: int, outside: list[str]
) -> list[str]:
    scene, lines, missed = bpy.context.scene, [], {}
    for number, take in enumerate(takes, 1):
        which = f" in variation {number}" if len(takes) > 1 else ""
        for miss in take["misses"]:
            missed[miss["pin"]] = (
                f"missed by {_amount(miss, scene)} at frame {first_frame + miss['frame']}{which}"
            )
            lines.append(f"{miss['pin']} is {missed[miss['pin']]}.")
    if missed:
        lines.append("Move such pins closer, or give the character more time.")
    if outside:
        lines.append(f"Outside the generated frames, wholly or in part: {', '.join(outside)}.")
    lines += dict.fromkeys(note for take in takes for note in take["notes"])
    for pin_object in pins_of(scene, armature):
        pin_object.motionwright_pin.miss = missed.get(pin_object.name, "")
    scene.motionwright_shot.warnings = "\n".join(lines)
    return lines
