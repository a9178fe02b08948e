"""Sweeps that earlier releases stored open whole, and can be continued.

stored/format_1.zip was written by commit abf2274, through stored/make.py.
"""

import csv
import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from cseval_fast import Sweep
from support.command import cseval
from support.datasets import save
from support.projects import TASKS, Project, files_in

NAMES = ["base_seed0", "base_seed1"]


@pytest.fixture(params=TASKS)
def project(request, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stored" / "format_1.zip", tmp_path)
    project = Project(tmp_path / request.param, request.param)
    for path in files_in(project.out):  # Unpacking has lost the order in which they were written.
        path.touch()
    return project


def rows(project):
    with open(project.out / "scores.csv", newline="") as file:
        return {row["run"]: without_new_columns(row) for row in csv.DictReader(file)}


def without_new_columns(row):
    """The further means of the pixel task are computed for old runs too."""
    first_new = [*row, "mean_accuracy"].index("mean_accuracy")
    return {k: v for i, (k, v) in enumerate(row.items()) if i < first_new or k == "deviations"}


def test_it_opens_without_its_predictions_and_is_not_written_to(project):
    shutil.rmtree(project.root / "runs")
    before = [path.read_bytes() for path in files_in(project.out)]
    shown = list(csv.DictReader(cseval("table", project.out, "--format", "csv").out.splitlines()))
    assert list(map(without_new_columns, shown)) == list(rows(project).values())
    assert project.task != "pixel" or 0 < float(shown[0]["iou_image_level"]) < 1
    assert [path.read_bytes() for path in files_in(project.out)] == before


def test_its_counts_give_its_scores(project):
    stored = Sweep(project.out)
    for name, row in rows(project).items():
        scores = without_new_columns(stored.result(name).metrics())
        assert scores == pytest.approx({k: float(row[k]) for k in scores}, rel=1e-14, nan_ok=True)


@pytest.mark.parametrize("left", ["all", "one file", "nothing"])
def test_it_is_continued_in_another_place(project, left):
    before, counts = rows(project), Sweep(project.out).counts(NAMES[0])
    for name in NAMES:
        if left == "nothing":
            shutil.rmtree(project.run(name))
        for path in files_in(project.run(name))[1:] if left == "one file" else ():
            path.unlink()
    project.write_run("base_seed2", 2)
    result = project.sweep("base_seed2", *(NAMES if left != "nothing" else ()))
    assert (result.scored, result.failures) == (["base_seed2"], {})
    assert not list(project.out.glob("scores-*.csv"))
    assert {name: rows(project)[name] for name in NAMES} == before
    stored = Sweep(project.out)
    assert [row["runs"] for row in stored.table(group=r"_seed\d")] == [3]
    for name, array in counts.items():
        np.testing.assert_array_equal(stored.counts(NAMES[0])[name], array)


def test_a_change_is_seen_without_digests_of_single_files(project):
    file = files_in(project.run(NAMES[0]))[0]
    file.write_bytes(b"half written")
    os.utime(file, (time.time() + 5,) * 2)
    with pytest.warns(RuntimeWarning, match="not scored"):
        project.sweep(*NAMES)
    assert [name for name, row in rows(project).items() if row["deviations"]] == NAMES[:1]


def test_what_is_left_is_judged_by_its_counts_and_not_by_its_times(project):
    if project.task == "panoptic":
        document = project.run(NAMES[0]) / "panoptic.json"
        document.write_text(
            json.dumps({"annotations": json.loads(document.read_text())["annotations"][:1]})
        )
    before = rows(project)
    for path in files_in(project.run(NAMES[0])):
        path.unlink() if "lindau" in path.name else os.utime(path, (time.time() + 5,) * 2)
    assert project.sweep(*NAMES, subset=True).kept == NAMES[:1]
    assert rows(project) == before


def test_a_renamed_run_with_further_files_keeps_one_row(project):
    renamed = project.run(NAMES[0]).rename(project.run("other"))
    save(renamed / "plots" / "loss.png", np.zeros((4, 4), np.uint8))
    project.sweep("other", NAMES[1])
    assert rows(project).keys() == {"other", NAMES[1]}


def test_edits_to_its_table_are_kept(project):
    edited = (project.out / "scores.csv").read_text().replace(NAMES[0], "Ours")
    (project.out / "scores.csv").write_text(edited)
    project.sweep(*NAMES)
    assert [path.read_text() for path in project.out.glob("scores-*.csv")] == [edited]
