"""Making part of an existing motion again, leaving the rest untouched."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..body.contacts import contacts_of
from ..body.motion import Motion
from ..body.skeleton import PELVIS, XZ
from ..errors import InputError
from ..finishing.finish import finish
from ..finishing.fitting import Body, as_it_is
from ..pins.goals import Goals
from ..progress import Progress, part
from ..solve.scene import Scene
from .acting.acting import acted
from .acting.planning import staged
from .acting.script import Script
from .blocks import Block, Prompt
from .changed_ranges import blocks_for_a_range, performed_in
from .cleanup import finishing_policy
from .directions import Direction, check_directions, goals_and_scene
from .fingers import regenerated_with_fingers
from .inpainting import Inpainter, Mask
from .plans import notes_of
from .speed_limit import within_top_speed
from .terrain import ground_under
from .ways.remaking import Filled, filled_on_its_way, in_surroundings
from .window_sampler import WindowSampler

_SAMPLING_SHARE = 0.9
"""Of the progress bar; the finish takes the rest."""


def checked_mask(keep: Mask | None, motion: Motion) -> Mask:
    """Which local rotations of the motion are to be kept. None keeps none."""
    shape = motion.rotations.shape[:2]
    if keep is not None and np.shape(keep) != shape:
        raise InputError(f"What is kept must be a mask of shape {shape}, not {np.shape(keep)}.")
    return np.zeros(shape, bool) if keep is None else np.asarray(keep, bool)


def _start_as_it_is(motion: Motion) -> Goals:
    """Goals that keep the first frame's place and heading."""
    pelvis = motion.skeleton.mask(["pelvis"])[None]
    return Goals.of_motion(motion[:1], pelvis, np.ones((1, 3), bool)).limited_to("xz", "y")


def regenerate(
    motion: Motion,
    hidden: Mask,
    prompt: Prompt,
    directions: Sequence[Direction],
    sampler: WindowSampler,
    seed: int,
    body: Body | None,
    progress: Progress,
) -> Motion:
    """The motion, inpainted and finished. Where the pelvis is hidden the root's path is new too."""
    check_directions(directions)
    changed = np.flatnonzero(hidden.any(1))
    frames = range(changed[0], changed[-1] + 1) if len(changed) else range(len(motion))
    script = Script(blocks_for_a_range(prompt, sampler.model), directions, frames)
    with_skin = as_it_is(motion, body, keeps_clear=True)
    script, hidden = in_surroundings(script, motion, hidden, with_skin, sampler.model)
    (result,) = staged(
        partial(_remade, motion, hidden, sampler, body), script, sampler, [seed], progress, body
    )
    return result.with_notes(*notes_of(script.blocks))


def _remade(
    motion: Motion,
    hidden: Mask,
    sampler: WindowSampler,
    body: Body | None,
    script: Script,
    seeds: Sequence[int],
    progress: Progress,
) -> list[Motion]:
    is_loop = motion.stride is not None
    asked, scene = goals_and_scene(script.directions, len(motion), motion.fps, sampler.body, is_loop)
    if scene.is_level:
        scene = ground_under(motion)
    goals = within_top_speed(asked, motion.fps, motion.root[0, XZ])

    has_new_root = hidden[:, PELVIS]
    has_no_past = has_new_root.all() if is_loop else has_new_root[0]
    blocks = list(script.blocks)

    def fill(shown: Motion, prompts: list[Block], ground: Scene, pins: Goals) -> Motion:
        pins = Goals.joined([_start_as_it_is(shown), pins]) if has_no_past else pins
        inpainter = Inpainter(sampler, prompts, ground, pins, hidden_values_are_sound=True)
        with_gaps = replace(shown.with_gaps(root=has_new_root), contacts=contacts_of(shown))
        return inpainter.fill(with_gaps, hidden, seeds, part(progress, 0, _SAMPLING_SHARE))[0]

    own_body = as_it_is(motion, body, keeps_clear=True)
    unplanned = Filled(motion, goals, scene, asked)
    take, goals, scene, asked = filled_on_its_way(
        motion, hidden, script, unplanned, fill, own_body, sampler.model
    )
    take = performed_in(take, hidden, script.frames, blocks, sampler, seeds)
    take, goals, conditions = acted(take, goals, script, own_body, ~hidden)
    result = finish(
        take, finishing_policy(sampler.model), own_body, goals, scene, ~hidden, conditions=conditions
    )
    result = regenerated_with_fingers(result, hidden, blocks, script.directions, scene, seeds[0], body)
    return [replace(result, misses=asked.misses(result))]
