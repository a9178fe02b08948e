"""Runs to the bytes of a PNG file."""

import struct
from collections.abc import Mapping

import deflate

from cseval_fast._core import LabelMap

GREY, DEEP_GREY, RGB = 1, 2, 3
"""The bytes in a pixel."""

_DEPTH_AND_TYPE = {GREY: (8, 0), DEEP_GREY: (16, 0), RGB: (8, 2)}


def chunk(name: bytes, data: bytes | bytearray) -> bytes:
    return (
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", deflate.crc32(name + data))
    )


def encode_png(runs: LabelMap, values: Mapping[int, int], pixel_bytes: int = GREY) -> bytes:
    """Each pixel becomes `values[pixel]`; for RGB that is R + 256 G + 65536 B."""
    header = struct.pack(">IIBBxxx", *runs.size, *_DEPTH_AND_TYPE[pixel_bytes])
    stream = deflate.zlib_compress(runs.scanlines(values, pixel_bytes), 3)
    chunks = chunk(b"IHDR", header), chunk(b"IDAT", stream), chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
