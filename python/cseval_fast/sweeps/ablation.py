"""Choosing checkpoints by their fields, and finding the seeds of each setting."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.terminal import plural
from cseval_fast.sweeps.fields import EXAMPLE, FieldValues
from cseval_fast.sweeps.ranking import in_order, ranking_value, standing_of
from cseval_fast.sweeps.records import Record


class Ablation:
    """The runs that are left once a checkpoint is chosen. `Sweep.table` describes the options.

    Attributes:
        runs: the names of those runs.
        notes: sentences that belong under a table or comparison of them.
    """

    def __init__(
        self,
        records: Mapping[str, Record],
        values: Mapping[str, FieldValues],
        first_mean: str,
        *,
        best: str | None,
        last: str | None,
        over: str | None,
    ) -> None:
        self._records, self._values = records, values
        self._varying = {best, last, over}
        self.runs = list(records)
        self.notes: list[str] = []
        unmatched = [run for run in records if not values[run]]
        if 0 < len(unmatched) < len(records):
            count = plural(len(unmatched), "run")
            self.notes.append(f"The fields do not match {count}: {listing(unmatched, 5)}.")
        if best or last or over:
            self._check(best=best, last=last, over=over)
        if step := best or last:

            def merit(run: str) -> Any:
                if best:
                    return ranking_value(records[run].scores[first_mean])
                return values[run].get(step, 0)

            groups: dict[Hashable, list[str]] = {}
            for run in records:
                own = tuple(self._others(run, {step}).values()) if values[run] else run
                groups.setdefault((own, standing_of(records[run])), []).append(run)
            self.runs = [max(group, key=merit) for group in groups.values()]
        if best:
            self.notes.append(
                f"The best {best} was chosen by {first_mean} on these same frames, "
                "which flatters the score."
            )

    def setting_of(self, run: str) -> FieldValues:
        """Return the fields that a run shares with the other seeds of its setting."""
        return self._others(run, self._varying)

    def setting_name(self, run: str) -> str:
        """Name a run's setting by the values of its fields. A run without any keeps its name."""
        if not self._values[run]:
            return run
        return "/".join(map(str, self.setting_of(run).values())) or "all"

    def has(self, setting: str) -> bool:
        """Return whether there is a setting of this name."""
        return setting in map(self.setting_name, self.runs)

    def runs_of(self, setting: str) -> list[str]:
        """Return the runs of a setting, which is given by its name or as "field=value,...".

        Of runs that were not scored alike, only the most complete are returned, with a note.
        """
        runs = [run for run in self.runs if self.setting_name(run) == setting]
        if not runs:
            wanted = dict(part.strip().partition("=")[::2] for part in setting.split(","))
            runs = [
                run
                for run in self.runs
                if wanted.items() <= {k: str(v) for k, v in self._values[run].items()}.items()
            ]
        # A name without its step, such as "ours" for "ours/20000", fits each of its checkpoints.
        runs = runs or [
            run for run in self.runs if self.setting_name(run).startswith(f"{setting}/")
        ]
        names = dict.fromkeys(map(self.setting_name, runs or self.runs))
        if not runs:
            found = f"the sweep has no run or setting '{setting}'"
            raise refusal(None, f"{found}; its settings are {listing(names, 12)}")
        if len(names) > 1:
            found = f"'{setting}' fits several settings: {listing(names, 12)}"
            raise refusal(None, f"{found}; name one, or choose checkpoints with `best=` or `last=`")
        standings = {run: standing_of(self._records[run]) for run in runs}
        first = in_order(standings.values())[0]
        if others := [run for run in runs if standings[run] != first]:
            self.notes.append(f"Left out for other frames or deviations: {listing(others, 5)}.")
        return [run for run in runs if standings[run] == first]

    def _others(self, run: str, fields: Iterable[str | None]) -> FieldValues:
        return {name: value for name, value in self._values[run].items() if name not in fields}

    def _check(self, **options: str | None) -> None:
        known = next(filter(None, self._values.values()), {})
        given = {option: field for option, field in options.items() if field}
        if "best" in given and "last" in given:
            raise refusal(None, "`best=` and `last=` each choose a checkpoint; give only one")
        for option, field in given.items():
            if not known:
                raise refusal(None, f"`{option}=` needs `fields=`, with a pattern like {EXAMPLE}")
            if field not in known:
                message = (
                    f"`{option}={field!r}` names no field; the fields are {listing(known, 12)}"
                )
                raise refusal(None, message)
        if len(set(given.values())) < len(given):
            raise refusal(None, "`over=` needs another field than the one that picks a checkpoint")
        # Two such runs differ in something that the pattern misses, so they are not just seeds.
        seen: dict[Hashable, str] = {}
        for run, fields in self._values.items():
            key = tuple(fields.values()), standing_of(self._records[run])
            if fields and seen.setdefault(key, run) != run:
                found = f"the runs '{seen[key]}' and '{run}' have the same fields"
                raise refusal(None, f"{found}; add a field to `fields=` that tells them apart")
