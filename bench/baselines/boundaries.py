"""The usual ways to compute the semantic boundary measures, from files of label ids."""

import cv2
import numpy as np

from cseval_fast import CITYSCAPES

CLASSES = len(CITYSCAPES.evaluated)
_CLASS_OF = np.zeros(256, np.uint8)
_CLASS_OF[[label.id for label in CITYSCAPES.evaluated]] = range(1, CLASSES + 1)


def _frames(workload):
    """Yield the truth and the prediction with classes from 1, and 0 wherever the truth is void."""
    for paths in zip(workload.labels, workload.predictions, strict=True):
        gt, pred = (cv2.LUT(cv2.imread(str(p), cv2.IMREAD_UNCHANGED), _CLASS_OF) for p in paths)
        yield gt, pred * (gt != 0)


def opencv_boundary_iou(workload, ratio=0.005):
    """Each class's Boundary IoU, with one erosion for each class that an image holds."""

    def band(image, value, square):
        mask = cv2.compare(image, value, cv2.CMP_EQ)
        if not cv2.countNonZero(mask):
            return mask
        return mask - cv2.erode(mask, square, borderType=cv2.BORDER_CONSTANT, borderValue=0)

    def run():
        counts = np.zeros((CLASSES, 2))
        for gt, pred in _frames(workload):
            square = np.ones((2 * round(ratio * np.hypot(*gt.shape)) + 1,) * 2, np.uint8)
            for value, row in enumerate(counts, 1):
                true, predicted = band(gt, value, square), band(pred, value, square)
                row += cv2.countNonZero(true & predicted), cv2.countNonZero(true | predicted)
        return [part / whole if whole else np.nan for part, whole in counts]

    return run


def vos_boundary_f(workload, radius):
    """Each class's boundary F-score at one radius."""
    from vos_benchmark.evaluator import Evaluator

    def run():
        scores = []
        for gt, pred in _frames(workload):
            evaluator = Evaluator(boundary=(radius - 0.5) / np.hypot(*gt.shape))  # It rounds up.
            evaluator.feed_frame(pred, gt)
            scores.append([evaluator.boundary_f.get(n + 1, [1])[0] for n in range(CLASSES)])
        return np.mean(scores, axis=0).tolist()

    return run
