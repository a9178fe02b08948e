"""Protecting scores.csv, which a sweep may replace only if a sweep wrote it."""

import csv
import hashlib
import io
import os

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.base.output import encoded, replacing
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.sweeps.store import Index, Store
from cseval_fast.tasks import SUMMARIES, task_named

_TEXT_COLUMNS = {"run", "deviations"}


def digest_of_scores(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def guard_scores_file(store: Store, index: Index | None) -> list[str]:
    """Raise InputError if the user wrote or edited scores.csv. Return any remarks for the user."""
    if not os.path.lexists(store.scores_path):
        return []
    data = File(store.scores_path).read()
    if not data or (index and index.scores_digest == digest_of_scores(data)):
        return []
    header, rows = _parsed(data)
    if index and index.folder is None:
        # Format 1 stored no digest of scores.csv. If the file differs from the stored runs, the
        # user may have edited it or merely dropped a run, so keep a copy and go on.
        table = Sweep(store.folder, allow_damage=True).table(fields="")
        if data == encoded(table.select(header).to_csv()):  # Later releases have more columns.
            return []
        if any(header[:2] == ["run", task_named(name).means[0]] for name in SUMMARIES):
            copy = os.path.join(store.folder, f"scores-{digest_of_scores(data)[:8]}.csv")
            with replacing(copy) as file:
                file.write(data)
            return [f"{store.scores_path} differed from the stored runs, and is kept as {copy}"]
    else:
        # Another sweep may have written scores.csv but not yet its digest. So also accept a file
        # in which every row has the scores of a stored run.
        stored = [{k: repr(v) for k, v in r.scores.items()} for r in store.read_records("")[0]]
        if header[:1] == ["run"] and rows and all(row in stored for row in rows):
            return []
    message = "was not written by a sweep, or has been edited since"
    raise refusal(store.scores_path, f"{message}; move it away, or use another folder")


def _parsed(data: bytes) -> tuple[list[str], list[dict[str, str]]]:
    """Return the header and each row's scores as text.

    Both are empty if `data` cannot be parsed.
    """
    try:
        header, *rows = csv.reader(io.StringIO(data.decode(), newline=""))
        scores = [
            {
                column: repr(float(cell))
                for column, cell in zip(header, row, strict=True)
                if cell and column not in _TEXT_COLUMNS
            }
            for row in rows
        ]
    except (ValueError, csv.Error):
        return [], []
    return header, scores
