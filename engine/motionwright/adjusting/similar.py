"""More like this: other takes with the timing and the footwork of one that exists, in another style if asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.easing import freedom, smoothstep
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, PELVIS
from ..directing.directions import Direction
from ..directing.editing import checked_mask
from ..directing.window_sampler import WindowSampler
from ..errors import InputError
from ..finishing.fitting import Body
from ..progress import Progress, part
from .departures import departures
from .feet import Feet
from .size import within_limits
from .source import Source

Departure = Float[np.ndarray, "frames joints+1 3"]
"""Each joint's turn in its parent's axes, as a rotation vector, and last the root's shift."""

_VARIATION_METRES = 0.08
"""How far the joints move from the take's, on average, at full strength."""
_STYLE_METRES = 0.14
"""The same for a prompt's style. The model gives some words ten times the effect of others, which this evens out."""
_MOST_VARIATION_GAIN = 3.0
_MOST_STYLE_GAIN = 2.0
"""A departure that is enlarged any further is no longer something that a body does."""
_MOST_TIMES_MEAN = 6.0
"""No joint moves further than this many times the mean that is aimed at, or one arm could take up all of it."""
_LOWER_BODY_SHARE = 0.5
"""The hips and legs vary less than the rest, since they bear the weight."""
_STYLED_VARIATION = 0.5
"""What is left of the variation beside a style, so that it does not hide that."""
_FREEING_SECONDS = 0.4
"""How long a departure takes to set in beside a joint that is kept."""
_SEAM_SECONDS = 0.5
"""How much of a loop's start fades in from what the model made of the frames after its end."""
_SAMPLING_SHARE = 0.8
"""Of the progress bar; the finish takes the rest."""


@dataclass(frozen=True, eq=False)
class Likeness:
    """What the new takes are to be like."""

    motion: Motion
    prompt: str = ""
    strength: float = 0.5
    """From 0, the take itself, through 0.1 for barely another, to 1 for freely."""
    directions: Sequence[Direction] = ()
    keep: Bool[np.ndarray, "frames joints"] | None = None
    """Local rotations to leave exactly as they are."""
    body: Body | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.strength, Real) and 0 <= self.strength <= 1):
            raise InputError(f"The strength must be from 0 to 1, not {self.strength!r}.")
        if not isinstance(self.prompt, str):
            raise InputError(f"The prompt of a style must be text, not {self.prompt!r}.")


def _departed(motion: Motion, departure: Departure) -> Motion:
    rotations = quaternions.turned(motion.rotations, departure[:, :-1])
    return replace(motion, root=motion.root + departure[:, -1], rotations=within_limits(rotations, motion))


def _scaled(departure: Departure, motion: Motion, metres: float, most_gain: float) -> Departure:
    """The departure at the size that moves the joints by these metres on average."""
    moves = np.linalg.norm(_departed(motion, departure).positions - motion.positions, axis=-1)
    own_metres = max(moves.mean(), moves.max() / _MOST_TIMES_MEAN)
    return departure * metres / max(own_metres, metres / most_gain)


def _loop_departures(
    loop: Motion, prompt: str, seeds: Sequence[int], sampler: WindowSampler, progress: Progress
) -> np.ndarray:
    """Departures whose last frame leads into their first."""
    margin = round(_SEAM_SECONDS * loop.fps)
    seam = min(margin, len(loop))
    cycles = loop.cycled(np.arange(-margin, len(loop) + 2 * margin))
    from_start = departures(cycles, prompt, seeds, sampler, progress)[:, margin:]
    cycle = from_start[:, : len(loop)].copy()
    after_end = from_start[:, len(loop) : len(loop) + seam]
    share = smoothstep(np.arange(seam) / seam)[:, None, None]
    cycle[:, :seam] = after_end + share * (cycle[:, :seam] - after_end)
    return cycle


def similar_takes(
    likeness: Likeness, sampler: WindowSampler, seeds: Sequence[int], progress: Progress
) -> list[Motion]:
    """One finished take for each seed."""
    source = Source.of(likeness.motion, likeness.directions, likeness.body)
    kept = checked_mask(likeness.keep, likeness.motion)
    if not likeness.strength:
        return [likeness.motion] * len(seeds)
    motion = source.motion
    prompt = likeness.prompt.strip()
    find_departures = departures if motion.stride is None else _loop_departures
    found = find_departures(motion, prompt, seeds, sampler, part(progress, 0, _SAMPLING_SHARE))

    # A body that lies or turns over keeps its hips where they are, or it would leave what it rests on.
    feet = Feet(motion)
    shares = freedom(np.column_stack([kept, kept[:, PELVIS]]), _FREEING_SECONDS * motion.fps)
    shares[:, [PELVIS, -1]] *= feet.upright
    found = found * shares[..., None]
    style = _scaled(found[-1], motion, _STYLE_METRES, _MOST_STYLE_GAIN) if prompt else 0
    variation_share = _STYLED_VARIATION if prompt else 1
    bears_weight = np.append(motion.skeleton.mask(["lower_body"]), True)
    freedom_to_vary = np.where(bears_weight, _LOWER_BODY_SHARE, 1)[:, None]

    takes = []
    for number in range(len(seeds)):
        part(progress, _SAMPLING_SHARE, 1)(number / len(seeds))
        variation = _scaled(found[number] * freedom_to_vary, motion, _VARIATION_METRES, _MOST_VARIATION_GAIN)
        changed = _departed(motion, likeness.strength * (style + variation_share * variation))
        ankles = motion.positions[:, motion.skeleton.ankles]
        steps_aside = (changed.positions[:, motion.skeleton.ankles] - ankles) * HORIZONTAL
        changed = feet.under(changed, ankles + steps_aside, shares[:, [PELVIS]], source.scene)
        takes.append(source.finished(changed.patched(motion, kept, kept[:, PELVIS]), source.goals, kept))
    return takes
