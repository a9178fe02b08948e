"""The pixel-level result on a terminal."""

from collections.abc import Iterator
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
    numberings = f"truth in {title_of(reading.gt_ids)}, predictions in {title_of(reading.pred_ids)}"
    heading = f"Scored {scored}: {numberings}. Scores are in percent."
    tables = [text_table(rows), *_measure_tables(result)]
    return "\n\n".join(filter(None, [heading, *tables, "\n".join(_notes(result, things))]))


def _measure_tables(result: PixelResult) -> Iterator[str]:
    """The further measures by class, in as many tables as it takes to keep them narrow."""
    scores = list(result.measured)
    f_scores = [score for score in scores if score.startswith("boundary_f")]
    present = [score for score in f_scores if "present" in score]
    for title, columns in (
        ("class", [score for score in scores if score not in f_scores]),
        ("boundary_f", [score for score in f_scores if score not in present]),
        ("boundary_f_present", present),
    ):
        if columns:
            rows = [[title, *(score.removeprefix(f"{title}_") for score in columns)]]
            for name in result.per_class:
                rows.append([name, *(percent(result.measured[score][name]) for score in columns)])
            rows.append(["mean of classes", *(percent(getattr(result, each)) for each in columns)])
            yield text_table(rows)


def _notes(result: PixelResult, things: set[str]) -> list[str]:
    notes = finding_lines(result) + result.measure_lines()
    if result.reading.no_instances:
        notes.append(f"No iIoU: {result.reading.no_instances}.")
    classes_by_note: dict[str, list[str]] = {}
    for name in result.per_class:
        for note in _notes_on_class(result, name, name in things):
            classes_by_note.setdefault(note, []).append(name)
    # Each class that is left out is named, however many classes the dataset has.
    return notes + [
        printable(f"{note}: {listing(names, len(names))}.")
        for note, names in classes_by_note.items()
    ]


def _notes_on_class(result: PixelResult, name: str, is_thing: bool) -> Iterator[str]:
    """Explain why a class is no part of the means, or why one of its scores is undefined."""
    scores, rules = result.per_class[name], result.groupings["iou_class"].rules
    if name in rules.not_averaged:
        yield "Left out of the means by the dataset's rules"
    elif isnan(scores.iou):
        yield "Left out of the means because they are neither in the truth nor predicted"
    elif isnan(scores.recall) and rules.averages_true_classes_only:
        yield "Left out of the means because they are not in the truth"
    else:
        if is_thing and isnan(scores.iiou) and not result.reading.no_instances:
            yield "These classes have no iIoU because they have no instance and no false positive"
        if isnan(scores.precision):
            yield "These classes have no precision because they were never predicted"
        if isnan(scores.recall):
            yield "These classes have no recall because they are not in the truth"
