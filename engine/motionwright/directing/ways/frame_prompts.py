"""What the model is told on each frame, where the way or a seat calls for other legwork than the block's own."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from ...body import quaternions
from ...body.easing import runs
from ...body.motion import Motion
from ...body.skeleton import PELVIS, UP, XZ
from ...pins.goals import Goals
from ..acting.script import Script
from ..blocks import Block
from ..gait_words import SITTING_DOWN, STANDING, STANDING_UP, WALKING, gets_up, takes_a_seat, while_seated
from .sitting import Sitting

Prompts = np.ndarray
"""Text, for each frame."""

_SHORTEST_PROMPT_SECONDS = 0.4
"""A window of less would be all lead-in."""
_FLOATING_METRES = 0.15
_FLOATING_SECONDS = 1.0
"""No jump keeps the whole body off the floor for this long."""
_CLIMBED_METRES = 0.15
_WALKED_METRES = 0.3
"""A climb that covers less of the floor is up a ladder, which the set cannot stand in for."""
_UPRIGHT = 0.7
"""The height of the pelvis's up axis."""


def reworded(block: Block, prompt: str) -> Block:
    """The block with other words for the model, which are not to be read again."""
    return block if prompt == block.prompt else replace(block, prompt=prompt, reading=prompt)


def prompts_by_frame(script: Script, frames: int, climbing: frozenset[str]) -> Prompts:
    """Each block's prompt, or one that suits its seat. Those that are `climbing` become a walk."""
    prompts = np.full(frames, script.blocks[0].prompt, object)
    for span, block in script.spans:
        prompts[span] = WALKING if block.prompt in climbing else block.prompt
    for sitting in script.of_kind(Sitting):
        down = sitting.sitting_down
        seated = sitting.seated
        prompts[sitting.approach] = WALKING
        prompts[down] = [prompt if takes_a_seat(prompt) else SITTING_DOWN for prompt in prompts[down]]
        prompts[seated] = [prompt if gets_up(prompt) else while_seated(prompt) for prompt in prompts[seated]]
        prompts[sitting.getting_up] = STANDING_UP
        if sitting.getting_up:  # Told to get up once more, the model would first sit down again.
            span, block = script.spans[script.span_at(sitting.getting_up[-1])]
            prompts[sitting.getting_up.stop : span.stop] = STANDING if gets_up(block.prompt) else block.prompt
    return prompts


def blocks_of(prompts: Prompts, script: Script, fps: float) -> list[Block]:
    """The script's blocks, each cut wherever its prompt changes."""
    blocks = []
    for span, block in script.spans:
        pieces = [(prompt, len(list(run)) / fps) for prompt, run in groupby(prompts[span])]
        lasting = [piece for piece in pieces if piece[1] >= _SHORTEST_PROMPT_SECONDS] or pieces[-1:]
        stretch = len(span) / fps / sum(seconds for _, seconds in lasting)
        for number, (prompt, seconds) in enumerate(lasting):
            blocks.append(
                replace(
                    reworded(block, prompt), seconds=seconds * stretch, abrupt=block.abrupt and not number
                )
            )
    is_unchanged = [block.prompt for block in blocks] == [block.prompt for _, block in script.spans]
    return list(script.blocks) if is_unchanged else blocks


def climbing_prompts(take: Motion, prompts: Prompts, goals: Goals) -> frozenset[str]:
    """The prompts that walk a take on level ground up or down stairs of their own, which no pin asks for."""
    lowest = take.positions[..., 1].min(1)
    is_upright = quaternions.rotate(take.rotations[:, PELVIS], UP)[:, 1] > _UPRIGHT
    found: set[str] = set()
    for run in runs((lowest > _FLOATING_METRES) & is_upright):
        walked = np.linalg.norm(np.ptp(take.root[run, XZ], axis=0))
        is_a_climb = walked > _WALKED_METRES and np.ptp(lowest[run]) > _CLIMBED_METRES
        is_asked = goals.during(run.start, run.stop).fixes_height.any()
        if is_a_climb and not is_asked and run.stop - run.start > _FLOATING_SECONDS * take.fps:
            found.update(prompts[run])
    return frozenset(found)
