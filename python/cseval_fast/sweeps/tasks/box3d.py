"""The 3D task in a sweep."""

from collections.abc import Mapping
from math import nan
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.box3d.evaluation import read_truth, score_pairs
from cseval_fast.box3d.matching import Matches
from cseval_fast.box3d.reading import Reading
from cseval_fast.box3d.result import MEANS, Box3dResult
from cseval_fast.box3d.settings import OFFICIAL, Settings, checked_settings
from cseval_fast.errors import Problems
from cseval_fast.inputs.box_files import SUFFIXES, list_box_truth
from cseval_fast.inputs.boxes import BoxFile, gather_truth
from cseval_fast.inputs.files import Folder
from cseval_fast.inputs.pairing import pair_by_name
from cseval_fast.inputs.sources import open_folder
from cseval_fast.inputs.truth import Truth
from cseval_fast.sweeps.tasks import Scored, class_column

__all__ = ["MEANS", "SUFFIXES"]

# The settings go with the truth, so that runs that are scored by other rules never share a table.
TRUTH_OPTIONS = ("split", *Settings._fields)
RUN_OPTIONS = ("match", "subset")
COUNTING_VERSION = SCORING_VERSION = 1

open_files = open_folder


class _Truth(NamedTuple):
    frames: list[Truth]
    files: dict[str, BoxFile]


def _settings(options: Mapping[str, Any]) -> Settings:
    return checked_settings(**{k: options.get(k, v) for k, v in OFFICIAL._asdict().items()})


def prepare_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return _settings(options)._asdict() | {
        "split": options.get("split"),
        "match": options.get("match"),
        "subset": options.get("subset", False),
    }


def load_truth(gt: Folder, options: Mapping[str, Any], threads: int | None) -> _Truth:
    problems = Problems()
    frames = list_box_truth(gt, options["split"], problems)
    files = [read_truth(frame, options["labels"], problems) for frame in frames]
    gather_truth(files, problems)
    problems.raise_if_any()
    return _Truth(frames, {file.frame: file for file in files})


def score(truth: _Truth, run: Folder, options: Mapping[str, Any], threads: int | None) -> Scored:
    problems = Problems()
    choice = {name: options[name] for name in RUN_OPTIONS}
    pairing = pair_by_name(truth.frames, run, problems, suffixes=SUFFIXES, **choice)
    result = score_pairs(
        pairing, _settings(options), problems, truth_of=lambda each, *_: truth.files[each.frame]
    )
    return Scored(
        _score_row(result),
        {"frame": np.array(result.frame_names), **result.matches._asdict()},
        {"settings": result.settings._asdict(), "reading": result.reading._asdict()},
        result.deviations() + result.remarks(only_suspect=True),
    )


def _score_row(result: Box3dResult) -> dict[str, float]:
    by_class = {
        class_column(name, label): getattr(scores, name) if scores.objects else nan
        for name in ("detection_score", "ap")
        for label, scores in result.per_class.items()
    }
    return {name: getattr(result, name) for name in MEANS} | by_class


def scores_of(counts: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, float]:
    matches = Matches(*(counts[name] for name in Matches._fields))
    settings, reading = _settings(details["settings"]), Reading(**details["reading"])
    return _score_row(Box3dResult(counts["frame"].tolist(), matches, settings, reading))
