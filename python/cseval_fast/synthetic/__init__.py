"""Generated street scenes whose files resemble Cityscapes', which may not be redistributed.

File sizes, run counts, PNG filters and scores are calibrated to real validation frames. A seed
gives the same pixels every time, for given versions of NumPy and Pillow.
"""

from .files import ENCODINGS, Encoding, FramePaths, frame_name, save_prediction, write_frame
from .polygons import SceneObject
from .prediction import DEFAULT_QUALITY, make_prediction
from .scene import Scene, make_scene

__all__ = [
    "DEFAULT_QUALITY",
    "ENCODINGS",
    "Encoding",
    "FramePaths",
    "Scene",
    "SceneObject",
    "frame_name",
    "make_prediction",
    "make_scene",
    "save_prediction",
    "write_frame",
]
