"""Storing the names that the user gives to runs."""

import os
from collections.abc import Mapping
from contextlib import suppress

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import StrPath, identity_of
from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.store import ReplacedMeanwhile, Store


def _identity(path: str) -> object:
    return identity_of(path) or path


def checked_names(runs: Mapping[str, StrPath]) -> dict[str, str]:
    """Return each name with its run's absolute path. Raise InputError if a name is unusable."""
    paths = {name: os.path.abspath(path) for name, path in runs.items()}
    seen: dict[object, str] = {}
    for name, path in paths.items():
        if not isinstance(name, str) or not name.strip():
            raise refusal(path, f"cannot be named {name!r}; a run's name is a text")
        if (other := seen.setdefault(_identity(path), name)) != name:
            raise refusal(path, f"is named both '{other}' and '{name}'; give it one name")
    return paths


def give_names(
    store: Store, setup: Setup, paths: Mapping[str, str], match: str | None
) -> list[str]:
    """Store each name with the run at its path, if that was scored. Return remarks for the user."""
    if not paths:
        return []
    wanted = {(_identity(path), match): name for name, path in paths.items()}
    records = store.read_records(setup.truth_digest, use_cache=True)[0]
    given = [wanted.get((_identity(record.path), record.key[1])) for record in records]
    remarks = []
    for record, name in zip(records, given, strict=True):
        if name is None:
            if record.name is None or record.name not in given:
                continue
            found = f"the name '{record.name}' has passed to {paths[record.name]}"
            remarks.append(f"{found}, so {record.path} is now named by its folder")
        if name != record.name:
            with suppress(ReplacedMeanwhile):
                store.save(record._replace(name=name), store.counts(record))
    return remarks
