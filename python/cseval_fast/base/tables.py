"""Tables of scores, and their output as text, CSV, JSON, Markdown and LaTeX."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from math import isnan
from typing import Any

from cseval_fast.base.errors import printable
from cseval_fast.base.terminal import percent, text_table

FORMATS = ("text", "csv", "json", "markdown", "latex")
SPREAD = "_std"
"""A column with this ending holds the standard deviation of the column without it."""
UNRANKED = "not ranked"
"""A row with this among its deviations was scored unlike the others, and is never the best."""

_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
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


def is_ranked(row: dict[str, Any]) -> bool:
    """Return whether the row competes with the others for the best score."""
    return UNRANKED not in str(row.get("deviations", "")).split("; ")


class Table(list[dict[str, Any]]):
    """A list of rows, each a dict from column name to value.

    `pandas.DataFrame(table)` accepts it directly. Every float is a score. CSV and JSON give scores
    as fractions at full precision; the other formats show them in percent.
    """

    notes: Sequence[str] = ()
    """Sentences that a reader of the table should know, such as how checkpoints were chosen."""

    @property
    def columns(self) -> list[str]:
        """The names of all columns, in the order in which they first appear."""
        return list(dict.fromkeys(column for row in self for column in row))

    def select(self, columns: Iterable[str]) -> "Table":
        """Return a table with only the scores that `columns` names.

        Their standard deviations are kept too, as is every column that is not a score.
        """
        kept = {name for column in columns for name in (column, column + SPREAD)}
        table = Table(
            {k: v for k, v in row.items() if k in kept or not isinstance(v, float)} for row in self
        )
        table.notes = self.notes
        return table

    def to_csv(self) -> str:
        """Return the table as CSV.

        Text that starts with `=`, `+`, `-` or `@` gets a leading apostrophe, so that a spreadsheet
        does not run it as a formula.
        """

        def cell(value: Any) -> Any:
            if isinstance(value, str):
                return f"'{value}" if value.lstrip().startswith(tuple("=+-@")) else value
            return "NaN" if isinstance(value, float) and isnan(value) else value

        text, columns = io.StringIO(), self.columns or ["run"]
        rows = [columns, *([row.get(column, "") for column in columns] for row in self)]
        # Spreadsheets that split at semicolons or tabs must still see each name as one cell.
        needs_quotes = any(
            isinstance(v, str) and re.search(r"[;\t\r]", v) for row in rows for v in row
        )
        quoting: Any = csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL
        csv.writer(text, lineterminator="\n", quoting=quoting).writerows(
            map(cell, row) for row in rows
        )
        return text.getvalue()

    def to_json(self) -> str:
        """Return the table as a JSON list of rows. An undefined score becomes null."""
        rows = [{k: None if v != v else v for k, v in row.items()} for row in self]
        return json.dumps(rows, indent=2) + "\n"

    def to_text(self) -> str:
        """Return the table in aligned columns, for a terminal."""
        rows, is_text = self._cells(str, str, " +- ")
        return text_table(rows, {index for index, each in enumerate(is_text) if each}) + "\n"

    def to_markdown(self) -> str:
        """Return the table as Markdown, with the best value of each score in bold."""

        def escaped(text: str) -> str:
            # An underscore inside a word is not markup, so only the others are escaped.
            text = re.sub(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
            return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

        (header, *rows), is_text = self._cells(escaped, "**{}**".format, " ± ")
        rule = [":--" if each else "--:" for each in is_text]
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))

    def to_latex(self) -> str:
        """Return a LaTeX tabular for the booktabs package, with the best scores in bold."""

        def escaped(text: str) -> str:
            return "".join(_LATEX.get(c, c) for c in text)

        rows, is_text = self._cells(escaped, "\\textbf{{{}}}".format, r" $\pm$ ")
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        start = rf"\begin{{tabular}}{{{''.join('l' if each else 'r' for each in is_text)}}}"
        lines = [start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
        return "\n".join(lines) + "\n"

    def _cells(
        self, escaped: Callable[[str], str], bold: Callable[[str], str], plus_minus: str
    ) -> tuple[list[Sequence[str]], list[bool]]:
        """Return the formatted header and rows, and for each column whether it holds text.

        The best value of each score is set in bold, separately for each slice.
        """
        all_columns = self.columns or ["run"]
        columns = [
            c
            for c in all_columns
            if not (c.endswith(SPREAD) and c.removesuffix(SPREAD) in all_columns)
        ]
        best: dict[tuple[str, Any], float] = {}
        for row in filter(is_ranked, self):
            for column, value in row.items():
                if isinstance(value, float) and value > best.get((column, row.get("slice")), -1):
                    best[column, row.get("slice")] = value

        def cell(row: dict[str, Any], column: str) -> str:
            value = row.get(column, "")
            if not isinstance(value, float):
                return escaped(printable(str(value)))
            text = (
                bold(percent(value))
                if is_ranked(row) and value == best.get((column, row.get("slice")))
                else percent(value)
            )
            spread = row.get(column + SPREAD, float("nan"))
            return text if isnan(spread) else f"{text}{plus_minus}{percent(spread)}"

        header = [escaped(printable(column)) for column in columns]
        is_text = [any(isinstance(row.get(column), str) for row in self) for column in columns]
        return [header, *([cell(row, column) for column in columns] for row in self)], is_text
