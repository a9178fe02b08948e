"""Intervals from resampling the frames."""

from collections.abc import Iterator

import numpy as np

from cseval_fast.base.numbers import Floats

_CHUNK_CELLS = 1 << 17  # stays in the cache


def resamples(frames: int, samples: int, seed: int) -> Iterator[Floats]:
    """How often each frame is drawn, as samples × frames, some samples at a time."""
    if samples < 1:
        raise ValueError(f"samples must be at least 1, not {samples}")
    random = np.random.default_rng(seed)
    step = max(1, _CHUNK_CELLS // frames)
    for start in range(0, samples, step):
        count = min(step, samples - start)
        drawn = random.integers(frames, size=(count, frames), dtype=np.uint32)
        cells = drawn + np.arange(count)[:, None] * frames
        times = np.bincount(cells.ravel(), minlength=count * frames)
        yield times.reshape(count, frames).astype(np.float64)


def interval(samples: Floats, level: float) -> tuple[float, float]:
    """The central `level` of the samples in which the score is defined."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")
    defined = np.sort(samples[~np.isnan(samples)])
    if not len(defined):
        return np.nan, np.nan
    outside = int((1 - level) / 2 * len(defined))
    return float(defined[outside]), float(defined[-1 - outside])
