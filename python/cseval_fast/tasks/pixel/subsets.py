"""IoU and iIoU over some classes only, as papers on domain adaptation report them."""

from math import isnan

from cseval_fast.labels import LabelTable
from cseval_fast.labels.subsets import Classes, class_subsets
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import mean_of_defined
from cseval_fast.tasks.result import class_column


def subset_scores(
    result: PixelResult, classes: Classes, *, are_others_void: bool
) -> dict[str, float]:
    """Return the two means of each subset, and then the scores of their classes."""
    subsets = class_subsets(classes, result.labels)
    averages: dict[str, float] = {}
    by_class: dict[str, float] = {}
    for subset, names in subsets.items():
        ending, scored = f"mean_over_{subset}", result
        if are_others_void:
            ending = f"void_except_{subset}"
            labels = (each._replace(ignored=each.name not in names) for each in result.labels)
            scored = PixelResult(result.counts, LabelTable(labels), result.reading)
        members = [scored.per_class[name] for name in names]
        if scored.groupings["iou_class"].rules.averages_true_classes_only:
            members = [each for each in members if not isnan(each.recall)]
        averages[f"iou_{ending}"] = mean_of_defined(each.iou for each in members)
        averages[f"iiou_{ending}"] = mean_of_defined(each.iiou for each in members)
        columns = {class_column(score, name) for score in ("iou", "iiou") for name in names}
        # A class's score depends on which others are void, so such columns name their subset.
        suffix = f"_{subset}" if are_others_void and len(subsets) > 1 else ""
        by_class |= {k + suffix: v for k, v in scored._class_metrics().items() if k in columns}
    return averages | by_class
