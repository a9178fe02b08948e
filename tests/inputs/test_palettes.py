"""Palettes as training frameworks and PNG optimisers write them."""

import numpy as np
import pytest
from PIL import Image

from support import png
from support.datasets import frame_of, save, write_dataset
from support.equality import assert_same
from support.reference import COLOR_OF, LABEL_ID_OF, TRAIN_ID_OF

TRAIN_COLORS = COLOR_OF[LABEL_ID_OF]
GREYS = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 3)
# PASCAL VOC's colours, which HRNet uses: an index's bits, dealt to the channels from the top.
VOC_COLORS = np.array(
    [
        [
            sum((index >> 3 * bit + channel & 1) << 7 - bit for bit in range(3))
            for channel in range(3)
        ]
        for index in range(256)
    ],
    np.uint8,
)
PALETTES = {
    "mmsegmentation 0.30": np.vstack([COLOR_OF, COLOR_OF[26]]),
    "mmsegmentation 1.x": GREYS,
    "HRNet": VOC_COLORS,
    "train colours alone": TRAIN_COLORS,
    "train colours, then black": np.pad(TRAIN_COLORS, ((0, 237), (0, 0))),
    "train colours as BGR": TRAIN_COLORS[:, ::-1],
    "train colours with another sky": np.where(np.arange(19)[:, None] == 10, 99, TRAIN_COLORS),
    "brightened greys": GREYS[:34] * 7,
    "all black": np.zeros((256, 3)),
}


def optimise(path, colors, order=np.argsort):
    """Keep only the colours in use, ordered by how common they are, in the fewest bits."""
    used, indices, counts = np.unique(
        colors.reshape(-1, 3), axis=0, return_inverse=True, return_counts=True
    )
    ranking = order(counts)
    samples = np.argsort(ranking)[indices].reshape(colors.shape[:2])
    bits = next(bits for bits in (1, 2, 4, 8) if len(used) <= 1 << bits)
    path.write_bytes(png.encode_png(samples, png.PALETTE, bits, palette=used[ranking]))


@pytest.mark.parametrize("palette", PALETTES)
@pytest.mark.parametrize("scheme", ["label", "train"])
@pytest.mark.parametrize("is_told", [False, True])
def test_the_indices_are_the_ids(dataset, expected, palette, scheme, is_told):
    table = TRAIN_ID_OF if scheme == "train" else np.arange(34, dtype=np.uint8)
    dataset.resave(lambda path, ids: save(path, table[ids], PALETTES[palette]))
    result = dataset.score(pred_ids=scheme if is_told else None)
    assert result.pred_ids == scheme
    assert_same(result.to_dict(), expected)


@pytest.mark.parametrize(
    ("shown", "scheme"),
    [(COLOR_OF, "color"), (GREYS, "label"), (GREYS[TRAIN_ID_OF], "train")],
    ids=["colours", "grey label ids", "grey train ids"],
)
@pytest.mark.parametrize(
    "order", [np.argsort, lambda counts: np.argsort(-counts)], ids=["up", "down"]
)
def test_after_an_optimiser_the_colours_are_the_ids(dataset, expected, shown, scheme, order):
    dataset.resave(lambda path, ids: optimise(path, shown[ids], order))
    result = dataset.score()
    assert result.pred_ids == scheme
    assert_same(result.to_dict(), expected)


@pytest.mark.parametrize("classes", [[26], [7, 26], [7, 11, 23, 26], list(LABEL_ID_OF)], ids=len)
@pytest.mark.parametrize("shown", [COLOR_OF, GREYS], ids=["colours", "greys"])
@pytest.mark.parametrize("pred_ids", [None, "label"])
def test_one_optimised_file_of_each_bit_depth(tmp_path, classes, shown, pred_ids):
    ids = np.repeat(classes, np.arange(len(classes), 0, -1))
    dataset = write_dataset(tmp_path, [frame_of(ids, ids)])
    dataset.resave(lambda path, ids: optimise(path, shown[ids]))
    assert dataset.score(pred_ids=pred_ids).pixel_accuracy == 1


def test_colours_that_pillow_quantised(dataset, expected):
    dataset.resave(lambda path, ids: Image.fromarray(COLOR_OF[ids]).quantize().save(path))
    assert_same(dataset.score().to_dict(), expected)


def test_optimised_files_in_foreign_colours_have_lost_their_ids(dataset):
    problems = dataset.resave(lambda path, ids: optimise(path, VOC_COLORS[ids])).problems()
    assert [problem.frame for problem in problems] == dataset.names
    assert "colours that belong to no label" in problems[0].message


def test_each_file_may_have_colours_of_its_own(dataset, expected):
    rng = np.random.default_rng(0)
    dataset.resave(lambda path, ids: save(path, ids, rng.integers(256, size=(256, 3))))
    assert_same(dataset.score().to_dict(), expected)


@pytest.mark.parametrize(
    ("palette", "truth", "scheme"),
    [(COLOR_OF, [7, 8, 11], "label"), (TRAIN_COLORS, [20, 21, 24], "train")],
)
def test_colours_settle_what_the_indices_leave_open(tmp_path, palette, truth, scheme):
    dataset = write_dataset(tmp_path, [frame_of(truth, [7, 8, 11])])
    result = dataset.resave(lambda path, ids: save(path, ids, palette)).score()
    assert (result.pred_ids, result.pixel_accuracy) == (scheme, 1)


def test_a_palette_keeps_labels_apart_that_share_a_colour(tmp_path):
    dataset = write_dataset(tmp_path, [frame_of([17, 17, 26], [17, 18, 26])])
    result = dataset.resave(lambda path, ids: save(path, ids, COLOR_OF)).score()
    assert result.per_class["pole"].iou == 0.5
