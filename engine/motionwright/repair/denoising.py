"""Denoising an action. What shakes is smoothed, and planted if it is a leg. The rest stays within a centimetre."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.easing import freedom, upper_envelope
from ..body.floor import grounded
from ..body.jacobian import ROOT_SHIFT, apply_step
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HIPS, JOINT_COUNT, KNEES, PELVIS, joint_mask
from ..errors import InputError
from ..finishing.finish import CAPTURED, finish
from ..finishing.fitting import Body, as_it_is
from ..progress import Progress, part, silent
from .cycles import Unrolled
from .faults import Marks
from .masks import Mask, Selection, as_mask
from .models import Models
from .ranges import repair
from .shaking import find_shaking
from .steps import step_between

_MAX_STRENGTH = 100
_BLEND_SECONDS = 0.15
"""Smoothing fades in over this long, so that it makes no jump where it begins."""
_FAINT_METRES = 0.008
"""The furthest that taking out faint jitter moves a joint, at a strength of one."""
_LEGS = joint_mask(["legs"])

Step = Float[np.ndarray, "frames joints+1 3"]


def planted(motion: Motion, frozen: Mask | None = None, body: Body | None = None) -> Motion:
    """A captured motion with its feet held still on whatever floor it has."""
    on_floor, lift = grounded(motion)
    return finish(on_floor, CAPTURED, as_it_is(motion, body), frozen=frozen).moved(shift=lift)


def _within(motion: Motion, step: Step, metres: float) -> Step:
    """As much of the step as moves no joint further than this."""
    furthest = np.linalg.norm(apply_step(motion, step).positions - motion.positions, axis=-1).max(1)
    excess = upper_envelope(np.maximum(furthest / metres, 1), _BLEND_SECONDS * motion.fps)
    return step / excess[:, None, None]


def _smoothed(
    models: Models, motion: Motion, selected: Marks, strength: float, progress: Progress
) -> tuple[Motion, Marks]:
    """The motion with the selected jitter taken out, and where that was beyond doubt."""
    shaking, is_faint = find_shaking(motion, strength)
    shaking = shaking & selected
    is_faint = is_faint or strength > 1
    if not (shaking.any() or (is_faint and selected.any())):
        return motion, shaking
    from .jitter import steadied

    smooth = steadied(models.pose_prior.moments, motion, strength, progress)
    whole_step = step_between(motion, smooth)
    ramp = _BLEND_SECONDS * motion.fps
    step = whole_step * freedom(~shaking, ramp)[..., None]
    if is_faint:
        rest = whole_step * freedom(~selected, ramp)[..., None] - step
        step += _within(motion, rest, strength * _FAINT_METRES)
    return replace(apply_step(motion, step), contacts=None), shaking


def _free_to_plant(shaking: Marks, selected: Marks) -> Mask:
    """The selected legs wherever they or the hips shook, and any other joint that shook itself."""
    free = shaking[:, :ROOT_SHIFT].copy()
    free[:, PELVIS] &= shaking[:, ROOT_SHIFT]
    feet_shook = shaking[:, [PELVIS, ROOT_SHIFT, *HIPS, *KNEES, *ANKLES]].any(1, keepdims=True)
    free[:, _LEGS] = feet_shook
    return free & selected[:, :ROOT_SHIFT]


def denoise(
    models: Models,
    motion: Motion,
    where: Selection | None = None,
    *,
    strength: float = 1.0,
    plant: bool = True,
    body: Body | None = None,
    progress: Progress = silent,
) -> Motion:
    """The motion with its gaps filled and `strength` times its jitter taken out. A clean one is returned itself.

    Only `where` changes, if it is given; the root goes with the pelvis.
    """
    if not 0 < strength <= _MAX_STRENGTH:
        raise InputError(f"The strength must be above 0 and at most {_MAX_STRENGTH}, not {strength}.")
    nothing = np.zeros(JOINT_COUNT, bool)
    mask = as_mask(~nothing if where is None else where, len(motion))
    selected = np.column_stack([mask, mask[:, PELVIS]])
    whole = repair(models, motion, nothing, plant=plant, body=body, progress=part(progress, 0, 0.2))

    unrolled = Unrolled(whole)
    before = unrolled.motion
    after, shaking = _smoothed(models, before, selected[unrolled.frames], strength, part(progress, 0.2, 0.9))
    if after is before:
        return whole
    smooth = unrolled.rolled(after)
    free = _free_to_plant(shaking[unrolled.middle], selected)
    return planted(smooth, ~free, body) if plant and free[:, _LEGS].any() else smooth
