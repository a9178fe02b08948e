"""Everything but ordinary PNG files, through Pillow and NumPy."""

import io
import struct
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from cseval_fast._core import MAX_PIXELS, LabelMap
from cseval_fast.images.image import COLORS, COPY_AGAIN, NUMBERS, PALETTE, Image

_SAVE_AS_PNG = "save the ids as an 8-bit PNG file"
_TOO_LARGE = f"is past the limit of {MAX_PIXELS:,} pixels"
_TIFF_BITS = 258
_PILLOW_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, struct.error)


class _WholeFile(io.BytesIO):
    """Training code often sets LOAD_TRUNCATED_IMAGES, and Pillow then fills short files with 0."""

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        if size and not data:
            raise OSError("it ends too soon")
        return data


def decode_other(data: bytes) -> Image:
    if data.startswith(b"\xff\xd8\xff"):
        raise ValueError(f"is a JPEG, whose lossy compression changes ids; {_SAVE_AS_PNG}")
    if not data.startswith(b"\x93NUMPY"):
        return decode_with_pillow(data)
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy's header parser raises many types
        raise ValueError(f"is damaged: {error}; {COPY_AGAIN}") from None
    return _from_array(array)


def decode_with_pillow(data: bytes, bits: int = 8) -> Image:
    """`bits` is the depth of a PNG file, which Pillow does not tell."""
    try:
        picture = PIL.Image.open(_WholeFile(data), formats=["PNG", "TIFF", "BMP", "WEBP"])
        bits = max(np.ravel(getattr(picture, "tag_v2", {}).get(_TIFF_BITS, bits)))
        objection = _objection(picture, data, bits)
        if not objection:
            array = np.asarray(picture)
    except PIL.Image.DecompressionBombError:
        objection = _TOO_LARGE
    except PIL.UnidentifiedImageError:
        objection = f"is not a whole PNG, TIFF, BMP, WebP or .npy file; {_SAVE_AS_PNG}"
    except _PILLOW_ERRORS as error:
        objection = f"is damaged: {error}; {COPY_AGAIN}"
    if objection:
        raise ValueError(objection)
    if picture.mode == "P":
        runs = LabelMap(array)
        runs.set_palette(bytes(picture.getpalette("RGB") or []))
        return Image(runs, PALETTE)
    if picture.mode == "LA":
        array = array[..., [0, 0, 0, 1]]
    if picture.mode == "1":
        return Image(LabelMap(array.astype(np.uint8)), NUMBERS, 1)
    image = _from_array(array)
    return image._replace(bits=int(bits)) if bits < 8 else image


def decode_deep_red(data: bytes, stream: bytes) -> Image:
    """The first channel of a PNG file with three of 16 bits. `stream` is its compressed data."""
    width, height, is_interlaced = struct.unpack_from(">II4xB", data, 16)
    # Pillow keeps one byte of each sample, so the two bytes are decoded in turn.
    high, low = (
        np.asarray(PIL.Image.frombytes("RGB", (width, height), stream, "zip", mode, is_interlaced))
        for mode in ("RGB;16B", "RGB;16L")
    )
    return _from_array(high[..., 0].astype(np.uint16) << 8 | low[..., 0])


def _objection(picture: PIL.Image.Image, data: bytes, bits: int) -> str | None:
    if picture.width * picture.height > MAX_PIXELS:
        return _TOO_LARGE
    if getattr(picture, "n_frames", 1) > 1:
        return "holds several images; save one to a file"
    if "jpeg" in str(picture.info.get("compression")) or _is_lossy_webp(data):
        return f"has lossy compression, which changes ids; {_SAVE_AS_PNG}"
    if picture.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "F") and picture.mode[0] != "I":
        return f"has {picture.mode} pixels, which are neither ids nor RGB colours; {_SAVE_AS_PNG}"
    if bits > 8 and len(picture.getbands()) > 1:
        remedy = 'for a truth with the class in the first, as SYNTHIA has, pass `dataset="synthia"`'
        return f"has several {bits}-bit channels; {_SAVE_AS_PNG}, or {remedy}"
    return None


def _is_lossy_webp(data: bytes) -> bool:
    offset = 12 if data.startswith(b"RIFF") else len(data)
    while offset + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, offset)
        if name in (b"VP8 ", b"ANMF"):
            return True
        offset += 8 + size + size % 2
    return False


def _from_array(array: NDArray[Any]) -> Image:
    if array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype.kind in "iu":
        channels = array.astype(np.uint8, copy=False)
        if channels is array or np.array_equal(channels, array):
            return _from_colors(channels)
    while array.ndim > 2 and 1 in (array.shape[0], array.shape[-1]):
        array = array[0] if array.shape[0] == 1 else array[..., 0]
    if array.ndim != 2:
        raise ValueError(f"has the shape {array.shape}; save one id a pixel, after the argmax")
    if (
        array.dtype.kind == "f"
        and (np.abs(array) < np.float64(2**31)).all()
        and (array % 1 == 0).all()
    ):
        array = array.astype(np.int32)
    if array.dtype.kind not in "biu":
        raise ValueError(f"holds {array.dtype} values that are not whole numbers; {_SAVE_AS_PNG}")
    native = array.astype(array.dtype.newbyteorder("="), copy=False)
    return Image(LabelMap(native), NUMBERS, 8 * array.itemsize)


def _from_colors(array: NDArray[np.uint8]) -> Image:
    height, width, channels = array.shape
    runs = LabelMap.from_colors(np.ascontiguousarray(array), width, height)
    return Image(runs, COLORS, has_alpha=channels == 4)
