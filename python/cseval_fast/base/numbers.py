"""Arrays of numbers, and means that leave undefined scores out."""

import numpy as np

# These are spelled out because importing `numpy.typing` would slow every command that uses NumPy.
Floats = np.ndarray[tuple[int, ...], np.dtype[np.float64]]
Ints = np.ndarray[tuple[int, ...], np.dtype[np.intp]]
Bools = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]


def divided(parts: Floats, wholes: Floats) -> Floats:
    """Divide element by element, giving NaN where `wholes` is not positive."""
    quotients: Floats = np.divide(parts, wholes, out=np.full(parts.shape, np.nan), where=wholes > 0)
    return quotients


def means(scores: Floats) -> Floats:
    """Average over the last axis, leaving out NaN. The mean of no scores is NaN."""
    is_defined = ~np.isnan(scores)
    return divided(np.where(is_defined, scores, 0).sum(axis=-1), is_defined.sum(axis=-1) * 1.0)
