"""A batch counts plain files as they are counted one by one, and leaves all others alone."""

import os
import threading
import zipfile

import deflate
import numpy as np
import pytest

from cseval_fast import _core
from cseval_fast.base.files import File
from cseval_fast.base.sources import open_folder
from cseval_fast.images.batches import NO_LAYERS, count_plain
from cseval_fast.images.decoding import read_image
from cseval_fast.images.image import PNG_FORMS
from support.datasets import save
from support.reference import COLOR_OF


def files_of(dataset, index):
    paths = dataset.label_paths, dataset.pred_paths, dataset.instance_paths
    return tuple(File(str(each[index])) for each in paths)


def one_by_one(files):
    return _core.overlap(*(read_image(file).runs for file in files))


NOT_OPAQUE = {
    "transparent": lambda path, ids: save(path, ids, transparency=7),
    "alpha": lambda path, ids: save(path, np.dstack([ids] * 4)),
}
PLAIN = NOT_OPAQUE | {
    "grey": save,
    "16 bits": lambda path, ids: save(path, ids.astype(np.uint16)),
    "colours": lambda path, ids: save(path, COLOR_OF[ids]),
    "palette": lambda path, ids: save(path, ids, COLOR_OF),
    "packed palette": lambda path, ids: save(path, ids % 16, COLOR_OF[:16], bits=4),
}


@pytest.mark.parametrize("write", PLAIN.values(), ids=PLAIN)
def test_plain_files(dataset, write, backend):
    frames = [files_of(dataset.resave(write), index) for index in range(3)]
    for files, (table, size, _, pred_type) in zip(frames, count_plain(frames), strict=True):
        assert (table, size) == (one_by_one(files), (128, 64))
        assert PNG_FORMS[pred_type] == read_image(files[1]).form


@pytest.mark.parametrize("name", PLAIN)
def test_a_mask_must_be_opaque(dataset, name):
    labels, mask, _ = files_of(dataset.resave(PLAIN[name]), 0)
    (counts,) = count_plain([(read_image(labels).runs, mask, None)], are_masks=True)
    assert (counts is None) == (name in NOT_OPAQUE)


def with_bad_stream(path, _):
    """The chunk's checksum is right, so only inflating finds the damage."""
    data = bytearray(path.read_bytes())
    start = data.index(b"IDAT")
    data[start + 6] |= 6  # This block type does not exist.
    data[-16:-12] = deflate.crc32(data[start:-16]).to_bytes(4, "big")
    path.write_bytes(data)


NOT_PLAIN = {
    "missing": lambda path, _: path.unlink(),
    "a folder": lambda path, _: path.unlink() or path.mkdir(),
    "empty": lambda path, _: path.write_bytes(b""),
    "cut short": lambda path, _: path.write_bytes(path.read_bytes()[:-20]),
    "bad stream": with_bad_stream,
    "narrower": lambda path, ids: save(path, ids[:, :100]),
    "lower": lambda path, ids: save(path, ids[:50]),
    "1 bit": lambda path, ids: save(path, ids > 20),
    "TIFF": lambda path, ids: save(path, ids, format="TIFF"),
    "large": lambda path, _: path.write_bytes(
        path.read_bytes() + bytes(_core.MAX_PLAIN_FILE_BYTES)
    ),
}


@pytest.mark.parametrize("change", NOT_PLAIN)
def test_another_file_does_not_disturb_its_neighbours(dataset, change):
    NOT_PLAIN[change](dataset.pred_paths[1], dataset.frames[1].pred)
    frames = [files_of(dataset, index) for index in range(3)]
    first, second, third = count_plain(frames)
    assert (first[0], second, third[0]) == (one_by_one(frames[0]), None, one_by_one(frames[2]))


def test_instances_need_16_bits_and_a_truth_needs_a_prediction(dataset):
    labels, pred, _ = files_of(dataset, 0)
    assert count_plain([(labels, pred, labels), (labels, None, None), NO_LAYERS]) == [None] * 3


def test_runs_and_members_of_an_archive(dataset, tmp_path):
    labels, pred, instances = files_of(dataset, 0)
    with zipfile.ZipFile(tmp_path / "pred.zip", "w") as archive:
        archive.write(pred.path, "pred.png")
        archive.writestr("large.png", pred.read() + bytes(_core.MAX_PLAIN_FILE_BYTES))
    members = open_folder(str(tmp_path / "pred.zip")).scan()[1]
    small, large = count_plain((read_image(labels).runs, each, instances) for each in members)
    assert (small[0], large) == (one_by_one((labels, pred, instances)), None)


def test_ctrl_c_is_not_taken_for_a_damaged_file(dataset):
    def interrupt(*_):
        raise KeyboardInterrupt

    frame = tuple(file.path for file in files_of(dataset, 0))
    with pytest.raises(KeyboardInterrupt):
        _core.count_plain_pngs([frame], deflate.crc32, interrupt, False)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_only_once(dataset, tmp_path):
    half = save(tmp_path / "half.png", dataset.frames[0].pred[::2, ::2])
    os.mkfifo(pipe := tmp_path / "pipe.png")
    threading.Thread(target=pipe.write_bytes, args=[half.read_bytes()], daemon=True).start()
    assert count_plain([(files_of(dataset, 0)[0], File(str(pipe)), None)]) == [None]
    options = {"gt": dataset.label_paths[:1], "resize": True, "pred_ids": "label"}
    piped, saved = (dataset.score(pred=[path], **options) for path in (pipe, half))
    assert piped.confusion_matrix == saved.confusion_matrix


@pytest.mark.parametrize("name", ["a\0.png", "\ud800.png"])
def test_an_impossible_name_is_left_to_the_caller(dataset, name):
    assert count_plain([(files_of(dataset, 0)[0], File(name), None)]) == [None]
