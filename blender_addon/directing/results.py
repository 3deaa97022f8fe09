"""What the user is told of a result: every missed or unused pin is named, in the list and in a warning."""

import textwrap

import bpy
import numpy as np

from ..actions.sample import sample_pose
from ..messages import Message
from .pins import pins_of

_NAME_LENGTH = 48
_FRAMES_MEASURED = 3
"""Of a pin that is held. Each poses the whole scene while the user waits."""


def action_name(*prompts: str) -> str:
    words = " ".join(", ".join(prompts).split())
    if len(words) > _NAME_LENGTH and len(prompts) > 1:
        return f"{action_name(prompts[0])} and {len(prompts) - 1} more"
    return textwrap.shorten(words, _NAME_LENGTH, placeholder="") or words[:_NAME_LENGTH] or "In-betweens"


def _amount(miss: Message, scene: bpy.types.Scene) -> str:
    centimetres = 100 * miss["metres"] * scene.unit_settings.scale_length
    return " and ".join(
        [f"{centimetres:.1f} cm"] * (centimetres > 0) + [f"{miss['degrees']:.1f}°"] * (miss["degrees"] > 0)
    )


def measure_unsure_pins(
    armature: bpy.types.Object, reply: Message, pins: list[Message], first_frame: int
) -> None:
    """Adds to the first take's misses, by the bones as the armature plays it now."""
    misses = reply["takes"][0]["misses"]
    known = {miss["pin"] for miss in misses}
    for pin in (pin for pin in pins if pin["name"] in reply["unsure"].keys() - known):
        rows = np.unique(np.linspace(0, pin["until"] - pin["frame"], _FRAMES_MEASURED).astype(int))
        frames, bone = (pin["frame"] + rows).tolist(), armature.pose.bones.find(reply["unsure"][pin["name"]])
        pose = sample_pose(armature, [first_frame + frame for frame in frames])
        errors = (pose["world"] @ pose["matrices"][:, bone])[:, :3, 3] - pin["location"].take(
            rows, 0, mode="clip"
        )
        metres = np.linalg.norm(errors[:, [axis in pin["axes"] for axis in "xyz"]], axis=1)
        if metres.max() > reply["tolerance"]:
            misses.append(
                {
                    "pin": pin["name"],
                    "frame": frames[metres.argmax()],
                    "metres": float(metres.max()),
                    "degrees": 0,
                }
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
