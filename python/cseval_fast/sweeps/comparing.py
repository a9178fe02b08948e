"""Whether two runs really differ."""

from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.errors import refusal
from cseval_fast.base.numbers import Floats
from cseval_fast.sweeps.bootstrap import interval, resamples
from cseval_fast.tasks import task_named
from cseval_fast.tasks.analysis import FrameChange
from cseval_fast.tasks.result import Result


class Difference(NamedTuple):
    """`difference` is b - a; `low` and `high` bound its interval."""

    a: float
    b: float
    difference: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


class Comparison(NamedTuple):
    """How two runs differ, and how sure that is."""

    scores: dict[str, Difference]
    """By the columns of scores.csv: the four means, then each class."""
    frames: list[FrameChange]
    """All of them, largest effect first."""
    samples: int
    level: float
    seed: int
    deviations: dict[str, list[str]]
    """For "a" and for "b": how the run departs from the official protocol, or is outdated."""
    means: tuple[str, ...]
    """Which of the `scores` are means, and not those of a class."""

    def to_dict(self) -> dict[str, Any]:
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
    """The differences b - a, with percentile intervals from a paired bootstrap over frames.

    The intervals cover the sampling of frames, not the noise of training. Raises InputError unless
    both results are of the same frames and labels.
    """
    analysis = task_named(a.task).analysis()
    is_alike = a.task == b.task and list(a.frame_names) == list(b.frame_names)
    if not (a.frames and is_alike and analysis.are_comparable(a, b)):
        counts = f"{a.frames} and {b.frames} frames"
        raise refusal(None, f"runs are compared on the same frames and labels; these have {counts}")
    first, second = (analysis.resampler(each, with_classes=True) for each in (a, b))
    changes: dict[str, list[Floats]] = {}
    for weights in resamples(a.frames, samples, seed):
        before, after = first(weights), second(weights)
        for name in before.keys() & after.keys():
            changes.setdefault(name, []).append(after[name] - before[name])
    old, new = a.metrics(), b.metrics()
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
    return Comparison(scores, moved, samples, level, seed, notes, tuple(a.means()))
