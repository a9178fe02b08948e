"""The AP of a bootstrap sample, against that of its frames listed as often as they are drawn."""

import numpy as np
import pytest

from cseval_fast import _core
from cseval_fast.base import parallel
from cseval_fast.tasks.instance.counting import InstanceFrameCounts, MaskCounts
from cseval_fast.tasks.instance.resampling import ResampledAp
from cseval_fast.tasks.instance.scores import LIMITS, OVERLAPS, ap_matrix
from cseval_fast.tasks.instance.truth import Region

CLASSES = [24, 26, 33]
"""The last one has neither instances nor masks."""


def random_frame(random, levels):
    """Return a frame whose masks have `levels` different scores, and overlap by any amount."""
    regions, masks = [], []
    for number in range(random.integers(6)):
        label, pixels = int(random.choice(CLASSES[:2])), int(random.choice([80, 500, 2000]))
        region = Region(1000 * label + number, label, pixels, random.uniform(0, 120), 1.0)
        regions.append(region)
        for _ in range(random.integers(4)):
            shared = int(pixels * random.uniform(0.5, 1))
            score, void = random.integers(levels) / levels, int(random.integers(pixels - shared))
            masks.append(MaskCounts(label, score, pixels, void, ((region.value, shared),)))
    return InstanceFrameCounts(None, (64, 64), regions, masks)


def frames_and_weights(levels, samples):
    random = np.random.default_rng(levels)
    frames = [random_frame(random, levels) for _ in range(8)]
    return frames, random.multinomial(8, [1 / 8] * 8, samples)


@pytest.mark.parametrize("levels", [1, 3, 20, 10**6])
def test_a_sample_scores_like_its_repeated_frames(levels):
    frames, weights = frames_and_weights(levels, 12)
    weights[0] = 0
    found = ResampledAp(frames, CLASSES, LIMITS).matrix(weights)
    assert 0 < np.nanmean(found) < 1
    for sample, times in enumerate(weights):
        drawn = [frames[place] for place in np.repeat(range(len(frames)), times)]
        expected = ap_matrix(drawn, CLASSES, LIMITS, OVERLAPS)
        assert found[:, :, sample] == pytest.approx(expected, abs=1e-14, nan_ok=True)


@pytest.mark.parametrize("cores", [1, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_sample_depends_neither_on_the_threads_nor_on_the_others(cores, dtype, monkeypatch):
    frames, weights = frames_and_weights(20, 2 * _core.CURVE_LANES + 5)
    resampled = ResampledAp(frames, CLASSES, LIMITS)
    alone = np.concatenate([resampled.matrix(each[None]) for each in weights], axis=2)
    monkeypatch.setattr(parallel, "available_cores", lambda: cores)
    np.testing.assert_array_equal(resampled.matrix(np.asfortranarray(weights, dtype)), alone)


def test_the_kernel_refuses_arrays_of_the_wrong_size():
    curves = _core.ResampledCurves(3)
    with pytest.raises(ValueError, match="expected 2 aligned items of 4 bytes"):
        curves.add(np.zeros(2), np.zeros(2, np.int64), np.zeros(2, bool))
    with pytest.raises(ValueError, match="expected 15 aligned items of 4 bytes"):
        curves.areas(np.zeros((5, 2), np.int32))
