"""The scores of a set of frames."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np

from cseval_fast.box3d.matching import Matches
from cseval_fast.box3d.reading import Reading
from cseval_fast.box3d.scores import SIMILARITIES, ClassScores, Curve, class_scores
from cseval_fast.box3d.settings import Settings

MEANS = ("detection_score", "ap", *SIMILARITIES)
REFERENCE_KEYS = {
    "detection_score": "Detection_Score",
    "ap": "AP",
    "center": "Center_Dist",
    "size": "Size_Similarity",
    "yaw": "OS_Yaw",
    "pitch_roll": "OS_Pitch_Roll",
}


def _curve_form(curve: Curve) -> dict[str, Any]:
    data = {"recall": list(curve.recall), "precision": list(curve.precision)}
    return {"data": data, "auc": curve.ap}


def _similarity_form(scores: ClassScores, name: str) -> dict[str, Any]:
    filled = {start: each for start, each in scores.per_depth.items() if each.matches}
    return {
        "data": {start: getattr(each, name) for start, each in filled.items()},
        "items": {start: each.matches for start, each in filled.items()},
        "auc": getattr(scores, name),
    }


class Box3dResult:
    """3D detection scores, as fractions.

    Attributes:
        detection_score, ap, center, size, yaw, pitch_roll: means over the classes that have truth;
            NaN if none has.
        per_class: each class's scores, curve and scores by depth, by name.
        settings: the parameters that were used.
        reading: the objects and frames that were not scored.
    """

    def __init__(
        self, frame_names: Sequence[str], matches: Matches, settings: Settings, reading: Reading
    ) -> None:
        self.frame_names = tuple(frame_names)
        self.matches = matches
        self.settings = settings
        self.reading = reading
        self.per_class = class_scores(matches, settings)
        present = [scores for scores in self.per_class.values() if scores.objects]
        self.detection_score, self.ap, self.center, self.size, self.yaw, self.pitch_roll = (
            float(np.mean([getattr(each, name) for each in present])) if present else nan
            for name in MEANS
        )

    @property
    def frames(self) -> int:
        return len(self.frame_names)

    def deviations(self) -> list[str]:
        """How the scoring departs from the official protocol."""
        left_out = self.reading.left_out
        subset = [f"a subset, with {left_out:,} of the frames left out"] if left_out else []
        return self.settings.deviations() + subset

    def remarks(self, *, only_suspect: bool = False) -> list[str]:
        """What in the input did not count as it stands."""
        return self.reading.remarks(self.matches.pred_score, only_suspect=only_suspect)

    def to_dict(self) -> dict[str, Any]:
        """The reference's result, under its keys and in its order.

        A run that left frames out also has the key `deviations`.
        """
        classes, settings = self.per_class.items(), self.settings
        result = {
            "AP": {label: _curve_form(scores.curve) for label, scores in classes},
            "AP_per_depth": {
                label: {start: _curve_form(each.curve) for start, each in scores.per_depth.items()}
                for label, scores in classes
            },
            **{
                REFERENCE_KEYS[name]: {label: _similarity_form(s, name) for label, s in classes}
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
        if self.reading.left_out:
            result["deviations"] = {"framesLeftOut": self.reading.left_out}
        return result

    def __repr__(self) -> str:
        fields = [f"{name}={getattr(self, name):.4f}" for name in MEANS]
        fields += [f"frames={self.frames}", *self.settings.deviations()]
        fields += [f"left_out={self.reading.left_out}"] if self.reading.left_out else []
        return f"Box3dResult({', '.join(fields)})"
