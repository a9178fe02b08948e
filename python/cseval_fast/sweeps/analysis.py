"""Tables and comparisons from a sweep's stored counts."""

import os
import re
import statistics
from collections.abc import Iterable, Sequence
from math import inf, isnan, nan
from typing import Any

from cseval_fast.base.errors import InputError, listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.tables import SPREAD, Table
from cseval_fast.base.terminal import plural
from cseval_fast.labels.subsets import Classes
from cseval_fast.sweeps.comparing import Comparison, compare
from cseval_fast.sweeps.moves import present_path
from cseval_fast.sweeps.names import full_names, name_runs
from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.store import Store
from cseval_fast.sweeps.versions import as_shown
from cseval_fast.tasks import task_named
from cseval_fast.tasks.analysis import Slicing
from cseval_fast.tasks.measures import stored_measures
from cseval_fast.tasks.protocol import StoredCounts, restored_result


class Sweep:
    """The stored runs of a sweep, opened for tables and comparisons.

    Everything is computed from the stored counts, so the images are not needed.

    Args:
        folder: the `out` folder of `sweep`.
        setup: for internal use; it selects the runs of one ground truth. The default is the truth
            of the latest sweep.
        allow_damage: open the runs that can be read, and list the others in `damaged`.

    Attributes:
        runs: each run's record, by name.
        setup: the task's name, and the path and digest of the ground truth.
        task: the object that implements that task, for internal use.
        damaged: a `Problem` for each stored run that cannot be read.
        remarks: notes about the folder, such as that it also holds runs for another truth.

    Raises:
        InputError: if `folder` was not written by a sweep, or if one of its files is damaged.
            `allow_damage` excuses damaged runs, but not a damaged sweep.json.
    """

    def __init__(
        self, folder: StrPath, setup: Setup | None = None, *, allow_damage: bool = False
    ) -> None:
        self._store = store = Store(folder)
        index = store.read_index()
        if index is None:
            message = "is not the output folder of a sweep: it has no sweep.json"
            raise refusal(store.folder, f"{message}; name the folder that a sweep wrote")
        self._recorded_folder = index.folder
        self.setup = setup or index.setup
        records, damaged = store.read_records(self.setup.truth_digest)
        self.damaged = [each.problem for each in damaged]
        if damaged and not allow_damage:  # Leaving a run out would change every mean over seeds.
            raise InputError(self.damaged)
        self.task = task_named(self.setup.task)
        names = name_runs(record.key for record in records)
        self.runs = {
            names[each.key]: as_shown(each, store, self.task, self.setup.gt)
            for each in sorted(records, key=lambda record: names[record.key])
        }
        self.remarks = []
        if others := sum(name[:8] != self.setup.truth_digest[:8] for name in store.file_names()):
            hidden = (
                f"{store.folder} also holds {plural(others, 'run')} for other truth or settings"
            )
            self.remarks.append(f"{hidden}, not shown here; a sweep with those shows them again")
        choices = (stored_measures(record.details) for record in records)
        if len(ratios := {each.boundary_ratio for each in choices if each.names}) > 1:
            found = f"the runs were measured with the boundary ratios {listing(sorted(ratios))}"
            self.remarks.append(f"{found}; sweep them all with one, or their scores do not compare")

    def own_files(self) -> list[str]:
        """Return the paths of sweep.json, scores.csv and every stored run."""
        runs = (os.path.join(self._store.runs_folder, name) for name in self._store.file_names())
        return [self._store.index_path, self._store.scores_path, *runs]

    def truth_path(self) -> str:
        """Return the ground truth's path, adjusted if the project has moved since the sweep."""
        folder = os.path.abspath(self._store.folder)
        return present_path(self.setup.gt, self._recorded_folder, folder)

    def run_path(self, run: str) -> str:
        """Return the path of a run's predictions, adjusted if the project has moved.

        Args:
            run: the run's name or path.

        Raises:
            InputError: unless exactly one run matches.
        """
        record = self.runs[self.name_of(run)]
        return present_path(record.path, record.sweep_folder, os.path.abspath(self._store.folder))

    def name_of(self, run: str) -> str:
        """Return a run's name, given its name or its path.

        Raises:
            InputError: unless exactly one run matches.
        """
        if run in self.runs:
            return run
        real_path = os.path.realpath(run)
        found = [name for name in self.runs if os.path.realpath(self.run_path(name)) == real_path]
        if len(found) != 1:
            raise refusal(None, f"the sweep has no run '{run}'; it has {listing(self.runs, 12)}")
        return found[0]

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.runs)} {self.setup.task} runs in {self._store.folder!r}>"

    def counts(self, run: str) -> dict[str, Any]:
        """Return the stored NumPy arrays of a run, by name. docs/sweeps.md describes them.

        Args:
            run: the run's name or path.

        Raises:
            InputError: if there is no such run, or if its file was damaged or replaced meanwhile.
        """
        return self._store.counts(self.runs[self.name_of(run)])

    def result(self, run: str) -> Any:
        """Return a run's result, as the task's `evaluate_...` function would.

        Args:
            run: the run's name or path.

        Raises:
            InputError: if there is no such run, if its file was damaged or replaced meanwhile, or
                if an earlier release stored too little to rebuild the result.
        """
        record = self.runs[self.name_of(run)]
        try:
            result = restored_result(
                self.task, StoredCounts(self.counts(run), record.details, self.setup.gt)
            )
        except KeyError:
            message = (
                f"was stored by cseval-fast {record.release} with too little for a whole result"
            )
            raise refusal(record.path, f"{message}; sweep it again") from None
        result.outdated = record.outdated
        return result

    def compare(self, *, a: str, b: str, **options: Any) -> Comparison:
        """Compare two stored runs with `cseval_fast.compare`.

        Args:
            a: the name or path of the baseline run.
            b: the name or path of the other run. Differences are b - a.
            options: `samples`, `level` and `seed`, as for `cseval_fast.compare`.

        Raises:
            InputError: if a run cannot be loaded, or if the two cannot be compared.
        """
        return compare(a=self.result(a), b=self.result(b), **options)

    def table(
        self,
        *,
        by: str | None = None,
        frames: Iterable[str] | None = None,
        mean_over: Classes | None = None,
        void_except: Classes | None = None,
        sizes: Sequence[int] | None = None,
        group: str | None = None,
    ) -> Table:
        """Return a table with one row for each run, best first.

        `by="size"`, `mean_over` and `void_except` need a sweep of the pixel task.

        Args:
            by: "city", "condition" or "size". Each run then gets one row for each such slice.
            frames: score only these frames.
            mean_over: average the usual scores over some classes only. Give "synthia16",
                "synthia13" or class names. A list of such subsets gives a column for each.
            void_except: like `mean_over`, but treat every other class as void in the truth.
            sizes: the instance areas, in pixels, that separate the slices of `by="size"`. The
                default is 32² and 96².
            group: merge runs, such as the seeds of one setting, into their mean and standard
                deviation. This regular expression matches the part of a name that differs between
                them; if it has groups, they capture the part that is shared. It is applied to the
                run's path without the parent folders that all runs share.

        Raises:
            InputError: if an argument does not fit the stored runs, if `sizes` is given without
                `by="size"`, or if `group` is invalid or matches no run.
            ValueError: if `by` has an unknown value.
        """
        if by not in (None, "city", "condition", "size"):
            raise ValueError(f"by must be 'city', 'condition' or 'size', not {by!r}")
        if sizes is not None and by != "size":
            raise refusal(
                None, '`sizes=` has no effect without `by="size"`; add that, or leave it out'
            )
        slicing = Slicing(
            by, None if frames is None else list(frames), mean_over, void_except, sizes
        )
        rows = []
        for name, record in self.runs.items():
            parts: list[dict[str, Any]] = [record.scores]
            if slicing != Slicing():
                parts = self.task.analysis().slice_rows(self.result(name), slicing)
            note = {"deviations": "; ".join(record.notes)} if record.notes else {}
            rows += [{"run": name, **part, **note} for part in parts]
        if group is not None:
            # Group by full names. By their short names, base/seed0 and wide/seed1 would look like
            # two seeds of one setting.
            names = full_names(self.runs)
            rows = _grouped([row | {"run": names[row["run"]]} for row in rows], group)
            if self.damaged:
                caution = f"may lack {plural(len(self.damaged), 'damaged run')}"
                for row in rows:
                    row["deviations"] = "; ".join(filter(None, [row.get("deviations"), caution]))
        order = list(dict.fromkeys(row.get("slice") for row in rows))
        return Table(
            sorted(rows, key=lambda row: (order.index(row.get("slice")), -_ranking_score(row)))
        )


def _ranking_score(row: dict[str, Any]) -> float:
    """Return the row's first score, by which it is ranked. An undefined score ranks last."""
    first = next((value for value in row.values() if isinstance(value, float)), nan)
    return -inf if isnan(first) else first


def _grouped(rows: list[dict[str, Any]], pattern: str) -> list[dict[str, Any]]:
    """Merge the rows that `pattern` puts in one group into their mean and standard deviation."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        message = f"'{pattern}' is not a regular expression: {error}"
        raise refusal(None, f"{message}; correct `group=`") from None
    if not any(expression.search(row["run"]) for row in rows):
        raise refusal(None, rf"'{pattern}' is in no run's name; give one such as '_seed\d+'")
    groups: dict[tuple[str, Any], list[dict[str, Any]]] = {}
    for row in rows:
        name = row["run"]
        if found := expression.search(name):
            name = " ".join(found.groups("")) if expression.groups else expression.sub("", name)
        groups.setdefault((name.strip("/") or "all", row.get("slice")), []).append(row)
    merged = []
    for (name, _), members in groups.items():
        row = {"run": name, "runs": len(members)}
        for column in Table(members).columns[1:]:
            values = [member[column] for member in members if column in member]
            if not isinstance(values[0], float):
                distinct = list(dict.fromkeys(values))
                row[column] = "; ".join(map(str, distinct)) if len(distinct) > 1 else distinct[0]
                continue
            defined = [value for value in values if not isnan(value)]
            row[column] = statistics.fmean(defined) if defined else nan
            row[column + SPREAD] = statistics.stdev(defined) if len(defined) > 1 else nan
        merged.append(row)
    return merged
