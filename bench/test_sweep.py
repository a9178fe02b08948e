"""Sweeps, and what is computed from their counts."""

import os
import shutil
import time

import pytest

import cseval_fast
from baselines import reference
from cseval_fast.sweeps.record_cache import SETTLING_SECONDS
from cseval_fast.sweeps.running import write_scores
from cseval_fast.sweeps.store import Store
from racing import Rival, cseval, peak_megabytes, record_memory


@pytest.fixture(scope="module")
def runs(data, tmp_path_factory):
    """Hard-linked copies that go round the three encodings. A sweep shares nothing between runs."""
    folder = tmp_path_factory.mktemp("runs")
    encodings = [data.streets(name).pred for name in ("pillow", "opencv", "palette")]
    for index in range(200):
        shutil.copytree(encodings[index % 3], folder / f"run{index:03d}", copy_function=os.link)
    return sorted(folder.iterdir())


def seconds_for_each_further_run(data, runs, out):
    shutil.rmtree(out, ignore_errors=True)
    times = []
    stamp = lambda *_: times.append(time.perf_counter())  # noqa: E731
    table = cseval_fast.sweep(gt=data.streets().root, runs=runs, out=out, progress=stamp)
    assert len(table.scored) == len(runs) and len({row["iiou_class"] for row in table}) == 1
    return (time.perf_counter() - times[0]) / (len(runs) - 1)


def test_each_further_run(race, data, runs, tmp_path):
    workload = data.streets()
    paths = [
        path for name in ("pillow", "opencv", "palette") for path in data.streets(name).predictions
    ]
    rivals = {
        "reference": Rival(reference.pixel_command(workload, tmp_path), 350, rounds=1),
        "floor": Rival(reference.floor_command(paths * 4, tmp_path), is_floor=True, scale=1 / 12),
    }
    ours = lambda: seconds_for_each_further_run(data, runs[:19], tmp_path / "out")  # noqa: E731
    answers = race("sweep, each further run", ours, rivals, rounds=3, is_self_timed=True)
    stored = cseval_fast.Sweep(tmp_path / "out").result("run001")
    assert stored.confusion_matrix == answers["reference"]["confMatrix"]


def test_two_hundred_runs(race, data, runs, tmp_path):
    root, out = data.streets().root, tmp_path / "out"
    few = seconds_for_each_further_run(data, runs[:20], out)
    ours = lambda: seconds_for_each_further_run(data, runs, out)  # noqa: E731
    rivals = {"20 runs": Rival(lambda: few, within=1.15, is_floor=True, is_self_timed=True)}
    race("sweep, each of 200 runs", ours, rivals, rounds=1, is_self_timed=True, warm_up=False)
    arguments = "sweep", root, *runs, "--out", tmp_path / "again"
    record_memory("cseval sweep, 200 runs", peak_megabytes(*arguments), 400)


def test_memory_with_ten_thousand_frames(data, tmp_path):
    many = data.repeated(data.streets(), 10_000)
    peak = peak_megabytes("sweep", many.root, many.pred, "--out", tmp_path)
    record_memory("cseval sweep, 10,000 frames", peak, 800)
    assert cseval_fast.Sweep(tmp_path).result("results").frames == 10_000


def test_report(race, data, runs, tmp_path):
    out = tmp_path / "out"
    few = seconds_for_each_further_run(data, runs, out)
    rivals = {"scoring 40 runs": Rival(lambda: 40 * few, 1, is_self_timed=True)}
    race("report on 200 runs", lambda: cseval("report", out), rivals, rounds=2, warm_up=False)
    assert (out / "report.html").read_text(encoding="utf-8").count("run199")


def test_bootstrap(race, data, runs, tmp_path):
    each = seconds_for_each_further_run(data, runs[:6], tmp_path)
    rivals = {"scoring the pair in a sweep": Rival(lambda: 2 * each, 1, is_self_timed=True)}
    compare = lambda: cseval_fast.Sweep(tmp_path).compare(a="run000", b="run001")  # noqa: E731
    comparison = race("compare, 10,000 samples", compare, rivals)["ours"]
    assert comparison.samples == 10_000 and comparison.scores["iou_class"][2:] == (0, 0, 0)


ABLATION = {"fields": "{method}/seed{seed}/iter_{step}", "best": "step", "over": "seed"}


@pytest.mark.parametrize("options", [{}, ABLATION], ids=["table", "ablation"])
def test_table_of_a_thousand_runs(race, data, runs, tmp_path, options):
    each = seconds_for_each_further_run(data, runs[:3], tmp_path)
    store, setup = Store(tmp_path), cseval_fast.Sweep(tmp_path).setup
    record = store.read_records(setup.truth_digest)[0][0]
    counts = store.counts(record)
    for index in range(997):
        path = f"/runs/method{index // 50}/seed{index // 10 % 5}/iter_{index % 10}"
        store.save(record._replace(path=path, file=None), counts)
    time.sleep(SETTLING_SECONDS)
    write_scores(store, setup)
    rivals = {"scoring 5 runs": Rival(lambda: 5 * each, 1, is_self_timed=True)}
    case = f"{'ablation' if options else 'table'} of 1,000 runs"
    table = race(case, lambda: cseval_fast.Sweep(tmp_path).table(**options), rivals)["ours"]
    assert len(table) == (23 if options else 1000)
