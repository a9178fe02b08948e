"""Stored counts are never lost, skipped or doubled."""

import json
import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from cseval_fast import InputError, Sweep, sweep
from cseval_fast.synthetic.files import frame_name
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.task import PixelTask
from support.command import cseval
from support.datasets import problems_of, save
from support.projects import FRAMES, TASKS, Project, files_in

pytestmark = pytest.mark.filterwarnings("ignore:the run")


def swept(root, task):
    project = Project(root / "project", task).write_truth()
    project.write_run("a", 0)
    project.write_run("b", 1)
    project.sweep("a", "b")
    return project


@pytest.fixture(params=TASKS)
def any_project(request, tmp_path):
    return swept(tmp_path, request.param)


@pytest.fixture
def project(tmp_path):
    return swept(tmp_path, "pixel")


def table(project):
    """As text, in which NaN equals NaN."""
    return {row.pop("run"): repr(row) for row in Sweep(project.out).table()}


@pytest.mark.parametrize("subset", [False, True])
@pytest.mark.parametrize("samples", [0, 1])
def test_predictions_that_are_gone_leave_an_ordinary_row(any_project, samples, subset):
    before = table(any_project)
    for path in files_in(any_project.run("a"))[samples:]:
        path.unlink()
    save(any_project.run("a") / "loss.png", np.zeros((9, 9), np.uint8))
    (any_project.run("a") / "log.txt").write_text("done")
    assert not any_project.sweep("b", subset=subset).failures
    assert any_project.sweep("a", "b", subset=subset).kept == ["a"]
    assert table(any_project) == before


def test_a_folder_that_is_unreadable_for_a_moment(project, monkeypatch):
    before, scandir = table(project), os.scandir

    def deny(path):
        if path == str(project.run("a")):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", deny)
    assert list(project.sweep("b").failures) == ["a"]
    assert table(project) == before


def test_a_changed_run_that_cannot_be_scored_is_marked_until_it_can(any_project):
    before, file = table(any_project), files_in(any_project.run("a"))[-1]
    whole = file.read_bytes()
    file.write_bytes(b"half")
    assert list(any_project.sweep("b").failures) == ["a"]
    assert table(any_project)["a"].startswith(before["a"][:-1] + ", 'deviations': 'outdated")
    file.write_bytes(whole)
    any_project.sweep("b")
    assert table(any_project) == before


def test_every_view_shows_the_mark(project):
    files_in(project.run("a"))[0].write_bytes(b"half")
    project.sweep("a")
    for form in ("text", "csv", "json", "markdown", "latex"):
        assert "outdated" in cseval("table", project.out, "--format", form, "--by", "city").out
    assert "outdated" in cseval("table", project.out, "--group", "[ab]").out
    assert "A: a; outdated" in cseval("compare", project.out, "a", "b").out
    assert json.loads(cseval("compare", project.out, "a", "b", "--json", "-").out)["deviations"][
        "a"
    ]
    assert (
        "a is outdated"
        in cseval("report", project.out).out + (project.out / "report.html").read_text()
    )


def test_damage_anywhere_in_a_stored_run_is_reported_or_harmless(project):
    file = project.out / "runs" / Sweep(project.out).runs["a"].file
    whole, before = file.read_bytes(), repr(Sweep(project.out).table(by="size"))
    chance = random.Random(0)
    places = [*chance.sample(range(len(whole)), 60), *range(len(whole) - 700, len(whole), 7)]
    refused = 0
    for place in places:
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert repr(Sweep(project.out).table(by="size")) == before
        except InputError as error:
            refused += error.problems[0].file == str(file)
    assert refused > 60


@pytest.mark.parametrize("damage", [b"", b"PK\3\4", b"[1]", b'{"format_version": 2, "task": 7}'])
@pytest.mark.parametrize("name", ["sweep.json", "runs/*.npz"])
def test_a_damaged_file_is_named_by_every_command_and_kept(project, name, damage):
    shutil.rmtree(project.root / "runs")
    project.write_run("c", 2)
    file, scores = min(project.out.glob(name)), (project.out / "scores.csv").read_text()
    file.write_bytes(damage)
    for command in (
        ["table", project.out, "--out", project.root / "table.md"],
        ["report", project.out],
        ["compare", project.out, "a", "b"],
        ["sweep", project.gt, project.run("c"), "--out", project.out],
    ):
        status, out, err = cseval(*command)
        assert (status, out) == (1, "") and str(file) in err
    assert (file.read_bytes(), (project.out / "scores.csv").read_text()) == (damage, scores)


def test_a_damaged_run_that_is_scored_again_is_set_aside(project):
    before = table(project)
    file = project.out / "runs" / Sweep(project.out).runs["a"].file
    file.write_bytes(b"damaged")
    project.root = project.root.rename(project.root.with_name("moved"))
    assert file.name in project.sweep("a", "b").remarks[0]
    assert table(project) == before
    assert [path.read_bytes() for path in project.out.glob("runs/*.damaged")] == [b"damaged"]


@pytest.mark.parametrize("how", ["move", "copy", "link"])
def test_a_project_elsewhere_keeps_its_rows(any_project, how):
    before, place = table(any_project), any_project.root.parent / "else" / "where"
    shutil.rmtree(any_project.run("b"))
    place.parent.mkdir()
    {"move": os.rename, "copy": shutil.copytree, "link": os.symlink}[how](any_project.root, place)
    any_project.root = place
    assert any_project.sweep("a").reused == ["a"]
    assert table(any_project) == before
    assert [row["runs"] for row in Sweep(any_project.out).table(group="^[ab]$")] == [2]


def test_a_sweep_that_is_moved_alone_keeps_its_runs_apart_from_namesakes(project, tmp_path):
    other = Project(tmp_path / "other", "pixel").write_truth()
    other.write_run("a", 5)
    before = table(project)
    shutil.rmtree(project.run("a"))
    project.out.rename(other.out)
    sweep(gt=project.gt, runs=[other.run("a")], out=other.out)
    assert table(other).keys() == {"a", "other/runs/a", "b"}
    assert table(other)["a"] == before["a"]


def test_renamed_runs_keep_one_row_each(any_project):
    before = table(any_project)
    any_project.run("b").rename(any_project.run("c"))
    any_project.run("a").rename(any_project.run("b"))
    any_project.sweep("b", "c")
    assert table(any_project) == {"b": before["a"], "c": before["b"]}
    any_project.write_run("a", 3)
    any_project.sweep("a")
    assert len(table(any_project)) == len(files_in(any_project.out / "runs")) == 3


def test_equal_runs_stay_two_rows_and_a_link_is_no_run(project):
    shutil.copytree(project.run("a"), project.run("twin"))
    project.run("latest").symlink_to(project.run("b"))
    project.sweep("twin", "latest")
    shutil.rmtree(project.run("a"))
    project.sweep("twin")
    assert table(project).keys() == {"a", "b", "twin"}


def test_a_twin_that_was_there_all_along_is_no_renamed_run(project):
    shutil.copytree(project.write_run("c", 2), project.run("twin"))
    project.sweep("c")
    shutil.rmtree(project.run("c"))
    project.sweep("twin")
    assert table(project).keys() == {"a", "b", "c", "twin"}


def test_runs_of_other_truth_are_mentioned(project):
    assert "2 runs for other truth" in project.sweep("a", instances=False).remarks[0]


def test_a_later_scoring_recomputes_from_the_counts(project, monkeypatch):
    shutil.rmtree(project.run("a"))
    monkeypatch.setattr(PixelTask, "scoring_version", PixelTask.scoring_version + 1)
    monkeypatch.setattr(PixelResult, "metrics", lambda result: {"frames": float(result.frames)})
    assert table(project) == dict.fromkeys("ab", "{'frames': 2.0}")


def test_a_later_counting_scores_again_or_marks_the_row(project, monkeypatch):
    shutil.rmtree(project.run("a"))
    project.write_run("c", 2)
    monkeypatch.setattr(PixelTask, "counting_version", PixelTask.counting_version + 1)
    assert project.sweep("c").scored == ["c", "b"]
    assert [name for name, row in table(project).items() if "outdated" in row] == ["a"]


@pytest.mark.parametrize("in_a_sweep", [False, True])
@pytest.mark.parametrize("text", ["mine\n", "run,iou_class\npaper,0.78\n"])
def test_a_scores_file_of_the_users_stays(project, in_a_sweep, text):
    if not in_a_sweep:
        shutil.rmtree(project.out)
        project.out.mkdir()
    (project.out / "scores.csv").write_text(text)
    assert "not written by a sweep" in problems_of(project.sweep, "a")[0].message
    assert (project.out / "scores.csv").read_text() == text


def test_deleting_a_stored_file_drops_its_run(project):
    (project.out / "runs" / Sweep(project.out).runs["a"].file).unlink()
    assert [row["run"] for row in project.sweep("b")] == ["b"]


@pytest.mark.parametrize("seed", range(12))
def test_random_histories(tmp_path, seed):
    """Every run that was ever stored has exactly one row, with the counts that it was given."""
    chance = random.Random(seed)
    project = Project(tmp_path / "0" / "project", "pixel").write_truth()
    folders = {}  # The present name of each run that is whole, by its number.
    stored = {}  # The name and counts of each run that has a row.

    def sweep_some():
        chosen = [number for number in folders if chance.random() < 0.7] or list(folders)
        if chosen:
            project.sweep(*(folders[number] for number in chosen))
        for number in chosen:
            counts = Sweep(project.out).counts(folders[number])["pixels"].tolist()
            stored[number] = folders[number], stored.get(number, (None, counts))[1]

    for step in range(1, 26):
        action = chance.choice(["new", "sweep", "sweep", "delete", "rename", "move", "damage"])
        number = chance.choice(list(folders)) if folders else None
        if action == "new" or number is None:
            folders[step] = project.write_run(f"run{step}", step).name
        elif action == "sweep":
            sweep_some()
        elif action == "delete":
            folder = project.run(folders.pop(number))
            for path in files_in(folder)[chance.randrange(2) :]:
                path.unlink()
            if chance.random() < 0.5:
                shutil.rmtree(folder)
        elif action == "rename":
            project.run(folders[number]).rename(project.run(f"renamed{step}"))
            folders[number] = f"renamed{step}"
        elif action == "move":
            place = tmp_path / str(step) / chance.choice(["project", "other"])
            place.parent.mkdir()
            chance.choice([os.rename, shutil.copytree])(project.root, place)
            project.root = place
        elif stored:
            file = chance.choice(list(project.out.glob("runs/*.npz")))
            whole = file.read_bytes()
            file.write_bytes(whole[: chance.randrange(len(whole))])
            assert [each.file for each in problems_of(Sweep, project.out)] == [str(file)]
            file.write_bytes(whole)
        if stored:
            now = Sweep(project.out)
            assert {name: now.counts(name)["pixels"].tolist() for name in now.runs} == dict(
                stored.values()
            )
            assert not any(record.outdated for record in now.runs.values())


def test_a_printed_table_with_a_gap_says_so(project):
    file = project.out / "runs" / Sweep(project.out).runs["a"].file
    file.write_bytes(b"")
    status, out, err = cseval("table", project.out, "--group", "[ab]")
    assert status == 1 and "may lack 1 damaged run" in out
    assert f"{file} holds the counts of {project.run('a')}" in err


def write_stereo(project, disparity):
    for index in range(FRAMES):
        start = project.root / "stereo" / frame_name(index)
        save(Path(f"{start}_disparity.png"), np.full((128, 256), disparity, np.uint16))
        camera = {"intrinsic": {"fx": 2000}, "extrinsic": {"baseline": 0.2}}
        Path(f"{start}_camera.json").write_text(json.dumps(camera))


def test_distances_go_by_content_and_not_by_place(tmp_path):
    def names_after_sweeping(*names):
        folders = dict.fromkeys(("disparity", "camera"), project.root / "stereo")
        return {row["run"] for row in project.sweep(*names, **folders)}

    project = swept(tmp_path, "instance")
    write_stereo(project, 5000)
    names_after_sweeping("a")
    project.root = project.root.rename(tmp_path / "moved")
    assert names_after_sweeping("b") == {"a", "b"}
    write_stereo(project, 500)
    assert names_after_sweeping("b") == {"b"}


def test_pictures_named_for_a_frame_never_take_the_place_of_a_run(project):
    before, file = table(project), files_in(project.run("a"))[0]
    shutil.rmtree(project.run("a"))
    save(file.with_name(f"{file.stem}_overlay.png"), np.full((128, 256), 26, np.uint8))
    assert project.sweep("a", subset=True).kept == ["a"]
    assert table(project) == before


def test_stored_twins_stay_two_when_one_is_deleted_and_the_other_is_touched(project):
    shutil.copytree(project.run("a"), project.run("twin"))
    project.sweep("twin")
    shutil.rmtree(project.run("a"))
    save(project.run("twin") / "plot.png", np.zeros((4, 4), np.uint8))
    project.sweep("twin")
    assert table(project).keys() == {"a", "b", "twin"}


def test_a_link_that_leads_elsewhere_leaves_its_row_behind(project):
    project.write_run("c", 2)
    link = project.run("latest")
    link.symlink_to("c")
    project.sweep("latest")
    row = table(project)["latest"]
    shutil.rmtree(project.run("c"))
    link.unlink()
    link.symlink_to("b")
    project.sweep("b", "latest")
    assert table(project).keys() == {"a", "b", "c"} and table(project)["c"] == row


@pytest.mark.parametrize("place", [2, 40])
def test_a_damaged_digest_hides_no_run(project, place):
    digest, file = Sweep(project.out).setup.truth_digest, project.out / "sweep.json"
    other = digest[:place] + "01"[digest[place] == "0"] + digest[place + 1 :]
    file.write_text(file.read_text().replace(digest, other))
    assert problems_of(Sweep, project.out)[0].file == str(file)


def test_a_table_never_takes_the_place_of_a_prediction(any_project):
    file = files_in(any_project.run("a"))[0]
    assert "is also an input" in cseval("table", any_project.out, "--out", file).err
