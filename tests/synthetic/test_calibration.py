"""Generated frames must stay as hard as real ones, or the benchmarks mean nothing."""

import os
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cseval_fast.synthetic.files import ENCODINGS, frame_name, save_prediction, write_frame
from cseval_fast.synthetic.prediction import make_prediction
from cseval_fast.synthetic.scene import make_scene

NONE, SUB, UP, AVERAGE, PAETH = range(5)
EVALUATED = [7, 8, 11, 12, 13, 17, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 31, 32, 33]
AVERAGE_SIZES = {24: 3462, 25: 3930, 26: 12794, 27: 27855, 28: 35732, 31: 67584, 32: 6299, 33: 4672}


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    root = tmp_path_factory.mktemp("frames")
    return [write_frame(root, index) for index in range(20)]


@pytest.fixture(scope="module")
def images(frames):
    return [[read(path) for path in frame] for frame in frames]


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def count_runs(array):
    return len(array) + np.count_nonzero(array[:, 1:] != array[:, :-1])


def idat_chunks(path):
    data = Path(path).read_bytes()
    position = 8
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IDAT":
            yield data[position + 8 : position + 8 + length]
        position += length + 12


def filter_shares(path):
    with Image.open(path) as image:
        height = image.height
    scanlines = np.frombuffer(zlib.decompress(b"".join(idat_chunks(path))), np.uint8)
    return np.bincount(scanlines.reshape(height, -1)[:, 0], minlength=5) / height


def test_truth_file_sizes(frames):
    assert 18_000 < np.mean([os.path.getsize(frame.labels) for frame in frames]) < 21_500
    assert 23_000 < np.mean([os.path.getsize(frame.instances) for frame in frames]) < 27_000


def test_run_counts(images):
    runs = np.array([[count_runs(array) for array in frame] for frame in images])
    assert runs.mean(axis=0) == pytest.approx([16_300, 16_900, 16_000], rel=0.1)
    assert runs.min() > 7_000
    assert runs.max() < 27_000


def test_filter_shares(frames):
    labels, instances, pred = np.mean(
        [[filter_shares(path) for path in frame] for frame in frames], axis=0
    )
    assert labels == pytest.approx([0, 0.02, 0.44, 0, 0.54], abs=0.05)
    assert instances[UP] + instances[PAETH] > 0.9
    assert pred[UP] + pred[PAETH] > 0.85


def test_instance_counts(images):
    counts = [len(np.unique(instances[instances >= 1000])) for _, instances, _ in images]
    assert np.mean(counts) == pytest.approx(23, abs=4)
    assert min(counts) >= 2
    assert max(counts) <= 50


def test_instances_include_every_class_and_groups(images):
    values = np.unique(np.concatenate([ids[ids >= 24] for _, ids, _ in images]))
    assert set(values // 1000) >= set(AVERAGE_SIZES)
    assert values.min() < 1000


def test_scores(images):
    confusion = np.zeros(34 * 34)
    recalls = {label_id: [] for label_id in range(24, 34)}
    for labels, instances, pred in images:
        confusion += np.bincount((labels.astype(np.uint16) * 34 + pred).ravel(), minlength=34 * 34)
        inside = instances >= 1000
        sizes = np.bincount(instances[inside])
        hits = np.bincount(instances[inside], labels[inside] == pred[inside])
        for value in np.flatnonzero(sizes):
            recalls[value // 1000].append(hits[value] / sizes[value])
    confusion = confusion.reshape(34, 34)
    assert np.flatnonzero(confusion.sum(axis=0)).tolist() == EVALUATED
    assert confusion[EVALUATED].sum(axis=1).all()

    tp = confusion.diagonal()
    fp = confusion[EVALUATED].sum(axis=0) - tp
    iou = tp[EVALUATED] / (confusion.sum(axis=1) + fp)[EVALUATED]
    instance_iou = [
        size * sum(recalls[label_id]) / (size * len(recalls[label_id]) + fp[label_id])
        for label_id, size in AVERAGE_SIZES.items()
    ]
    # Twenty frames hold few trucks, buses and trains, so these means scatter.
    assert np.mean(iou) == pytest.approx(0.68, abs=0.05)
    assert np.mean(instance_iou) == pytest.approx(0.46, abs=0.08)


def test_predicted_borders_rarely_coincide_with_the_truth(images):
    for labels, _, pred in images:
        borders = pred[:, 1:] != pred[:, :-1]
        assert (labels[:, 1:] != labels[:, :-1])[borders].mean() < 0.25


@pytest.mark.parametrize(("width", "height"), [(64, 32), (333, 77), (3840, 2160)])
def test_any_size(width, height):
    scene = make_scene(3, width=width, height=height)
    pred = make_prediction(scene, 3)
    assert scene.labels.shape == scene.instances.shape == pred.shape == (height, width)
    assert (scene.labels.dtype, scene.instances.dtype, pred.dtype) == ("u1", "u2", "u1")
    assert np.isin(pred, EVALUATED).all()


def test_quality_orders_accuracy():
    scene = make_scene(0, width=1024, height=512)
    evaluated = np.isin(scene.labels, EVALUATED)

    def accuracy(quality):
        # Several predictions, since one large confusion can decide a single one.
        preds = np.array([make_prediction(scene, seed, quality=quality) for seed in range(8)])
        return (preds == scene.labels)[:, evaluated].mean()

    assert accuracy(0) < accuracy(0.5) < accuracy(1) == 1


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_keep_the_pixels(images, tmp_path, encoding):
    pred = images[0][2]
    path = tmp_path / "pred.png"
    save_prediction(path, pred, encoding)
    assert np.array_equal(read(path), pred)
    bit_depth, colour_type = path.read_bytes()[24:26]
    assert (bit_depth, colour_type) == (8, 3 if encoding == "palette" else 0)
    if encoding != "pillow":
        assert filter_shares(path)[NONE if encoding == "palette" else SUB] == 1


def test_opencv_encoding_matches_opencv(images, tmp_path):
    cv2 = pytest.importorskip("cv2")
    ours, theirs = tmp_path / "ours.png", tmp_path / "theirs.png"
    save_prediction(ours, images[0][2], "opencv")
    cv2.imwrite(str(theirs), images[0][2])
    # Sizes, not bytes: the two may be linked to different zlib builds.
    assert ours.stat().st_size == pytest.approx(theirs.stat().st_size, rel=0.02)
    assert len(next(idat_chunks(ours))) == len(next(idat_chunks(theirs))) == 8192
    assert np.array_equal(filter_shares(ours), filter_shares(theirs))


def test_frame_names_are_unique():
    assert frame_name(0) == "frankfurt_000000_000294"
    assert len({frame_name(index) for index in range(10_000)}) == 10_000


def test_files_depend_on_the_seed_and_not_on_threads(tmp_path):
    def contents(folder, index, seed=0):
        paths = write_frame(tmp_path / folder, index, seed=seed, width=256, height=128)
        return [Path(path).read_bytes() for path in paths]

    with ThreadPoolExecutor(2) as pool:
        threaded = list(pool.map(contents, ["threaded"] * 6, range(6)))
    assert threaded == [contents("serial", index) for index in range(6)]
    assert contents("reseeded", 0, seed=1) not in threaded
