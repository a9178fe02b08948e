"""Testing whether two runs or settings really differ, with a paired bootstrap."""

from collections.abc import Mapping, Sequence
from itertools import chain
from math import isnan, lcm
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.errors import refusal
from cseval_fast.base.numbers import Floats
from cseval_fast.base.terminal import plural
from cseval_fast.sweeps.bootstrap import Percentiles, resamples
from cseval_fast.sweeps.seeds import Setting, WelchIntervals
from cseval_fast.tasks import task_named
from cseval_fast.tasks.analysis import FrameChange
from cseval_fast.tasks.result import Result

_FEW_FRAMES = 30
"""With fewer frames than this, a bootstrap's intervals are too narrow."""


class Difference(NamedTuple):
    """One score in two runs, or its mean over the seeds of two settings.

    Attributes:
        a: the score of run a.
        b: the score of run b.
        difference: b - a.
        low: the lower bound of the difference's interval.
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
    """The differences between two runs or settings, with their intervals."""

    scores: dict[str, Difference]
    """Each score's difference, keyed by the columns of scores.csv. The means come first."""
    frames: list[FrameChange]
    """The change in every frame, with the largest effect on the mean first. Settings average it."""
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
    runs: dict[str, int]
    """For "a" and for "b": the number of runs."""
    marked: list[str]
    """The scores that differ clearly. For classes, the level is corrected for their number."""
    notes: list[str]
    """Sentences on what the intervals cover, and on what else limits the comparison."""
    measures: Sequence[str] = ()
    """Sentences on the further measures: their forms, or why they were not compared."""

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as plain dicts and lists, as `cseval compare --json` writes it."""
        scores = {name: each._asdict() for name, each in self.scores.items()}
        return {k: v for k, v in self._asdict().items() if k != "means"} | {
            "scores": scores,
            "frames": [each._asdict() for each in self.frames],
        }

    def _json_form(self) -> dict[str, Any]:
        return self.to_dict()

    def to_pandas(self) -> Any:
        """Return `scores` as a `pandas.DataFrame`, with a row for each score."""
        from cseval_fast.sweeps.comparison_table import comparison_frame

        return comparison_frame(self)

    def _repr_html_(self) -> str:
        from cseval_fast.sweeps.comparison_table import comparison_html

        return comparison_html(self)

    def __repr__(self) -> str:
        means = (
            f"{n}={d.difference:+.4f} [{d.low:+.4f}, {d.high:+.4f}]"
            for n, d in self.scores.items()
            if n in self.means
        )
        notes = (f"{side}: {note}" for side, each in self.deviations.items() for note in each)
        return f"Comparison({', '.join([*means, *notes])})"


def compare(
    *,
    a: Result | Sequence[Result],
    b: Result | Sequence[Result],
    samples: int = 10_000,
    level: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Compare two runs, or two settings with their seeds, on the same frames.

    For two runs, the intervals are percentiles of a paired bootstrap over the frames, and do not
    cover the noise of training. For settings, they cover both the seeds and the frames.

    Args:
        a: the baseline's result, or a list with the result of each of its seeds.
        b: the other result or list. Differences are b - a.
        samples: the number of bootstrap samples.
        level: the confidence level of the intervals.
        seed: the seed of the bootstrap.

    Raises:
        InputError: unless all results have the same task, frames and labels, and those in one list
            have the same deviations.
        ValueError: if `samples` is below 1, `seed` is negative, or `level` is not between 0 and 1.
    """
    _check_bootstrap(samples, level, seed)
    first, second = (list(each) if isinstance(each, Sequence) else [each] for each in (a, b))
    _check_comparable(first, second)
    frames, means = first[0].frames, tuple(first[0].means())
    forms, left_out = _measure_forms([*first, *second])
    names, old, new, intervals = _bootstrap(first, second, samples, level, seed)
    scores = {
        name: Difference(before, after, after - before, *bounds)
        for name, before, after, bounds in zip(
            names, old.mean.tolist(), new.mean.tolist(), intervals.bounds(level), strict=True
        )
        if not name.startswith(left_out)
    }
    overall = {*means, *first[0].measure_means()}
    # Bonferroni's correction keeps the chance of any false mark among the classes at 1 - level.
    classes = sum(name not in overall and not isnan(d.difference) for name, d in scores.items())
    strict = zip(names, intervals.bounds(1 - (1 - level) / max(classes, 1)), strict=True)
    clear = overall | {name for name, (low, high) in strict if low > 0 or high < 0}
    marked = [name for name, each in scores.items() if each.excludes_zero and name in clear]
    runs = {"a": len(first), "b": len(second)}
    deviations = {"a": _deviations(first), "b": _deviations(second)}
    moved, notes = _frame_changes(first, second), _notes(runs, frames)
    return Comparison(
        scores, moved, samples, level, seed, deviations, means, runs, marked, notes, forms
    )


def _check_bootstrap(samples: int, level: float, seed: int) -> None:
    if samples < 1:
        raise ValueError(f"samples must be at least 1, not {samples}")
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")
    if seed < 0:
        raise ValueError(f"seed must not be negative, but is {seed}")


def _check_comparable(first: list[Result], second: list[Result]) -> None:
    if not (first and second):
        raise refusal(None, "a list of results is empty; give at least one run on each side")
    a = first[0]
    analysis = task_named(a.task).analysis()
    for b in (*first[1:], *second):
        is_alike = a.task == b.task and list(a.frame_names) == list(b.frame_names)
        if not (a.frames and is_alike and analysis.are_comparable(a, b)):
            counts = f"{a.frames} and {b.frames} frames"
            message = f"runs are compared on the same frames and labels; these have {counts}"
            raise refusal(None, f"{message}; score both on the same frames, with the same labels")
    for runs in (first, second):
        if any(run.deviations != runs[0].deviations for run in runs):
            found = "the runs of one setting have different deviations, so they are not averaged"
            raise refusal(None, f"{found}; score them alike, or leave some out")


def _measure_forms(runs: list[Result]) -> tuple[list[str], tuple[str, ...]]:
    """Describe the further measures, and return the prefixes of scores that do not compare."""
    if len({run.measures.boundary_ratio for run in runs if run.measures.names}) > 1:
        reason = "The further measures are left out, because the runs' boundary ratios differ."
        return [reason], tuple(runs[0].measure_means())
    lines = [run.measure_lines() for run in runs]
    return [line for line in lines[0] if all(line in each for each in lines)], ()


def _bootstrap(
    first: list[Result], second: list[Result], samples: int, level: float, seed: int
) -> tuple[list[str], Setting, Setting, Percentiles | WelchIntervals]:
    """Score all runs on the same resamples.

    Return the names of the scores that all runs have, both sides' scores, and their intervals.
    """
    runs, frames = [*first, *second], first[0].frames
    analysis = task_named(runs[0].task).analysis()
    resamplers = [analysis.resampler(run, with_classes=True) for run in runs]
    chunks = ([each(drawn) for each in resamplers] for drawn in resamples(frames, samples, seed))
    first_chunk, metrics = next(chunks), [run.metrics() for run in runs]
    names = [name for name in metrics[0] if all(name in run for run in first_chunk)]

    def by_side(scores: Sequence[Mapping[str, Any]]) -> list[Floats]:
        return np.split(np.array([[run[name] for name in names] for run in scores]), [len(first)])

    old, new = map(Setting, by_side(metrics))
    resampled = map(by_side, chain([first_chunk], chunks))
    if len(runs) > 2:
        intervals = WelchIntervals(old, new, frames)
        for a, b in resampled:
            intervals.add(a, b)
        return names, old, new, intervals
    percentiles = Percentiles(samples, level)
    for (a,), (b,) in resampled:
        percentiles.add(b - a)
    return names, old, new, percentiles


def _frame_changes(first: list[Result], second: list[Result]) -> list[FrameChange]:
    """Return each frame's change, averaged over pairs in which every run has the same weight."""
    analysis = task_named(first[0].task).analysis()
    pairs = [
        analysis.frame_changes(first[index % len(first)], second[index % len(second)])
        for index in range(lcm(len(first), len(second)))
    ]
    averages = np.mean([[change[1:] for change in pair] for pair in pairs], axis=0).tolist()
    changes = (FrameChange(c.frame, *own) for c, own in zip(pairs[0], averages, strict=True))
    return sorted(changes, key=lambda change: -abs(change.effect))


def _deviations(runs: list[Result]) -> list[str]:
    outdated = (f"outdated: {run.outdated}" for run in runs if run.outdated)
    return [*runs[0].deviations, *dict.fromkeys(outdated)]


def _notes(runs: dict[str, int], frames: int) -> list[str]:
    if max(runs.values()) == 1:
        notes = [
            "The intervals cover the sampling of frames, not the noise of training: "
            "they do not cover seeds."
        ]
    else:
        notes = ["The intervals cover both the seeds and the sampling of frames."]
        if min(runs.values()) == 1:
            notes.append("The side with one run is taken to vary between seeds like the other.")
    if frames < _FEW_FRAMES:
        notes.append(
            f"With only {plural(frames, 'frame')}, the intervals may be too narrow; "
            f"use at least {_FEW_FRAMES}."
        )
    return notes
