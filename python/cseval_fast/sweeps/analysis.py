"""Tables and comparisons from a sweep's stored counts."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

from cseval_fast.base.errors import InputError, Problems, listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.tables import Table
from cseval_fast.base.terminal import plural
from cseval_fast.labels.subsets import Classes
from cseval_fast.sweeps.ablation import Ablation
from cseval_fast.sweeps.fields import FieldPattern
from cseval_fast.sweeps.moves import present_path
from cseval_fast.sweeps.names import full_names, name_stored_runs
from cseval_fast.sweeps.ranking import (
    Entry,
    add_deviation,
    group_names,
    in_order,
    merged,
    ranked,
    standing_of,
)
from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.store import Store
from cseval_fast.sweeps.versions import as_shown
from cseval_fast.tasks import task_named
from cseval_fast.tasks.analysis import Slicing
from cseval_fast.tasks.measures import stored_measures
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.storing import StoredCounts, restored_result

if TYPE_CHECKING:
    from cseval_fast.sweeps.comparing import Comparison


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
        fields: the pattern of fields that the sweep remembers, or None.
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
        self.fields = index.fields
        self.setup = setup or index.setup
        records, damaged = store.read_records(self.setup.truth_digest, use_cache=True)
        self.damaged = [each.problem for each in damaged]
        if damaged and not allow_damage:  # Leaving a run out would change every mean over seeds.
            raise InputError(self.damaged)
        self.task = task_named(self.setup.task)
        names = name_stored_runs(records, index.names)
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
        found = self._runs_at(run)
        if len(found) != 1:
            raise refusal(None, f"the sweep has no run '{run}'; it has {listing(self.runs, 12)}")
        return found[0]

    def _runs_at(self, path: str) -> list[str]:
        real_path = os.path.realpath(path)
        return [name for name in self.runs if os.path.realpath(self.run_path(name)) == real_path]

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

    def field_values(self, fields: str | None = None) -> dict[str, dict[str, str | int]]:
        """Return each run's fields, by the run's name. A run whose path does not match has none.

        A field holds integers if all its values are whole numbers. Otherwise it holds text, which
        sorts by the numbers in it.

        Args:
            fields: a pattern such as "{method}/seed{seed}/iter_{step}". The default is the one
                that the sweep remembers, and "" gives no fields.

        Raises:
            InputError: if the pattern is invalid or matches no run.
        """
        if not (text := self.fields if fields is None else fields):
            return {name: {} for name in self.runs}
        pattern, paths = FieldPattern(text), {name: run.path for name, run in self.runs.items()}
        pattern.require_scores_differ(set().union(*(run.scores for run in self.runs.values())))
        values = pattern.values(paths)
        if fields and not any(values.values()):
            pattern.require_match(paths)
        return values

    def compare(
        self,
        *,
        a: str,
        b: str,
        fields: str | None = None,
        best: str | None = None,
        last: str | None = None,
        over: str | None = None,
        **options: Any,
    ) -> "Comparison":
        """Compare two stored runs, or two settings with their seeds, with `cseval_fast.compare`.

        Args:
            a: the baseline. Give a run's name or path, a setting's name as a table with `over`
                shows it, or a setting's fields as in "method=base,lr=1e-4".
            b: the other run or setting. Differences are b - a.
            fields: the pattern of fields, as for `table`.
            best: the field by which each seed's best checkpoint is chosen, as for `table`.
            last: the field by which each seed's last checkpoint is chosen, as for `table`.
            over: the field in which the runs of a setting differ. The default is "seed".
            options: `samples`, `level` and `seed`, as for `cseval_fast.compare`.

        Raises:
            InputError: if a run or setting cannot be found or loaded, or if the two cannot be
                compared.
        """
        from cseval_fast.sweeps.comparing import compare

        values = self.field_values(fields)
        has_seeds = any("seed" in each for each in values.values()) and "seed" not in (best, last)
        ablation: Ablation | None = None
        problems, sides = Problems(), []
        for side in (a, b):
            is_run = side in self.runs or self._runs_at(side)
            if not (best or last or over) and (is_run or not any(values.values())):
                sides.append([side])
                continue
            ablation = ablation or Ablation(
                self.runs,
                values,
                self.task.means[0],
                best=best,
                last=last,
                over=over or ("seed" if has_seeds else None),
            )
            sides.append([side] if is_run and not ablation.has(side) else ablation.runs_of(side))
        first, second = (
            [problems.attempt(None, self.result, run) for run in runs] for runs in sides
        )
        problems.raise_if_any()
        comparison = compare(a=cast(list[Result], first), b=cast(list[Result], second), **options)
        notes = list(dict.fromkeys(ablation.notes)) if ablation else []
        if ablation and self.damaged:
            notes.append(f"The settings may lack {plural(len(self.damaged), 'damaged run')}.")
        return comparison._replace(notes=[*comparison.notes, *notes])

    def table(
        self,
        *,
        fields: str | None = None,
        best: str | None = None,
        last: str | None = None,
        over: str | None = None,
        by: str | None = None,
        frames: Iterable[str] | None = None,
        mean_over: Classes | None = None,
        void_except: Classes | None = None,
        sizes: Sequence[int] | None = None,
        group: str | None = None,
    ) -> Table:
        """Return a table with one row for each run, best first.

        `by="size"`, `mean_over` and `void_except` need a sweep of the pixel task.

        Runs on other frames or with other deviations than the most complete ones come after those,
        marked "not ranked". They are never averaged with them, nor chosen in their place.

        Args:
            fields: turn parts of the runs' paths into columns, as for `field_values`.
            best: a field such as "step". Of the runs that differ only in it, keep the one with the
                highest first mean over all its frames.
            last: like `best`, but keep the run with the highest value of that field.
            over: a field such as "seed". Merge the runs that differ only in it. Each score's column
                then has the mean, its name with "_std" the deviation, and "runs" the count.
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
        if group is not None and over:
            raise refusal(None, "`group=` and `over=` each merge runs; give only one")
        # The groups of `group` cut across the fields, so the remembered ones are left out.
        is_plain = group is not None and not (fields or best or last)
        values = self.field_values("" if is_plain else fields)
        ablation = Ablation(self.runs, values, self.task.means[0], best=best, last=last, over=over)
        entries = []
        for name in ablation.runs:
            record = self.runs[name]
            parts: list[dict[str, Any]] = [record.scores]
            if slicing != Slicing():
                parts = self.task.analysis().slice_rows(self.result(name), slicing)
            start = {"run": name} | {k: v for k, v in values[name].items() if k != over}
            note = {"deviations": "; ".join(record.notes)} if record.notes else {}
            entries += [Entry(start | part | note, standing_of(record)) for part in parts]
        standings = in_order(entry.standing for entry in entries)
        if over or group is not None:
            if group is None:
                groups = {name: ablation.setting_name(name) for name in ablation.runs}
            else:
                # By their short names, base/seed0 and wide/seed1 would look like two seeds of one
                # setting.
                groups = group_names(full_names(self.runs), group)
            entries = merged(entries, groups, next(filter(None, values.values()), {}))
        if self.damaged and (best or last or over or group is not None):
            for entry in entries:
                add_deviation(entry.row, f"may lack {plural(len(self.damaged), 'damaged run')}")
        table = ranked(entries, standings)
        table.notes = ablation.notes
        return table
