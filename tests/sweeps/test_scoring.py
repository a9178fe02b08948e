import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from cseval_fast.tasks.pixel.scores import MEANS
from support.command import command_line, cseval, cseval_process
from support.datasets import problems_of, save
from support.equality import assert_same
from support.reference import COLOR_OF, TRAIN_ID_OF


def test_rows_equal_the_single_runs(runs, expected):
    dataset = runs.dataset
    for name, table in (("train", TRAIN_ID_OF), ("colours", COLOR_OF)):
        for frame, (_, _, pred) in zip(dataset.names, dataset.frames, strict=True):
            save(runs.folder / name / f"{frame}.png", table[pred])
    archive = shutil.make_archive(runs.folder / "packed", "zip", dataset.pred)
    paths = [
        dataset.pred,
        runs.folder / "train",
        runs.folder / "colours",
        archive,
        runs.make("best", 1),
    ]
    outcome = cseval("sweep", dataset.root, *paths, "--out", runs.out)
    assert outcome.status == 0
    assert outcome.out.splitlines()[1].startswith("best ")
    rows = runs.csv()
    assert list(rows["train"])[:6] == ["run", *MEANS, "iou_road"]
    for name in ("results", "train", "colours", "packed.zip"):
        assert float(rows[name]["iiou_category"]) == expected["averageScoreInstCategories"]
        assert float(rows[name]["iiou_car"]) == expected["classInstScores"]["car"]
        assert_same(runs.stored().result(name).to_dict(), expected)


def test_pandas_takes_the_table(runs):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(runs.sweep(runs.make("a"), runs.make("b", 0.9)))
    read = pandas.read_csv(runs.out / "scores.csv")
    pandas.testing.assert_frame_equal(frame, read, rtol=1e-14)


def test_only_changed_content_is_scored_again(runs):
    a, b = runs.make("a"), runs.make("b", seed=1)
    assert runs.sweep(a, b).scored == ["a", "b"]
    os.utime(min(a.iterdir()), (0, 0))
    assert runs.sweep(a, b, runs.make("c")).reused == ["a", "b"]
    # Two files trade contents, and keep their times.
    first, second = sorted(b.iterdir())[:2]
    times = [(path.stat().st_atime_ns, path.stat().st_mtime_ns) for path in (first, second)]
    contents = second.read_bytes(), first.read_bytes()
    for path, content, ns in zip((first, second), contents, times, strict=True):
        path.write_bytes(content)
        os.utime(path, ns=ns)
    assert runs.sweep(a, b).scored == ["b"]
    runs.assert_current("b")


def test_earlier_runs_stay_but_never_go_stale(runs):
    a, b, c = runs.make("a"), runs.make("b"), runs.make("c")
    runs.sweep(a, b, c)
    runs.make("b", seed=5)
    shutil.rmtree(c)
    assert runs.sweep(a).scored == ["b"]
    assert runs.csv().keys() == {"a", "b", "c"}
    runs.assert_current("b")


def test_changed_truth_or_options(runs):
    a, b = runs.make("a"), runs.make("b")
    runs.sweep(a, b)
    assert np.isnan(runs.sweep(a, instances=False)[0]["iiou_class"])
    assert runs.csv().keys() == {"a"}
    assert runs.sweep(a).reused == ["a"]
    assert runs.csv().keys() == {"a", "b"}
    save(runs.dataset.label_paths[0], runs.dataset.frames[0].labels[::-1])
    assert runs.sweep(a).scored == ["a"]
    assert runs.csv().keys() == {"a"}
    runs.assert_current("a")
    unfinished = runs.make("c", seed=3)
    min(unfinished.iterdir()).unlink()
    runs.sweep(unfinished, subset=True)
    assert "1 of the frames left out" in runs.csv()["c"]["deviations"]


def test_one_folder_with_several_predictions_a_frame(runs):
    folder = runs.make("fog/beta_0.01").parent
    runs.make("fog/beta_0.02", 0.2)
    runs.sweep(folder, match="beta_0.01")
    table = runs.sweep(folder, match="beta_0.02")
    assert [row["run"] for row in table] == ["fog [beta_0.01]", "fog [beta_0.02]"]


def test_equal_folder_names_stay_distinct(runs):
    runs.sweep(runs.make("x/results"), runs.make("other"))
    runs.sweep(runs.make("y/results", seed=1), runs.make("z/y/results", seed=2))
    assert runs.csv().keys() == {"results", "runs/y/results", "z/y/results", "other"}
    runs.assert_current("z/y/results")


def test_a_bad_run_is_reported_and_its_row_is_marked(runs):
    paths = [runs.make(name) for name in "abc"]
    runs.sweep(*paths)
    min(paths[1].iterdir()).write_bytes(b"")
    outcome = cseval("sweep", runs.dataset.root, *paths, runs.folder / "typo", "--out", runs.out)
    assert outcome.status == 1
    assert "the run b was" in outcome.err and "is empty" in outcome.err and "typo" in outcome.err
    assert [name for name, row in runs.csv().items() if "outdated" in row["deviations"]] == ["b"]
    with pytest.warns(RuntimeWarning, match="the run b"):
        assert list(runs.sweep(*paths).failures) == ["b"]


def test_no_table_is_printed_if_every_run_fails(runs):
    outcome = cseval("sweep", runs.dataset.root, runs.folder / "typo", "--out", runs.out)
    assert outcome.status == 1
    assert outcome.out.startswith("0 runs in ")


@pytest.mark.parametrize("where", [slice(-200, None), slice(-3000, -2990)])
def test_a_damaged_file_is_scored_again(runs, where):
    a = runs.make("a")
    runs.sweep(a)
    (file,) = (runs.out / "runs").iterdir()
    whole = bytearray(file.read_bytes())
    whole[where] = bytes(byte ^ 255 for byte in whole[where])
    file.write_bytes(whole)
    runs.sweep(a)
    assert runs.stored().result("a").iiou_class == runs.dataset.score(pred=a).iiou_class


def test_the_format_is_versioned_and_free_of_pickles(runs):
    a = runs.make("a")
    runs.sweep(a)
    with np.load(next((runs.out / "runs").iterdir()), allow_pickle=False) as arrays:
        assert json.loads(arrays["about"].tobytes())["format_version"] == 2
        assert arrays["pixels"].sum() == arrays["size"].prod(axis=1).sum()
        assert arrays["rows"].sum() == len(arrays["gt"])
    (runs.out / "sweep.json").write_text('{"format_version": 3}')
    assert "upgrade" in problems_of(runs.sweep, a)[0].message
    (runs.out / "sweep.json").write_text('{"mine": 1}')
    assert "not a sweep's" in problems_of(runs.sweep, a)[0].message


def test_a_killed_sweep_resumes(runs):
    paths = [runs.make(name) for name in "abcd"]
    die_in_the_third_write = """
import os, numpy
calls, savez = [], numpy.savez
numpy.savez = lambda *a, **k: (savez(*a, **k), calls.append(1), calls[2:] and os._exit(9))
"""
    arguments = "sweep", runs.dataset.root, *paths, "--out", runs.out
    assert cseval_process(*arguments, prelude=die_in_the_third_write).status == 9
    result = runs.sweep(*paths)
    assert (result.reused, result.scored) == (["a", "b"], ["c", "d"])


def test_two_sweeps_at_once(runs):
    paths = [runs.make(f"run{index}", seed=index) for index in range(7)]
    commands = [
        command_line("sweep", runs.dataset.root, *some, "--out", runs.out)
        for some in (paths[:5], paths[3:])
    ]
    sweeps = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [each.wait(120) for each in sweeps] == [0, 0]
    for path in paths:
        runs.assert_current(path.name)


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_executors(runs, kind):
    paths = [runs.make(name, seed=seed) for seed, name in enumerate("abc")]
    spawn = multiprocessing.get_context("spawn")
    pool = ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(2, spawn)
    with pool, pytest.warns(RuntimeWarning, match="typo"):
        result = runs.sweep(*paths, runs.folder / "typo", executor=pool)
    assert "does not exist" in result.failures["typo"].problems[0].message
    for name in "abc":
        runs.assert_current(name)


def watch_truth_and_dawdle(folder):
    from cseval_fast.tasks.pixel.task import PixelTask

    open_truth, score = PixelTask.open_truth, PixelTask.score

    def logged(*arguments):
        with open(os.path.join(folder, "loads"), "a") as file:
            print(os.getpid(), file=file)
        return open_truth(*arguments)

    PixelTask.open_truth = logged
    PixelTask.score = lambda *arguments: (time.sleep(0.15), score(*arguments))[1]


def test_a_dask_cluster_that_loses_a_worker(runs, tmp_path):
    distributed = pytest.importorskip("distributed")
    cloudpickle = pytest.importorskip("cloudpickle")
    cloudpickle.register_pickle_by_value(__import__("sys").modules[__name__])
    paths = [runs.make(f"run{index}", seed=index) for index in range(12)]
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        with distributed.Client(cluster) as client:
            client.run(watch_truth_and_dawdle, str(tmp_path))
            victim = min(client.run(os.getpid).values())
        stored_at_kill = []

        def kill_midway():
            deadline = time.monotonic() + 60
            while len(list(runs.out.glob("runs/*.npz"))) < 2 and time.monotonic() < deadline:
                time.sleep(0.01)
            os.kill(victim, signal.SIGKILL)
            stored_at_kill.extend(runs.out.glob("runs/*.npz"))

        killer = threading.Thread(target=kill_midway)
        killer.start()
        address = cluster.scheduler_address
        outcome = cseval(
            "sweep", runs.dataset.root, *paths, "--out", runs.out, "--scheduler", address
        )
        killer.join()
    assert outcome.status == 0, outcome.err
    assert 2 <= len(stored_at_kill) < len(paths)
    loads = (tmp_path / "loads").read_text().split()
    assert 1 <= len(loads) == len(set(loads))
    for path in paths:
        runs.assert_current(path.name)


@pytest.mark.filterwarnings("ignore:the run")
def test_a_score_outlives_its_predictions_in_a_folder_that_stays(runs):
    a, b = runs.make("a/predictions"), runs.make("b", seed=1)
    before = list(runs.sweep(a.parent, b))
    shutil.rmtree(a)
    (a.parent / "train.log").write_text("done")
    assert runs.sweep(b) == before
    assert runs.sweep(a.parent, b) == before


@pytest.mark.filterwarnings("ignore:the run")
def test_a_failing_executor_marks_only_outdated_scores(runs):
    class Failing(ThreadPoolExecutor):
        def submit(self, *_):
            return super().submit(bytes, -1)

    a, b = runs.make("a"), runs.make("b")
    runs.sweep(a, b)
    runs.make("b", seed=3)
    with Failing() as pool:
        assert runs.sweep(a, b, executor=pool).failures.keys() == {"a", "b"}
        assert not runs.csv()["a"]["deviations"] and "outdated" in runs.csv()["b"]["deviations"]
        runs.assert_current("a")
        assert runs.sweep(a, executor=pool, pred_ids="train").failures.keys() == {"a", "b"}
        runs.assert_current("a")


def test_an_executor_that_remembers_jobs_gives_no_stale_score(runs):
    answers = {}

    class Remembering(ThreadPoolExecutor):  # as Dask's is by default
        def submit(self, work, job):
            return answers.setdefault(repr(job), super().submit(work, job))

    a = runs.make("a")
    runs.sweep(a)
    with Remembering() as pool:
        assert runs.sweep(a, executor=pool).reused == ["a"]
        runs.make("a", seed=4)
        assert runs.sweep(a, executor=pool).scored == ["a"]
    runs.assert_current("a")
