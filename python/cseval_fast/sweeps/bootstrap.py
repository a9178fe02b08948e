"""Intervals from resampling the frames."""

from collections.abc import Iterator

import numpy as np

from cseval_fast.base.numbers import Floats

# A chunk of this size stays in the processor's cache.
_CHUNK_CELLS = 1 << 17


def resamples(frames: int, samples: int, seed: int) -> Iterator[Floats]:
    """Yield bootstrap resamples in chunks, as arrays of shape (samples in the chunk, frames).

    Each entry says how often that frame was drawn in that sample.
    """
    if samples < 1:
        raise ValueError(f"samples must be at least 1, not {samples}")
    if seed < 0:
        raise ValueError(f"seed must not be negative, but is {seed}")
    random = np.random.default_rng(seed)
    step = max(1, _CHUNK_CELLS // frames)
    for start in range(0, samples, step):
        count = min(step, samples - start)
        drawn = random.integers(frames, size=(count, frames), dtype=np.uint32)
        # Give each sample its own range of bins, so that one bincount serves them all.
        cells = drawn + np.arange(count)[:, None] * frames
        times = np.bincount(cells.ravel(), minlength=count * frames)
        yield times.reshape(count, frames).astype(np.float64)


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")


def interval(samples: Floats, level: float) -> tuple[float, float]:
    """Return the bounds of the central fraction `level` of `samples`, leaving out NaN."""
    check_level(level)
    defined = np.sort(samples[~np.isnan(samples)])
    if not len(defined):
        return np.nan, np.nan
    outside = int((1 - level) / 2 * len(defined))
    return float(defined[outside]), float(defined[-1 - outside])
