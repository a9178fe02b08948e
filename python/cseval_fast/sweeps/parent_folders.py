"""Recognising a folder that was passed as one run, but holds several."""

import os
from collections import defaultdict
from pathlib import PurePath

from cseval_fast.base.errors import InputError, Problem


def with_advice(error: Exception, path: str, suffixes: frozenset[str]) -> Exception:
    """Return a run's error, led by what to pass if `path` seems to be a parent folder of runs."""
    if not isinstance(error, InputError) or not (runs := _runs_below(path, suffixes)):
        return error
    depth = min(map(len, runs))
    found = f"seems to hold {len(runs):,} runs, such as {PurePath(*min(runs))}"
    remedy = f"pass each of them, as with {os.path.join(path, *'*' * depth)}"
    return InputError([Problem(path, f"{found}; {remedy}"), *error.problems[:1]])


def _runs_below(path: str, suffixes: frozenset[str]) -> list[tuple[str, ...]]:
    """Return the paths below `path` of several archives, or of folders with files of one name."""
    places: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    archives = []
    for folder, _, files in os.walk(path):
        parts = PurePath(folder).relative_to(path).parts
        for name in files:
            suffix = name.rpartition(".")[2].lower()
            if suffix == "zip":
                archives.append((*parts, name))
            elif suffix in suffixes and parts:
                places[name].append(parts)
    folders = max(places.values(), key=len, default=[])
    # A last part that all of them share, such as a city, lies inside each run.
    while len(folders) > 1 and all(len(f) > 1 and f[-1] == folders[0][-1] for f in folders):
        folders = [each[:-1] for each in folders]
    runs = max(folders, archives, key=len)
    return runs if len(runs) > 1 else []
