"""Loads pandas and matplotlib when they are needed, and says how to install them."""

import os
from functools import partial
from typing import Any

from cseval_fast.base.errors import missing_extra, printable, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.output import replacing
from cseval_fast.base.sources import split_name


def data_frame(*arguments: Any, **options: Any) -> Any:
    """Call `pandas.DataFrame`."""
    try:
        from pandas import DataFrame
    except ImportError:
        raise ImportError("to_pandas() needs pandas; run pip install pandas") from None
    return DataFrame(*arguments, **options)


def plot_format(path: StrPath) -> str:
    """Return the format that the path's suffix names, or "png" if it has none.

    Raises InputError if matplotlib is missing or cannot write that format.
    """
    from cseval_fast.base.guard import check_format

    check_format(path, sorted(new_figure().canvas.get_supported_filetypes()), only_these=True)
    return split_name(os.path.basename(path))[1] or "png"


def new_figure(**options: Any) -> Any:
    """Return a matplotlib figure that pyplot does not know of, so it needs no display."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise refusal(None, missing_extra("a plot", "matplotlib", "plot")) from None
    figure: Any = Figure(layout="constrained", **options)
    # A notebook shows figures by itself only once pyplot has been used.
    figure._repr_png_ = partial(_png, figure)
    return figure


def _png(figure: Any) -> bytes:
    from io import BytesIO

    figure.savefig(picture := BytesIO(), format="png")
    return picture.getvalue()


def save_figure(figure: Any, path: StrPath, dpi: int = 200) -> None:
    suffix = plot_format(path)
    with replacing(path) as file:
        figure.savefig(file, format=suffix, dpi=dpi)


def plain_label(text: object) -> str:
    """Escape a name, so that matplotlib does not read it as a formula."""
    return printable(str(text)).replace("$", r"\$")
