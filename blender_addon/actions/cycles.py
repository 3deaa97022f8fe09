"""Actions that loop. A cycle's last frame, the closing frame, repeats its first."""

from collections import Counter
from dataclasses import dataclass

import bpy

from .contents import is_muted, keyed_frames
from .slots import fcurves_of

_SHORTEST_PERIOD = 2
"""In frames. A loop of one frame is a pose."""


@dataclass(frozen=True)
class Cycle:
    frames: range
    """With the closing frame."""
    repeats: bool
    """Whether its curves play on beyond those frames. If not, the action is only marked as cyclic."""

    @property
    def period(self) -> int:
        return len(self.frames) - 1

    def covering(self, wanted: range) -> range | None:
        """The fewest whole cycles, the first among them, that hold these frames. None if they are not played."""
        start = self.frames[0]
        cycles_before = max(0, -((wanted[0] - start) // self.period))
        cycles_after = max(1, -((start - wanted[-1]) // self.period))
        frames = range(start - cycles_before * self.period, start + cycles_after * self.period + 1)
        return frames if self.repeats or frames == self.frames else None


def cycle_of(armature: bpy.types.Object, action: bpy.types.Action) -> Cycle | None:
    """The cycle that most of the action's moving curves repeat, or the one that it is marked as."""
    moving = [curve for curve in fcurves_of(armature, action) if _moves(curve)]
    spans = Counter(tuple(curve.range()) for curve in moving if cycles_modifier(curve))
    if spans.total() > len(moving) / 2:
        (first, last), _ = spans.most_common(1)[0]
        if not (last - first).is_integer():
            return None
        cycle = Cycle(range(round(first), round(first) + round(last - first) + 1), repeats=True)
    elif action.use_frame_range and action.use_cyclic:
        cycle = Cycle(keyed_frames(armature, action), repeats=False)
    else:
        return None
    return cycle if cycle.period >= _SHORTEST_PERIOD else None


def cycles_modifier(curve: bpy.types.FCurve) -> bpy.types.FModifier | None:
    """The modifier that repeats the curve for ever, if it has one. Blender allows it only in first place."""
    modifier = curve.modifiers[0] if curve.modifiers else None
    if modifier is None or modifier.type != "CYCLES" or modifier.mute:
        return None
    is_endless = modifier.mode_after in ("REPEAT", "REPEAT_OFFSET") and not modifier.cycles_after
    return modifier if is_endless else None


def make_cycle(curve: bpy.types.FCurve) -> None:
    """A location travels on with each cycle, and anything else starts again."""
    mode = "REPEAT_OFFSET" if curve.data_path.endswith("location") else "REPEAT"
    modifier = curve.modifiers.new("CYCLES")
    modifier.mode_before = mode
    modifier.mode_after = mode


def stop_cycling(armature: bpy.types.Object, action: bpy.types.Action) -> None:
    """For a loop that was continued, so that its end no longer leads into its start."""
    action.use_cyclic = False
    for curve in fcurves_of(armature, action):
        if modifier := cycles_modifier(curve):
            curve.modifiers.remove(modifier)


def _moves(curve: bpy.types.FCurve) -> bool:
    return len(curve.keyframe_points) > 1 and not is_muted(curve)
