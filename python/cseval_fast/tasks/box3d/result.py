"""The result of the 3D task, and its conversion to the reference's JSON."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np

from cseval_fast.tasks.box3d.matching import BoxMatches
from cseval_fast.tasks.box3d.reading import Box3dReading
from cseval_fast.tasks.box3d.scores import SIMILARITIES, Box3dClassScores, Curve, class_scores
from cseval_fast.tasks.box3d.settings import Box3dSettings
from cseval_fast.tasks.result import Result, class_column

MEANS = ("detection_score", "ap", *SIMILARITIES)
CLASS_SCORES = ("detection_score", "ap")
"""The scores that have a column for each class."""
REFERENCE_KEYS = {
    "detection_score": "Detection_Score",
    "ap": "AP",
    "center": "Center_Dist",
    "size": "Size_Similarity",
    "yaw": "OS_Yaw",
    "pitch_roll": "OS_Pitch_Roll",
}


def _curve_json(curve: Curve) -> dict[str, Any]:
    data = {"recall": list(curve.recall), "precision": list(curve.precision)}
    return {"data": data, "auc": curve.ap}


def _similarity_json(scores: Box3dClassScores, name: str) -> dict[str, Any]:
    filled = {start: each for start, each in scores.per_depth.items() if each.matches}
    return {
        "data": {start: getattr(each, name) for start, each in filled.items()},
        "items": {start: each.matches for start, each in filled.items()},
        "auc": getattr(scores, name),
    }


class Box3dResult(Result):
    """The scores of 3D vehicle detection.

    The first six attributes are means over the classes that occur in the truth. They are NaN if no
    class does.

    Attributes:
        detection_score: each class's AP times the mean of its four similarities.
        ap: the average precision of the 2D boxes.
        center, size, yaw, pitch_roll: how similar matched boxes are in each respect, from 0 to 1.
        per_class: each class's scores, precision-recall curve and scores by depth, by name.
        settings: the parameters that were used.
        reading: the objects and frames that were left out.
        matches: the arrays of vehicles, detections and pairs that the scores come from.
    """

    task = "box3d"

    def __init__(
        self,
        frame_names: Sequence[str],
        matches: BoxMatches,
        settings: Box3dSettings,
        reading: Box3dReading,
    ) -> None:
        self.frame_names = tuple(frame_names)
        self.matches = matches
        self.settings = settings
        self.reading: Box3dReading = reading
        self.per_class: dict[str, Box3dClassScores] = class_scores(matches, settings)
        present = [scores for scores in self.per_class.values() if scores.objects]
        self.detection_score, self.ap, self.center, self.size, self.yaw, self.pitch_roll = (
            float(np.mean([getattr(each, name) for each in present])) if present else nan
            for name in MEANS
        )

    def counts_by_frame(self) -> dict[str | None, object]:
        matches = self.matches
        rows = np.column_stack([matches.pred_label, matches.pred_depth, matches.pred_score])
        starts = np.searchsorted(matches.pred_frame, range(1, self.frames))
        return dict(
            zip(self.frame_names, (x.tolist() for x in np.split(rows, starts)), strict=True)
        )

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in MEANS}

    def _class_metrics(self) -> dict[str, float]:
        return {
            class_column(score, name): getattr(each, score) if each.objects else nan
            for score in CLASS_SCORES
            for name, each in self.per_class.items()
        }

    @property
    def deviations(self) -> list[str]:
        return self.settings.deviations() + super().deviations

    @property
    def cautions(self) -> list[str]:
        return self.remarks(only_suspect=True) + super().cautions

    def remarks(self, *, only_suspect: bool = False) -> list[str]:
        """Return remarks on skipped objects and on scores outside 0 to 1.

        `only_suspect` leaves out the skips that are normal, such as persons in the truth.
        """
        return self.reading.remarks(self.matches.pred_score, only_suspect=only_suspect)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of the reference's results.json, with the same keys and order.

        If frames were left out, there is also the key `deviations`.
        """
        classes, settings = self.per_class.items(), self.settings
        result = {
            "AP": {label: _curve_json(scores.curve) for label, scores in classes},
            "AP_per_depth": {
                label: {start: _curve_json(each.curve) for start, each in scores.per_depth.items()}
                for label, scores in classes
            },
            **{
                REFERENCE_KEYS[name]: {label: _similarity_json(s, name) for label, s in classes}
                for name in SIMILARITIES
            },
            "GT_stats": {label: scores.objects for label, scores in classes},
            "working_confidence": {label: scores.working_confidence for label, scores in classes},
            "eval_params": {
                "labels": list(settings.labels),
                "min_iou_to_match": settings.min_iou,
                "max_depth": settings.max_depth,
                "step_size": settings.step_size,
                "matching_method": "Modal" if settings.modal else "Amodal",
            },
            "Detection_Score": {label: scores.detection_score for label, scores in classes},
            **{f"m{REFERENCE_KEYS[name]}": getattr(self, name) for name in MEANS},
        }
        return self._with_deviations(result)
