"""Formats the 3D detection result for a terminal."""

from cseval_fast.base.errors import listing, printable
from cseval_fast.base.terminal import percent, plural, text_table
from cseval_fast.tasks.box3d.result import MEANS, Box3dResult
from cseval_fast.tasks.box3d.scores import MIN_FILLED_BINS
from cseval_fast.tasks.result import finding_lines

_HEADINGS = ("DS", "AP", "centre", "size", "yaw", "pitch/roll")


def format_box3d(result: Box3dResult) -> str:
    rows = [["class", *_HEADINGS, "objects", "confidence"]]
    for label, scores in result.per_class.items():
        cells = [percent(getattr(scores, name)) if scores.objects else "-" for name in MEANS]
        confidence = f"{scores.working_confidence:.2f}" if scores.objects else "-"
        rows.append([label, *cells, f"{scores.objects:,}", confidence])
    rows += [[], ["mean", *(percent(getattr(result, name)) for name in MEANS)]]
    detections = plural(len(result.matches.pred_score), "detection")
    heading = (
        f"Scored {detections} in {plural(result.frames, 'frame')}, by "
        f"{'modal' if result.settings.modal else 'amodal'} boxes. Scores are in percent."
    )
    parts = [heading, _depth_table(result), text_table(rows), "\n".join(_notes(result))]
    return "\n\n".join(filter(None, parts))


def _depth_table(result: Box3dResult) -> str:
    classes = {label: each.per_depth for label, each in result.per_class.items() if each.per_depth}
    rows = [["AP by depth", *classes]]
    for start in sorted({start for bins in classes.values() for start in bins}):
        end = min(start + result.settings.step_size, result.settings.max_depth)
        cells = (percent(bins[start].ap) if start in bins else "-" for bins in classes.values())
        rows.append([f"{start}-{end} m", *cells])
    return text_table(rows) if classes else ""


def _notes(result: Box3dResult) -> list[str]:
    notes = [remark[0].upper() + remark[1:] for remark in result.remarks()]
    classes = result.per_class.items()
    labels_by_note = {
        "Left out of the means because they are not in the truth": [
            label for label, scores in classes if not scores.objects
        ],
        "The benchmark sets similarities and DS to 0 if fewer than two depth bins have a match": [
            label
            for label, scores in classes
            if scores.ap
            and sum(each.matches > 0 for each in scores.per_depth.values()) < MIN_FILLED_BINS
        ],
    }
    notes += [f"{why}: {listing(labels, 12)}" for why, labels in labels_by_note.items() if labels]
    return [*finding_lines(result), *(printable(f"{note}.") for note in notes)]
