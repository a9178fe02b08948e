"""Intervals from resampling the frames."""

from collections.abc import Iterator

import numpy as np

from cseval_fast.base.numbers import Floats

_SAMPLES_AT_ONCE = 256
"""Each chunk costs a pass over every frame's counts, so chunks must not shrink as frames grow."""
_CACHED_CELLS = 1 << 15
"""This many draws, and their counts, stay in the processor's cache."""


def resamples(frames: int, samples: int, seed: int) -> Iterator[Floats]:
    """Yield bootstrap resamples in chunks, as arrays of shape (samples in the chunk, frames).

    Each entry says how often that frame was drawn in that sample.
    """
    random = np.random.default_rng(seed)
    step = max(1, _CACHED_CELLS // frames)
    for done in range(0, samples, _SAMPLES_AT_ONCE):
        chunk = np.empty((min(_SAMPLES_AT_ONCE, samples - done), frames))
        for start in range(0, len(chunk), step):
            rows = chunk[start : start + step]
            cells = random.integers(frames, size=rows.shape)
            # Give each sample its own range of bins, so that one bincount serves them all.
            cells += np.arange(len(rows))[:, None] * frames
            rows[:] = np.bincount(cells.ravel(), minlength=rows.size).reshape(rows.shape)
        yield chunk


class Percentiles:
    """The central intervals of many scores, over `samples` resamples that arrive in chunks.

    Only the values in the two tails are kept, which is enough for `level` or any higher level.
    """

    def __init__(self, samples: int, level: float) -> None:
        self._tail_length = int((1 - level) / 2 * samples) + 1
        self._defined: int | Floats = 0
        self._tails: list[Floats] = []

    def add(self, values: Floats) -> None:
        """Take a chunk, as scores × samples. NaN is left out."""
        self._defined += (~np.isnan(values)).sum(axis=1)
        # Negating turns the upper tail into a lower one. NumPy sorts NaN last in both.
        self._tails.append(np.stack([values, -values]))
        if sum(each.shape[-1] for each in self._tails) > 2 * self._tail_length:
            joined = np.concatenate(self._tails, axis=-1)
            joined.partition(self._tail_length)
            self._tails = [joined[..., : self._tail_length].copy()]

    def bounds(self, level: float) -> list[tuple[float, float]]:
        """Return the interval that holds the central fraction `level` of each score's values."""
        tails = np.sort(np.concatenate(self._tails, axis=-1))
        outside = np.asarray((1 - level) / 2 * self._defined, int)
        low, negated_high = tails[:, np.arange(len(outside)), outside]
        return list(zip(low.tolist(), (-negated_high).tolist(), strict=True))
