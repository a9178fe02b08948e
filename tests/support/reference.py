"""The real cityscapesscripts, as the oracle."""

import copy
import warnings

import numpy as np
from cityscapesscripts.evaluation import evalPixelLevelSemanticLabeling as pixel_level
from cityscapesscripts.helpers.labels import labels as all_labels

LABELS = [label for label in all_labels if label.id >= 0]

# Look-up tables: index them with an image.
TRAIN_ID_OF = np.array([label.trainId for label in LABELS], np.uint8)
COLOR_OF = np.array([label.color for label in LABELS], np.uint8)
LABEL_ID_OF = np.array([label.id for label in LABELS if not label.ignoreInEval], np.uint8)


def reference_pixel(label_paths, pred_paths, **settings):
    """The pixel-level result. `settings` are fields of the reference's `args`."""
    args = copy.copy(pixel_level.args)
    vars(args).update({"quiet": True, "JSONOutput": False} | settings)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return pixel_level.evaluateImgLists(
            [str(path) for path in pred_paths], [str(path) for path in label_paths], args
        )
