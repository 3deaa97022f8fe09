"""One shot, from the scene to the engine and back as actions."""

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import bpy

from ..actions.contents import frames_of
from ..actions.sample import current_pose, sampling, scene_rate
from ..actions.slots import action_of
from ..actions.splice import end_at, spliced_copy
from ..actions.stepwise import Stepwise
from ..actions.write import building, check_animatable, play, play_in_full, unfinished
from ..engine.jobs import Request
from ..errors import UserError
from ..messages import Message
from ..rigs.describe import describe_rig
from ..rigs.settings import curve_options, start_of_clips
from .pin_messages import pin_messages
from .results import action_name, measure_unsure_pins, show_warnings
from .settings import sampling_options
from .variations import close_choice, open_choice

_LEAD_IN_SECONDS = 1.0
"""The engine goes on from the end of this, and finds the floor under the rest."""


@dataclass(frozen=True)
class Made:
    actions: list[bpy.types.Action]
    frames: int
    warnings: list[str]


@dataclass(frozen=True)
class Shot:
    """All of a request but the pins, as it was when asked for. It holds no Blender data, so it can be made again."""

    name: str
    first_frame: int
    message: Message

    @classmethod
    def of(
        cls, armature: bpy.types.Object, settings: Message, blocks: list[Message] | None = None
    ) -> Generator[float, None, Self]:
        check_animatable(armature)
        scene, start = bpy.context.scene, settings["start"]
        first = scene.frame_current
        seconds = sum(block["seconds"] for block in blocks) if blocks else settings["seconds"] or None
        options = {
            "count": settings["variations"],
            "seconds": seconds,
            "fps": scene_rate(scene),
            "loop": settings["loop"],
        }
        rig, keys = describe_rig(armature), curve_options(bpy.context)
        message = {
            "rig": rig | start_of_clips(keys, settings["loop"]) if start == "PLACE" else rig,
            "prompt": blocks or settings["prompt"],
            "options": options | sampling_options(settings),
            "keys": keys,
            "pins": [],
        }
        name = action_name(*(block["prompt"] for block in blocks or [settings]))
        if start == "POSE":
            key = {"kind": "pose", "pose": current_pose(armature), "frame": 0, "frames": 1, "placed": True}
            message["pins"] = [key | {"name": "The starting pose"}]
        elif start == "ACTION":
            action = action_of(armature)
            if action is None:
                raise UserError(f'{armature.name} has no action to continue. Set Start to "Where It Stands".')
            lead_in = frames_of(action)[-max(1, round(_LEAD_IN_SECONDS * scene_rate(scene))) :]
            message["after"] = yield from sampling(armature, lead_in)
            name, first = action_name(f"{action.name}, {name}"), lead_in.stop
        return cls(name, first, message)

    @property
    def continues(self) -> bool:
        return "after" in self.message

    def make(self, armature: bpy.types.Object) -> Generator[Request | float | None, Any, Made]:
        options = self.message["options"]
        frames = round(min(max(options["seconds"] or 0, 0), 1e6) * options["fps"])
        pins, outside = yield from pin_messages(
            armature, self.first_frame, self.first_frame + frames - 1 if frames else None
        )
        pinned = self.message["pins"] or any(pin["kind"] != "floor" for pin in pins)
        if not (self.message["prompt"] or pinned or self.continues):
            raise UserError("Type what the character should do, or add pins within the clip's frames.")
        message = self.message | {"pins": self.message["pins"] + pins}
        reply = yield Request("generate.shot", message, (0, 0.95))
        takes = reply["takes"]

        actions = yield from self._write(armature, takes)
        close_choice()
        if len(takes) > 1:
            open_choice(armature, actions, options["seed"], not isinstance(self.message["prompt"], str))
        (play if self.continues else play_in_full)(armature, actions[0])
        if self.message["keys"]["root_motion"] != "in_place":
            measure_unsure_pins(armature, reply, pins, self.first_frame)
        warnings = show_warnings(armature, takes, self.first_frame, outside)
        return Made(actions, takes[0]["curves"]["frames"], warnings)

    def _write(self, armature: bpy.types.Object, takes: list[Message]) -> Stepwise[list[bpy.types.Action]]:
        """All of the takes or, if it is cancelled, none."""
        actions, write = [], spliced_copy if self.continues else building
        with ExitStack() as stack:
            for take in takes:
                action = yield from write(armature, self.name, take["curves"], self.first_frame)
                actions.append(stack.enter_context(unfinished(action)))
                if self.continues:
                    end_at(armature, action, self.first_frame + take["curves"]["frames"] - 1)
        return actions
