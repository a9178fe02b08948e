"""The names under which a sweep shows its runs."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath

from cseval_fast.sweeps.records import Record, RunKey


def name_runs(keys: Iterable[RunKey]) -> dict[RunKey, str]:
    """Name each run by its folder, with as many parent folders as make the name unique."""
    keys = list(keys)
    parts = {path: PurePath(path).parts for path, _ in keys}
    endings = Counter(each[start:] for each in parts.values() for start in range(len(each)))
    names = {}
    for path, match in keys:
        candidates = (parts[path][start:] for start in reversed(range(len(parts[path]))))
        name = PurePath(*next((c for c in candidates if endings[c] == 1), parts[path])).as_posix()
        names[path, match] = _with_match(name, match)
    return names


def full_names(runs: dict[str, Record]) -> dict[str, str]:
    """Map each run's name to its path without the parent folders that all runs share."""
    parents = [PurePath(record.path).parent.parts for record in runs.values()]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*parents, strict=False))))
    return {
        name: _with_match(PurePath(*PurePath(run.path).parts[shared:]).as_posix(), run.key[1])
        for name, run in runs.items()
    }


def _with_match(name: str, match: str | None) -> str:
    return f"{name} [{match}]" if match else name
