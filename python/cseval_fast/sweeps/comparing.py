"""Testing whether two runs or settings really differ, with a paired bootstrap."""

from collections.abc import Sequence
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.errors import refusal
from cseval_fast.base.terminal import plural
from cseval_fast.sweeps.bootstrap import interval, resamples
from cseval_fast.sweeps.seeds import ResampledSetting, margin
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
    first, second = (list(each) if isinstance(each, Sequence) else [each] for each in (a, b))
    _check_comparable(first, second)
    frames, means = first[0].frames, tuple(first[0].means())
    resampled = _resampled(first, second, samples, seed)
    has_seeds = len(first) + len(second) > 2

    def difference(name: str, level: float) -> Difference:
        old, new = resampled[name]
        change = new.mean - old.mean
        if has_seeds:
            half = margin(old, new, frames, level)
            return Difference(old.mean, new.mean, change, change - half, change + half)
        changes = new.resampled_means() - old.resampled_means()
        return Difference(old.mean, new.mean, change, *interval(changes, level))

    forms, left_out = _measure_forms([*first, *second])
    scores = {name: difference(name, level) for name in resampled if not name.startswith(left_out)}
    overall = {*means, *first[0].measure_means()}
    # Bonferroni's correction keeps the chance of any false mark among the classes at 1 - level.
    classes = sum(name not in overall and not np.isnan(d.difference) for name, d in scores.items())
    strict = 1 - (1 - level) / max(classes, 1)
    marked = [
        name
        for name, each in scores.items()
        if each.excludes_zero and (name in overall or difference(name, strict).excludes_zero)
    ]
    runs = {"a": len(first), "b": len(second)}
    deviations = {"a": _deviations(first), "b": _deviations(second)}
    moved, notes = _frame_changes(first, second), _notes(runs, frames)
    return Comparison(
        scores, moved, samples, level, seed, deviations, means, runs, marked, notes, forms
    )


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


def _resampled(
    first: list[Result], second: list[Result], samples: int, seed: int
) -> dict[str, list[ResampledSetting]]:
    """Score all runs on the same resamples. Return both sides of each score that all runs have."""
    analysis, sides = task_named(first[0].task).analysis(), (first, second)
    resamplers = [[analysis.resampler(run, with_classes=True) for run in side] for side in sides]
    metrics = [[run.metrics() for run in side] for side in sides]
    scores: dict[str, list[ResampledSetting]] = {}
    for weights in resamples(first[0].frames, samples, seed):
        drawn = [[resampler(weights) for resampler in side] for side in resamplers]
        scores = scores or {
            name: [ResampledSetting([run[name] for run in side]) for side in metrics]
            for name in metrics[0][0]
            if all(name in run for side in drawn for run in side)
        }
        for name, settings in scores.items():
            for setting, side in zip(settings, drawn, strict=True):
                setting.add([run[name] for run in side])
    return scores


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
