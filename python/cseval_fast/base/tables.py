"""Tables of scores."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cseval_fast.base import table_formats, table_layout
from cseval_fast.base.table_cells import SPREAD as SPREAD
from cseval_fast.base.table_cells import UNRANKED as UNRANKED
from cseval_fast.base.table_cells import Rows
from cseval_fast.base.table_cells import is_ranked as is_ranked

FORMATS = ("text", "csv", "json", "markdown", "latex")


class Table(list[dict[str, Any]]):
    """A list of rows, each a dict from column name to value.

    Every float is a score. CSV, JSON and pandas give scores as fractions at full precision. The
    other formats show them in percent. They leave out empty columns, and "run" if it only repeats
    the fields. A notebook shows a table as HTML.
    """

    notes: Sequence[str] = ()
    """Sentences that a reader of the table should know, such as how checkpoints were chosen."""

    @property
    def columns(self) -> list[str]:
        """The names of all columns, in the order in which they first appear."""
        return list(dict.fromkeys(column for row in self for column in row))

    def _with(self, rows: Iterable[dict[str, Any]]) -> "Table":
        table = Table(rows)
        table.notes = self.notes
        return table

    def select(self, columns: Iterable[str]) -> "Table":
        """Return a table with only the scores that `columns` names.

        Their standard deviations are kept too, as is every column that is not a score.
        """
        kept = {name for column in columns for name in (column, column + SPREAD)}
        return self._with(
            {k: v for k, v in row.items() if k in kept or not isinstance(v, float)} for row in self
        )

    def arrange(
        self,
        *,
        columns: Sequence[str] | None = None,
        rows: Sequence[str] | None = None,
        sort: str | None = None,
        names: Mapping[str, str] | None = None,
    ) -> "Table":
        """Return a table with chosen rows and columns, under chosen names.

        Args:
            columns: the columns to keep, in order, with wildcards such as "iiou_*". If all are
                scores, the other columns stay in front. Slices and deviations always stay.
            rows: the rows to keep, in order, each named by its run, its slice or a field's value.
            sort: a column to sort by. The best score comes first; other columns rise.
            names: new names for rows and columns, by their old ones. They are applied last.

        Raises:
            InputError: if the table has no such row or column.
        """
        table: Rows = self
        if sort is not None:
            table = table_layout.sorted_by(table, sort)
        if rows is not None:
            table = table_layout.with_rows(table, [rows] if isinstance(rows, str) else rows)
        if columns is not None:
            wanted = [columns] if isinstance(columns, str) else columns
            table = table_layout.with_columns(table, wanted)
        return self._with(table_layout.renamed(table, names) if names else table)

    def per_class(self, score: str | None = None) -> "Table":
        """Return a table with one score of each class, followed by its mean, as papers have it.

        Args:
            score: such as "iiou" or "ap50". The default is the task's first: IoU, AP, PQ or DS.

        Raises:
            InputError: if the classes have no such score.
        """
        return self.arrange(columns=table_layout.class_columns(self, score) if self else None)

    def slices_as_columns(self, overall: "Table | None" = None) -> "Table":
        """Return a table with one row for each run, and its slices side by side.

        If there is one score, the columns are named "fog" and so on, or else "fog iou_class".

        Args:
            overall: the same table without slices. It gives the columns "all" and the row order.

        Raises:
            InputError: if the table has no slices.
        """
        return self._with(table_layout.pivoted(self, overall or ()))

    def to_csv(self) -> str:
        """Return the table as CSV.

        Text that starts with `=`, `+`, `-` or `@` gets a leading apostrophe, so that a spreadsheet
        does not run it as a formula.
        """
        return table_formats.as_csv(self, self.columns or ["run"])

    def to_json(self) -> str:
        """Return the table as a JSON list of rows. An undefined score becomes null."""
        rows = [{k: None if v != v else v for k, v in row.items()} for row in self]
        return json.dumps(rows, indent=2) + "\n"

    def to_text(self, decimals: int = 2) -> str:
        """Return the table in aligned columns, for a terminal."""
        return table_formats.as_text(self, decimals)

    def to_markdown(self, decimals: int = 2) -> str:
        """Return the table as Markdown, with the best value of each score in bold."""
        return table_formats.as_markdown(self, decimals)

    def to_latex(self, decimals: int | None = None) -> str:
        """Return a LaTeX tabular for booktabs and graphicx, with the best scores in bold.

        A wide table shrinks to the width of the line. A table from `per_class` gets short, rotated
        class names, and by default one decimal instead of two.
        """
        from cseval_fast.base.table_latex import as_latex

        return as_latex(self, decimals)

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame`, indexed by the run and the slice if the table has them."""
        from cseval_fast.base.extras import data_frame

        frame = data_frame(list(self))
        frame.attrs["notes"] = list(self.notes)
        index = [column for column in ("run", "slice") if column in frame]
        return frame.set_index(index) if index else frame

    def plot(
        self,
        x: str,
        score: str | None = None,
        *,
        lines: Sequence[str] | None = None,
        axes: Any = None,
    ) -> Any:
        """Plot a score with its standard deviation, and return the matplotlib figure.

        Args:
            x: the field on the horizontal axis, such as "step".
            score: the column to plot. The default is the first score.
            lines: the columns that tell the lines apart. The default is all other fields, and the
                slice. Rows that are not ranked get lines of their own.
            axes: matplotlib axes to draw into, instead of a new figure.

        Raises:
            InputError: if a column is missing, if a line would have two points at one `x`, or if
                matplotlib is not installed.
        """
        from cseval_fast.base.table_plot import plotted

        return plotted(self, x, score, None if lines is None else list(lines), axes)

    def _repr_html_(self) -> str:
        return table_formats.as_html(self, 2, ["Scores are in percent.", *self.notes])
