"""Fields, chosen checkpoints, settings with their seeds, names, and the cache of records."""

import json
import os
import statistics

import pytest

from cseval_fast import InputError, compare, sweep
from cseval_fast.sweeps import record_cache
from cseval_fast.sweeps.fields import FieldPattern
from cseval_fast.sweeps.store import Store
from support.command import cseval

FIELDS = "{method}/seed{seed}/iter_{step}"


@pytest.fixture
def ablation(runs):
    """Two methods with two seeds each. Step 900 is the best, and step 1000 the last."""
    paths = [
        runs.make(f"{method}/seed{seed}/iter_{step}", quality - loss, seed)
        for method, quality in (("base", 0.6), ("wide", 0.9))
        for seed in (0, 1)
        for step, loss in ((900, 0), (1000, 0.5))
    ]
    runs.sweep(*paths, fields=FIELDS)
    return runs


def seed_scores(runs, method, step):
    folders = (runs.folder / f"{method}/seed{seed}/iter_{step}" for seed in (0, 1))
    return [runs.dataset.score(pred=folder).iou_class for folder in folders]


def add_unfinished(runs, name):
    path = runs.make(name, quality=1)
    for file in sorted(path.glob("**/*.png"))[1:]:
        file.unlink()
    runs.sweep(path, subset=True)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        (FIELDS, "/x/a/seed1/iter_20/preds", {"method": "a", "seed": 1, "step": 20}),
        (FIELDS, "/x/a/seed1/iter_20.zip", {"method": "a", "seed": 1, "step": 20}),
        (FIELDS, "/x/a/seed1/more/iter_20", {}),
        ("{a}/{b}", "/x/y/z", {"a": "y", "b": "z"}),
        ("{net}_{seed}", "/x_y/deep_lab_3", {"net": "deep_lab", "seed": 3}),
        ("lr={lr}", "/x/net,lr=1e-4", {"lr": "1e-4"}),
    ],
)
def test_patterns(pattern, path, expected):
    assert FieldPattern(pattern).values({"run": path}) == {"run": expected}


def test_numbers_sort_as_numbers():
    ordered = ["5e-5", "1e-4", "0.01", "2", "10", "9k", "10k", "final"]
    values = FieldPattern("lr{lr}").values({text: f"/lr{text}" for text in sorted(ordered)})
    assert sorted(each["lr"] for each in values.values()) == ordered


@pytest.mark.parametrize(("choice", "step"), [("best", 900), ("last", 1000)])
def test_the_ablation_table(ablation, choice, step):
    table = ablation.stored().table(over="seed", **{choice: "step"})
    assert table.columns[:6] == ["run", "method", "step", "runs", "iou_class", "iou_class_std"]
    assert [row["run"] for row in table] == ["wide", "base"]
    for row in table:
        scores = seed_scores(ablation, row["method"], step)
        assert (row["step"], row["runs"]) == (step, 2)
        assert row["iou_class"] == pytest.approx(statistics.mean(scores))
        assert row["iou_class_std"] == pytest.approx(statistics.stdev(scores))
    done = cseval("table", ablation.out, f"--{choice}", "step", "--over", "seed")
    assert ("flatters" in done.out + done.err) == (choice == "best")
    assert "method" not in next(iter(ablation.csv().values()))


def test_bad_options_are_refused(ablation):
    for options, message in [
        ({"fields": "{a"}, "unmatched brace"),
        ({"fields": "seed"}, "no field"),
        ({"fields": "{run}"}, "tables use"),
        ({"fields": "{iou_car}"}, "name of a score"),
        ({"fields": "epoch{n}"}, "matches no run"),
        ({"fields": "", "over": "seed"}, "needs `fields=`"),
        ({"best": "epoch"}, "names no field"),
        ({"best": "step", "last": "step"}, "only one"),
        ({"best": "step", "over": "step"}, "another field"),
        ({"fields": "{method}/seed{seed}", "over": "seed"}, "same fields"),
    ]:
        with pytest.raises(InputError, match=message):
            ablation.stored().table(**options)


def test_an_unfinished_run_is_kept_apart(ablation):
    add_unfinished(ablation, "base/seed0/iter_2000")
    stored = ablation.stored()
    assert stored.fields == FIELDS
    assert stored.table()[-1]["step"] == 2000
    table = stored.table(best="step", over="seed")
    assert [(row["run"], row["runs"]) for row in table] == [("wide", 2), ("base", 2), ("base", 1)]
    assert table[2]["iou_class"] > table[0]["iou_class"]
    assert table[2]["deviations"].endswith("not ranked")
    lines = table.select(["iou_class"]).to_markdown().splitlines()
    assert ["**" in line for line in lines[2:5]] == [True, False, False]
    comparison = stored.compare(a="base", b="wide", last="step", samples=50)
    assert comparison.runs == {"a": 2, "b": 2} and "iter_2000" in comparison.notes[-1]


def test_comparing_settings(ablation):
    arguments = "compare", ablation.out, "base", "method=wide", "--samples", 200
    assert "fits several settings" in cseval(*arguments[:2], "method=base", *arguments[3:]).err
    assert "--best" in cseval(*arguments).err
    done = cseval(*arguments, "--best", "step", "--json", "-")
    found = json.loads(done.out)["scores"]["iou_class"]
    a, b = (statistics.mean(seed_scores(ablation, method, 900)) for method in ("base", "wide"))
    assert (found["a"], found["b"]) == pytest.approx((a, b))
    assert found["low"] < b - a < found["high"]
    for words in ("base (2 runs)", "both the seeds", "only 3 frames", "flatters"):
        assert words in done.err
    single = cseval("compare", ablation.out, "base/seed0/iter_900", "base/seed1/iter_900")
    assert "do not cover seeds" in single.out
    assert ablation.stored().compare(a="base/900", b="wide/900", samples=9).runs["b"] == 2
    with pytest.raises(InputError, match="empty"):
        compare(a=[], b=[])


def test_names_do_not_change(runs):
    first, second, third = (runs.make(f"{n}/results", seed=i) for i, n in enumerate("abc"))
    runs.sweep(first)
    assert runs.sweep(second).scored == ["b/results"]
    assert sweep(gt=runs.dataset.root, runs={"Ours": third}, out=runs.out).scored == ["Ours"]
    runs.make("c/results", seed=7)
    assert runs.sweep(third).scored == ["Ours"]
    assert set(runs.csv()) == {"results", "b/results", "Ours"}
    runs.assert_current("results", first)
    done = cseval("sweep", runs.dataset.root, f"Ours={second}", "--out", runs.out)
    assert "has passed to" in done.err and set(runs.csv()) == {"results", "c/results", "Ours"}
    runs.assert_current("Ours", second)


def test_a_parent_folder_gets_advice(runs):
    for seed in range(2):
        runs.make(f"base/seed{seed}", seed=seed)
    done = cseval("sweep", runs.dataset.root, runs.folder, "--out", runs.out)
    assert done.status == 1 and "seems to hold 2 runs" in done.err
    assert os.path.join(runs.folder, "*", "*") in done.err


def test_the_cache_spares_reading_and_hides_no_damage(runs, monkeypatch):
    monkeypatch.setattr(record_cache, "MIN_RUNS", 1)
    monkeypatch.setattr(record_cache, "SETTLING_SECONDS", -1)
    expected = runs.sweep(runs.make("a"), runs.make("b", seed=1)).to_csv()
    with monkeypatch.context() as patch:
        patch.delattr(Store, "_read")
        assert runs.stored().table().to_csv() == expected
    cache = runs.out / record_cache.CACHE_FILE
    intact = cache.read_bytes()
    cache.write_bytes(intact[:-9])
    assert runs.stored().table().to_csv() == expected
    cache.write_bytes(intact)
    file = runs.out / "runs" / runs.stored().runs["a"].file
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    with pytest.raises(InputError, match=file.name):
        runs.stored()
