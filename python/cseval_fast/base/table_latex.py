"""Writes a table as LaTeX that fits the width of a page."""

from collections.abc import Sequence

from cseval_fast.base.errors import printable
from cseval_fast.base.score_names import class_of, paper_heading, subset_of
from cseval_fast.base.table_cells import (
    SPREAD,
    Rows,
    TableColumn,
    marked_up_rows,
    score_names,
    shown_columns,
)

_ESCAPES = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "-": "-{}",  # LaTeX would join two hyphens into a dash.
    "[": "{[}",  # At the start of a row, [ and * would be read as part of the row break.
    "*": "{*}",
}
_NARROW = 40
"""A table of at most this many characters a line fits even one column of a two-column page."""


def as_latex(rows: Rows, decimals: int | None) -> str:
    of_classes = {name: parts[0] for name in score_names(rows) if (parts := class_of(name))}
    # A class's name can head its column only if all such columns hold the same score.
    if len(of_classes) > 1 and len(set(of_classes.values())) == 1:
        return _class_table(rows, list(of_classes), 1 if decimals is None else decimals)
    columns = shown_columns(rows, 2 if decimals is None else decimals)
    lines = _tabular(columns, _texts(columns))
    plain = marked_up_rows(columns, str, "%s", " +- ")
    width = sum(2 + max(map(len, texts)) for texts in zip(*plain, strict=True))
    return "\n".join(lines if width <= _NARROW else _fitted(lines)) + "\n"


def _class_table(rows: Rows, classes: list[str], decimals: int) -> str:
    """Lay the table out as papers do. Deviations become footnotes, to leave room for scores."""
    spreads = {name + SPREAD for name in classes}
    rows = [{name: value for name, value in row.items() if name not in spreads} for row in rows]
    columns = [each for each in shown_columns(rows, decimals) if each.name != "deviations"]
    notes = list(dict.fromkeys(filter(None, (row.get("deviations") for row in rows))))
    marks = {note: rf"\textsuperscript{{{number}}}" for number, note in enumerate(notes, 1)}
    subset = next((parts[2] for each in columns if (parts := subset_of(each.name))), "")
    header = []
    for column in columns:
        heading = _escaped(paper_heading(column.name, subset))
        header.append(rf"\rotatebox{{90}}{{{heading}}}" if class_of(column.name) else heading)
    body = [
        [first + marks.get(row.get("deviations", ""), ""), *others]
        for row, (first, *others) in zip(rows, _texts(columns)[1:], strict=True)
    ]
    tabular = _tabular(columns, [header, *body], numbers="c")
    lines = _fitted([r"\setlength{\tabcolsep}{3pt}%", *tabular])
    for note, mark in marks.items():
        lines.append(rf"\par\noindent{{\footnotesize{mark}{_escaped(printable(note))}\par}}")
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(c, c) for c in text)


def _texts(columns: Sequence[TableColumn]) -> list[Sequence[str]]:
    return marked_up_rows(columns, _escaped, r"\textbf{%s}", r" $\pm$ ")


def _tabular(
    columns: Sequence[TableColumn], texts: Sequence[Sequence[str]], numbers: str = "r"
) -> list[str]:
    header, *body = (" & ".join(row) + r" \\" for row in texts)
    start = rf"\begin{{tabular}}{{{''.join('l' if c.is_text else numbers for c in columns)}}}"
    return [start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]


def _fitted(lines: list[str]) -> list[str]:
    """Shrink the table if it is wider than the line, but never enlarge it."""
    return [
        r"% This table needs \usepackage{booktabs,graphicx}.",
        r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *lines[:-1],
        lines[-1] + "}",
    ]
