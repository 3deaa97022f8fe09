"""A corpus with its false captions dropped and synthesised clips added. The `val` split is left alone."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from random import Random

from motionwright.progress import Progress, part, silent

from ..captions.contradictions import corrected
from ..captions.patterns import expand
from ..corpus.clip import CONTINUATION, Clip, Span
from ..geometry import Body
from .action import Action, Library, Unsuitable
from .chains import chained, continued, counted_steps, repeated
from .mining import actions_in
from .singles import aimed_jump, found, keyed, layered, looped, routine, staying_seated

Recipe = Callable[[Library, Random], Action]

_LOW = "on_back|on_front|on_side|on_floor|seated|kneeling|crouched|all_fours"
RECIPES: tuple[tuple[str, int, Recipe], ...] = (
    ("described", 550, partial(found, r"\w+ (forward|backward|left|right) .*")),
    ("described", 400, partial(found, "step .*|turn|turn around|spin")),
    ("described", 700, partial(found, "(?!stride).*(jump|hop|kick|punch|pick up|raise).*")),
    ("described", 150, partial(found, "jump up")),
    ("described", 850, partial(found, ".* to .*|fall .*")),
    ("described", 250, partial(found, _LOW)),
    ("described", 150, partial(found, "standing")),
    ("described", 500, partial(found, "titled.*")),
    ("described", 150, aimed_jump),
    ("described", 100, partial(found, "step .*")),
    ("chained", 200, counted_steps),
    ("described", 450, routine),
    ("looped", 1000, looped),
    ("keyed", 3600, keyed),
    ("layered", 1200, layered),
    ("chained", 1400, chained),
    ("chained", 400, repeated),
    (CONTINUATION, 800, continued),
    (CONTINUATION, 200, staying_seated),
)
"""The origin that a recipe's captions carry, how many clips it makes at full size, and the recipe."""
_CAPTIONS_A_CLIP, _TRIES, _MINING_SHARE = 10, 8, 0.2

log = logging.getLogger(__name__)


def _made(name: str, origin: str, recipe: Recipe, library: Library, rng: Random) -> Clip | None:
    for _ in range(_TRIES):
        with suppress(Unsuitable):
            action = recipe(library, rng)
            texts = tuple(expand(action.pattern, rng) for _ in range(_CAPTIONS_A_CLIP))
            motion = action.motion.centred()
            return Clip.of(name, motion, Span(0, len(motion), texts, origin))
    return None


def _mined(clips: Sequence[Clip], rng: Random, progress: Progress) -> tuple[list[Clip], Library]:
    """The clips without their false captions, and the actions found in them."""
    kept: list[Clip] = []
    actions: list[Action] = []
    for i, clip in enumerate(clips):
        progress(i / len(clips))
        if clip.split == "train" and len(clip) > 1:
            motion = clip.motion()
            clip, dropped = corrected(clip, Body(motion.positions))
            for text in dropped:
                log.info("Dropped the caption %r of %s, which does not show it.", text, clip.name)
            actions += actions_in(clip, motion, rng)
        kept.append(clip)
    return kept, Library(actions)


def enriched(
    clips: Sequence[Clip], size: float = 1.0, seed: int = 0, progress: Progress = silent
) -> list[Clip]:
    """A recipe makes nothing if the corpus lacks the actions that it builds on."""
    result, library = _mined(clips, Random(seed), part(progress, 0, _MINING_SHARE))
    orders = [(origin, recipe) for origin, count, recipe in RECIPES for _ in range(round(count * size))]
    making = part(progress, _MINING_SHARE, 1)
    for i, (origin, recipe) in enumerate(orders):
        making(i / len(orders))
        if made := _made(f"made/{origin}/{i}", origin, recipe, library, Random(f"{seed} {i}")):
            result.append(made)
    return result
