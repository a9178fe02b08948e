"""Work and memory on many classes and many frames. No test here reads the clock."""

import json
import tracemalloc
from contextlib import redirect_stdout

import numpy as np
import pytest

from cseval_fast import Label, LabelTable, PixelScorer
from cseval_fast.cli.common import deliver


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
