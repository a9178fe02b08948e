"""The pixel-level result on a terminal."""

from math import isnan

from cseval_fast.base.errors import listing, printable
from cseval_fast.base.terminal import frames_of_size, percent, text_table
from cseval_fast.labels.numberings import title_of
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import instance_categories
from cseval_fast.tasks.result import finding_lines


def format_pixel(result: PixelResult) -> str:
    reading = result.reading
    things = {label.name for label in result.labels.instance_classes}
    thing_categories = instance_categories(result.labels)
    rows = [["class", "IoU", "iIoU", "precision", "recall"]]
    for name, (iou, iiou, precision, recall) in result.per_class.items():
        weighted = percent(iiou) if name in things else ""
        rows.append([name, percent(iou), weighted, percent(precision), percent(recall)])
    means = [["mean of classes", percent(result.iou_class), percent(result.iiou_class)]]
    if result.per_category:
        rows += [[], ["category", "IoU", "iIoU"]]
        for name, (iou, iiou) in result.per_category.items():
            rows.append([name, percent(iou), percent(iiou) if name in thing_categories else ""])
        scores = (result.iou_category, result.iiou_category)
        means.append(["mean of categories", *map(percent, scores)])
    rows += [[], ["", "IoU", "iIoU"], *means, ["pixel accuracy", percent(result.pixel_accuracy)]]
    scored = frames_of_size(result.frames, {frame.size for frame in result.counts})
    schemes = f"truth in {title_of(reading.gt_ids)}, predictions in {title_of(reading.pred_ids)}"
    heading = f"Scored {scored}: {schemes}. Scores are in percent."
    return "\n\n".join(filter(None, [heading, text_table(rows), "\n".join(_notes(result, things))]))


def _notes(result: PixelResult, things: set[str]) -> list[str]:
    notes = finding_lines(result)
    if result.reading.no_instances:
        notes.append(f"No iIoU: {result.reading.no_instances}.")
    missing: dict[str, list[str]] = {}
    for name, scores in result.per_class.items():
        if isnan(scores.iou):
            reason = "Left out of the means, as neither true nor predicted"
            missing.setdefault(reason, []).append(name)
            continue
        if name in things and isnan(scores.iiou) and not result.reading.no_instances:
            missing.setdefault("No iIoU, with no instance or false positive", []).append(name)
        if isnan(scores.precision):
            missing.setdefault("No precision, as never predicted", []).append(name)
        if isnan(scores.recall):
            missing.setdefault("No recall, as not in the truth", []).append(name)
    return notes + [printable(f"{why}: {listing(names, 19)}.") for why, names in missing.items()]
