"""A bad file is refused by name, with its cause."""

import io
import shutil
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFile

from cseval_fast.images.decoding import decode_image
from support import png
from support.datasets import problems_of, save


def encoded(array, format, **options):
    file = io.BytesIO()
    if format == "npy":
        np.save(file, array)
    else:
        Image.fromarray(np.ascontiguousarray(array)).save(file, format, **options)
    return file.getvalue()


def flipped(data, offset):
    changed = bytearray(data)
    changed[offset] ^= 1
    return bytes(changed)


def restreamed(change, **options):
    return lambda ids: png.with_stream(png.encode_png(ids, **options), change)


def rescanned(change, **options):
    return restreamed(lambda stream: zlib.compress(change(zlib.decompress(stream))), **options)


def two_pages(format):
    return lambda ids: encoded(
        ids, format, save_all=True, append_images=[Image.fromarray(ids + 1)], lossless=True
    )


FAULTS = {
    "empty": (lambda ids: b"", "is empty"),
    "text": (lambda ids: b"version 1\noid sha256:0\nsize 9\n", "is not a whole PNG"),
    "cut short": (lambda ids: encoded(ids, "PNG")[:200], "is cut short"),
    "no last chunk": (lambda ids: encoded(ids, "PNG")[:-12], "is cut short"),
    "chunk checksum": (lambda ids: flipped(encoded(ids, "PNG"), -13), "checksum"),
    "zlib checksum": (restreamed(lambda stream: flipped(stream, -1)), "checksum"),
    "zlib checksum, interlaced": (
        restreamed(lambda stream: flipped(stream, -1), interlaced=True),
        "checksum",
    ),
    "too few rows": (rescanned(lambda rows: rows[:-129]), "too few rows"),
    "too few rows, interlaced": (rescanned(lambda rows: rows[:-129], interlaced=True), "few rows"),
    "too many rows": (rescanned(lambda rows: rows + rows[:129]), "is damaged"),
    "unknown filter": (rescanned(lambda rows: b"\5" + rows[1:]), "is damaged"),
    "unknown filter, interlaced": (
        rescanned(lambda rows: b"\5" + rows[1:], interlaced=True),
        "is damaged",
    ),
    "4-bit grey": (lambda ids: png.encode_png(ids % 16, bits=4), "is 4-bit grey"),
    "animation": (two_pages("PNG"), "is an animation"),
    "JPEG": (lambda ids: encoded(ids, "JPEG", quality=100), "is a JPEG"),
    "lossy WebP": (lambda ids: encoded(ids, "WEBP"), "lossy"),
    "JPEG in TIFF": (lambda ids: encoded(ids, "TIFF", compression="jpeg"), "lossy"),
    "TIFF of two pages": (two_pages("TIFF"), "several images"),
    "short TIFF": (lambda ids: encoded(ids, "TIFF")[:-100], "is damaged"),
    "short BMP": (lambda ids: encoded(ids, "BMP")[:-100], "is damaged"),
    "short WebP": (lambda ids: encoded(ids, "WEBP", lossless=True)[:-20], "is damaged"),
    "short array": (lambda ids: encoded(ids, "npy")[:-1], "is damaged"),
    "pickled array": (lambda ids: encoded(ids.astype(object), "npy"), "Object arrays"),
    "logits": (lambda ids: encoded(np.ones((19, *ids.shape), "f4"), "npy"), "after the argmax"),
    "fractions": (lambda ids: encoded(ids / 255, "npy"), "not whole numbers"),
    "NaN": (lambda ids: encoded(ids * np.nan, "npy"), "not whole numbers"),
    "past 32 bits": (lambda ids: encoded(ids.astype(int) + 2**32, "npy"), "not an id"),
    "no pixels": (lambda ids: encoded(ids[:0], "npy"), "no pixels"),
    "transposed": (lambda ids: encoded(ids.T, "PNG"), "is 64x128, but its ground truth is 128x64"),
    "a row less": (lambda ids: encoded(ids[1:], "PNG"), "is 128x63, but"),
    "photograph": (
        lambda ids: encoded(
            np.random.default_rng(0).integers(256, size=(64, 128, 3), dtype="u1"), "PNG"
        ),
        "photograph",
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_a_prediction(dataset, fault):
    make, cause = FAULTS[fault]
    dataset.pred_paths[1].write_bytes(make(dataset.frames[1].pred))
    [problem] = dataset.problems()
    assert (problem.frame, problem.file) == (dataset.names[1], str(dataset.pred_paths[1]))
    assert cause in problem.message


@pytest.mark.parametrize("fault", ["short TIFF", "short BMP", "too few rows, interlaced"])
def test_a_program_that_lets_pillow_load_short_files_changes_nothing(dataset, monkeypatch, fault):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    dataset.pred_paths[1].write_bytes(FAULTS[fault][0](dataset.frames[1].pred))
    assert [problem.frame for problem in dataset.problems()] == [dataset.names[1]]


def test_no_cut_and_no_flipped_bit_of_a_png_goes_unnoticed():
    data = png.encode_png(np.arange(24).reshape(4, 6), filters=png.FILTERS)
    for offset in range(len(data)):
        for damaged in (data[:offset], flipped(data, offset)):
            assert problems_of(decode_image, damaged, "a.png")[0].file == "a.png"


def test_a_jpeg_under_its_own_name_is_called_one(dataset):
    problems = dataset.resave(save, ".jpg").problems()
    assert ["is a JPEG" in problem.message for problem in problems] == [True] * 3


def test_a_link_to_nothing(dataset):
    dataset.pred_paths[0].unlink()
    dataset.pred_paths[0].symlink_to("elsewhere.png")
    [problem] = dataset.problems()
    assert "is a link to nothing" in problem.message


@pytest.mark.parametrize(
    ("paths", "make", "cause"),
    [
        ("label_paths", lambda frame: np.where(frame.labels == 7, 34, frame.labels), "ids: 34;"),
        ("label_paths", lambda frame: np.where(frame.labels == 7, 255, frame.labels), "ids: 255;"),
        ("instance_paths", lambda frame: frame.labels, "is not 16-bit grey"),
        ("instance_paths", lambda frame: frame.instances[1:], "is 128x63"),
        ("instance_paths", lambda frame: np.full_like(frame.instances, 7001), "instance: 7001;"),
        ("instance_paths", lambda frame: np.full_like(frame.instances, 40000), "instance: 40000;"),
    ],
)
def test_each_fault_of_the_truth(dataset, paths, make, cause):
    path = save(getattr(dataset, paths)[1], make(dataset.frames[1]))
    [problem] = dataset.problems()
    assert problem.file == str(path)
    assert cause in problem.message


def test_all_three_files_of_a_frame_are_checked(dataset):
    paths = [dataset.label_paths[0], dataset.instance_paths[0], dataset.pred_paths[0]]
    for path in paths:
        path.write_bytes(b"")
    assert [problem.file for problem in dataset.problems()] == list(map(str, paths))


def packed(dataset, method=zipfile.ZIP_STORED):
    path = dataset.root / "results.zip"
    with zipfile.ZipFile(path, "w", method) as archive:
        for file in dataset.pred_paths:
            archive.write(file, file.name)
    return path


def test_an_archive_that_is_cut_short_or_no_zip(dataset):
    archive = packed(dataset)
    archive.write_bytes(archive.read_bytes()[:-30])
    for path in (archive, shutil.make_archive(dataset.root / "results", "gztar", dataset.pred)):
        [problem] = dataset.problems(pred=path)
        assert "nor a readable zip archive" in problem.message


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_damaged_member_is_named(dataset, method):
    archive = packed(dataset.resave(save, ".npy"), method)
    archive.write_bytes(flipped(archive.read_bytes(), 300))
    [problem] = dataset.problems(pred=archive)
    assert problem.file == str(archive / dataset.pred_paths[0].name)
    assert "is damaged" in problem.message


def test_a_member_that_is_there_twice(dataset):
    with zipfile.ZipFile(packed(dataset), "a") as archive, pytest.warns(match="Duplicate"):
        archive.write(dataset.pred_paths[1], dataset.pred_paths[0].name)
    [problem] = dataset.problems(pred=archive.filename)
    assert "has 2 predictions" in problem.message


def test_members_that_cannot_be_unpacked(dataset):
    with zipfile.ZipFile(packed(dataset), "a") as archive:
        archive.infolist()[0].flag_bits |= 1
        archive.infolist()[1].compress_type = zipfile.ZIP_LZMA
        archive.comment = b"so that the listing is written again"
    encrypted, rare = dataset.problems(pred=archive.filename)
    assert "is encrypted" in encrypted.message and "rare method" in rare.message
