"""The panoptic result on a terminal."""

from cseval_fast.base.errors import listing, printable
from cseval_fast.base.terminal import frames_of_size, percent, text_table
from cseval_fast.labels.numberings import TITLES
from cseval_fast.tasks.panoptic.result import PanopticResult
from cseval_fast.tasks.result import finding_lines


def format_panoptic(result: PanopticResult) -> str:
    rows = [["class", "PQ", "SQ", "RQ", "TP", "FP", "FN"]]
    absent = []
    for name, (pq, sq, rq, *segments) in result.per_class.items():
        rows.append([name, *map(percent, (pq, sq, rq)), *(f"{count:,}" for count in segments)])
        if not any(segments):
            absent.append(name)
    rows += [[], ["", "PQ", "SQ", "RQ", "classes"]]
    for name in ("all", "things", "stuff"):
        *scores, classes = getattr(result, name)
        rows.append([name, *map(percent, scores), str(classes)])
    if boundary := result.boundary:
        # The table has a heading, the classes, an empty row, another heading and the three means.
        own = [*boundary.per_class.values(), boundary.all, boundary.things, boundary.stuff]
        scored_rows = [*rows[1 : len(result.per_class) + 1], *rows[-3:]]
        for row, each in zip(scored_rows, own, strict=True):
            row.insert(4, percent(each[0]))
        for row in (rows[0], rows[-4]):
            row.insert(4, "Boundary PQ")
    heading = f"Scored {frames_of_size(result.frames, {each.size for each in result.counts})}"
    if result.gt_ids in TITLES:
        gt, pred = (TITLES.get(ids, ids) for ids in (result.gt_ids, result.pred_ids))
        heading += f": truth in {gt}, predictions in {pred}"
    notes = finding_lines(result)
    notes += result.measure_lines()
    if absent:
        reason = "Shown as 0 but left out of the means, with no segment to score"
        notes.append(printable(f"{reason}: {listing(absent, 19)}."))
    parts = [f"{heading}. Scores are in percent.", text_table(rows), "\n".join(notes)]
    return "\n\n".join(filter(None, parts))
