"""The panoptic result on a terminal."""

from cseval_fast.base.errors import listing, printable
from cseval_fast.base.terminal import frames_of_size, percent, text_table
from cseval_fast.labels.numberings import TITLES
from cseval_fast.tasks.panoptic.result import PanopticResult
from cseval_fast.tasks.result import finding_lines


def format_panoptic(result: PanopticResult) -> str:
    boundary = result.boundary
    titles = ["PQ", "SQ", "RQ", *(["Boundary PQ"] if boundary else [])]
    rows = [["class", *titles, "TP", "FP", "FN"]]
    absent = []
    for name, (pq, sq, rq, *segments) in result.per_class.items():
        scores = [pq, sq, rq, *([boundary.per_class[name].pq] if boundary else [])]
        rows.append([name, *map(percent, scores), *(f"{count:,}" for count in segments)])
        if not any(segments):
            absent.append(name)
    rows += [[], ["", *titles, "classes"]]
    for name in ("all", "things", "stuff"):
        *scores, classes = getattr(result, name)
        scores += [getattr(boundary, name).pq] if boundary else []
        rows.append([name, *map(percent, scores), str(classes)])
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
