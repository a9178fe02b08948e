import io
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from cseval_fast.datasets.records import TEST_CITIES
from support.command import cseval
from support.datasets import save, street_frames
from support.reference import COLOR_OF, TRAIN_ID_OF

FRAMES = ["berlin_000000_000019", "bonn_000003_000019"]


def enlarged(ids):
    return ids.repeat(16, axis=0).repeat(16, axis=1)


@pytest.fixture
def images(tmp_path):
    for split, frames in (("test", FRAMES), ("val", ["lindau_000000_000019"])):
        for frame in frames:
            path = tmp_path / "data" / "leftImg8bit" / split / "city" / f"{frame}_leftImg8bit.png"
            save(path, np.zeros((1, 1), np.uint8))
    return tmp_path / "data"


def predict(folder, convert=enlarged, suffix=".png", **options):
    for frame, street in zip(FRAMES, street_frames(), strict=False):
        save(folder / "deep" / f"{frame}_mine{suffix}", convert(street.pred), **options)
    return folder


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: Image.open(io.BytesIO(archive.read(name))) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("convert", "options", "flags"),
    [
        (enlarged, {}, []),
        (lambda ids: enlarged(TRAIN_ID_OF[ids]), {}, []),
        (lambda ids: enlarged(COLOR_OF[ids]), {}, []),
        (lambda ids: enlarged(COLOR_OF[ids] ^ 1), {}, ["--nearest-color"]),
        (enlarged, {"palette": COLOR_OF}, []),
        (lambda ids: enlarged(ids).astype(np.int64), {"suffix": ".npy"}, []),
        (lambda ids: ids, {}, ["--resize"]),
    ],
)
def test_any_form_becomes_grey_label_ids(tmp_path, images, convert, options, flags):
    pred = predict(tmp_path / "pred", convert, **options)
    outcome = cseval("submit", pred, "--out", tmp_path / "r.zip", "--images", images, *flags)
    assert outcome.status == 0, outcome.err
    assert ("resized" in outcome.out) == ("--resize" in flags)
    assert "not the 1,525 test frames" in outcome.out
    found = contents(tmp_path / "r.zip")
    assert list(found) == [f"{frame}.png" for frame in FRAMES]
    for image, street in zip(found.values(), street_frames(), strict=False):
        assert image.mode == "L"
        assert np.array_equal(image, enlarged(street.pred))


def test_noise_and_255(tmp_path, images):
    noise = np.random.default_rng(0).choice(np.uint8([7, 26, 33, 255]), (1024, 2048))
    pred = predict(tmp_path / "pred", lambda _: noise)
    assert cseval("submit", pred, "--out", tmp_path / "r.zip", "--images", images).status == 0
    assert np.array_equal(contents(tmp_path / "r.zip")[f"{FRAMES[0]}.png"], noise % 255)


def test_every_problem_is_listed_and_the_last_archive_stays(tmp_path, images):
    pred = predict(tmp_path / "pred", lambda ids: ids)
    next(pred.rglob("bonn*")).unlink()
    (tmp_path / "r.zip").write_bytes(b"earlier")
    outcome = cseval("submit", pred, "--out", tmp_path / "r.zip", "--images", images)
    assert outcome.status == 1
    assert f"{FRAMES[1]}: {pred} has no prediction" in outcome.err
    assert "is 128x64, but a frame of Cityscapes is 2048x1024" in outcome.err
    assert (tmp_path / "r.zip").read_bytes() == b"earlier"


def test_its_own_input_is_not_overwritten(tmp_path, images):
    archive = shutil.make_archive(tmp_path / "pred", "zip", predict(tmp_path / "pred"))
    assert "also an input" in cseval("submit", archive, "--out", archive, "--images", images).err


def test_without_images_the_whole_test_split_is_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("cseval_fast.tasks.server_frames.SIZE", (128, 64))
    data = save(tmp_path / "one.png", street_frames()[0].pred).read_bytes()
    (tmp_path / "pred").mkdir()
    for city, count in (TEST_CITIES | {"lindau": 2}).items():
        for index in range(count):
            (tmp_path / "pred" / f"{city}_{index:06d}_000019.png").write_bytes(data)
    outcome = cseval("submit", tmp_path / "pred", "--out", tmp_path / "r.zip")
    assert (outcome.status, len(contents(tmp_path / "r.zip"))) == (0, 1525)
    assert "not the" not in outcome.out
    (tmp_path / "pred" / "bonn_000007_000019.png").unlink()
    outcome = cseval("submit", tmp_path / "pred", "--out", tmp_path / "short.zip")
    assert "bonn 45 of 46" in outcome.err
    assert not (tmp_path / "short.zip").exists()


def test_another_void_can_be_named(tmp_path, images):
    command = "submit", tmp_path / "pred", "--images", images, "--out", tmp_path / "out.zip"
    archives = []
    for void, flags in ((255, []), (19, ["--pred-ids", "train", "--ignore-value", 19])):
        train_ids = np.where(np.arange(len(TRAIN_ID_OF)) == 8, void, np.minimum(TRAIN_ID_OF, void))
        predict(tmp_path / "pred", lambda ids, table=train_ids: enlarged(table[ids].astype("u1")))
        assert cseval(*command, *flags).status == 0
        archives.append((tmp_path / "out.zip").read_bytes())
    assert archives[0] == archives[1]
