"""The report's ranking: each run's means, with intervals from one set of resamples."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.labels import LabelTable
from cseval_fast.pixel.result import MEANS
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.sweeps.bootstrap import interval, resamples
from cseval_fast.sweeps.tallies import Floats, means, resampled_scores, tallies_of

_RANKED_BY = MEANS[0]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Row(NamedTuple):
    name: str
    scores: dict[str, float]
    """By the columns of scores.csv."""
    deviations: list[str]
    outdated: str | None
    means: dict[str, Estimate]
    gap: Estimate | None
    """To the leader. None for the leader itself, and for a run of other frames."""


class Ranking:
    """Takes the counts of each of `names`, which are best first, through `add`."""

    samples, level, seed = 2000, 0.95, 0

    def __init__(self, sweep: Sweep, names: Sequence[str], labels: LabelTable) -> None:
        self.rows: list[Row] = []
        self._records = sweep.runs
        self._labels = labels
        self.columns = [
            mean for mean in MEANS if not all(isnan(sweep.runs[n].scores[mean]) for n in names)
        ]
        left_out = {name: sweep.runs[name].details["reading"]["left_out"] for name in names}
        self.leader = min(names, key=left_out.__getitem__)
        """The best of the runs with the most frames: a subset's score is no yardstick."""
        counts = sweep.counts(self.leader)
        self._leader_frames = counts["frame"].tolist()
        self.sizes = {tuple(size) for size in counts["size"].tolist()}
        frames = set(self._leader_frames)
        for name in names if left_out[self.leader] else ():
            frames.update(sweep.counts(name)["frame"].tolist())
        self.frames = {frame: place for place, frame in enumerate(sorted(frames))}
        # Single precision is twice as fast, and the page shows four digits.
        chunks = list(resamples(len(frames), self.samples, self.seed))
        self._weights = np.vstack(chunks, dtype=np.float32)
        self._leader_draws = self._draws(self.leader, counts)[_RANKED_BY]

    def _draws(self, name: str, counts: Mapping[str, Any]) -> dict[str, Floats]:
        """Each mean in each resample. A subset is scored on the drawn frames that it has."""
        places = [self.frames[frame] for frame in counts["frame"].tolist()]
        is_whole = places == list(range(len(self.frames)))
        weights = self._weights if is_whole else self._weights[:, places]
        has_instances = not self._records[name].details["reading"]["no_instances"]
        tallies = tallies_of(counts, self._labels, has_instances, self.columns)
        drawn = resampled_scores(tallies.values(), weights)
        return {mean: means(scores) for mean, scores in zip(tallies, drawn, strict=True)}

    def add(self, name: str, counts: Mapping[str, Any]) -> None:
        record, draws = self._records[name], self._draws(name, counts)
        estimates = {
            mean: Estimate(record.scores[mean], *interval(drawn, self.level))
            for mean, drawn in draws.items()
        }
        gap = None
        if name != self.leader and counts["frame"].tolist() == self._leader_frames:
            value = record.scores[_RANKED_BY] - self._records[self.leader].scores[_RANKED_BY]
            gap = Estimate(value, *interval(draws[_RANKED_BY] - self._leader_draws, self.level))
        self.rows.append(
            Row(name, record.scores, record.deviations, record.outdated, estimates, gap)
        )

    @property
    def span(self) -> tuple[float, float]:
        """The ends of an axis that holds every run's score and interval."""
        values = [value for row in self.rows for value in row.means[_RANKED_BY]]
        return min(values), max(values)
