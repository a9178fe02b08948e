"""The instance-level result on a terminal."""

from cseval_fast.base.errors import listing, printable
from cseval_fast.base.terminal import frames_of_size, percent, plural, text_table
from cseval_fast.labels.numberings import title_of
from cseval_fast.tasks.instance.result import InstanceResult
from cseval_fast.tasks.result import class_column, finding_lines

_TITLES = {
    "ap": "AP",
    "ap50": "AP50",
    "ap_100m": "AP 100 m",
    "ap_50m": "AP 50 m",
    "ap50_50m": "AP50 50 m",
}


def format_instance(result: InstanceResult) -> str:
    columns = list(result.means())

    def cells(scores: object) -> list[str]:
        return [percent(getattr(scores, column)) for column in columns]

    rows = [["class", *(_TITLES[column] for column in columns), "instances", "masks"]]
    for name, scores in result.per_class.items():
        rows.append([name, *cells(scores), f"{scores.instances:,}", f"{scores.masks:,}"])
    rows += [[], ["mean", *cells(result)]]
    if result.measures.names:
        metrics = result.metrics()
        by_class = (metrics[class_column("boundary_ap", name)] for name in result.per_class)
        rows[0].append("Boundary AP")
        for row, score in zip(rows[1:], by_class, strict=False):
            row.append(percent(score))
        rows[-1] += ["", "", percent(result.boundary_ap)]
    scored = frames_of_size(result.frames, {frame.size for frame in result.counts})
    numbering = title_of(result.pred_ids)
    heading = f"Scored {scored}: predictions in {numbering}. Scores are in percent."
    return "\n\n".join(filter(None, [heading, text_table(rows), "\n".join(_notes(result))]))


def _notes(result: InstanceResult) -> list[str]:
    reading = result.reading
    notes = finding_lines(result)
    if reading.unlisted and not any(each.key == "framesCountedAsEmpty" for each in result.findings):
        notes.append(
            f"Counted as having no masks: {plural(reading.unlisted, 'frame')} with no entry."
        )
    if reading.skipped and reading.pred_ids != "named":  # Named ones are listed above.
        notes.append(f"Skipped: {plural(reading.skipped, 'mask')} of classes without instances.")
    if absent := [name for name, scores in result.per_class.items() if not scores.instances]:
        notes.append(printable(f"Left out of the means, with no instance: {listing(absent, 8)}."))
    notes += result.measure_lines()
    if reading.has_distances:
        notes.append("The distance scores are not checked against the evaluation server's.")
    return notes
