"""An interval for the difference of two settings, which covers both their seeds and the frames."""

from math import sqrt

import numpy as np

from cseval_fast.base.numbers import Floats, divided

_ANGLES = np.linspace(0, np.pi / 2, 4097)


def t_quantile(level: float, freedom: float) -> float:
    """Return the bound between whose two signs Student's t lies with probability `level`."""
    # With t = sqrt(freedom) * tan(angle), the angle's density is cos(angle) ** (freedom - 1).
    freedom = min(freedom, 1000)
    density = np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2) ** (freedom - 1)
    cumulative = np.append(0, np.cumsum(density))
    return sqrt(freedom) * float(np.tan(np.interp(level * cumulative[-1], cumulative, _ANGLES)))


class Setting:
    """The scores of a setting's runs, given as runs × scores.

    A run in which a score is undefined is left out of that score, as it is in a table.

    Attributes:
        runs, mean, variance: for each score, the number of runs and their mean and variance.
    """

    def __init__(self, scores: Floats) -> None:
        self._scores, self._is_defined = scores[..., None], ~np.isnan(scores)[..., None]
        self.runs: Floats = self._is_defined.sum(axis=0)[:, 0] * 1.0
        self.mean = self.mean_of(self._scores)[:, 0]
        self.variance = self._variance_of_mean(self._scores)[:, 0] * self.runs

    def mean_of(self, values: Floats) -> Floats:
        """Average runs × scores × samples over the runs."""
        return divided(np.where(self._is_defined, values, 0).sum(axis=0), self.runs[:, None])

    def _variance_of_mean(self, values: Floats) -> Floats:
        return divided(self.mean_of((values - self.mean_of(values)) ** 2), self.runs[:, None] - 1)

    def shared_variances(self, resampled: Floats) -> Floats:
        """Estimate, from each resample, the variance that seeds cause by differing on frames.

        It is part of the variance between seeds, and also of that between resamples.
        """
        return self._variance_of_mean(resampled - self._scores)


class WelchIntervals:
    """The intervals of b - a for many scores, by Welch's method with a term for the frames."""

    def __init__(self, a: Setting, b: Setting, frames: int) -> None:
        self._a, self._b, self._frames = a, b, frames
        self._change = b.mean - a.mean
        # For each of the four quantities in `add`, the sum and the number of its defined values.
        self._sums, self._counts = np.zeros((2, 4, len(self._change)))

    def add(self, a: Floats, b: Floats) -> None:
        """Take both settings' scores in a chunk of resamples, each as runs × scores × samples."""
        errors = self._b.mean_of(b) - self._a.mean_of(a) - self._change[:, None]
        values = np.stack(
            [errors, errors**2, self._a.shared_variances(a), self._b.shared_variances(b)]
        )
        self._sums += np.nansum(values, axis=-1)
        self._counts += (~np.isnan(values)).sum(axis=-1)

    def bounds(self, level: float) -> list[tuple[float, float]]:
        """Return each score's interval."""
        error, squared, *shared = divided(self._sums, self._counts)
        resampled = divided((squared - error**2) * self._counts[0], self._counts[0] - 1)
        of_frames = np.maximum(resampled - np.nansum(shared, axis=0), 0)
        halves = (self._half_width(place, own, level) for place, own in enumerate(of_frames))
        changes = self._change.tolist()
        return [(each - half, each + half) for each, half in zip(changes, halves, strict=True)]

    def _half_width(self, place: int, frame_variance: float, level: float) -> float:
        """A setting with one run is taken to vary between seeds as much as the other one."""
        few, many = sorted((side.runs[place], side.variance[place]) for side in (self._a, self._b))
        if few[0] < 1 or many[0] < 2:
            return np.nan
        # Each term is a variance with its degrees of freedom.
        if few[0] > 1:
            terms = [(variance / runs, runs - 1) for runs, variance in (few, many)]
        else:
            runs, variance = many
            terms = [(variance * (1 + 1 / runs), runs - 1)]
        if (frames := self._frames) > 1:
            # The bootstrap underestimates a variance by the factor (frames - 1) / frames.
            terms.append((frame_variance * frames / (frames - 1), frames - 1))
        total = float(sum(variance for variance, _ in terms))
        if not total > 0:
            return total
        freedom = 1 / sum((variance / total) ** 2 / each for variance, each in terms)
        return t_quantile(level, freedom) * sqrt(total)
