"""The names under which a sweep shows its runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath

from cseval_fast.sweeps.records import Record, RunKey


def name_runs(keys: Iterable[RunKey], settled: Mapping[RunKey, str]) -> dict[RunKey, str]:
    """Name each run by its folder, with as many parent folders as make the name unique.

    The runs in `settled` keep the names that they have there.
    """
    keys = list(keys)
    names = dict(settled)
    unnamed = [key for key in keys if key not in names]
    if not unnamed:
        return names
    endings = {path: _endings(path) for path, _ in keys}
    uses = Counter(ending for each in endings.values() for ending in each)
    taken = set(names.values())
    for path, match in unnamed:
        free = (e for e in endings[path] if uses[e] == 1 and _with_match(e, match) not in taken)
        names[path, match] = _with_match(next(free, endings[path][-1]), match)
    return names


def name_stored_runs(records: Sequence[Record], shown: Mapping[str, str]) -> dict[RunKey, str]:
    """Name the stored runs. `shown` has the name that each stored file's run had so far.

    A name that the user gave comes first. A former name is kept while it fits the run's path.
    """
    owners: dict[str, RunKey] = {}
    for record in records:
        if name := record.given_name:
            owners.setdefault(name, record.key)
    named = set(owners.values())
    for record in records:
        former = shown.get(str(record.file))
        path = _with_match(PurePath(record.path).as_posix(), record.key[1])
        if former and record.key not in named and path.endswith(f"/{former}"):
            owners.setdefault(former, record.key)
    return name_runs((each.key for each in records), {key: name for name, key in owners.items()})


def full_names(runs: dict[str, Record]) -> dict[str, str]:
    """Map each run's name to its path without the parent folders that all runs share.

    A run that the user named in a sweep keeps that name.
    """
    parents = [PurePath(record.path).parent.parts for record in runs.values()]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*parents, strict=False))))
    return {
        name: run.name
        or _with_match(PurePath(*PurePath(run.path).parts[shared:]).as_posix(), run.key[1])
        for name, run in runs.items()
    }


def _endings(path: str) -> list[str]:
    """Return the path's last part, its last two parts, and so on up to the whole path."""
    whole = PurePath(path)
    parts = whole.parts
    return [*("/".join(parts[start:]) for start in range(len(parts) - 1, 0, -1)), whole.as_posix()]


def _with_match(name: str, match: str | None) -> str:
    return f"{name} [{match}]" if match else name
