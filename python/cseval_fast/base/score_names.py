"""What a column's name says about its score, and how papers head that column."""

import re

_MEANS = {
    "iou_class": "mIoU",
    "iiou_class": "iIoU",
    "iou_category": "category IoU",
    "iiou_category": "category iIoU",
    "mean_accuracy": "mAcc",
    "iou_frequency_weighted": "fwIoU",
    "dice": "mDice",
    "iou_image_level": "image-level mIoU",
    "iou_image_level_worst5": "image-level mIoU, worst 5%",
    "instance_recall": "recall",
    "boundary_iou": "Boundary IoU",
    "trimap_iou": "trimap IoU",
    "ap": "AP",
    "ap50": "AP50",
    "ap_100m": "AP 100m",
    "ap_50m": "AP 50m",
    "ap50_50m": "AP50 50m",
    "boundary_ap": "Boundary AP",
    "pq": "PQ",
    "sq": "SQ",
    "rq": "RQ",
    "pq_things": "PQ things",
    "pq_stuff": "PQ stuff",
    "boundary_pq": "Boundary PQ",
    "boundary_pq_things": "Boundary PQ things",
    "boundary_pq_stuff": "Boundary PQ stuff",
    "detection_score": "DS",
}
MEAN_OF = {
    "iou": "iou_class",
    "iiou": "iiou_class",
    "accuracy": "mean_accuracy",
    "recall": "instance_recall",
} | {
    score: score
    for score in (
        *("dice", "ap", "ap50", "pq", "detection_score", "boundary_ap", "boundary_pq"),
        *("boundary_iou", "open_boundary_iou", "trimap_iou", "errors_near_boundary"),
        *(f"boundary_f{kind}_{px}px" for kind in ("", "_present") for px in (3, 5, 9, 12)),
    )
}
"""For each score that classes have, the column of its mean."""

_SHORT_CLASS_NAMES = {
    "sidewalk": "sidew.",
    "building": "build.",
    "traffic light": "t. light",
    "traffic sign": "t. sign",
    "vegetation": "veget.",
    "motorcycle": "m.cycle",
}


def subset_of(column: str) -> tuple[str, str, str] | None:
    """Split a name such as iou_mean_over_synthia16 into its score, convention and subset."""
    found = re.fullmatch(r"(\w+?)_(mean_over|void_except)_(.+)", column)
    return (found[1], found[2], found[3]) if found else None


def class_of(column: str) -> tuple[str, str] | None:
    """Split a name such as iou_car into its score and class. A mean gives None."""
    found = re.fullmatch(rf"({'|'.join(MEAN_OF)})_(.+)", column, re.DOTALL)
    if not found or column in _MEANS or subset_of(column):
        return None
    return found[1], found[2].removesuffix(" (class)")


def paper_heading(column: str, ending: str = "") -> str:
    """Return the short heading of a column. A name that is not known stays as it is.

    `ending` is the name of a subset, which is dropped from the end of a class's column.
    """
    if subset := subset_of(column):
        score, _, classes = subset
        size = classes.removeprefix("synthia").removesuffix("_classes")
        return f"{paper_heading(MEAN_OF.get(score, score))} ({size})"
    if parts := class_of(column):
        name = parts[1].removesuffix(f"_{ending}") if ending else parts[1]
        return _SHORT_CLASS_NAMES.get(name, name)
    return _MEANS.get(column, column)
