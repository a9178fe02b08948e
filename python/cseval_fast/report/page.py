"""A sweep as one HTML page."""

import os
from typing import Any

import jinja2

from cseval_fast._version import version
from cseval_fast.base.errors import printable
from cseval_fast.base.files import StrPath
from cseval_fast.base.guard import check_format, guard_outputs
from cseval_fast.base.output import write_text
from cseval_fast.base.terminal import frames_of_size, percent, plural
from cseval_fast.report.page_ranking import Ranking
from cseval_fast.sweeps.analysis import Sweep


def write_report(folder: StrPath, out: StrPath | None = None, *, run: str | None = None) -> str:
    """Write a page that needs no other file and no network, and return its path.

    Args:
        folder: the `out` folder of a sweep.
        out: by default report.html in that folder.
        run: the name or path of the run whose worst frames are shown; by default the best.

    Raises:
        InputError: if `folder` is no sweep of the pixel task, or has no such run.
    """
    sweep = Sweep(folder)
    sweep.task.analysis()  # This refuses a task that has no report.
    path = os.path.join(folder, "report.html") if out is None else os.fspath(out)
    guard_outputs(
        [path], [*sweep.own_files(), sweep.truth_path(), *map(sweep.run_path, sweep.runs)]
    )
    check_format(path, ["html", "htm"], only_these=True)
    pictured = None if run is None else sweep.name_of(run)
    content = _content(sweep, pictured) if sweep.runs else {"ranking": None}
    title = os.path.basename(os.path.abspath(folder))
    write_text(path, _template().render(content, title=title, version=version))
    return path


def _content(sweep: Sweep, pictured: str | None) -> dict[str, Any]:
    names = [row["run"] for row in sweep.table()]
    pictured = pictured or names[0]
    ranking = Ranking(sweep, names)
    details = sweep.task.analysis().page_details(pictured, sweep.result(pictured))
    for name in names:
        result = sweep.result(name)  # One run at a time, because hundreds would fill memory.
        ranking.add(name, result)
        details.add(name, result)
    own = details.content(sweep.truth_path(), sweep.run_path(pictured))
    return {"ranking": ranking, "pictured": pictured, **own}


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "page_template"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        each.__name__: each for each in (frames_of_size, percent, plural, printable)
    }
    return environment.get_template("page.html")
