"""Recognising the files that this package wrote, which users often keep among their inputs."""

import os
import re

from cseval_fast.base.files import File

SWEEP_FILE, SCORES_FILE, RUNS_FOLDER = "sweep.json", "scores.csv", "runs"
"""These are the names of the entries in a sweep's folder."""

# Our JSON files have a fixed layout, so their first key distinguishes them from predictions and
# ground truth.
_RESULT_START = (
    rb'\{\s+"(averageScoreCategories|averages|All|AP|format_version)": '
    rb'|\{\s+"(deviations": \{\s+"a|frames": \[\s+\{\s+"a)": '
    rb'|\[\s+\{\s+"run": '
)


def is_result_file(file: File) -> bool:
    """Return whether `file` is the JSON output of a task, a comparison, a table or a sweep."""
    return re.match(_RESULT_START, file.head(100)) is not None


def without_result_files(files: list[File]) -> list[File]:
    return [f for f in files if not (f.name.lower().endswith(".json") and is_result_file(f))]


def is_sweep_folder(path: str) -> bool:
    return os.path.isfile(os.path.join(path, SWEEP_FILE))


def belongs_to_a_sweep(path: str) -> bool:
    """Whether `path` is one of the files in which a sweep keeps its runs."""
    folder, name = os.path.split(os.path.realpath(path))
    parent, folder_name = os.path.split(folder)
    if name.endswith(".npz"):
        return folder_name == RUNS_FOLDER and is_sweep_folder(parent)
    return name in (SWEEP_FILE, SCORES_FILE) and is_sweep_folder(folder)
