"""Comparisons, slices and reports for the instance, panoptic and 3D tasks."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import cseval_fast
from cseval_fast import InstanceResult, Sweep, compare
from cseval_fast.tasks import task_named
from support.command import cseval
from support.projects import TASKS, Project, files_in

FRAMES = 4
OPTIONS = {
    "instance": {"measures": ["boundary_ap"]},
    "panoptic": {"measures": ["boundary_pq"]},
    "box3d": {},
}


@pytest.fixture(scope="module", params=OPTIONS)
def project(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("support.projects.FRAMES", FRAMES)
        project = Project(tmp_path_factory.mktemp("project"), request.param).write_truth()
        project.write_run("a", 0)
        project.write_run("b", 1)
    project.sweep("a", "b", **OPTIONS[project.task])
    return project


def scored_directly(project, folder, drawn, **options):
    """Copy the files of each drawn run and frame under a new frame name, and score the copies."""
    gt, pred, entries = folder / "gt", folder / "pred", []
    gt.mkdir(parents=True)
    for index, (run, frame) in enumerate(drawn):
        name = f"copy_000000_{index:06}"
        for path in project.gt.rglob(f"{frame}_gt*"):
            shutil.copy(path, gt / path.name.replace(frame, name))
        for path in files_in(project.run(run)):
            if frame in str(path):
                copy = pred / str(path.relative_to(project.run(run))).replace(frame, name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
                if path.suffix == ".txt":
                    copy.write_text(path.read_text().replace(frame, name))
            elif path.name == "panoptic.json":
                document = json.loads(path.read_text().replace(frame, name))
                entries += [each for each in document["annotations"] if each["image_id"] == name]
    if entries:
        (pred / "panoptic.json").write_text(json.dumps({"annotations": entries}))
    evaluate = getattr(cseval_fast, f"evaluate_{project.task}")
    return evaluate(gt=gt, pred=pred, **OPTIONS[project.task], **options).metrics()


def assert_resamples_match(result, weights, score_directly):
    drawn = task_named(result.task).analysis().resampler(result, with_classes=True)(weights)
    for row, times in enumerate(weights):
        expected = score_directly(row, np.repeat(range(result.frames), times.astype(int)))
        assert 0 < next(iter(expected.values())) < 1
        found = {name: drawn[name][row] for name in expected}
        assert found == pytest.approx(expected, abs=1e-12, nan_ok=True)


WEIGHTS = np.array([[1, 1, 1, 1], [3, 0, 1, 0], [0, 2, 0, 2], [0, 0, 4, 0]], float)


def test_a_resample_scores_like_the_repeated_frames(project, tmp_path):
    result = Sweep(project.out).result("a")

    def score(row, places):
        drawn = [("a", result.frame_names[place]) for place in places]
        return scored_directly(project, tmp_path / str(row), drawn)

    assert_resamples_match(result, WEIGHTS, score)


@pytest.mark.parametrize("project", ["instance"], indirect=True)
def test_resampled_ap_handles_tied_scores_and_distances(project):
    stored, random = Sweep(project.out).result("a"), np.random.default_rng(0)

    def enlarged(mask):
        """Only instances of 1,000 pixels count within a distance, so all areas grow tenfold."""
        overlaps = tuple((value, 10 * shared) for value, shared in mask.overlaps)
        areas = {"pixels": 10 * mask.pixels, "void_pixels": 10 * mask.void_pixels}
        return mask._replace(score=round(mask.score, 1), overlaps=overlaps, **areas)

    def with_distance(region):
        return region._make([*region[:2], 10 * region.pixels, random.uniform(0, 120), 1.0])

    frames = [
        frame._replace(
            masks=list(map(enlarged, frame.masks)), regions=list(map(with_distance, frame.regions))
        )
        for frame in stored.counts
    ]

    def result_of(places):
        reading = stored.reading._replace(has_distances=True)
        return InstanceResult([frames[place] for place in places], stored.labels, reading)

    assert_resamples_match(result_of(range(FRAMES)), WEIGHTS, lambda _, p: result_of(p).metrics())


def test_slices_score_like_their_frames_alone(project, tmp_path):
    sweep = Sweep(project.out)
    frames = sweep.result("a").frame_names
    rows = [row for row in sweep.table(by="city") if row["run"] == "a"]
    parts = [[f for f in frames if f.startswith(row["slice"])] for row in rows]
    assert len(parts) > 1 and sum(map(len, parts)) == FRAMES
    rows += [row for row in sweep.table(frames=frames[1::2]) if row["run"] == "a"]
    for index, (row, part) in enumerate(zip(rows, [*parts, frames[1::2]], strict=True)):
        expected = scored_directly(project, tmp_path / str(index), [("a", f) for f in part])
        assert row["frames"] == len(part)
        assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("project", ["instance", "panoptic"], indirect=True)
def test_conditions_come_from_the_folders_of_the_truth(project, tmp_path):
    frames = Sweep(project.out).result("a").frame_names
    conditions = {"fog": frames[:1], "night": frames[1:]}
    for condition, names in conditions.items():
        (tmp_path / "gt" / condition).mkdir(parents=True)
        for path in (path for name in names for path in project.gt.rglob(f"{name}_gt*")):
            shutil.copy(path, tmp_path / "gt" / condition)
    out = tmp_path / "sweep"
    cseval_fast.sweep(gt=tmp_path / "gt", runs=[project.run("a")], out=out, task=project.task)
    sweep = Sweep(out)
    for row, (condition, names) in zip(
        sweep.table(by="condition"), conditions.items(), strict=True
    ):
        (alone,) = sweep.table(frames=names)
        assert row["slice"] == condition
        assert row[sweep.task.means[0]] == alone[sweep.task.means[0]]


@pytest.mark.parametrize("project", ["panoptic"], indirect=True)
def test_conditions_come_from_the_file_names_in_a_panoptic_json(project, tmp_path):
    document = json.loads((project.run("a") / "panoptic.json").read_text())
    for entry, condition in zip(document["annotations"], ["rain", *["snow"] * 3], strict=True):
        (tmp_path / "gt" / condition).mkdir(parents=True, exist_ok=True)
        shutil.copy(project.run("a") / "panoptic" / entry["file_name"], tmp_path / "gt" / condition)
        entry["file_name"] = f"{condition}/{entry['file_name']}"
        for segment in entry["segments_info"]:
            segment["iscrowd"] = 0
    document["categories"] = [
        {"id": each, "name": name, "isthing": int(is_thing)}
        for each, (name, is_thing) in Sweep(project.out).result("a").categories.items()
    ]
    gt, out = tmp_path / "gt.json", tmp_path / "sweep"
    gt.write_text(json.dumps(document))
    cseval_fast.sweep(gt=gt, runs=[project.run("a")], out=out, task="panoptic")
    rows = [(row["slice"], row["frames"], row["pq"]) for row in Sweep(out).table(by="condition")]
    assert rows == [("rain", 1, 1.0), ("snow", 3, 1.0)]


def test_slices_that_a_task_lacks_are_refused(project):
    assert "no condition is stored" in cseval("table", project.out, "--by", "condition").err
    for option in (["--by", "size"], ["--mean-over", "car,bus"], ["--void-except", "car,bus"]):
        assert "is for the pixel task" in cseval("table", project.out, *option).err


def test_a_frames_effect_is_that_of_swapping_it(project, tmp_path):
    sweep = Sweep(project.out)
    a, mean = sweep.result("a"), sweep.task.means[0]
    comparison = sweep.compare(a="a", b="b", samples=50)
    assert list(comparison.scores) == list(a.metrics())
    frame, in_a, in_b, effect = comparison.frames[0]
    swapped = [("b" if name == frame else "a", name) for name in a.frame_names]
    expected = [
        scored_directly(project, tmp_path / str(index), drawn)[mean]
        for index, drawn in enumerate([[("a", frame)], [("b", frame)], swapped])
    ]
    assert effect and [in_a, in_b, a.means()[mean] + effect] == pytest.approx(expected)
    same = compare(a=a, b=a, samples=50)
    assert same.scores[mean][2:] == (0, 0, 0) and not any(each.effect for each in same.frames)


@pytest.mark.parametrize("project", ["instance", "panoptic"], indirect=True)
def test_bands_of_different_widths_are_not_compared(project):
    a = Sweep(project.out).result("a")
    evaluate = getattr(cseval_fast, f"evaluate_{project.task}")
    b = evaluate(gt=project.gt, pred=project.run("a"), boundary_ratio=0.02, **OPTIONS[project.task])
    scores = compare(a=a, b=b, samples=5).scores
    assert list(scores) == [name for name in a.metrics() if not name.startswith("boundary_")]


def test_the_commands(project):
    sweep = Sweep(project.out)
    mean = sweep.task.means[0]
    shown = [f"{100 * sweep.runs[name].scores[mean]:.2f}" for name in "ab"]
    folders = "--task", project.task, "--gt", project.gt, project.run("a"), project.run("b")
    for arguments in ((project.out, "a", "b"), folders):
        out = cseval("compare", *arguments, "--samples", 50).out
        assert re.search(rf"^{mean} +{shown[0]} +{shown[1]} ", out, re.MULTILINE)
        assert f"effect on {mean}" in out
    assert cseval("report", project.out).status == 0
    page = (project.out / "report.html").read_text("utf-8")
    assert all(f'"score">{score}<' in page for score in shown)
    assert ("Boundary " in page) == bool(OPTIONS[project.task])


@pytest.mark.parametrize("task", TASKS)
def test_a_report_without_a_sweep(task, tmp_path, monkeypatch):
    Project(tmp_path, task).write_truth().write_run("a", 0)
    monkeypatch.chdir(tmp_path)
    assert cseval(task, "truth", "runs/a", "--report", "a.html").status == 0
    result = getattr(cseval_fast, f"evaluate_{task}")(gt="truth", pred="runs/a")
    page = Path("a.html").read_text("utf-8")
    assert all(f'"score">{100 * score:.2f}<' in page for score in result.means().values())
    assert task != "pixel" or ("<img" in page and "No pictures" not in page)
    for name, reason in (("a.pdf", "use .html"), ("-", "standard output"), ("runs", "a folder")):
        status, out, err = cseval(task, "truth", "runs/a", "--report", name)
        assert status and not out and reason in err


@pytest.mark.parametrize("task", OPTIONS)
def test_sweeps_of_format_1_can_be_analysed(task, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stored" / "format_1.zip", tmp_path)
    out = tmp_path / task / "sweep"
    assert cseval("compare", out, "base_seed0", "base_seed1", "--samples", 20).status == 0
    assert cseval("table", out, "--by", "city").status == 0
    assert cseval("report", out).status == 0
    assert "0x0" not in (out / "report.html").read_text("utf-8").partition("<main>")[0]


def test_settings_are_compared_by_their_seeds(project, tmp_path):
    copies = {"base_0": "a", "base_1": "b", "same_0": "b", "same_1": "a", "lone_0": "b"}
    runs = [shutil.copytree(project.run(run), tmp_path / name) for name, run in copies.items()]
    options = {"out": tmp_path / "sweep", "task": project.task, **OPTIONS[project.task]}
    cseval_fast.sweep(gt=project.gt, runs=runs, fields="{method}_{seed}", **options)
    sweep = Sweep(tmp_path / "sweep")
    a, b = (Sweep(project.out).result(run).metrics() for run in "ab")
    mean = sweep.task.means[0]

    same = sweep.compare(a="base", b="same", samples=50)
    assert same.runs == {"a": 2, "b": 2} and list(same.scores) == list(a) and not same.marked
    assert {name: each.a for name, each in same.scores.items()} == pytest.approx(
        {name: (a[name] + b[name]) / 2 for name in a}, nan_ok=True
    )
    # The settings agree in every resample, so the interval is Welch's, with 2 degrees of freedom.
    half = 4.3027 * abs(a[mean] - b[mean]) / 2**0.5
    assert half > 0 and same.scores[mean][2:] == pytest.approx((0, -half, half), rel=1e-4)

    done = cseval("compare", tmp_path / "sweep", "base", "lone", "--samples", 50, "--json", "-")
    found = json.loads(done.out)
    assert found["scores"][mean]["difference"] == pytest.approx((b[mean] - a[mean]) / 2)
    moved = Sweep(project.out).compare(a="a", b="b", samples=1).frames
    effects = {each.frame: each.effect / 2 for each in moved}
    assert {each["frame"]: each["effect"] for each in found["frames"]} == pytest.approx(effects)


def assert_changes_match_swaps(a, b):
    """Compare every frame's change with the resampler's score for the same choice of frames."""
    analysis, alone = task_named(a.task).analysis(), np.eye(a.frames)
    mean, score = next(iter(a.means().items()))
    weights = np.block([[alone, 0 * alone], [0 * alone, alone], [1 - alone, alone]])
    expected = analysis.resampler(analysis.joined(a, b), with_classes=False)(weights)[mean]
    found = np.array([each[1:] for each in analysis.frame_changes(a, b)]) + np.array([0, 0, score])
    assert found.T.ravel() == pytest.approx(expected, abs=1e-11, nan_ok=True)


def test_frames_change_without_a_matrix_of_frames_by_frames(project, monkeypatch):
    a, b = (Sweep(project.out).result(run) for run in "ab")
    assert_changes_match_swaps(a, b)
    analysis = task_named(a.task).analysis()
    resampler = type(analysis).resampler

    def without_arrays(self, result, **options):
        def scores(weights):
            assert not isinstance(weights, np.ndarray)
            return resampler(self, result, **options)(weights)

        return scores

    monkeypatch.setattr(type(analysis), "resampler", without_arrays)
    assert any(each.effect for each in analysis.frame_changes(a, b))


@pytest.mark.parametrize("project", ["instance"], indirect=True)
@pytest.mark.parametrize("levels", [1, 4, 1000])
@pytest.mark.parametrize("kept", [0, 0.1, 0.9])
def test_swapped_ap_handles_tied_scores_and_frames_without_masks(project, levels, kept):
    stored, random = Sweep(project.out).result("a"), np.random.default_rng(levels)

    def run(share):
        frames = [
            frame._replace(
                masks=[
                    mask._replace(score=random.integers(levels) / levels)
                    for mask in frame.masks * 2
                    if random.random() < share
                ]
            )
            for frame in stored.counts * 3
        ]
        frames[1] = frames[1]._replace(masks=[], regions=[])
        return InstanceResult(frames, stored.labels, stored.reading)

    assert_changes_match_swaps(run(kept), run(0.5))
    assert_changes_match_swaps(run(0.5), run(kept))
