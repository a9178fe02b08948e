"""Every task has one pipeline, and a new task needs nothing but to be registered."""

import json
from typing import NamedTuple

import numpy as np
import pytest

import cseval_fast
from cseval_fast import CITYSCAPES, Label, LabelTable, Sweep, tasks
from cseval_fast.datasets.pairing import list_files
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles, TruthFile
from cseval_fast.tasks.protocol import Task
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.storing import StoredCounts
from cseval_fast.tasks.truth import Truth
from support.command import cseval
from support.datasets import problems_of, save
from support.projects import TASKS, Project, arrays_of


class CountOptions(NamedTuple):
    tolerance: int = 0
    match: str | None = None


class CountReading(NamedTuple):
    left_out: int = 0

    def deviations(self):
        return []

    def deviation_counts(self):
        return {}


class CountTruth(Truth):
    def _decode(self, frame, problems):
        return int(frame.labels.file.read())


class CountResult(Result):
    task, reading = "count", CountReading()

    def __init__(self, hits):
        self.hits, self.frame_names, self.per_class = hits, list(hits), {}

    def means(self):
        return {"accuracy": np.mean(list(self.hits.values()))}

    def _class_metrics(self):
        return {}

    def to_dict(self):
        return self.metrics()


class CountTask(Task):
    """A toy task: each file holds the number of people in a frame."""

    name, means, suffixes, run_options = "count", ("accuracy",), frozenset({"txt"}), ("tolerance",)
    gt_help = pred_help = "a folder of numbers"

    def make_options(self, **keywords):
        return CountOptions(**keywords)

    def add_options(self, parser, *, for_sweep):
        parser.add_argument("--tolerance", type=int)

    def open_truth(self, gt, options, problems):
        files = sorted(list_files(gt), key=lambda file: file.name)
        return CountTruth(
            FoundTruth(gt.path, [FrameFiles(f.name[:-4], TruthFile(f, None), None) for f in files])
        )

    def score(self, truth, pred, options, work):
        pairs = truth.pair(pred, options.match, False, self.suffixes, work).frames
        errors = {f.frame: truth.read(f, work.problems) - int(file.read()) for f, file in pairs}
        work.problems.raise_if_any()
        return CountResult({name: abs(each) <= options.tolerance for name, each in errors.items()})

    def describe(self, result):
        return repr(result)

    def store(self, result, gt, pred):
        hits = np.array(list(result.hits.values()))
        return StoredCounts({"frame": np.array(result.frame_names), "hits": hits}, {})

    def restore(self, stored):
        return CountResult(dict(zip(stored.arrays["frame"], stored.arrays["hits"], strict=True)))


def test_a_fifth_task_gets_its_command_sweep_and_table(tmp_path, monkeypatch):
    for registry in (tasks.SUMMARIES, tasks._LOADERS):
        monkeypatch.setitem(registry, "count", None)  # So that it is removed after the test.
    tasks.register("count", "count people")(CountTask)
    monkeypatch.chdir(tmp_path)
    for folder, numbers in {"gt": (3, 5), "a": (3, 6), "b": (9, 9)}.items():
        (tmp_path / folder).mkdir()
        for frame, number in zip("xy", numbers, strict=True):
            (tmp_path / folder / f"{frame}.txt").write_text(str(number))
    assert "count people" in cseval("--help").out
    assert cseval("count", "gt", "a").out == "CountResult(accuracy=0.5000, frames=2)\n"
    assert json.loads(cseval("count", "gt", "a", "--tolerance", 1, "--json", "-").out) == {
        "accuracy": 1
    }
    assert cseval("sweep", "gt", "a", "b", "--out", "sweep", "--task", "count").status == 0
    assert cseval("table", "sweep", "--format", "csv").out == "run,accuracy\na,0.5\nb,0.0\n"
    assert Sweep("sweep").result("a").metrics() == {"accuracy": 0.5}
    assert "no generated example" in cseval("demo", "--task", "count").err


def own_table():
    """Other names, other categories and one class fewer than Cityscapes has."""
    labels = [
        each._replace(name=f"my {each.name}", ignored=each.ignored or each.name == "terrain")
        for each in CITYSCAPES
    ]
    moving = [each for each in labels if each.has_instances]
    return LabelTable(labels, {"moving": moving, "fixed": [e for e in labels if e not in moving]})


def from_arrays(project, labels):
    ids = (
        {"pred_ids": labels}
        if project.task == "instance"
        else {"gt_ids": labels, "pred_ids": labels}
    )
    scorer = getattr(cseval_fast, f"{project.task.title()}Scorer")(**ids)
    for frame, arrays in arrays_of(project, "a"):
        scorer.update(**arrays, frame=frame)
    return scorer.compute()


@pytest.mark.parametrize("is_custom", [False, True], ids=["cityscapes", "custom"])
@pytest.mark.parametrize("task", TASKS)
def test_files_scorers_and_sweeps_agree(tmp_path, task, is_custom):
    project = Project(tmp_path, task).write_truth()
    labels = own_table() if is_custom else CITYSCAPES
    if task == "panoptic" and is_custom:  # A panoptic prediction may list no ignored class.
        labels = LabelTable(each._replace(name=f"my {each.name}") for each in CITYSCAPES)
    options = {"labels": ["car", "bus"] if task == "box3d" else labels} if is_custom else {}
    files = getattr(cseval_fast, f"evaluate_{task}")(
        gt=project.gt, pred=project.write_run("a", 1), **options
    )
    (row,) = project.sweep("a", **options)
    others = [
        Sweep(project.out).result("a"),
        *([] if task == "box3d" else [from_arrays(project, labels)]),
    ]
    assert 0 < next(iter(files.metrics().values())) < 1
    assert {type(each) for each in files.metrics().values()} == {float}
    assert repr({name: row[name] for name in row if name not in ("run", "deviations")}) == repr(
        files.metrics()
    )
    for other in others:
        # A scorer marks iIoU from frames as small as these, since training loops shrink them.
        other.findings[:] = [each for each in other.findings if each.key != "shrunkenFrames"]
        assert json.dumps(other.to_dict()) == json.dumps(files.to_dict())
        assert (other.deviations, repr(other.per_class)) == (
            files.deviations,
            repr(files.per_class),
        )
    for value in (
        files,
        files.reading,
        *files.per_class.values(),
        *getattr(files, "per_frame", ()),
    ):
        assert getattr(cseval_fast, type(value).__name__) is type(value)


def test_the_first_instance_of_class_1_counts():
    table = LabelTable([Label("ground", 0), Label("cell", 1, has_instances=True, average_size=10)])
    scorer = cseval_fast.PixelScorer(gt_ids=table, pred_ids=table)
    scorer.update(gt=[[1, 1]], pred=[[0, 1]], instances=[[1000, 1001]])
    assert scorer.compute().iiou_class == 0.5


@pytest.mark.parametrize(
    ("labels", "categories", "message"),
    [
        ([Label("a", 0), Label("a", 1)], None, "the name 'a' is used twice"),
        ([Label("a", 0), Label("b", 0)], None, "the id 0 is used twice"),
        ([Label("a", 4096)], None, "ids run from 0 to 4095"),
        ([Label("a", 0)], {"x": [Label("b", 1)]}, "which the table lacks"),
        ([Label("a", 0)], {"x": [Label("a", 0)], "y": [Label("a", 0)]}, "among the categories"),
    ],
)
def test_a_table_holds_its_invariants(labels, categories, message):
    with pytest.raises(ValueError, match=message):
        LabelTable(labels, categories)


def test_options_without_effect_are_refused(tmp_path):
    project = Project(tmp_path, "pixel").write_truth()
    run = project.write_run("a", 0)
    project.sweep("a")
    for command, reason in (
        (["compare", project.out, "a", "a", "--labels", "x.csv"], "--labels has no effect"),
        (["compare", project.out, "a", "a", "--no-instances"], "--no-instances has no effect"),
        (["box3d", project.gt, run, "--labels", "classes.csv"], "no file"),
        (["table", project.out, "--sizes", 9], "without --by size"),
        (["prepare", project.gt, "--only", "labels", "--panoptic-ids", "train"], "no effect"),
        (["prepare", project.gt, "--only", "panoptic", "--polygons"], "no effect"),
        (["pixel", next(project.gt.rglob("*labelIds.png")), run, "--split", "val"], "leave it out"),
        (["pixel", project.gt, run, "--sub"], "unrecognized arguments"),
    ):
        status, _, err = cseval(*command)
        assert status and reason in err


def test_many_like_problems_make_one_line_in_each_interfaces_words(tmp_path):
    for index in range(30):
        save(tmp_path / "gt" / f"a_000000_{index:06}_gtFine_labelIds.png", np.uint8([[7, 26]]))
    save(tmp_path / "pred" / "a_000000_000000.png", np.uint8([[7, 26]]))
    problems = problems_of(cseval_fast.evaluate_pixel, gt=tmp_path / "gt", pred=tmp_path / "pred")
    assert len(problems) == 29 and "subset=True" in problems[0].message
    _, line = cseval("pixel", tmp_path / "gt", tmp_path / "pred").err.splitlines()
    assert "29 frames (a_000000_000001, " in line and line.endswith("--subset")
