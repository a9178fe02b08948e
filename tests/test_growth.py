"""Work and memory on many classes and many frames. No test here reads the clock."""

import json
import platform
import subprocess
import sys
import tracemalloc
from contextlib import redirect_stdout

import numpy as np
import pytest

from cseval_fast import Label, LabelTable, PixelScorer, compare
from cseval_fast.cli.common import deliver
from cseval_fast.sweeps.bootstrap import Percentiles, resamples


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def scored(classes, frames, seed=0):
    """A result in which every class is true in every frame, and mostly predicted right."""
    labels = LabelTable(Label(id=number, name=f"class {number}") for number in range(classes))
    scorer = PixelScorer(labels=labels, gt_ids="label", pred_ids="label")
    random, gt = np.random.default_rng(seed), np.tile(np.arange(classes), (4, 1))
    for frame in range(frames):
        pred = np.where(random.random(gt.shape) < 0.8, gt, random.integers(classes, size=gt.shape))
        scorer.update(gt=gt, pred=pred, frame=f"frame{frame}")
    return scorer.compute()


@pytest.mark.parametrize("to_stream", [False, True])
def test_the_json_of_many_classes_is_never_whole_in_memory(tmp_path, to_stream):
    result, path = scored(600, 1), tmp_path / "result.json"
    with open(path if to_stream else tmp_path / "text", "w") as stream, redirect_stdout(stream):
        peak = peak_bytes(lambda: deliver("", "-" if to_stream else str(path), result))
    assert json.loads(path.read_text())["confMatrix"] == result.confusion_matrix
    assert peak < 4 * 600**2  # The matrix alone, as lists, takes 8 bytes a cell.


def test_more_frames_make_no_more_chunks_of_resamples():
    """Each chunk is a pass over all frames, so their number must not grow with the frames."""
    few, many = (list(resamples(frames, 300, seed=0)) for frames in (10, 8000))
    assert list(map(len, few)) == list(map(len, many))
    drawn = np.random.default_rng(0).integers(8000, size=(300, 8000), dtype=np.uint32)
    assert np.array_equal(np.vstack(many), [np.bincount(row, minlength=8000) for row in drawn])


@pytest.mark.parametrize("seeds", [1, 2])
def test_a_comparison_does_not_keep_every_sample_of_every_class(seeds):
    classes, samples = 60, 30_000
    a, b = ([scored(classes, 3, seed=side + seed) for seed in range(seeds)] for side in (0, 9))
    compare(a=a, b=b, samples=1)  # What this imports is not to be counted.
    assert peak_bytes(lambda: compare(a=a, b=b, samples=samples)) < 8 * classes * samples / 2


@pytest.mark.parametrize("samples", [1, 7, 300, 3000])
@pytest.mark.parametrize("level", [0.01, 0.95])
def test_the_tails_give_the_percentiles_of_all_samples(samples, level):
    random = np.random.default_rng(0)
    values = random.normal(size=(3, samples)).round(2)
    values[1, 1::3] = values[2] = np.nan
    percentiles = Percentiles(samples, level)
    for start in range(0, samples, 100):
        percentiles.add(values[:, start : start + 100])
    for asked in (level, 0.999):
        *found, undefined = percentiles.bounds(asked)
        for row, bounds in zip(values, found, strict=False):
            defined = sorted(row[~np.isnan(row)])
            outside = int((1 - asked) / 2 * len(defined))
            assert bounds == (defined[outside], defined[-1 - outside])
        assert np.isnan(undefined).all()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="counts on glibc's allocator")
def test_after_decoding_an_image_freed_buffers_are_reused(dataset, monkeypatch):
    """`evaluate_panoptic` is five times as slow without that."""
    program = """
import resource, sys
from cseval_fast.base.files import File
from cseval_fast.images.decoding import read_image
read_image(File(sys.argv[1]))
for turn in range(5):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    images = [bytearray(6 << 20) for _ in range(3)]
    del images
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)  # Dask's tests leave it set.
    assert int(subprocess.check_output([sys.executable, "-c", program, dataset.pred_paths[0]])) < 5
