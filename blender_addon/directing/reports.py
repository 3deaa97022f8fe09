"""What the user is told of a result: every missed or unused pin is named, in the list and in a warning."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy

from .misses import Miss
from .pins import pins_of

_OUT_OF_REACH = "Move such pins closer, or give the character more time."
_OVERRULED = "A layer, a constraint, a driver or the rig's own IK moves the body after its keys do."


@dataclass(frozen=True)
class Report:
    warnings: list[str]
    misses: dict[str, str]
    """By how much each missed pin is missed, under its name."""


def report_of(
    misses: Sequence[Miss], notes: Sequence[str], outside: Sequence[str] = (), variation: int | None = None
) -> Report:
    """The report of one take. `outside` names the pins that are not wholly within its frames."""
    which = f" in variation {variation}" if variation else ""
    texts = {miss.pin: f"missed by {_amount(miss)} at frame {miss.frame}{which}" for miss in misses}
    warnings = [f"{pin} is {text}." for pin, text in texts.items()]
    if not all(miss.is_overruled for miss in misses):
        warnings.append(_OUT_OF_REACH)
    if any(miss.is_overruled for miss in misses):
        warnings.append(_OVERRULED)
    if outside:
        warnings.append(f"Outside the generated frames, wholly or in part: {', '.join(outside)}.")
    warnings += dict.fromkeys(notes)
    return Report(warnings, texts)


def show_report(armature: bpy.types.Object, report: Report) -> None:
    """Puts it in the sidebar, in place of the last one."""
    scene = bpy.context.scene
    for pin_object in pins_of(scene, armature):
        miss = report.misses.get(pin_object.name, "")
        if pin_object.motionwright_pin.miss != miss:
            pin_object.motionwright_pin.miss = miss
    scene.motionwright_shot.warnings = "\n".join(report.warnings)


def _amount(miss: Miss) -> str:
    amounts = []
    if miss.distance:
        centimetres = 100 * miss.distance * bpy.context.scene.unit_settings.scale_length
        amounts.append(f"{centimetres:.1f} cm")
    if miss.degrees:
        amounts.append(f"{miss.degrees:.1f}°")
    return " and ".join(amounts)
