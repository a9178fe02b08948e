"""Every valid form of PNG gives the right values, or says why it is no label image."""

import numpy as np

from cseval_fast.base.files import File
from cseval_fast.images.decoding import read_ids
from support import png
from support.datasets import problems_of


def test_pngsuite(shared_data):
    paths = sorted(shared_data.glob("pngsuite/*.png"))
    assert len(paths) == 161
    for path in paths:
        samples, color_type, bits, palette = png.decode_png(path.read_bytes())
        reason = None
        if color_type == png.GREY and bits < 8:
            reason = f"is {bits}-bit grey"
        elif color_type != png.GREY and bits == 16:
            reason = "has several 16-bit channels"
        if reason:
            [problem] = problems_of(read_ids, File(str(path)))
            assert problem.message.startswith(reason), path.name
        else:
            expected = png.raw_values(samples, palette if color_type == png.PALETTE else None)
            assert np.array_equal(png.pixels_of(read_ids(File(str(path))).runs), expected), (
                path.name
            )
