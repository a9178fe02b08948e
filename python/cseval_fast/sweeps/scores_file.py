"""scores.csv, which a sweep replaces only if a sweep wrote it."""

import csv
import hashlib
import io
import os

from cseval_fast.errors import refusal
from cseval_fast.inputs.files import File
from cseval_fast.sweeps.store import Index, Store
from cseval_fast.sweeps.tasks import TASKS, task_named

_TEXTS = {"run", "deviations"}


def digest_of_scores(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def guard_scores_file(store: Store, index: Index | None) -> None:
    """Refuse a scores.csv that the user wrote or edited."""
    if not os.path.lexists(store.scores_path):
        return
    data = File(store.scores_path).read()
    if not data or (index and index.scores_digest == digest_of_scores(data)):
        return
    # The digest is missing in format 1, and lags behind while another sweep is finishing.
    if not _holds_only_stored_scores(data, store, index is not None and index.folder is None):
        message = "was not written by a sweep, or has been edited since"
        raise refusal(store.scores_path, f"{message}; move it away, or use another folder")


def _holds_only_stored_scores(data: bytes, store: Store, allows_dropped_rows: bool) -> bool:
    try:
        header, *rows = csv.reader(io.StringIO(data.decode(), newline=""))
        scores = [
            {
                column: repr(float(cell))
                for column, cell in zip(header, row, strict=True)
                if cell and column not in _TEXTS
            }
            for row in rows
        ]
    except (ValueError, csv.Error):
        return False
    records, _ = store.read_records("")
    stored = [{column: repr(score) for column, score in each.scores.items()} for each in records]
    if allows_dropped_rows:
        means = [task_named(name).MEANS for name in TASKS]
        has_means = any(tuple(header[1 : len(each) + 1]) == each for each in means)
        has_own_columns = not stored or any(each.keys() == {*header} - _TEXTS for each in stored)
        return header[:1] == ["run"] and (header == ["run"] or (has_means and has_own_columns))
    return header[:1] == ["run"] and bool(rows) and all(row in stored for row in scores)
