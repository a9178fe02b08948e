"""The same predictions give the same scores, with no flag, however they were saved."""

import os
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from support import png
from support.datasets import save
from support.equality import assert_same
from support.reference import COLOR_OF, TRAIN_ID_OF


def with_alpha(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def as_rgb(ids):
    return np.dstack([ids] * 3)


def saved(convert=np.asarray, **options):
    return lambda path, pixels: save(path, convert(pixels), **options)


def typed(dtype):
    return saved(lambda ids: ids.astype(dtype))


def interlaced(color_type):
    return lambda path, pixels: path.write_bytes(
        png.encode_png(pixels, color_type, filters=png.FILTERS, interlaced=True)
    )


ID_FORMS = {
    "8-bit.png": save,
    "16-bit.png": typed(np.uint16),
    "grey as RGB.png": saved(as_rgb),
    "grey as RGBA.png": saved(lambda ids: with_alpha(as_rgb(ids))),
    "grey and alpha.png": saved(with_alpha),
    "interlaced.png": interlaced(png.GREY),
    "transparent zero.png": saved(transparency=0),
    "capitals.PNG": save,
    "8-bit.tif": save,
    "16-bit.TIFF": typed(np.uint16),
    "big-endian.tif": typed(">u2"),
    "32-bit.tif": typed(np.int32),
    "float.tif": typed(np.float32),
    "LZW.tiff": saved(compression="tiff_lzw"),
    "palette.tif": saved(palette=np.arange(768) * 7 % 251),
    "8-bit.bmp": save,
    "palette.Bmp": saved(palette=np.arange(768) * 7 % 251),
    "lossless.webp": saved(lossless=True),
    "PNG under another name.jpg": saved(format="PNG"),
    "uint8.npy": save,
    "int64.NPY": typed(np.int64),
    "big-endian.npy": typed(">i4"),
    "float16.npy": typed(np.float16),
    "column-major.npy": saved(np.asfortranarray),
    "batch of one.npy": saved(lambda ids: ids[None, None]),
    "one channel.npy": saved(lambda ids: ids[..., None]),
}
COLOR_FORMS = {
    "RGB.png": save,
    "RGBA.png": saved(with_alpha),
    "interlaced.png": interlaced(png.RGB),
    "RGB.tif": save,
    "RGB.bmp": save,
    "lossless.webp": saved(lossless=True),
    "uint8.npy": save,
    "int64.npy": typed(np.int64),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scheme", "form"),
    [(scheme, form) for scheme in ("label", "train") for form in ID_FORMS]
    + [("color", form) for form in COLOR_FORMS],
)
def test_each_scheme_in_each_form(dataset, expected, scheme, form):
    table = {"label": np.arange(34, dtype=np.uint8), "train": TRAIN_ID_OF, "color": COLOR_OF}[
        scheme
    ]
    write = (COLOR_FORMS if scheme == "color" else ID_FORMS)[form]
    dataset.resave(lambda path, ids: write(path, table[ids]), os.path.splitext(form)[1])
    result = dataset.score()
    assert result.pred_ids == scheme
    assert_same(result.to_dict(), expected)


def test_forms_mixed_in_one_set(dataset, expected):
    first, second, _ = dataset.pred_paths
    save(first, COLOR_OF[dataset.frames[0].pred])
    Image.open(second).convert("RGB").convert("P", palette=Image.Palette.ADAPTIVE).save(second)
    result = dataset.score()
    assert result.pred_ids == "color+label"
    assert_same(result.to_dict(), expected)


@pytest.mark.parametrize(
    "name",
    [
        "{}.png",
        "{}_gtFine_labelIds.png",
        "{}pred.png",
        "{}_leftImg8bit.png.png",
        "{} (final copy).v2.png",
        "a/b/c/{}.png",
        "run [3] é*/labelIds/{}.png",
    ],
)
def test_any_folder_and_any_ending(dataset, expected, name):
    for frame, path in zip(dataset.names, dataset.pred_paths, strict=True):
        os.renames(path, dataset.pred / name.format(frame))
    assert_same(dataset.score().to_dict(), expected)


def test_any_letter_case(dataset, expected):
    for path in dataset.pred_paths:
        path.rename(path.with_name(path.name.upper()))
    assert_same(dataset.score().to_dict(), expected)


def test_a_root_with_awkward_words_in_it(dataset, expected, tmp_path):
    root = dataset.root.rename(tmp_path / "my labelIds [é] train.png")
    assert_same(dataset.score(gt=root, pred=root / "results").to_dict(), expected)
    listed = sorted(root.rglob("*_labelIds.png"))
    assert_same(dataset.score(gt=listed, pred=root / "results").to_dict(), expected)


def add_clutter(dataset):
    for path in [*dataset.pred_paths, *dataset.label_paths]:
        path.with_name(f"._{path.name}").write_bytes(b"resource fork")
        path.with_suffix(".txt").write_text("notes")
        for folder in ("__MACOSX", ".ipynb_checkpoints", "@eaDir"):
            save(path.parent / folder / path.name, np.zeros((2, 2), np.uint8))
        save(path.with_name(f"{path.stem}_overlay.jpg"), np.zeros((2, 2), np.uint8))
        save(path.with_name("legend.png"), np.zeros((2, 2), np.uint8))


def test_clutter_is_passed_over(dataset, expected):
    add_clutter(dataset)
    assert_same(dataset.score().to_dict(), expected)


def test_symbolic_links(dataset, expected, tmp_path):
    links = tmp_path / "links"
    links.mkdir()
    (links / "folder").symlink_to(dataset.pred)
    (links / "same folder").symlink_to(dataset.pred)
    (links / dataset.pred_paths[0].name).symlink_to(dataset.pred_paths[0])
    (links / "circle").symlink_to(links)
    (links / "itself").symlink_to("itself")
    (links / "dangling").symlink_to("nothing")
    assert_same(dataset.score(pred=links).to_dict(), expected)


@pytest.mark.parametrize("threads", [1, 7])
def test_zip_archives_are_read_in_place(dataset, expected, tmp_path, threads):
    add_clutter(dataset)
    gt = shutil.make_archive(tmp_path / "gtFine_trainvaltest", "zip", dataset.root, "gtFine")
    pred = shutil.make_archive(tmp_path / "results", "zip", dataset.pred)
    shutil.rmtree(dataset.root)
    assert_same(dataset.score(gt=gt, pred=pred, threads=threads).to_dict(), expected)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_stored_archive_from_windows(dataset, expected, tmp_path):
    with zipfile.ZipFile(tmp_path / "RESULTS.ZIP", "w") as archive:
        for path in dataset.pred_paths:
            archive.writestr(f"résultats\\{path.name}", path.read_bytes())
    assert_same(dataset.score(pred=tmp_path / "RESULTS.ZIP").to_dict(), expected)
