"""Inputs that nothing was tuned to. No case may be slower than a peer."""

import os
import sys

import numpy as np
import pytest
from PIL import Image

from baselines import reference
from racing import Rival, cseval, run
from test_pixel import matrix_of, peers


def race_peers(race, case, workload, scratch, before=None, at_least=1, **options):
    ours = matrix_of(workload, instances=False, pred_ids="label", **options)
    rivals = peers(workload, scratch, at_least, options.get("threads"))
    answers = race(f"IoU alone, {case}", ours, rivals, before=before, rounds=5)
    assert all(answer == answers["ours"] for answer in answers.values())


@pytest.mark.parametrize(
    ("frames", "width", "height"),
    [(1, 2048, 1024), (50, 2048, 1024), (50, 1241, 376), (20, 3840, 2160)],
)
def test_sizes(race, data, tmp_path, frames, width, height):
    race_peers(
        race, f"{frames} x {width}x{height}", data.generated(frames, width, height), tmp_path
    )


@pytest.mark.parametrize(
    ("width", "height", "at_least"), [(500, 375, 2), (256, 256, 2), (64, 64, 1)]
)
def test_small_files(race, data, tmp_path, width, height, at_least):
    workload = data.generated(1000, width, height)
    race_peers(race, f"1000 x {width}x{height}", workload, tmp_path, at_least=at_least)


def speckled(ids):
    """Each pixel takes the class of a random neighbour, so borders dissolve into specks."""
    rows, columns = np.indices(ids.shape) + np.random.default_rng(0).integers(
        -4, 5, (2, *ids.shape)
    )
    return ids[rows.clip(0, ids.shape[0] - 1), columns.clip(0, ids.shape[1] - 1)]


CONTENTS = {"speckled borders": speckled, "constant": lambda ids: np.full_like(ids, 26)}


@pytest.mark.parametrize("content", CONTENTS)
def test_contents(race, data, tmp_path, content):
    def save(path, ids):
        Image.fromarray(CONTENTS[content](ids)).save(path)

    race_peers(race, content, data.resaved(data.generated(50), content, save), tmp_path)


def test_noise(race, data, tmp_path):
    race_peers(race, "noise", data.noise("pillow"), tmp_path)


def test_one_thread(race, data, tmp_path):
    race_peers(race, "one thread", data.generated(50), tmp_path, threads=1)


@pytest.mark.skipif(not hasattr(os, "posix_fadvise"), reason="cannot empty the file cache")
def test_cold_file_cache(race, data, tmp_path):
    workload = data.generated(50)
    os.sync()

    def forget_the_files():
        for path in (*workload.labels, *workload.predictions):
            with open(path, "rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    race_peers(race, "cold file cache", workload, tmp_path, before=forget_the_files)


@pytest.mark.parametrize("frames", [1, 50])
def test_command_on_few_frames(race, data, tmp_path, frames):
    workload = data.generated(frames)
    rivals = {"reference": Rival(reference.pixel_command(workload, tmp_path), 1, rounds=1)}
    answers = race(
        f"cseval pixel, {frames} x 2048x1024", lambda: cseval("pixel", *workload), rivals
    )
    assert f"{100 * answers['reference']['averageScoreInstClasses']:.2f}" in answers["ours"]


@pytest.mark.parametrize(
    "code", ["import cseval_fast", "from cseval_fast.cli import main; main(['--help'])"]
)
def test_start_up(race, code):
    def seconds_of(statement):
        clock = "import atexit, time; start = time.perf_counter()"
        timed = f"{clock}; atexit.register(lambda: print(time.perf_counter() - start)); {statement}"
        return lambda: float(run(sys.executable, "-c", timed).splitlines()[-1])

    rivals = {"import numpy": Rival(seconds_of("import numpy"), 2, is_self_timed=True)}
    case = "cseval --help" if "help" in code else code
    assert race(case, seconds_of(code), rivals, is_self_timed=True)["ours"] > 0
