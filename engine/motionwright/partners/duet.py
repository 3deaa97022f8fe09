"""Two characters from one prompt. Each is made alone on pins that the other shares, and one solve then joins them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..body.motion import Miss, Motion, check_fps
from ..directing.directions import Direction, check_directions
from ..directing.windows import derived_seed
from ..errors import InputError
from ..finishing.finish import CAPTURED, Draft, finish_together
from ..finishing.fitting import as_it_is
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin
from ..progress import Progress, part
from ..solve.conditions.touching import Link
from ..threads import one_blas_thread
from ..wire.partners import EXAMPLES
from .beat import STAGING
from .layout import Layout, lay_out
from .mutual_clearance import keeping_out_of
from .partner import Pair
from .reading import read_prompt
from .scripts import script_of

Generate = Callable[..., Motion]
"""`Engine.generate`, with the rate and the model chosen."""

_MET_METRES = 0.005
"""Two who are further apart than this are reported not to touch."""
_SHARE_OF_EACH = 0.45
"""Of the progress bar."""
_QUOTED_CHARACTERS = 60


def _kept_goals(motion: Motion, own: Sequence[Direction], staged: Sequence[Direction]) -> Goals:
    """What the joint solve must not undo: the user's pins as they were met, and the way that the hands face."""
    users = Goals.of([each for each in own if isinstance(each, Pin | KeyPose)])
    users = replace(users, position=users.points(motion), rotation=users.rotations_in(motion))
    hands = Goals.of([each for each in staged if isinstance(each, Pin) and each.position is None])
    goals = Goals.joined([users, hands])
    return goals[motion.skeleton.mask(["upper_body"])[goals.joint]]


def _missed(link: Link, pair: Pair, motions: Sequence[Motion]) -> Miss | None:
    first, second = (
        pair[point.actor].placement.to_scene(point.track(motions)) for point in (link.first, link.second)
    )
    gaps = link.during * np.linalg.norm(first - second, axis=1) / pair[link.first.actor].scale
    return Miss(link.name, int(gaps.argmax()), float(gaps.max()), 0.0) if gaps.max() > _MET_METRES else None


@one_blas_thread()
def _joined(pair: Pair, layout: Layout, alone: list[Motion], goals: Sequence[Goals]) -> list[Motion]:
    """The two in contact and out of each other. Their legs stay as they are, on whatever ground they were made for."""
    links = []
    motions = alone
    for interaction, beat in layout.beats:
        links += interaction.contact.links(beat, layout.frame_count)
        motions = interaction.contact.reacted(beat, motions)

    drafts = []
    for partner, other, motion, its_goals in zip(pair, pair[::-1], motions, goals, strict=True):
        legs = np.tile(motion.skeleton.mask(["lower_body"]), (len(motion), 1))
        clearance = keeping_out_of(partner.volumes, partner.placement, other.volumes, other.placement)
        body = as_it_is(motion, partner.body, keeps_clear=True)
        drafts.append(Draft(motion, CAPTURED, body, its_goals, legs, False, [clearance], partner.placement))
    joined = finish_together(drafts, links=links)

    misses = [[miss for miss in motion.misses if not miss.pin.startswith(STAGING)] for motion in alone]
    for link in links:
        if miss := _missed(link, pair, joined):
            misses[link.first.actor].append(miss)
    return [replace(motion, misses=tuple(each)) for motion, each in zip(joined, misses, strict=True)]


def make_duet(
    prompt: str,
    seconds: float | None,
    seed: int,
    fps: float,
    pair: Pair,
    pins: Sequence[Sequence[Direction]],
    generate: Generate,
    progress: Progress,
) -> list[Motion]:
    """A motion for each of the pair, in its own space. `pins` are the user's own for each."""
    check_fps(fps)
    if len(pins) != len(pair):
        raise InputError("Give one list of pins for each of the two partners.")
    reading = read_prompt(prompt)
    if not reading.actions:
        examples = ", ".join(EXAMPLES)
        raise InputError(f"{prompt[:_QUOTED_CHARACTERS]!r} is nothing that two do together. Try: {examples}.")
    layout = lay_out(pair, reading.actions, seconds, fps)

    alone = []
    goals = []
    for actor, (partner, own) in enumerate(zip(pair, pins, strict=True)):
        check_directions(own)
        blocks, staged = script_of(actor, partner, layout, fps)
        stage = part(progress, actor * _SHARE_OF_EACH, (actor + 1) * _SHARE_OF_EACH)
        alone.append(
            generate(
                blocks,
                seed=derived_seed(seed, actor),
                pins=[*staged, *own],
                body=partner.body,
                progress=stage,
            )
        )
        goals.append(_kept_goals(alone[-1], own, staged))
    notes = [*reading.notes, *(note for row, beat in layout.beats for note in row.contact.notes(beat))]
    return [motion.with_notes(*notes) for motion in _joined(pair, layout, alone, goals)]
