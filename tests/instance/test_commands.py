"""`cseval instance`, and `--task instance`."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from cseval_fast import Sweep, sweep
from support.command import cseval
from support.datasets import save
from support.equality import assert_same
from support.instances import MaskFrame, MaskSet, street_frames


def test_table_and_json(streets, official, tmp_path):
    status, out, _ = cseval("instance", streets.root, streets.pred, "--json", tmp_path / "r.json")
    assert status == 0 and f"{100 * official['averages']['allAp']:.2f}" in out
    assert_same(json.loads((tmp_path / "r.json").read_text()), official)


def test_distances_and_refusals(streets):
    streets.write_stereo([frame.instances for frame in streets.frames])
    command = "instance", streets.root, streets.pred, "--disparity", streets.root
    assert "AP 50 m" in cseval(*command, "--camera", streets.root).out
    status, out, err = cseval(*command)
    assert (status, out) == (1, "") and "camera" in err


def test_frames_without_an_entry_are_reported_once(streets):
    pred = streets.json([r for r in streets.results() if r["image_id"] != streets.names[0]])
    status, out, err = cseval("instance", streets.root, pred)
    assert (status, err) == (0, "") and "1 frame with no entry" in out


def test_demo():
    status, out, _ = cseval("demo", "--task", "instance", "--frames", 1)
    assert status == 0 and "AP50" in out


def test_sweep(streets, official, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", streets.pred)
    runs, out = (
        [streets.pred, streets.json(streets.results(), "coco.json"), archive],
        tmp_path / "o",
    )
    assert cseval("sweep", streets.root, *runs, "--out", out, "--task", "instance").status == 0
    assert [run.scores["ap"] for run in Sweep(out).runs.values()] == [
        official["averages"]["allAp"]
    ] * 3

    for index in range(20):
        save(streets.mask_path(0, index), np.zeros((192, 384), np.uint8))
    again = sweep(gt=streets.root, runs=runs, out=out, task="instance")
    assert (len(again.scored), len(again.reused)) == (1, 2)
    assert Sweep(out).runs[again.scored[0]].scores["ap"] == streets.score().ap


def test_sweep_notices_new_disparity(streets, tmp_path):
    folders = streets.write_stereo([frame.instances for frame in streets.frames])
    options = {
        "gt": streets.root,
        "runs": [streets.pred],
        "out": tmp_path / "o",
        "task": "instance",
    }
    assert sweep(**options, **folders).scored and sweep(**options, **folders).reused
    scores = Sweep(tmp_path / "o").runs["results"].scores
    assert scores["ap_50m"] == streets.score(**folders).ap_50m
    save(next(folders["disparity"].iterdir()), np.zeros((192, 384), np.uint16))
    assert sweep(**options, **folders).scored


@pytest.fixture
def full_size(tmp_path):
    instances, detections = street_frames(1, 2048, 1024)[0]
    return MaskSet(tmp_path / "set", [MaskFrame(instances, detections[:6])])


@pytest.mark.parametrize("form", ["text", "json", "zipped json"])
def test_submit(full_size, tmp_path, form):
    expected = full_size.score().to_dict()
    full_size.rewrite(lambda path, i, score: f"\n{path}\t{i - 13 - 2 * (i > 30)}\t{score}\r\n")
    pred = full_size.pred if form == "text" else full_size.json(full_size.results())
    if form == "zipped json":
        pred = shutil.make_archive(tmp_path / "run", "zip", pred.parent, pred.name)
    out = tmp_path / "out.zip"
    status, _, err = cseval(
        "submit", pred, "--task", "instance", "--out", out, "--images", full_size.root / "gtFine"
    )
    assert status == 0, err
    shutil.rmtree(full_size.pred)
    with zipfile.ZipFile(out) as archive:
        archive.extractall(full_size.pred)
    full_size.lists = list(full_size.pred.glob("*.txt"))
    assert_same(full_size.reference(), expected)
    assert np.array_equal(
        Image.open(full_size.mask_path(0, 0)), full_size.frames[0].detections[0][0]
    )


def test_masks_that_are_read_again_give_the_same_archive(full_size, tmp_path, monkeypatch):
    def archive(out):
        options = "--task", "instance", "--out", out, "--images", full_size.root / "gtFine"
        assert cseval("submit", full_size.pred, *options)[0] == 0
        return out.read_bytes()

    expected = archive(tmp_path / "kept.zip")
    monkeypatch.setattr("cseval_fast.tasks.instance.submission._KEPT_BYTES", 0)
    assert archive(tmp_path / "again.zip") == expected


def test_submit_writes_nothing_after_a_fault(streets, tmp_path):
    options = "--task", "instance", "--out", tmp_path / "out.zip", "--images", streets.root
    status, _, err = cseval("submit", streets.pred, *options)
    assert status == 1 and "60 problems" in err and "--resize" in err
    assert not (tmp_path / "out.zip").exists()
