"""The same predictions in other forms, beside label ids."""

import shutil

import numpy as np
import pytest
from PIL import Image

from cseval_fast import CITYSCAPES
from racing import Rival, cseval

TRAIN_IDS = np.array([255 if label.ignored else label.train_id for label in CITYSCAPES], np.uint8)
COLORS = np.array([label.color for label in CITYSCAPES], np.uint8)


def paletted(indices, colors):
    image = Image.fromarray(indices)
    image.putpalette(colors.tobytes())
    return image


def optimised(ids):
    used = np.flatnonzero(np.bincount(ids.ravel()))[::-1]
    indices = np.zeros(256, np.uint8)
    indices[used] = range(len(used))
    return paletted(indices[ids], COLORS[used])


COMMON = {
    "train ids": lambda ids: Image.fromarray(TRAIN_IDS[ids]),
    "palette": lambda ids: paletted(ids, COLORS),
    "packed palette": optimised,
    "colours": lambda ids: Image.fromarray(COLORS[ids]),
    "RGBA": lambda ids: Image.fromarray(COLORS[ids]).convert("RGBA"),
    "16-bit": lambda ids: Image.fromarray(ids.astype(np.uint16)),
}
RARE = {
    ".tif": lambda path, ids: Image.fromarray(ids).save(path, compression="tiff_deflate"),
    ".bmp": lambda path, ids: Image.fromarray(ids).save(path),
    ".webp": lambda path, ids: Image.fromarray(ids).save(path, lossless=True, method=0),
    ".npy": np.save,
}


def race_form(race, case, plain, pred, within):
    rivals = {
        "label ids": Rival(lambda: cseval("pixel", plain.root, plain.pred), None, within, True)
    }
    answers = race(case, lambda: cseval("pixel", plain.root, pred), rivals)
    assert answers["ours"].splitlines()[1:] == answers["label ids"].splitlines()[1:]


@pytest.mark.parametrize("form", COMMON)
def test_png_forms(race, data, form):
    plain = data.repeated(data.streets(), 200)
    saved = data.resaved(plain, form, lambda path, ids: COMMON[form](ids).save(path))
    race_form(race, f"cseval pixel, 200 frames, {form}", plain, saved.pred, 2)


def test_zip(race, data, tmp_path):
    plain = data.streets()
    archive = shutil.make_archive(tmp_path / "results", "zip", plain.pred)
    race_form(race, "cseval pixel, zip", plain, archive, 2)


@pytest.mark.parametrize("suffix", RARE)
def test_other_formats(race, data, suffix):
    plain = data.repeated(data.streets(), 50)
    saved = data.resaved(plain, suffix[1:], RARE[suffix], suffix)
    race_form(race, f"cseval pixel, 50 frames, {suffix}", plain, saved.pred, None)
