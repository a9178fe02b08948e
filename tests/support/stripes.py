"""Label images of a few stripes, whose scores can be worked out by hand."""

import numpy as np

from support.datasets import save

LABEL_IDS = [7, 8, 11, 12, 13, 17, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 31, 32, 33]
"""Those of Cityscapes' evaluated classes, in the order of their train ids."""

TRAIN_IDS = list(range(19))

SIDEWALK_AS_ROAD = [0, 0, *TRAIN_IDS[2:]]
"""A prediction in train ids. Road gets an IoU of one half, sidewalk 0, and all others 1."""

SIDEWALK_AS_ROAD_SCORE = 17.5 / 19


def stripes(values, dtype=np.uint8):
    """One stripe of 8 by 8 pixels for each value."""
    return np.repeat(np.array(values, dtype)[None], 8, 0).repeat(8, 1)


def write_stripes(root, files):
    """`files` has the stripes' values for each path below `root`."""
    for path, values in files.items():
        save(root / path, stripes(values))
