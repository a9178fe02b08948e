"""Simulations of how often comparisons are right. A score is a mean over the frames here."""

from types import SimpleNamespace

import numpy as np
import pytest

from cseval_fast import compare
from cseval_fast.sweeps import comparing
from cseval_fast.sweeps.seeds import t_quantile
from cseval_fast.tasks.result import Result

FRAMES, SCORES = 50, 20
NAMES = [f"class {index}" for index in range(SCORES)]


class SimulatedRun(Result):
    task, frame_names, deviations = "", range(FRAMES), ()

    def __init__(self, values):
        self.values = values

    def resample(self, weights):
        return dict(zip(NAMES, self.values @ weights.T / FRAMES, strict=True))

    def _class_metrics(self):
        return dict(zip(NAMES, self.values.mean(axis=1), strict=True))

    def means(self):
        return {}

    to_dict = means


@pytest.fixture(autouse=True)
def simulated_task(monkeypatch):
    analysis = SimpleNamespace(
        are_comparable=lambda a, b: True,
        resampler=lambda run, **_: run.resample,
        frame_changes=lambda a, b: [],
    )
    task = SimpleNamespace(analysis=lambda: analysis)
    monkeypatch.setattr(comparing, "task_named", lambda _: task)


def setting(random, seeds, by_seed, by_frame, by_both):
    """Return runs whose true mean is 0. The noise is given as its effect on one run's score."""
    shared = by_frame * random.normal(size=(SCORES, FRAMES))
    own = by_both * random.normal(size=(seeds, SCORES, FRAMES))
    offsets = by_seed * random.normal(size=(seeds, SCORES, 1))
    return list(map(SimulatedRun, offsets + (shared + own) * FRAMES**0.5))


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("noise", [(1, 0.1, 0.1), (0.1, 1, 0.1), (0.1, 0.1, 1), (1, 1, 1)])
def test_settings_cover_the_truth(seeds, noise):
    random, misses = np.random.default_rng(0), []
    for trial in range(60):
        a, b = (setting(random, seeds, *noise) for _ in "ab")
        scores = compare(a=a, b=b, samples=200, seed=trial).scores
        misses += [each.excludes_zero for each in scores.values()]
    print(f"{seeds} seeds, noise {noise}: {1 - np.mean(misses):.3f}")
    assert 0.93 <= 1 - np.mean(misses) <= 0.98


def test_the_marks_of_classes_are_corrected_for_their_number():
    random = np.random.default_rng(0)
    pairs = [[setting(random, 1, 0, 1, 0) for _ in "ab"] for _ in range(60)]
    found = [compare(a=a, b=b, samples=2000) for a, b in pairs]
    assert sum(any(d.excludes_zero for d in each.scores.values()) for each in found) > 30
    assert sum(bool(each.marked) for each in found) <= 9
    a, b = pairs[0]
    b[0].values[3] += 20
    assert "class 3" in compare(a=a, b=b).marked


def test_t_quantiles_are_those_of_the_tables():
    found = [t_quantile(*each) for each in ((0.95, 1), (0.95, 2), (0.95, 4), (0.99, 30))]
    assert found == pytest.approx([12.706, 4.303, 2.776, 2.750], abs=1e-3)
