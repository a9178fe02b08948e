"""cityscapesscripts.evaluation.objectDetectionHelpers"""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cseval_fast.base import files as _files
from cseval_fast.tasks.box3d import files as _box_files
from cseval_fast.tasks.box3d import geometry as _geometry
from cseval_fast.tasks.box3d.settings import OFFICIAL as _OFFICIAL

MATCHING_AMODAL = 0
MATCHING_MODAL = 1


@dataclass(eq=False)
class EvaluationParameters:
    labels_to_evaluate: Sequence[str]
    min_iou_to_match: float = _OFFICIAL.min_iou
    max_depth: int = _OFFICIAL.max_depth
    step_size: int = _OFFICIAL.step_size
    matching_method: int = MATCHING_AMODAL
    cw: float = _OFFICIAL.working_confidence
    num_conf: int = _OFFICIAL.score_steps


def _all_pairs(rows: Any, columns: Any) -> tuple[Any, Any]:
    """Reshape two arrays of boxes so that they broadcast to every pair."""
    return np.transpose(rows)[:, :, None], np.transpose(columns)[:, None, :]


def calcIouMatrix(gts: Any, preds: Any) -> Any:
    return _geometry.iou(*_all_pairs(gts, preds))


def calcOverlapMatrix(gt_ignores: Any, preds: Any) -> Any:
    return _geometry.covered_share(*_all_pairs(gt_ignores, preds))


def getFiles(
    folder: str, suffix: str = ".json", exclude: Collection[str] = (_box_files.RESULT_FILE,)
) -> list[str]:
    tree = _files.walk(_files.DiskFolder(os.fspath(folder))) if os.path.isdir(folder) else ()
    found = (file for _, _, files in tree for file in files)
    return sorted(f.path for f in found if f.name.endswith(suffix) and f.name not in exclude)
