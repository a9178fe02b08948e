"""An interval for the difference of two settings, which covers both their seeds and the frames."""

from math import sqrt

import numpy as np

from cseval_fast.base.numbers import Floats
from cseval_fast.sweeps.bootstrap import check_level

_ANGLES = np.linspace(0, np.pi / 2, 4097)


def t_quantile(level: float, freedom: float) -> float:
    """Return the bound between whose two signs Student's t lies with probability `level`."""
    # With t = sqrt(freedom) * tan(angle), the angle's density is cos(angle) ** (freedom - 1).
    freedom = min(freedom, 1000)
    density = np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2) ** (freedom - 1)
    cumulative = np.append(0, np.cumsum(density))
    return sqrt(freedom) * float(np.tan(np.interp(level * cumulative[-1], cumulative, _ANGLES)))


def _variance(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.var(ddof=1)) if len(defined) > 1 else np.nan


class ResampledSetting:
    """One score of a setting: its value in each run, and its mean in each resample of the frames.

    A run in which the score is undefined is left out, as it is in a table.
    """

    def __init__(self, scores: list[float]) -> None:
        self._is_defined = ~np.isnan(scores)
        self.scores: Floats = np.array(scores)[self._is_defined]
        self.mean = float(self.scores.mean()) if len(self.scores) else np.nan
        self._means: list[Floats] = []
        self._spreads: list[Floats] = []

    def add(self, resampled: list[Floats]) -> None:
        """Take each run's score in a chunk of resamples."""
        runs = np.array(resampled)[self._is_defined]
        self._means.append(runs.mean(axis=0) if len(runs) else np.full(runs.shape[1], np.nan))
        if len(runs) > 1:
            self._spreads.append((runs - self.scores[:, None]).var(axis=0, ddof=1))

    def resampled_means(self) -> Floats:
        return np.concatenate(self._means)

    def shared_variance(self) -> float:
        """Return the variance of the mean that comes from seeds differing on single frames.

        It is part of the variance between seeds, and also of that between resamples.
        """
        spreads = np.concatenate([[], *self._spreads])
        spreads = spreads[~np.isnan(spreads)]
        return float(spreads.mean()) / len(self.scores) if len(spreads) else 0.0


def margin(a: ResampledSetting, b: ResampledSetting, frames: int, level: float) -> float:
    """Return half the width of the interval of b - a, by Welch's method with a term for frames.

    A setting with one run is taken to vary between seeds as much as the other one.
    """
    check_level(level)
    sizes = [len(a.scores), len(b.scores)]
    if min(sizes) < 1 or max(sizes) < 2:
        return np.nan
    # Each term is a variance with its degrees of freedom.
    if min(sizes) > 1:
        terms = [(_variance(s.scores) / len(s.scores), len(s.scores) - 1) for s in (a, b)]
    else:
        several = a if len(a.scores) > 1 else b
        terms = [(_variance(several.scores) * (1 + 1 / max(sizes)), max(sizes) - 1)]
    if frames > 1:
        # The bootstrap underestimates a variance by the factor (frames - 1) / frames.
        resampled = _variance(b.resampled_means() - a.resampled_means())
        own = max(resampled - a.shared_variance() - b.shared_variance(), 0)
        terms.append((own * frames / (frames - 1), frames - 1))
    total = sum(variance for variance, _ in terms)
    if not total > 0:
        return total
    freedom = 1 / sum((variance / total) ** 2 / each for variance, each in terms)
    return t_quantile(level, freedom) * sqrt(total)
