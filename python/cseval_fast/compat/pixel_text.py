"""The reference's pixel-level tables, byte for byte."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cseval_fast.compat.helpers import getColorEntry

RULE = "-" * 32


def _cells(texts: Iterable[str]) -> str:
    # The reference prints each cell with a space after it, and takes that back with a backspace.
    return " ".join(f"\b{text}" for text in texts)


def matrix_text(
    names: Mapping[int, str],
    priors: Mapping[int, float],
    value_at: Callable[[int, int], float],
    args: Any,
) -> str:
    """Format the confusion matrix. `names` has the name for each of `args.evalLabels`."""
    width, initials = args.printRow, [names[label][0] for label in args.evalLabels]
    rule = _cells("-" * (n - 1) + " " for n in (15, *[width + 2] * len(initials), width + 3))
    headings = [f"{'':13} |", *(f"{each:^{width}} |" for each in initials), " Prior |"]
    lines = [rule, _cells(headings), rule]
    ids = sorted(names)
    for row in ids:
        if not priors[row] < 1e-9:
            values = [(value_at(row, column), f"{width}.2f", "  ") for column in ids]
            cells = [
                f"{getColorEntry(value, args)}\b{value:>{form}}{gap}{args.nocol}"
                for value, form, gap in (*values, (priors[row], "6.4f", " "))
            ]
            lines.append(" ".join([f"\b{names[row][:13]:>13} |", *cells]))
    return "\n".join([*lines, rule]) + " "


def score_line(name: str, scores: Sequence[float], args: Any) -> str:
    texts = (f"{getColorEntry(score, args)}{score:>5.3f}{args.nocol}" for score in scores)
    return f"{name:<14}: " + "    ".join(texts)


def score_table(
    title: str, names: Iterable[str], iou: Mapping[str, float], iiou: Mapping[str, float], args: Any
) -> str:
    lines = [score_line(name, (iou[name], iiou[name]), args) for name in names]
    return "\n".join([f"{args.bold}{title:<17}IoU      nIoU{args.nocol}", RULE, *lines])
