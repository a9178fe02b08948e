"""Writes a table as CSV, text, Markdown or HTML."""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence
from math import isnan
from typing import Any

from cseval_fast.base.table_cells import Rows, marked_up_rows, shown_columns
from cseval_fast.base.terminal import text_table


def as_csv(rows: Rows, columns: Sequence[str]) -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return f"'{value}" if value.lstrip().startswith(tuple("=+-@")) else value
        return "NaN" if isinstance(value, float) and isnan(value) else value

    text = io.StringIO()
    lines = [columns, *([row.get(column, "") for column in columns] for row in rows)]
    # Spreadsheets that split at semicolons or tabs must still see each name as one cell.
    needs_quotes = any(
        isinstance(v, str) and re.search(r"[;\t\r]", v) for line in lines for v in line
    )
    quoting: Any = csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL
    csv.writer(text, lineterminator="\n", quoting=quoting).writerows(
        map(cell, line) for line in lines
    )
    return text.getvalue()


def as_text(rows: Rows, decimals: int) -> str:
    columns = shown_columns(rows, decimals)
    left = {index for index, column in enumerate(columns) if column.is_text}
    return text_table(marked_up_rows(columns, str, "%s", " +- "), left) + "\n"


def as_markdown(rows: Rows, decimals: int) -> str:
    def escaped(text: str) -> str:
        # An underscore inside a word is not markup, so only the others are escaped.
        text = re.sub(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
        return html.escape(text, quote=False)

    columns = shown_columns(rows, decimals)
    header, *body = marked_up_rows(columns, escaped, "**%s**", " ± ")
    rule = [":--" if column.is_text else "--:" for column in columns]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def as_html(rows: Rows, decimals: int, notes: Iterable[str] = (), *, bold: bool = True) -> str:
    columns = shown_columns(rows, decimals)
    header, *body = marked_up_rows(columns, html.escape, "<b>%s</b>" if bold else "%s", " ± ")

    def line(tag: str, texts: Sequence[str]) -> str:
        cells = (
            f'<{tag} style="text-align: {"left" if column.is_text else "right"}">{text}</{tag}>'
            for column, text in zip(columns, texts, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    lines = [
        # Without these classes, a notebook would typeset a name with dollar signs as a formula.
        '<div class="tex2jax_ignore mathjax_ignore"><table>',
        f"<thead>{line('th', header)}</thead><tbody>",
        *(line("td", row) for row in body),
        "</tbody></table>",
        *(f"<p>{html.escape(note)}</p>" for note in notes),
        "</div>",
    ]
    return "\n".join(lines) + "\n"
