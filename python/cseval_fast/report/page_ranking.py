"""The report's ranking: each run's means, with intervals from one set of resamples."""

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from cseval_fast.base.numbers import Floats
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.sweeps.bootstrap import interval, resamples
from cseval_fast.tasks.result import Result


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class RankedRun(NamedTuple):
    name: str
    scores: dict[str, float]
    """By the columns of scores.csv."""
    deviations: list[str]
    outdated: str | None
    means: dict[str, Estimate]
    gap: Estimate | None
    """To the leader. None for the leader itself, and for a run of other frames."""


class Ranking:
    """Takes the result of each of `names`, which are best first, through `add`."""

    samples, level, seed = 2000, 0.95, 0

    def __init__(self, sweep: Sweep, names: Sequence[str]) -> None:
        self.rows: list[RankedRun] = []
        self._records = sweep.runs
        self._analysis = sweep.task.analysis()
        self._ranked_by = sweep.task.means[0]
        self.columns = [
            mean
            for mean in sweep.task.means
            if not all(isnan(sweep.runs[n].scores[mean]) for n in names)
        ]
        left_out = {name: sweep.runs[name].details["reading"]["left_out"] for name in names}
        self.leader = min(names, key=left_out.__getitem__)
        """The best of the runs with the most frames: a subset's score is no yardstick."""
        leader = sweep.result(self.leader)
        self._leader_frames = leader.frame_names
        frames = set(self._leader_frames)
        for name in names if left_out[self.leader] else ():
            frames.update(sweep.counts(name)["frame"].tolist())
        self.frames = {frame: place for place, frame in enumerate(sorted(frames))}
        # Single precision is twice as fast, and the page shows four digits.
        chunks = list(resamples(len(frames), self.samples, self.seed))
        self._weights = np.vstack(chunks, dtype=np.float32)
        self._leader_draws = self._draws(leader)[self._ranked_by]

    def _draws(self, result: Result) -> dict[str, Floats]:
        """Each mean in each resample. A subset is scored on the drawn frames that it has."""
        places = [self.frames[str(frame)] for frame in result.frame_names]
        is_whole = places == list(range(len(self.frames)))
        weights = self._weights if is_whole else self._weights[:, places]
        drawn = self._analysis.resampler(result, with_classes=False)(weights)
        return {mean: drawn[mean] for mean in self.columns}

    def add(self, name: str, result: Result) -> None:
        record, draws = self._records[name], self._draws(result)
        estimates = {
            mean: Estimate(record.scores[mean], *interval(drawn, self.level))
            for mean, drawn in draws.items()
        }
        gap = None
        if name != self.leader and result.frame_names == self._leader_frames:
            value = (
                record.scores[self._ranked_by] - self._records[self.leader].scores[self._ranked_by]
            )
            gap = Estimate(
                value, *interval(draws[self._ranked_by] - self._leader_draws, self.level)
            )
        self.rows.append(
            RankedRun(name, record.scores, record.deviations, record.outdated, estimates, gap)
        )

    @property
    def span(self) -> tuple[float, float]:
        """The ends of an axis that holds every run's score and interval."""
        values = [value for row in self.rows for value in row.means[self._ranked_by]]
        return min(values), max(values)
