"""Giving channels keys, one at a time, until the points that they move are all near enough.

Every channel starts with no key. Wherever a point is too far out, the channel that is most to blame gets one more.
All channels are fitted to what the others leave, so a control with many keys makes up for one with few.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ...body.arrays import length
from .key_frames import KeyFrames
from .splines import Rows, Spline, constant, fit_constant, fit_spline
from .watching import Effect, Points

ByPoint = Float[np.ndarray, "frames points"]

_ALONE = 1.5
"""Times the allowance. Each channel is first fitted by itself to within this, where its effect is about linear."""
_DAMPING = 0.15
"""Of a channel's mean weight, what pulls it back to its own values where it makes up for others."""
_LEAST_WEIGHT = 1e-6
"""Keeps the fit of a channel that moves nothing solvable."""
_NEAR_FRAMES = 5
"""Of a limb's points that are too far out within so many frames of each other, only the worst asks for a key."""
_EMPHASIS_FROM = 0.8
"""A point that uses more than this share of its allowance counts for more in the next fit."""
_MOST_EMPHASIS = 30.0
_FADING = 0.8
"""What is left of a point's added emphasis after a round."""
_LINEAR_EXCESS = 3.0
"""Times the allowance. No channel makes up for more of an error than this."""
_PATIENCE = 8
"""Around a point that has been too far out in this many rounds, channels stop making up for each other."""
_HOPELESS = 14
"""After this many, every channel that moves the point gets a key."""
_THINNINGS = 2
"""How often needless keys are taken out. A third time finds hardly any."""
_THINNING_STEP = 3
"""Every so many of a channel's keys are tried without at once. They are far enough apart to be judged singly."""
_TRIES = 3
"""Of those, the ones that prove needed are put back and the rest tried again, this many times in all."""
_OVERSHOOT = 1.25
"""Times the allowance, what taking out a key may cost. The other channels mostly make up for that afterwards."""
_ROUNDS_A_POSING = 3
"""The errors are kept up to date by the channels' effects, and put right by posing the rig this often."""
_MOST_ROUNDS = 60
"""By then a span of any length has been halved down to single frames several times over."""


@dataclass(eq=False)
class Curve:
    """One channel, and its keys so far."""

    data: Rows
    effect: Effect
    limb: str
    cost: int
    """How many of Blender's keys each of its own takes."""
    has_corners: bool
    """Whether its slope may break at a key, as that of a leg does where its foot lands."""
    rest: Float[np.ndarray, " width"]
    """Its value while it has no key."""
    spline: Spline | None = None
    values: Rows = field(init=False)
    """What it plays now."""

    def __post_init__(self) -> None:
        self.values = constant(self.rest, len(self.data)).curve

    @property
    def times(self) -> np.ndarray:
        return np.zeros(0, int) if self.spline is None else self.spline.times

    @property
    def shifts(self) -> Points:
        """How far its own error moves its points."""
        return np.einsum("fpxw,fw->fpx", self.effect.jacobian, self.values - self.data)

    def fit(self, times: np.ndarray, others: Points | None, weights: ByPoint, is_cyclic: bool) -> None:
        """Fits keys at these times, to make up for how far the `others` move its points."""
        frames, width = self.data.shape
        jacobian = self.effect.jacobian.reshape(frames, -1, width)
        weighted = (jacobian * weights[:, self.effect.points].repeat(3, 1)[..., None]).swapaxes(1, 2)
        normal = weighted @ jacobian
        sizes = np.einsum("fii->f", normal) / width
        normal += (_DAMPING * (sizes + sizes.mean()) / 2 + _LEAST_WEIGHT)[:, None, None] * np.eye(width)
        pulls = np.einsum("fij,fj->fi", normal, self.data)
        if others is not None:
            pulls -= np.einsum("fwp,fp->fw", weighted, others.reshape(frames, -1))
        if len(times) == 1:
            self.spline = fit_constant(normal, pulls)
        else:
            self.spline = fit_spline(normal, pulls, times, self.data, is_cyclic, self.has_corners)
        self.values = self.spline.curve

    def has_room(self, frames: np.ndarray) -> np.ndarray:
        """Whether a key can be added on or beside each of these frames."""
        is_key = np.zeros(len(self.data) + 2, bool)
        is_key[[0, -1]] = True
        is_key[self.times + 1] = len(self.times) > 1
        return ~(is_key[frames] & is_key[frames + 1] & is_key[frames + 2])

    def times_with_more(self, worst_frames: Iterable[int], key_frames: KeyFrames) -> np.ndarray:
        """Its times, with one more in each span that holds one of these frames."""
        times = self.times
        if len(times) < 2:
            return np.array([0, len(self.data) - 1][: len(times) + 1])
        durations = np.diff(times)
        worst_of_span: dict[int, int] = {}
        for frame in worst_frames:
            # A frame that has a key lies in two spans, and the longer is split.
            before, after = (np.searchsorted(times, [frame, frame + 1]) - 1).clip(0, len(durations) - 1)
            worst_of_span.setdefault(before if durations[before] > durations[after] else after, frame)
        added = [
            key_frames.between(self.limb, times[span], times[span + 1], frame)
            for span, frame in worst_of_span.items()
            if durations[span] > 1
        ]
        return np.union1d(times, added).astype(int)


def _peaks(excess: Float[np.ndarray, " frames"]) -> np.ndarray:
    """The frames on which it is above one and the highest nearby, the worst first."""
    frames = np.flatnonzero((excess > 1) & (excess == ndimage.maximum_filter1d(excess, 2 * _NEAR_FRAMES + 1)))
    return frames[np.argsort(-excess[frames])]


@dataclass
class _Trial:
    """How each point counts in the next fits, which depends on how it has fared in those before."""

    allowed: ByPoint

    def __post_init__(self) -> None:
        self._emphasis = np.ones_like(self.allowed)
        self.rounds_out = np.zeros(self.allowed.shape, int)
        self.weights = self.allowed**-2
        self.trust = np.ones_like(self.allowed)
        """How much of its error the channels make up for each other."""

    def note(self, excess: ByPoint) -> None:
        growth = np.maximum(excess / _EMPHASIS_FROM, 1) ** 2
        self._emphasis = (self._emphasis**_FADING * growth).clip(max=_MOST_EMPHASIS)
        self.weights = self._emphasis / self.allowed**2
        self.rounds_out += excess > 1
        # Where a point is far out, or stays out, the effects are not linear, and each channel keeps to its own values.
        is_stubborn = ndimage.maximum_filter1d(self.rounds_out.max(1) > _PATIENCE, 2 * _NEAR_FRAMES + 1)
        self.trust = ~is_stubborn[:, None] * _LINEAR_EXCESS / np.maximum(excess, _LINEAR_EXCESS)


@dataclass
class KeyFitter:
    curves: list[Curve]
    allowed: ByPoint
    """How far each point may be from where it should."""
    limbs: np.ndarray
    """The limb of each point."""
    key_frames: KeyFrames
    is_cyclic: bool

    def _fit_alone(self, curve: Curve) -> None:
        allowed = _ALONE * self.allowed[:, curve.effect.points]
        while len(worst := _peaks((np.linalg.norm(curve.shifts, axis=-1) / allowed).max(1, initial=0))):
            times = curve.times_with_more(worst, self.key_frames)
            if len(times) == len(curve.times):
                return
            curve.fit(times, None, self.allowed**-2, self.is_cyclic)

    def _refit(self, curve: Curve, times: np.ndarray, errors: Points, trial: _Trial) -> None:
        """Fits the curve to what the others leave, and brings the `errors` up to date."""
        points = curve.effect.points
        others = errors[:, points] - curve.shifts
        curve.fit(times, others * trial.trust[:, points, None], trial.weights, self.is_cyclic)
        errors[:, points] = others + curve.shifts

    def _blamed(self, errors: Points, excess: ByPoint, trial: _Trial) -> dict[Curve, list[int]]:
        """The frames on which each curve does most, for its cost, to take a point too far out."""
        frames_by_limb = []
        points_by_limb = []
        for limb in np.unique(self.limbs):
            its_excess = excess * (self.limbs == limb)
            peaks = _peaks(its_excess.max(1))
            frames_by_limb.append(peaks)
            points_by_limb.append(its_excess[peaks].argmax(1))
        frames = np.concatenate(frames_by_limb)
        points = np.concatenate(points_by_limb)

        blame = np.full((len(self.curves), len(frames)), -np.inf)
        for row, curve in enumerate(self.curves):
            moved = np.isin(points, curve.effect.points) & curve.has_room(frames)
            its_frames = frames[moved]
            jacobian = curve.effect.jacobian[its_frames, np.searchsorted(curve.effect.points, points[moved])]
            own_error = (curve.values - curve.data)[its_frames]
            outward = np.einsum("nx,nxw,nw->n", errors[its_frames, points[moved]], jacobian, own_error)
            blame[row, moved] = outward / np.sqrt(curve.cost)

        blamed = defaultdict(list)
        is_hopeless = trial.rounds_out[frames, points] > _HOPELESS
        for frame, blames, blames_all in zip(frames.tolist(), blame.T, is_hopeless, strict=True):
            for row in np.flatnonzero(np.isfinite(blames) & (blames_all | (blames == blames.max()))):
                blamed[self.curves[row]].append(frame)
        return blamed

    def _without_keys(self, curve: Curve, tried: np.ndarray, errors: Points, weights: ByPoint) -> None:
        """Takes out those of the keys with these numbers that the curve can do without."""
        spline = curve.spline
        assert spline is not None
        times = spline.times
        points = curve.effect.points
        others = errors[:, points] - curve.shifts
        allowed = np.maximum(self.allowed[:, points], np.linalg.norm(errors[:, points], axis=-1))
        for _ in range(_TRIES):
            curve.fit(np.delete(times, tried), others, weights, self.is_cyclic)
            thinned_errors = others + curve.shifts
            is_out = (np.linalg.norm(thinned_errors, axis=-1) > _OVERSHOOT * allowed).any(1)
            if not is_out.any():
                errors[:, points] = thinned_errors
                return
            nearest = abs(np.flatnonzero(is_out)[:, None] - times[tried]).argmin(1)
            tried = np.delete(tried, nearest)
            if not len(tried):
                break
        curve.spline = spline
        curve.values = spline.curve

    def _thin_out(self, errors: Points, weights: ByPoint) -> None:
        """Takes out the keys that later ones have made needless, the dearest channels' first."""
        for curve in sorted(self.curves, key=lambda curve: -curve.cost * len(curve.times)):
            for first in range(1, _THINNING_STEP + 1):
                tried = np.arange(first, len(curve.times) - 1, _THINNING_STEP)
                if len(tried):
                    self._without_keys(curve, tried, errors, weights)

    def fit(self, true_errors: Callable[[], Points]) -> bool:
        """Whether all points ended near enough. `true_errors` poses the rig from what the curves play now."""
        for curve in self.curves:
            self._fit_alone(curve)
        for _ in range(_THINNINGS):
            errors, weights = self._add_keys(true_errors)
            self._thin_out(errors, weights)
        errors, _weights = self._add_keys(true_errors)
        return bool((np.linalg.norm(errors, axis=-1) <= self.allowed).all())

    def _add_keys(self, true_errors: Callable[[], Points]) -> tuple[Points, ByPoint]:
        """The errors and the weights of the last fit, once no point is too far out."""
        errors = true_errors()
        trial = _Trial(self.allowed)
        for number in range(1, _MOST_ROUNDS):
            excess = self._excess(errors)
            if excess.max() <= 1 or number % _ROUNDS_A_POSING == 0:
                errors = true_errors()
                excess = self._excess(errors)
                if excess.max() <= 1:
                    break

            trial.note(excess)
            is_out = (excess > 1).any(0)
            for curve in self.curves:
                if curve.spline and is_out[curve.effect.points].any():
                    self._refit(curve, curve.times, errors, trial)
            for curve, frames in self._blamed(errors, self._excess(errors), trial).items():
                self._refit(curve, curve.times_with_more(frames, self.key_frames), errors, trial)
        return errors, trial.weights

    def _excess(self, errors: Points) -> ByPoint:
        """How far out each point is, where 1 is as far as it may be."""
        return length(errors)[..., 0] / self.allowed
