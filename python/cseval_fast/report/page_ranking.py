"""The report's ranking: each run's means, with intervals from one set of resamples."""

from collections.abc import Callable, Sequence
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from cseval_fast.base.numbers import Floats
from cseval_fast.report.page_runs import PageRuns
from cseval_fast.sweeps.bootstrap import Percentiles, resamples
from cseval_fast.tasks.result import Result


class Estimate(NamedTuple):
    """A score, and the bounds of its bootstrap interval."""

    value: float
    low: float
    high: float


class RankedRun(NamedTuple):
    """One row of the ranking."""

    name: str
    scores: dict[str, float]
    """The run's scores, keyed by the columns of scores.csv."""
    deviations: list[str]
    outdated: str | None
    measure_lines: list[str]
    means: dict[str, Estimate]
    gap: Estimate | None
    """The difference from the leader. It is None for the leader and for runs on other frames."""


class Ranking:
    """The rows of the ranking. Pass `names` best first, then put each one's `row_of` in `rows`."""

    samples, level, seed = 2000, 0.95, 0

    def __init__(
        self, sweep: PageRuns, names: Sequence[str], result_of: Callable[[str], Result]
    ) -> None:
        self.rows: list[RankedRun] = []
        self._records = sweep.runs
        self._analysis = sweep.task.analysis()
        self._ranked_by = sweep.task.means[0]
        self.columns = [
            mean
            for mean in (*sweep.task.means, *sweep.task.measure_means)
            if mean == self._ranked_by
            or not all(isnan(sweep.runs[n].scores.get(mean, nan)) for n in names)
        ]
        self._result_of = result_of
        left_out = {name: sweep.runs[name].details["reading"]["left_out"] for name in names}
        self.leader = min(names, key=left_out.__getitem__)
        """The best of the runs with the most frames. A score on fewer is not comparable."""
        leader = result_of(self.leader)
        self._leader_frames = leader.frame_names
        frames = set(map(str, self._leader_frames))
        if left_out[self.leader]:
            # Every run is a subset, so the others may have frames that the leader lacks.
            for name in names:
                frames.update(sweep.counts(name)["frame"].tolist())
        self.frames = {frame: place for place, frame in enumerate(sorted(frames))}
        # Single precision is twice as fast, and the page shows four digits.
        chunks = resamples(len(frames), self.samples, self.seed)
        self._weights = np.vstack([chunk.astype(np.float32) for chunk in chunks])
        self._leader_draws = self._resampled_means(leader)

    def _resampled_means(self, result: Result) -> dict[str, Floats]:
        """Compute each mean in each resample.

        A run that lacks some frames is scored on those of the drawn frames that it has.
        """
        places = [self.frames[str(frame)] for frame in result.frame_names]
        has_all_frames = places == list(range(len(self.frames)))
        weights = self._weights if has_all_frames else self._weights[:, places]
        drawn = self._analysis.resampler(result, with_classes=False)(weights)
        absent = np.full(len(weights), nan)
        return {mean: drawn.get(mean, absent) for mean in self.columns}

    def row_of(self, name: str) -> RankedRun:
        """Return a run's row, with its intervals and its gap to the leader."""
        record, result = self._records[name], self._result_of(name)
        draws = self._leader_draws if name == self.leader else self._resampled_means(result)
        gaps = draws[self._ranked_by] - self._leader_draws[self._ranked_by]
        percentiles = Percentiles(self.samples, self.level)
        percentiles.add(np.array([*draws.values(), gaps]))
        *bounds, gap_bounds = percentiles.bounds(self.level)
        estimates = {
            mean: Estimate(record.scores.get(mean, nan), *own)
            for mean, own in zip(draws, bounds, strict=True)
        }
        gap = None
        if name != self.leader and result.frame_names == self._leader_frames:
            best = self._records[self.leader].scores[self._ranked_by]
            gap = Estimate(record.scores[self._ranked_by] - best, *gap_bounds)
        notes = record.deviations, record.outdated, result.measure_lines()
        return RankedRun(name, record.scores, *notes, estimates, gap)

    @property
    def measure_lines(self) -> dict[str, list[str]]:
        """The runs to which each description of a further measure applies."""
        runs: dict[str, list[str]] = {}
        for row in self.rows:
            for line in row.measure_lines:
                runs.setdefault(line, []).append(row.name)
        return runs

    @property
    def span(self) -> tuple[float, float]:
        """The ends of an axis that holds every run's score and interval."""
        values = [value for row in self.rows for value in row.means[self._ranked_by]]
        return min(values), max(values)
