"""Testing whether two runs really differ, with a paired bootstrap."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.errors import refusal
from cseval_fast.base.numbers import Floats
from cseval_fast.sweeps.bootstrap import interval, resamples
from cseval_fast.tasks import task_named
from cseval_fast.tasks.analysis import FrameChange
from cseval_fast.tasks.result import Result


class Difference(NamedTuple):
    """One score in two runs.

    Attributes:
        a: the score of run a.
        b: the score of run b.
        difference: b - a.
        low: the lower bound of the difference's bootstrap interval.
        high: its upper bound.
    """

    a: float
    b: float
    difference: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        """Whether the whole interval lies on one side of zero."""
        return self.low > 0 or self.high < 0


class Comparison(NamedTuple):
    """The differences between two runs, with their bootstrap intervals."""

    scores: dict[str, Difference]
    """Each score's difference, keyed by the columns of scores.csv. The means come first."""
    frames: list[FrameChange]
    """The change in every frame, with the largest effect on the first mean first."""
    samples: int
    """The number of bootstrap samples."""
    level: float
    """The confidence level of the intervals, such as 0.95."""
    seed: int
    """The seed of the bootstrap."""
    deviations: dict[str, list[str]]
    """For "a" and for "b": how the run departs from the official protocol, or is outdated."""
    means: tuple[str, ...]
    """The keys of `scores` that are means, as opposed to scores of one class."""
    measures: Sequence[str] = ()
    """Sentences on the further measures: their forms, or why they were not compared."""

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as plain dicts and lists, as `cseval compare --json` writes it."""
        scores = {name: each._asdict() for name, each in self.scores.items()}
        return {k: v for k, v in self._asdict().items() if k != "means"} | {
            "scores": scores,
            "frames": [each._asdict() for each in self.frames],
        }

    def __repr__(self) -> str:
        means = (
            f"{n}={d.difference:+.4f} [{d.low:+.4f}, {d.high:+.4f}]"
            for n, d in self.scores.items()
            if n in self.means
        )
        notes = (f"{side}: {note}" for side, each in self.deviations.items() for note in each)
        return f"Comparison({', '.join([*means, *notes])})"


def compare(
    *, a: Result, b: Result, samples: int = 10_000, level: float = 0.95, seed: int = 0
) -> Comparison:
    """Compare two results of one task, with a paired bootstrap over their frames.

    The percentile intervals cover the sampling of frames, not the noise of training.

    Args:
        a: the baseline's result.
        b: the other result. Differences are b - a.
        samples: the number of bootstrap samples.
        level: the confidence level of the intervals.
        seed: the seed of the bootstrap.

    Raises:
        InputError: unless both results are of one task, with the same frames and labels.
        ValueError: if `samples` is below 1, `seed` is negative, or `level` is not between 0 and 1.
    """
    analysis = task_named(a.task).analysis()
    is_alike = a.task == b.task and list(a.frame_names) == list(b.frame_names)
    if not (a.frames and is_alike and analysis.are_comparable(a, b)):
        counts = f"{a.frames} and {b.frames} frames"
        message = f"runs are compared on the same frames and labels; these have {counts}"
        raise refusal(
            None, f"{message}; score both on the same frames, with the same labels and settings"
        )
    first, second = (analysis.resampler(each, with_classes=True) for each in (a, b))
    changes: dict[str, list[Floats]] = {}
    for weights in resamples(a.frames, samples, seed):
        before, after = first(weights), second(weights)
        for name in before.keys() & after.keys():
            changes.setdefault(name, []).append(after[name] - before[name])
    old, new = a.metrics(), b.metrics()
    forms = [line for line in a.measure_lines() if line in b.measure_lines()]
    if (
        a.measures.names
        and b.measures.names
        and a.measures.boundary_ratio != b.measures.boundary_ratio
    ):
        forms = ["The further measures are left out, because the runs' boundary ratios differ."]
        old = {n: score for n, score in old.items() if not n.startswith(tuple(a.measure_means()))}
    scores = {
        name: Difference(
            old[name],
            new[name],
            new[name] - old[name],
            *interval(np.concatenate(changes[name]), level),
        )
        for name in old
        if name in changes
    }
    moved = sorted(analysis.frame_changes(a, b), key=lambda change: -abs(change.effect))
    notes = {
        side: each.deviations + ([f"outdated: {each.outdated}"] if each.outdated else [])
        for side, each in (("a", a), ("b", b))
    }
    return Comparison(scores, moved, samples, level, seed, notes, tuple(a.means()), forms)
