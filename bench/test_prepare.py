"""Preparing a dataset. The reference converts a few frames, and its time is scaled."""

import json
import shutil

import numpy as np
import pytest
from cityscapesscripts.preparation import createTrainIdInstanceImgs, createTrainIdLabelImgs
from cityscapesscripts.preparation.createPanopticImgs import convert2panoptic

from cseval_fast import prepare, synthetic
from cseval_fast.base.terminal import plural
from cseval_fast.synthetic.polygons import polygons_document
from racing import Rival, peak_megabytes, record_memory
from workloads import pixels

FEW = 10
MOST = 200


def with_polygons(data, frames):
    """Generated frames that go round `FEW` scenes, with the polygons that they were drawn from."""
    workload = data.repeated(data.generated(FEW), frames)

    def make(folder):
        city = folder / "gtFine" / "val" / "city"
        shutil.copytree(workload.root / "gtFine", folder / "gtFine")
        seeds = sorted(range(FEW), key=synthetic.frame_name)
        scenes = [synthetic.make_scene(seed) for seed in seeds]
        texts = [json.dumps(polygons_document(s.objects, 2048, 1024), indent=4) for s in scenes]
        for index in range(frames):
            (city / f"city_000000_{index:06d}_gtFine_polygons.json").write_text(texts[index % FEW])

    return data.made(f"{workload.root.name}-polygons", make)


def assert_equal_images(theirs, ours, pattern):
    expected = sorted(theirs.rglob(pattern))
    assert len(expected) == FEW
    for path in expected:
        assert np.array_equal(pixels(next(ours.rglob(path.name))), pixels(path))


def test_panoptic(race, data, tmp_path):
    whole, part = data.repeated(data.streets(), data.frames), data.repeated(data.streets(), FEW)
    theirs, ours = tmp_path / "theirs", tmp_path / "ours"
    theirs.mkdir()

    def reference():
        convert2panoptic(str(part.root / "gtFine"), str(theirs), setNames=["val"])

    def convert():
        prepare(whole.root / "gtFine", only="panoptic", out=ours)

    rivals = {"reference": Rival(reference, 30, rounds=2, scale=data.frames / FEW)}
    race("prepare, panoptic", convert, rivals, rounds=2, per=data.frames, warm_up=False)
    assert_equal_images(theirs, ours, "*_panoptic.png")
    found, expected = (json.loads(next(at.glob("*.json")).read_text()) for at in (ours, theirs))
    assert found["annotations"][:FEW] == expected["annotations"]
    peak = peak_megabytes("prepare", whole.root, "--only", "panoptic", "--out", ours)
    record_memory(f"cseval prepare --only panoptic, {data.frames} frames", peak, 200)


@pytest.mark.parametrize("frames", [1, 50])
def test_few_frames(race, data, tmp_path, frames):
    one, whole = (data.repeated(data.generated(1), count).root for count in (1, frames))

    def convert(root):
        return lambda: prepare(root, out=tmp_path / root.name)

    rivals = {f"{frames} x one frame": Rival(convert(one), is_floor=True, scale=frames)}
    case = f"prepare, everything, {plural(frames, 'frame')}"
    written = race(case, convert(whole), rivals, rounds=1)["ours"]
    assert len(written.labels) == len(written.instances) == frames


@pytest.mark.parametrize("polygons", [False, True], ids=["remapped", "polygons"])
@pytest.mark.parametrize(
    ("kind", "module"),
    [("labels", createTrainIdLabelImgs), ("instances", createTrainIdInstanceImgs)],
    ids=["labels", "instances"],
)
def test_train_ids(race, data, tmp_path, monkeypatch, kind, module, polygons):
    frames = min(data.frames, MOST)
    whole = with_polygons(data, frames)
    theirs = shutil.copytree(with_polygons(data, FEW), tmp_path / "theirs")
    monkeypatch.setenv("CITYSCAPES_DATASET", str(theirs))

    def convert():
        prepare(whole, only=kind, polygons=polygons, out=tmp_path / "ours")

    rivals = {"reference": Rival(module.main, rounds=2, scale=frames / FEW)}
    case = f"prepare, train-id {kind}, {'from polygons' if polygons else 'remapped'}"
    race(case, convert, rivals, rounds=2, per=frames, warm_up=False)
    assert_equal_images(theirs, tmp_path / "ours", "*TrainIds.png")
