"""The frames of a character's blocks and pins, which move together when the timing changes."""

from dataclasses import dataclass
from typing import Self

import bpy
import numpy as np

from ..actions.retiming import NewFrames, through
from .pins import pins_of


@dataclass(frozen=True)
class Schedule:
    """Frames of the scene. It holds names and numbers only, so it can be stored, and outlasts an undo."""

    blocks: list[list[int]]
    """The first and the last frame of each block, in the order of the list."""
    pins: dict[str, list[int]]
    """The Frame and the Until of each pin, by the name of its object."""

    @classmethod
    def of(cls, armature: bpy.types.Object) -> Self:
        pins = {thing.name: thing.motionwright_pin for thing in pins_of(bpy.context.scene, armature)}
        return cls(
            blocks=[[block.frame_start, block.frame_end] for block in armature.motionwright_blocks],
            pins={name: [pin.frame, pin.until] for name, pin in pins.items()},
        )

    def moved(self, new_frames: NewFrames) -> Self:
        """The schedule with this timing. Blocks that touched still touch."""

        def new_frame(frame: int) -> int:
            return round(float(new_frames(np.array(frame))))

        blocks = []
        for first, last in self.blocks:
            new_first = new_frame(first)
            blocks.append([new_first, max(new_first, new_frame(last + 1) - 1)])
        pins = {name: [new_frame(frame) for frame in frames] for name, frames in self.pins.items()}
        return type(self)(blocks, pins)

    def give_to(self, armature: bpy.types.Object) -> None:
        """Sets the frames of those of the blocks and pins that are still there."""
        for block, frames in zip(armature.motionwright_blocks, self.blocks, strict=False):
            if [block.frame_start, block.frame_end] != frames:
                block.frame_start, block.frame_end = frames
        for thing in pins_of(bpy.context.scene, armature):
            pin = thing.motionwright_pin
            if self.pins.get(thing.name, [pin.frame, pin.until]) != [pin.frame, pin.until]:
                pin.frame, pin.until = self.pins[thing.name]


def with_block_stretched(schedule: Schedule, index: int, frames: int) -> Schedule:
    """The block ends this many frames later. Its pins keep their shares of it, and all that follows moves on."""
    first, last = schedule.blocks[index]
    stop = max(first, last) + 1
    return schedule.moved(through(np.array([first, stop]), np.array([first, max(first + 1, stop + frames)])))


def with_block_moved(schedule: Schedule, index: int, frames: int) -> Schedule:
    """The block, its pins and all that follows come this many frames later. The block before it goes on until then."""
    first, _ = schedule.blocks[index]
    earlier_starts = [start for start, _ in schedule.blocks if start < first]
    if not earlier_starts:
        return schedule.moved(lambda frame: frame + frames)
    start = max(earlier_starts)
    return schedule.moved(
        through(np.array([start, first]), np.array([start, max(start + 1, first + frames)]))
    )


def with_start_moved(schedule: Schedule, index: int, frames: int) -> Schedule:
    """The first block starts this many frames later, and ends as before. Any other block moves as a whole."""
    first, last = schedule.blocks[index]
    if any(start < first for start, _ in schedule.blocks):
        return with_block_moved(schedule, index, frames)
    stop = max(first, last) + 1
    return schedule.moved(through(np.array([first, stop]), np.array([min(first + frames, stop - 1), stop])))


_stretched: tuple[int, Schedule, Schedule] | None = None
"""The block that `stretch_block` last changed, and the schedule before and after all its changes in a row."""


def stretch_block(armature: bpy.types.Object, index: int, length: int) -> None:
    """Gives the block this many frames. A field that is dragged a frame at a time does not pile up rounding."""
    global _stretched
    before = Schedule.of(armature)
    if _stretched and (_stretched[0], _stretched[2]) == (index, before):
        before = _stretched[1]
    first, last = before.blocks[index]
    after = with_block_stretched(before, index, length - (last - first + 1))
    after.give_to(armature)
    _stretched = index, before, after
