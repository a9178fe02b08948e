"""Writing frames in the Cityscapes folder layout, with the PNG encodings found in practice."""

import os
import struct
import zlib
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cseval_fast.images.png_writing import chunk

from .prediction import make_prediction
from .scene import make_scene

Encoding = Literal["pillow", "opencv", "palette"]
ENCODINGS: tuple[Encoding, ...] = get_args(Encoding)

_CITIES = ("frankfurt", "lindau", "munster")
_FRAMES_PER_SEQUENCE = 1000
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_SUB_FILTER = 1
_OPENCV_CHUNK_SIZE = 8192
# With a shorter palette, Pillow would use fewer than 8 bits a pixel. The colours are arbitrary.
_PALETTE = bytes(index * step % 256 for index in range(256) for step in (67, 149, 211))


class FramePaths(NamedTuple):
    """The paths of the three images that `write_frame` writes."""

    labels: str
    instances: str
    prediction: str


def frame_name(index: int) -> str:
    """Return a name such as "frankfurt_000000_000294", different for every index."""
    if index < 0:
        raise ValueError(f"index must not be negative, got {index}")
    position, city = divmod(index, len(_CITIES))
    sequence, frame = divmod(position, _FRAMES_PER_SEQUENCE)
    return f"{_CITIES[city]}_{sequence:06d}_{294 + 30 * frame:06d}"


def write_frame(
    root: str | os.PathLike[str],
    index: int,
    *,
    seed: int = 0,
    width: int = 2048,
    height: int = 1024,
    encoding: Encoding = "pillow",
    split: str = "val",
) -> FramePaths:
    """Write one frame's truth under `root`/gtFine and its prediction under `root`/results.

    The pixels depend only on the index, seed and size. Threads and processes may write different
    frames under one root at the same time.
    """
    _check_encoding(encoding)
    name = frame_name(index)
    gt_folder = Path(root, "gtFine", split, name.partition("_")[0])
    pred_folder = Path(root, "results")
    paths = FramePaths(
        labels=str(gt_folder / f"{name}_gtFine_labelIds.png"),
        instances=str(gt_folder / f"{name}_gtFine_instanceIds.png"),
        prediction=str(pred_folder / f"{name}_leftImg8bit.png"),
    )
    frame_seed = (seed << 32) + index
    scene = make_scene(frame_seed, width=width, height=height)
    gt_folder.mkdir(parents=True, exist_ok=True)
    pred_folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene.labels).save(paths.labels)
    Image.fromarray(scene.instances).save(paths.instances)
    save_prediction(paths.prediction, make_prediction(scene, frame_seed), encoding)
    return paths


def save_prediction(
    path: str | os.PathLike[str], array: NDArray[np.uint8], encoding: Encoding = "pillow"
) -> None:
    """Save label ids as an 8-bit PNG.

    "pillow" is grey with a filter chosen per row, "opencv" is grey with every row Sub, and
    "palette" is indexed with no row filtered.
    """
    _check_encoding(encoding)
    if array.dtype != np.uint8 or array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"array must be a 2-D uint8 image, got {array.dtype} of shape {array.shape}"
        )
    if encoding == "opencv":
        Path(path).write_bytes(_encode_like_opencv(array))
        return
    image = Image.fromarray(array)
    if encoding == "palette":
        image.putpalette(_PALETTE)
    image.save(path, format="PNG")


def _check_encoding(encoding: str) -> None:
    if encoding not in ENCODINGS:
        raise ValueError(f"encoding must be one of {', '.join(ENCODINGS)}, got {encoding!r}")


def _encode_like_opencv(array: NDArray[np.uint8]) -> bytes:
    """Encode a PNG with OpenCV's defaults: the Sub filter and fast run-length compression."""
    height, width = array.shape
    scanlines = np.full((height, 1 + width), _SUB_FILTER, dtype=np.uint8)
    scanlines[:, 1:] = array
    scanlines[:, 2:] -= array[:, :-1]
    compressor = zlib.compressobj(level=1, strategy=zlib.Z_RLE)
    stream = compressor.compress(scanlines.tobytes()) + compressor.flush()
    chunks = [chunk(b"IHDR", struct.pack(">IIB4x", width, height, 8))]
    for start in range(0, len(stream), _OPENCV_CHUNK_SIZE):
        chunks.append(chunk(b"IDAT", stream[start : start + _OPENCV_CHUNK_SIZE]))
    return b"".join([_PNG_SIGNATURE, *chunks, chunk(b"IEND", b"")])
