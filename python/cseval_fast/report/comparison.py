"""Formatting the comparison of two runs or settings for a terminal."""

from math import isnan

from cseval_fast.base.errors import printable
from cseval_fast.base.terminal import percent, plural, text_table
from cseval_fast.sweeps.comparing import Comparison


def _signed(change: float, digits: int = 2) -> str:
    return "-" if isnan(change) else f"{100 * change:+.{digits}f}"


def format_comparison(comparison: Comparison, a: str, b: str, frames: int) -> str:
    """Format `comparison` with `a` and `b` as the runs' titles, listing at most `frames` frames."""
    rows = [["score", "A", "B", "B - A", f"{100 * comparison.level:g}% interval", ""]]
    marked = set(comparison.marked)
    for name, each in comparison.scores.items():
        bounds = f"{_signed(each.low)} to {_signed(each.high)}"
        mark = "*" if name in marked else ""
        rows.append(
            [name, percent(each.a), percent(each.b), _signed(each.difference), bounds, mark]
        )
        if name == comparison.means[-1]:
            rows.append([])  # An empty line separates the means from the classes.
    mean = comparison.means[0]
    moved = [["frames that moved most", "score in A", "in B", f"effect on {mean}"]]
    for frame in comparison.frames[:frames]:
        moved.append([frame.frame, percent(frame.a), percent(frame.b), _signed(frame.effect, 3)])
    drawn = f"{plural(len(comparison.frames), 'frame')}, {comparison.samples:,} samples"
    method = [
        "* The interval excludes zero, for a class even when corrected for the number of classes.",
        f"Paired bootstrap over {drawn}, seed {comparison.seed}.",
        *map(printable, comparison.notes),
        *comparison.measures,
    ]
    if max(comparison.runs.values()) > 1:
        a, b = (
            f"{title} ({plural(runs, 'run')})"
            for title, runs in zip((a, b), comparison.runs.values(), strict=True)
        )
    heading = f"A: {printable(a)}\nB: {printable(b)}\nScores are in percent."
    return "\n\n".join([heading, text_table(rows), text_table(moved), "\n".join(method)])
