"""Text for a terminal: numbers, tables, and messages that name flags."""

import re
from collections.abc import Collection, Sequence
from math import isnan

from cseval_fast.base.errors import listing, printable

_IRREGULAR = {
    "instances=False": "--no-instances",
    "splits=": "--split",
    "working_confidence=": "--cw",
}


def percent(score: float, decimals: int = 2) -> str:
    """Format a fraction in percent, without the sign, or as "-" if it is undefined."""
    return "-" if isnan(score) else f"{100 * score:.{decimals}f}"


def plural(count: int, noun: str) -> str:
    """Format a count with its noun, as in "1 frame" or "1,525 frames"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def frames_of_size(count: int, sizes: Collection[tuple[int, int]]) -> str:
    """Describe a set of frames, as in "500 frames of 2048x1024"."""
    return f"{plural(count, 'frame')} of {listing((f'{w}x{h}' for w, h in sorted(sizes)), 3)}"


def text_table(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> str:
    """Columns in `left` are aligned left, the others right. An empty row is an empty line."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [
        max(len(row[column]) for row in rows if column < len(row))
        for column in range(max(map(len, rows)))
    ]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[column]) if column in left else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def with_flags(message: str) -> str:
    """Turn each `name=value` of a message into `--name value`."""

    def flag(found: re.Match[str]) -> str:
        name, value = found.groups()
        if irregular := _IRREGULAR.get(f"{name}={value}"):
            return irregular
        words = [] if value == "True" else re.sub(r"[\"'\[\],]", "", value).split()
        option = f"--{name.replace('_', '-')}"
        if not words:
            return option
        # After a space, argparse would take a value that starts with "-" for another flag.
        separator = "=" if value.startswith("-") else " "
        return option + separator + " ".join(words)

    return re.sub(r"`([a-z_]+)=([^`]*)`", flag, message) if "`" in message else message
