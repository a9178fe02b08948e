"""Whether two runs really differ."""

from typing import Any, NamedTuple

import numpy as np

from cseval_fast.errors import refusal
from cseval_fast.pixel.result import MEANS, PixelResult
from cseval_fast.sweeps.bootstrap import interval, resamples
from cseval_fast.sweeps.tallies import Tallies, divided, means, resampled_scores, tallies_of
from cseval_fast.sweeps.tasks import class_column
from cseval_fast.sweeps.tasks.pixel import arrays_of, score_row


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


class FrameChange(NamedTuple):
    """A frame's own mean IoU in each run, and how far its change alone moves a's `iou_class`."""

    frame: str
    a: float
    b: float
    effect: float


class Comparison(NamedTuple):
    scores: dict[str, Difference]
    """By the columns of scores.csv: the four means, then each class."""
    frames: list[FrameChange]
    """All of them, largest effect first."""
    samples: int
    level: float
    seed: int
    deviations: dict[str, list[str]]
    """For "a" and for "b": how the run departs from the official protocol, or is outdated."""

    def to_dict(self) -> dict[str, Any]:
        scores = {name: each._asdict() for name, each in self.scores.items()}
        return self._asdict() | {
            "scores": scores,
            "frames": [each._asdict() for each in self.frames],
        }

    def __repr__(self) -> str:
        means = (
            f"{n}={d.difference:+.4f} [{d.low:+.4f}, {d.high:+.4f}]"
            for n, d in self.scores.items()
            if n in MEANS
        )
        notes = (f"{side}: {note}" for side, each in self.deviations.items() for note in each)
        return f"Comparison({', '.join([*means, *notes])})"


def compare(
    *, a: PixelResult, b: PixelResult, samples: int = 10_000, level: float = 0.95, seed: int = 0
) -> Comparison:
    """The differences b - a, with percentile intervals from a paired bootstrap over frames.

    The intervals cover the sampling of frames, not the noise of training. Raises InputError unless
    both results are of the same frames and labels.
    """
    names = [[frame.frame for frame in result.counts] for result in (a, b)]
    if names[0] != names[1] or a.labels != b.labels or not names[0]:
        counts = f"{a.frames} and {b.frames} frames"
        raise refusal(None, f"runs are compared on the same frames and labels; these have {counts}")
    has_instances = not (a.reading.no_instances or b.reading.no_instances)
    first, second = (tallies_of(arrays_of(each), each.labels, has_instances) for each in (a, b))
    parts = [*first.values(), *second.values()]
    chunks = (resampled_scores(parts, weights) for weights in resamples(a.frames, samples, seed))
    split = [np.vstack(each) for each in zip(*chunks, strict=True)]
    changes = {}
    for mean, before, after in zip(MEANS, split, split[len(MEANS) :], strict=False):
        changes[mean] = means(after) - means(before)
        if mean.endswith("class"):
            columns = (class_column(mean.partition("_")[0], name) for name in first[mean].names)
            changes |= dict(zip(columns, (after - before).T, strict=True))
    old, new = score_row(a), score_row(b)
    scores = {
        name: Difference(
            old[name], new[name], new[name] - old[name], *interval(changes[name], level)
        )
        for name in old
        if name in changes
    }
    frames = [str(index if name is None else name) for index, name in enumerate(names[0])]
    moved = _frame_changes(frames, first["iou_class"], second["iou_class"])
    notes = {
        side: each.reading.deviations() + ([f"outdated: {each.outdated}"] if each.outdated else [])
        for side, each in (("a", a), ("b", b))
    }
    return Comparison(scores, moved, samples, level, seed, notes)


def _frame_changes(frames: list[str], a: Tallies, b: Tallies) -> list[FrameChange]:
    hits = a.hits.sum(axis=0) - a.hits + b.hits
    unions = a.unions.sum(axis=0) - a.unions + b.unions
    effects = means(divided(hits, unions)) - means(a.scores()[None])
    own = (means(divided(each.hits, each.unions)).tolist() for each in (a, b))
    changes = map(FrameChange, frames, *own, effects.tolist())
    return sorted(changes, key=lambda change: -abs(change.effect))
