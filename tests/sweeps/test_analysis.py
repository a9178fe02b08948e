import csv
import io
import json
import shutil
import statistics

import numpy as np
import pytest

from cseval_fast import CITYSCAPES, PixelScorer, compare, evaluate_pixel, sweep
from cseval_fast.base.tables import Table
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.tasks import task_named
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import MEANS
from support.command import cseval
from support.datasets import problems_of, save
from support.equality import assert_same

SYNTHIA_16 = [each for each in CITYSCAPES.evaluated if each.id not in (22, 27, 31)]


def test_resampled_tallies_equal_the_scores_of_the_resampled_frames(dataset):
    pred = dataset.frames[1].pred.copy()
    pred[::3] = 29  # the caravan counts for one of the category scores only
    save(dataset.pred_paths[1], pred)
    result = dataset.score()
    drawn = PixelResult([result.counts[i] for i in (0, 1, 1, 1)], CITYSCAPES, result.reading)
    resampler = task_named("pixel").analysis().resampler(result, with_classes=True)
    scores = {name: score for name, (score,) in resampler(np.array([[1.0, 3, 0]])).items()}
    expected = drawn.means() | drawn._class_metrics()
    assert scores == pytest.approx(expected, abs=1e-12, nan_ok=True)


def test_compare_from_the_stored_counts_alone(runs, tmp_path):
    a, b = runs.make("a"), runs.make("b")
    save(sorted(b.iterdir())[1], runs.dataset.frames[1].labels)
    runs.sweep(a, b)
    direct = cseval("compare", "--gt", runs.dataset.root, a, b)
    change = runs.dataset.score(pred=b).iou_class - runs.dataset.score(pred=a).iou_class
    shutil.rmtree(runs.folder)
    shutil.rmtree(runs.dataset.root)
    stored = cseval("compare", runs.out, "a", b, "--json", tmp_path / "c.json")
    assert stored.status == direct.status == 0
    assert stored.out.splitlines()[2:] == direct.out.splitlines()[2:]
    found = json.loads((tmp_path / "c.json").read_text())
    assert found["scores"]["iou_class"]["difference"] == change
    assert found["frames"][0]["frame"] == runs.dataset.names[1]
    assert found["frames"][0]["effect"] == pytest.approx(change)
    assert "it has a, b" in cseval("compare", runs.out, "a", "c").err


def test_the_bootstrap_is_paired_and_checked(dataset):
    result = dataset.score()
    assert compare(a=result, b=result).scores["iiou_class"][2:] == (0, 0, 0)
    fewer = dataset.score(gt=dataset.label_paths[:2])
    assert "same frames" in problems_of(compare, a=result, b=fewer)[0].message


def test_intervals_cover_the_population_difference():
    """Draws sets of frames from a population whose true difference is known."""
    random = np.random.default_rng(1)
    population = 1500
    gt = random.integers(3, size=(population, 1, 60))
    hardness = random.beta(2, 6, (population, 1, 1))
    results = []
    for skill in (1.0, 0.85):
        is_wrong = random.random(gt.shape) < hardness * skill * random.uniform(
            0.5, 1.5, hardness.shape
        )
        scorer = PixelScorer(gt_ids="train", pred_ids="train")
        scorer.update(gt=gt, pred=(gt + is_wrong) % 3)
        results.append(scorer.compute())
    truth = results[1].iou_class - results[0].iou_class
    covered = []
    for trial in range(300):
        drawn = random.integers(population, size=80)
        a, b = (PixelResult([r.counts[i] for i in drawn], CITYSCAPES, r.reading) for r in results)
        found = compare(a=a, b=b, samples=400, level=0.9, seed=trial).scores["iou_class"]
        covered.append(found.low <= truth <= found.high)
    assert 0.85 <= np.mean(covered) <= 0.95
    low = [compare(a=a, b=b, samples=400, seed=seed).scores["iou_class"].low for seed in (0, 0, 1)]
    assert low[0] == low[1] != low[2]


def test_groups_over_seeds(runs):
    paths = [runs.make(f"base_seed{seed}", seed=seed) for seed in range(3)]
    runs.sweep(*paths, runs.make("wide_seed10", 0.9), runs.make("alone", 0.1))
    scores = [runs.dataset.score(pred=path).iou_class for path in paths]
    for pattern in (r"_seed\d+", r"(\w+)_seed"):
        wide, base, alone = runs.stored().table(group=pattern)
        assert [(r["run"], r["runs"]) for r in (wide, base, alone)] == [
            ("wide", 1),
            ("base", 3),
            ("alone", 1),
        ]
        assert base["iou_class"] == pytest.approx(statistics.mean(scores))
        assert base["iou_class_std"] == pytest.approx(np.std(scores, ddof=1))
    assert r"$\pm$" in cseval("table", runs.out, "--group", pattern, "--format", "latex").out
    assert "in no run's name" in cseval("table", runs.out, "--group", "epoch").err


@pytest.mark.parametrize("pattern", [r"seed\d+", r"/seed\d+", r"(.*)/seed"])
def test_groups_keep_the_parents_that_short_names_drop(runs, pattern):
    base = [runs.make(f"base/seed{seed}", 0.2, seed) for seed in (0, 1)]
    wide = [runs.make(f"wide/seed{seed}", 0.9, seed) for seed in (0, 2, 3)]
    runs.sweep(*base, *wide)
    assert {row["run"]: row["iou_class"] for row in runs.stored().table(group=pattern)} == {
        name: statistics.fmean(runs.dataset.score(pred=path).iou_class for path in paths)
        for name, paths in (("base", base), ("wide", wide))
    }


def test_slices_equal_scoring_those_frames(runs, tmp_path):
    dataset = runs.dataset
    runs.sweep(dataset.pred)
    rows = runs.stored().table(by="city")
    assert len(rows) == 3
    for row, path in zip(rows, dataset.label_paths, strict=True):
        assert row["slice"] == path.parent.name
        assert row["iou_class"] == dataset.score(gt=[path]).iou_class
    listed = f"\ufeff{dataset.names[0]}\r\n\r\n# far away\r\n{dataset.pred_paths[2]}\r\n"
    (tmp_path / "frames.txt").write_text(listed, encoding="utf-8")
    cseval("table", runs.out, "--frames", tmp_path / "frames.txt", "--out", tmp_path / "t.json")
    (row,) = json.loads((tmp_path / "t.json").read_text())
    assert row["iiou_class"] == dataset.score(gt=dataset.label_paths[::2]).iiou_class
    assert "no frame ulm" in problems_of(runs.stored().table, frames=["ulm"])[0].message
    assert "condition" in problems_of(runs.stored().table, by="condition")[0].message


def test_conditions(dataset, tmp_path):
    for index, condition in enumerate(["rain", "fog", "rain"]):
        labels, _, pred = dataset.frames[index]
        frame = f"GOPR0{index}_frame_000001"
        save(tmp_path / "acdc/gt" / condition / "val/GOPR" / f"{frame}_gt_labelIds.png", labels)
        save(tmp_path / "pred" / f"{frame}_rgb_anon.png", pred)
    sweep(gt=tmp_path / "acdc", runs=[tmp_path / "pred"], out=tmp_path / "out")
    for row in Sweep(tmp_path / "out").table(by="condition"):
        alone = evaluate_pixel(gt=tmp_path / "acdc/gt" / row["slice"], pred=tmp_path / "pred")
        assert (row["frames"], row["iou_class"]) == (alone.frames, alone.iou_class)


def test_slices_by_instance_size(runs):
    runs.sweep(runs.dataset.pred)
    cars = [
        ((instances == value).sum(), (pred[instances == value] == 26).mean())
        for _, instances, pred in runs.dataset.frames
        for value in np.unique(instances[instances // 1000 == 26])
    ]
    edge = int(np.median([size for size, _ in cars]))
    small, large = runs.stored().table(by="size", sizes=[edge], mean_over="car")
    assert small["instances"] + large["instances"] == len(cars)
    assert small["recall_car"] == pytest.approx(np.mean([r for size, r in cars if size < edge]))
    assert large["instance_recall"] == pytest.approx(
        np.mean([r for size, r in cars if size >= edge])
    )


def test_both_conventions_for_class_subsets(runs):
    dataset = runs.dataset
    runs.sweep(dataset.pred)
    (averaged,) = runs.stored().table(mean_over="synthia16")
    usual = dataset.score().per_class
    mean = np.nanmean([usual[label.name].iou for label in SYNTHIA_16])
    assert averaged["iou_mean_over_synthia16"] == pytest.approx(mean)
    (voided,) = runs.stored().table(void_except="synthia16")
    for path, (labels, _, _) in zip(dataset.label_paths, dataset.frames, strict=True):
        save(path, np.where(np.isin(labels, [22, 27, 31]), 0, labels))
    without = dataset.score().per_class
    assert_same(voided["iou_car"], without["car"].iou)
    mean = np.nanmean([without[label.name].iou for label in SYNTHIA_16])
    assert voided["iou_void_except_synthia16"] == pytest.approx(mean)
    assert mean > averaged["iou_mean_over_synthia16"]
    assert not set(MEANS) & {*voided, *averaged}
    (thirteen,) = runs.stored().table(mean_over="synthia13")
    assert sum(column.startswith("iou_") for column in thirteen) == 1 + 13
    assert (
        "iou_void_except_2_classes" in cseval("table", runs.out, "--void-except", "car, road").out
    )


NAMES = ["=1+1", "<b>", "a_b%", "x|y*", "@a;=b", "[1]--\\"]
TABLE = Table({"run": name, "iou_a&b": index / 8} for index, name in enumerate(NAMES))


def test_names_stay_text_in_spreadsheets():
    rows = list(csv.reader(io.StringIO(TABLE.to_csv())))
    assert [row[0] for row in rows[1:]] == ["'=1+1", "<b>", "a_b%", "x|y*", "'@a;=b", "[1]--\\"]
    assert [row["run"] for row in json.loads(TABLE.to_json())] == NAMES


def test_names_stay_text_in_markdown_and_latex():
    assert TABLE.to_markdown().splitlines()[3:] == [
        "| &lt;b&gt; | 12.50 |",
        "| a_b% | 25.00 |",
        r"| x\|y\* | 37.50 |",
        "| @a;=b | 50.00 |",
        r"| \[1\]--\\ | **62.50** |",
    ]
    lines = TABLE.to_latex().splitlines()
    assert lines[:4] == [r"\begin{tabular}{lr}", r"\toprule", r"run & iou\_a\&b \\", r"\midrule"]
    assert lines[5:7] == [r"\textless{}b\textgreater{} & 12.50 \\", r"a\_b\% & 25.00 \\"]
    assert lines[9] == r"{[}1]-{}-{}\textbackslash{} & \textbf{62.50} \\"


def test_several_subsets_share_a_table(runs):
    runs.sweep(runs.make("a"))
    subsets = ["synthia16", "synthia13", "car", "road"]
    flags = [word for subset in subsets for word in ("--mean-over", subset)]
    (row,) = json.loads(cseval("table", runs.out, "--format", "json", *flags).out)
    alone = [list(runs.stored().table(mean_over=subset)[0].values())[2] for subset in subsets]
    assert [value for name, value in row.items() if name.startswith("iou_mean_over_")] == alone
