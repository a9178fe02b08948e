"""Encodes runs as a PNG file."""

import struct
import zlib
from collections.abc import Mapping

import deflate

from cseval_fast._core import LabelMap

GREY, DEEP_GREY, RGB = 1, 2, 3
"""The pixel formats, each given as its bytes per pixel. DEEP_GREY is 16-bit grey."""

_DEPTH_AND_TYPE = {GREY: (8, 0), DEEP_GREY: (16, 0), RGB: (8, 2)}
_ZLIB_HEADER = b"\x78\x01"


def chunk(name: bytes, data: bytes | bytearray) -> bytes:
    """Return a PNG chunk: its length, name, data and CRC."""
    return (
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", deflate.crc32(name + data))
    )


def _compressed(scanlines: bytearray) -> bytes:
    """Compress the scanlines into a zlib stream.

    Filtered label images are mostly zeros, so run-length coding is enough. Searching for other
    matches takes over twice as long. A low `memLevel` shrinks the hash table that zlib must keep
    updating. The header and checksum are added here because libdeflate's Adler-32 is faster.
    """
    packer = zlib.compressobj(1, wbits=-zlib.MAX_WBITS, memLevel=6, strategy=zlib.Z_RLE)
    checksum = struct.pack(">I", deflate.adler32(scanlines))
    return b"".join([_ZLIB_HEADER, packer.compress(scanlines), packer.flush(), checksum])


def encode_png(runs: LabelMap, values: Mapping[int, int], pixel_bytes: int = GREY) -> bytes:
    """Return a PNG in which each pixel is `values[pixel]`. RGB values are R + 256 G + 65536 B."""
    header = struct.pack(">IIBBxxx", *runs.size, *_DEPTH_AND_TYPE[pixel_bytes])
    stream = _compressed(runs.scanlines(values, pixel_bytes))
    chunks = chunk(b"IHDR", header), chunk(b"IDAT", stream), chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
