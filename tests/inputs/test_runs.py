"""Runs against Pillow's pixels, and overlap tables against NumPy."""

import io

import deflate
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cseval_fast import _core
from cseval_fast.images.decoding import decode_image
from cseval_fast.synthetic.files import ENCODINGS, write_frame
from support import png

COMMON_FORMS = [(png.GREY, 8), (png.GREY, 16), (png.PALETTE, 8), (png.RGB, 8), (png.RGBA, 8)]
COMMON_FORMS += [(png.PALETTE, 1), (png.PALETTE, 2), (png.PALETTE, 4)]
RARE_FORMS = [(png.GREY_ALPHA, 8)]
FILTER_CHOICES = [[kind] for kind in png.FILTERS] + [None]

# Mostly around the widths of vectors, where loops have their edges.
widths = st.sampled_from([1, 2, 3, 15, 16, 17, 31, 32, 33, 63, 65, 127, 129, 257]) | st.integers(
    1, 600
)
shapes = st.tuples(st.integers(1, 9), widths)
seeds = st.integers(0, 2**32 - 1)


def regions(rng, shape, values):
    """Rows of flat runs or of noise, which often continue the row above."""
    height, width = shape
    choices = np.zeros(shape, int)
    for y in range(height):
        changes = rng.random(width) < rng.choice([0, 0.02, 0.2, 1])
        choices[y] = rng.integers(len(values), size=width + 1)[np.cumsum(changes)]
        if y and rng.random() < 0.6:
            kept = rng.integers(width + 1)
            choices[y, :kept] = np.roll(choices[y - 1], rng.integers(-2, 3))[:kept]
    return values[choices]


def random_png(seed, shape, color_type, bits, filters, interlaced=False):
    """A file, and the raw values of its pixels as Pillow reads them."""
    rng = np.random.default_rng(seed)
    values = rng.integers(1 << bits, size=(6, png.CHANNELS[color_type]))
    # Neighbours that differ in one byte only, and the extremes.
    values[1] = values[0]
    values[1, -1] ^= 1
    values[2], values[3] = 0, (1 << bits) - 1
    samples = regions(rng, shape, values)
    palette = rng.integers(256, size=(1 << bits, 3)) if color_type == png.PALETTE else None
    data = png.encode_png(
        samples,
        color_type,
        bits,
        filters=filters or rng.integers(5, size=9),
        palette=palette,
        interlaced=interlaced,
        chunk_size=rng.choice([1, 50, 8192]),
    )
    return data, png.raw_values(np.asarray(Image.open(io.BytesIO(data))), palette)


def fast_path(data):
    return _core.decode_common_png(data, deflate.crc32, deflate.deflate_decompress)


@pytest.mark.parametrize("filters", FILTER_CHOICES, ids=str)
@pytest.mark.parametrize(("color_type", "bits"), COMMON_FORMS)
@given(seed=seeds, shape=shapes)
def test_common_forms_take_the_fast_path_on_every_back_end(color_type, bits, filters, seed, shape):
    data, pixels = random_png(seed, shape, color_type, bits, filters)
    default = _core.backend()
    try:
        for backend in _core.backends():
            _core.select_backend(backend)
            decoded = fast_path(data)
            assert decoded is not None, backend
            assert np.array_equal(png.pixels_of(decoded[0]), pixels), backend
    finally:
        _core.select_backend(default)


@pytest.mark.parametrize(("color_type", "bits"), COMMON_FORMS + RARE_FORMS)
@given(seed=seeds, shape=shapes, interlaced=st.booleans())
def test_every_form_with_or_without_interlacing(color_type, bits, seed, shape, interlaced):
    data, pixels = random_png(seed, shape, color_type, bits, None, interlaced)
    assert np.array_equal(png.pixels_of(decode_image(data, "a.png").runs), pixels)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_files_as_libraries_save_them_take_the_fast_path(tmp_path, encoding):
    for path in write_frame(tmp_path, 0, width=256, height=128, encoding=encoding):
        with open(path, "rb") as file:
            assert fast_path(file.read()) is not None, path


@given(seed=seeds, shape=shapes, from_files=st.booleans())
def test_the_table_counts_each_combination(backend, seed, shape, from_files):
    rng = np.random.default_rng(seed)
    images = [
        regions(rng, shape, rng.integers(np.iinfo(dtype).max + 1, size=7).astype(dtype))
        for dtype in (np.uint8, np.uint8, np.uint16)
    ]
    if from_files:
        filters = rng.integers(5, size=9)
        files = [png.encode_png(each, bits=8 * each.itemsize, filters=filters) for each in images]
        maps = [decode_image(data, "a.png").runs for data in files]
    else:
        maps = [_core.LabelMap(image) for image in images]
    for used in (1, 2, 3):
        columns = np.zeros((images[0].size, 3), int)
        columns[:, :used] = np.stack([image.ravel() for image in images[:used]], axis=1)
        rows = np.column_stack(np.unique(columns, axis=0, return_counts=True))
        assert sorted(_core.overlap(*maps[:used]).rows()) == list(map(tuple, rows.tolist()))
