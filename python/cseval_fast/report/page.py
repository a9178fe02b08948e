"""A sweep as one HTML page."""

import os
from functools import lru_cache
from typing import Any

import jinja2

from cseval_fast._version import version
from cseval_fast.base.errors import printable
from cseval_fast.base.files import StrPath
from cseval_fast.base.guard import check_format, guard_outputs
from cseval_fast.base.output import write_text
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.terminal import frames_of_size, percent, plural
from cseval_fast.report.page_ranking import Ranking
from cseval_fast.report.page_runs import PageRuns, SingleRun
from cseval_fast.report.page_settings import SettingsView
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.tasks.analysis import PicturedRun

_RUNS_AT_ONCE = 8


def write_report(folder: StrPath, out: StrPath | None = None, *, run: str | None = None) -> str:
    """Write a sweep as one HTML page that needs no other file and no network.

    Args:
        folder: the `out` folder of a sweep.
        out: the file to write. The default is report.html in `folder`.
        run: the name or path of the run whose worst frames are shown. The default is the best run.

    Returns:
        The path of the page.

    Raises:
        InputError: if `folder` is not an undamaged sweep, if it has no such run, or if `out` is
            not an HTML file that can be written.
    """
    sweep = Sweep(folder)
    sweep.task.analysis()  # This refuses a task that has no report.
    path = os.path.join(folder, "report.html") if out is None else os.fspath(out)
    guard_outputs(
        [path], [*sweep.own_files(), sweep.truth_path(), *map(sweep.run_path, sweep.runs)]
    )
    check_page_format(path)
    pictured = None if run is None else sweep.name_of(run)
    content = _content(sweep, pictured) if sweep.runs else {"ranking": None}
    title = os.path.basename(os.path.abspath(folder))
    write_text(path, _template().render(content, title=title, version=version))
    return path


def check_page_format(path: str) -> None:
    """Raise InputError if the extension of `path` is not one for HTML."""
    check_format(path, ["html", "htm"], only_these=True)


def write_run_report(run: SingleRun, path: str) -> None:
    """Write the page for one result, which belongs to no sweep."""
    content = _content(run, None)
    write_text(path, _template().render(content, title=run.name, kind="Run", version=version))


def _content(sweep: PageRuns, pictured: str | None) -> dict[str, Any]:
    """Gather the template's variables. `pictured` is the run whose worst frames are shown."""
    names = [row["run"] for row in sweep.table()]
    pictured = pictured or names[0]
    # The best run is needed three times. Keeping hundreds of runs would fill the memory.
    result_of = lru_cache(_RUNS_AT_ONCE)(sweep.result)
    paths = sweep.truth_path(), sweep.run_path(pictured)
    # The pictures come first. After a product of matrices, NumPy's threads keep the cores busy.
    details = sweep.task.analysis().page_details(PicturedRun(pictured, result_of(pictured), *paths))
    ranking = Ranking(sweep, names, result_of)
    for start in range(0, len(names), _RUNS_AT_ONCE):
        batch = names[start : start + _RUNS_AT_ONCE]
        ranking.rows += map_in_threads(ranking.row_of, batch)
        for name in batch:
            details.add(name, result_of(name))
    settings = SettingsView(sweep) if isinstance(sweep, Sweep) else None
    return {"ranking": ranking, "settings": settings, "pictured": pictured, **details.content()}


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "page_template"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # Optimising takes longer than rendering the page.
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        each.__name__: each for each in (frames_of_size, percent, plural, printable)
    }
    return environment.get_template("page.html")
