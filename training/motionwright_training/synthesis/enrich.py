"""A corpus with its false captions dropped and synthesised clips added. The `val` split is left alone."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from typing import NamedTuple

from motionwright.progress import Progress, part, silent

from ..captions.contradictions import corrected
from ..captions.patterns import expand
from ..captions.sides import with_leading_limbs
from ..corpus.clip import CONTINUATION, Clip, Span, fps_of
from ..evaluation.leaks import leaked_prompt
from ..geometry import Geometry
from .action import Action, Library, Unsuitable
from .chains import chained, continued, counted_steps, repeated
from .chosen_takes import add_chosen_takes
from .layers import holding, layered, staying_seated
from .mining import actions_in
from .repertoire.entries import entries
from .repertoire.staging import staged
from .singles import aimed_jump, found, keyed, looped, routine


class Recipe(NamedTuple):
    origin: str
    """What its captions carry, and `data.shares` draws by."""
    clips: int
    """How many it makes at full size."""
    make: Callable[[Library, Random], Action]


_CLIPS_AN_ENTRY = 24
"""Enough performances of an action of the repertoire to cover its lengths, takes and wordings."""
_LOW_POSTURES = "on_back|on_front|on_side|on_floor|seated|kneeling|crouched|all_fours"
RECIPES = (
    Recipe("described", 550, partial(found, r"\w+ (forward|backward|left|right) .*")),
    Recipe("described", 400, partial(found, "step .*|turn|turn around|spin")),
    Recipe("described", 700, partial(found, "(?!stride).*(jump|hop|kick|punch|pick up|raise).*")),
    Recipe("described", 150, partial(found, "jump up")),
    Recipe("described", 850, partial(found, ".* to .*|fall .*")),
    Recipe("described", 250, partial(found, _LOW_POSTURES)),
    Recipe("described", 150, partial(found, "standing")),
    Recipe("described", 3000, partial(found, "titled.*")),
    Recipe("described", 150, aimed_jump),
    Recipe("described", 100, partial(found, "step .*")),
    Recipe("chained", 200, counted_steps),
    Recipe("described", 900, routine),
    Recipe("looped", 1000, looped),
    Recipe("keyed", 2800, keyed),
    Recipe("layered", 1700, layered),
    Recipe("chained", 1400, chained),
    Recipe("chained", 400, repeated),
    Recipe(CONTINUATION, 800, continued),
    Recipe(CONTINUATION, 200, staying_seated),
    Recipe("layered", 1400, holding),
    *(
        Recipe("staged", round(_CLIPS_AN_ENTRY * entry.gesture.weight), partial(staged, entry))
        for entry in entries()
    ),
)
_CAPTIONS_A_CLIP = 10
"""Training rewords each, so ten are enough to cover a pattern."""
_TRIES = 8
"""How often a recipe may draw unsuitable pieces before its clip is given up."""
_MINING_SHARE = 0.2
"""About the share of the time that goes into finding actions."""

log = logging.getLogger(__name__)


def _captions(action: Action, rng: Random) -> tuple[str, ...]:
    """Its name and some of its captions. Phrases can combine into a prompt check's wording, and those are left out."""
    drawn = [expand(action.pattern, rng) for _ in range(_CAPTIONS_A_CLIP)]
    texts = tuple(text for text in (action.name, *drawn) if text and not leaked_prompt(text))
    if not texts:
        raise Unsuitable
    return texts


def _made(name: str, recipe: Recipe, library: Library, rng: Random) -> Clip | None:
    for _ in range(_TRIES):
        with suppress(Unsuitable):
            action = recipe.make(library, rng)
            texts = _captions(action, rng)
            motion = action.motion.centred()
            clip = Clip.of(name, motion, Span(0, len(motion), texts, recipe.origin))
            return with_leading_limbs(clip, motion)
    return None


def _mined(clips: Sequence[Clip], rng: Random, progress: Progress) -> tuple[list[Clip], Library]:
    """The clips without their false captions, and the actions found in them."""
    kept: list[Clip] = []
    actions: list[Action] = []
    for number, clip in enumerate(clips):
        progress(number / len(clips))
        if clip.split == "train" and len(clip) > 1:
            motion = clip.motion()
            clip, dropped = corrected(clip, Geometry.of(motion))
            for text in dropped:
                log.info("Dropped the caption %r of %s, which does not show it.", text, clip.name)
            clip = with_leading_limbs(clip, motion)
            actions += actions_in(clip, motion, rng)
        kept.append(clip)
    training = [clip for clip in kept if clip.split == "train"]
    library = Library(actions, fps_of(clips), training)
    add_chosen_takes(library, training, rng)
    return kept, library


def enriched(
    clips: Sequence[Clip], size: float = 1.0, seed: int = 0, progress: Progress = silent
) -> list[Clip]:
    """The clips and those made from them. A recipe makes nothing if the corpus lacks the actions that it needs."""
    result, library = _mined(clips, Random(seed), part(progress, 0, _MINING_SHARE))
    orders = [recipe for recipe in RECIPES for _ in range(round(recipe.clips * size))]
    making = part(progress, _MINING_SHARE, 1)
    for number, recipe in enumerate(orders):
        making(number / len(orders))
        if made := _made(f"made/{recipe.origin}/{number}", recipe, library, Random(f"{seed} {number}")):
            result.append(made)
    return result
