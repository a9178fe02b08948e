"""The panoptic task in a sweep, and its stored counts."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cseval_fast.errors import Problems
from cseval_fast.inputs.files import Folder
from cseval_fast.inputs.panoptic_files import open_panoptic
from cseval_fast.inputs.panoptic_images import SegmentImage
from cseval_fast.inputs.panoptic_json import read_document
from cseval_fast.inputs.panoptic_predictions import Choices, check_category_scheme
from cseval_fast.inputs.segments import Category
from cseval_fast.inputs.sources import LOSSLESS_SUFFIXES
from cseval_fast.panoptic.evaluation import score_document
from cseval_fast.panoptic.matching import Matches
from cseval_fast.panoptic.result import MEANS, FrameCounts, PanopticResult
from cseval_fast.panoptic.scores import tally_frames
from cseval_fast.panoptic.truth import Truth, open_truth
from cseval_fast.parallel import map_in_threads
from cseval_fast.results import Reading
from cseval_fast.sweeps.tasks import Scored, class_column

__all__ = ["MEANS"]

SUFFIXES = LOSSLESS_SUFFIXES | {"json"}
TRUTH_OPTIONS = ("split",)
RUN_OPTIONS = ("pred_ids", "match", "resize", "subset")
COUNTING_VERSION = SCORING_VERSION = 1

open_files = open_panoptic


def prepare_options(options: Mapping[str, Any]) -> dict[str, Any]:
    check_category_scheme(options.get("pred_ids"))
    chosen = {name: options.get(name, getattr(Choices(), name)) for name in RUN_OPTIONS}
    return {"split": options.get("split"), **chosen}


def load_truth(gt: Folder, options: Mapping[str, Any], threads: int | None) -> Truth:
    problems = Problems()
    truth = open_truth(gt, options["split"], problems)

    def keep(frame: str) -> Callable[[], SegmentImage]:
        image = truth.frames[frame]()
        image.runs.shrink()
        return lambda: image

    frames = list(truth.frames)
    kept = map_in_threads(lambda frame: problems.attempt(frame, keep, frame), frames, threads)
    problems.raise_if_any()
    return truth._replace(frames={f: read for f, read in zip(frames, kept, strict=True) if read})


def score(truth: Truth, run: Folder, options: Mapping[str, Any], threads: int | None) -> Scored:
    choices = Choices(**{name: options[name] for name in RUN_OPTIONS})
    result = score_document(truth, read_document(run), choices, Problems(), threads)
    details = {
        "categories": [{"id": i, **each._asdict()} for i, each in result.categories.items()],
        "reading": result.reading._asdict(),
    }
    return Scored(_score_row(result), _arrays_of(result), details, result.reading.deviations())


def _arrays_of(result: PanopticResult) -> dict[str, Any]:
    """Each tally as frames × categories."""
    rows = [tally_frames([frame.matches], result.categories).values() for frame in result.counts]
    return {
        "frame": np.array([frame.frame for frame in result.counts], str),
        **{
            name: np.array([[getattr(tally, name) for tally in row] for row in rows])
            for name in ("iou", "tp", "fp", "fn")
        },
    }


def _score_row(result: PanopticResult) -> dict[str, float]:
    scores = {name: getattr(result, name) for name in MEANS}
    for name, each in result.per_class.items():
        # Not the reference's 0 for a class with nothing to score: a mean over seeds would take it.
        scores[class_column("pq", name)] = each.pq if each.tp + each.fp + each.fn else np.nan
    return scores


def scores_of(counts: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, float]:
    categories = {c["id"]: Category(c["name"], c["is_thing"]) for c in details["categories"]}
    frames = []
    for index, name in enumerate(counts["frame"].tolist()):
        matches = Matches([], [], [])
        tallies = (counts[column][index].tolist() for column in ("iou", "tp", "fp", "fn"))
        for category, iou, tp, fp, fn in zip(categories, *tallies, strict=True):
            # Only the sum of the matches' IoU is stored, so the first match is given all of it.
            matches.matched.extend((category, 0.0 if place else iou) for place in range(tp))
            matches.false.extend([category] * fp)
            matches.missed.extend([category] * fn)
        frames.append(FrameCounts(name, matches, (0, 0)))
    return _score_row(PanopticResult(frames, categories, Reading(**details["reading"])))
