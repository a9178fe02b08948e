"""Encodes runs as a PNG file."""

import struct
from collections.abc import Iterable, Mapping
from functools import lru_cache

import deflate
from zlib_ng import zlib_ng

from cseval_fast._core import LabelMap

GREY, DEEP_GREY, RGB = 1, 2, 3
"""The pixel formats, each given as its bytes per pixel. DEEP_GREY is 16-bit grey."""

_DEPTH_AND_TYPE = {GREY: (8, 0), DEEP_GREY: (16, 0), RGB: (8, 2)}
_INDEXED = (8, 3)
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"
"""An empty deflate block that is marked as the last."""

_ADLER_MODULUS = 65521

_PIECE = 1 << 14
"""Zeros are left out of the scanlines in pieces of this size: eight rows of a Cityscapes frame."""
_ZEROS_PER_BLOCK = 16 * _PIECE


def chunk(name: bytes, data: bytes | bytearray) -> bytes:
    """Return a PNG chunk: its length, name, data and CRC."""
    return (
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", deflate.crc32(name + data))
    )


def _deflated(data: bytes | memoryview) -> bytes:
    """Compress `data` into deflate blocks that can be joined to any others.

    They refer to nothing before them, they end on a whole byte, and none is marked as the last.

    Scanlines of label images are mostly repeated bytes, so run-length coding is enough. libdeflate
    does not offer it, and zlib-ng does it three times as fast as zlib. A low `memLevel` shrinks the
    hash table that it must keep updating.
    """
    packer = zlib_ng.compressobj(1, wbits=-zlib_ng.MAX_WBITS, memLevel=5, strategy=zlib_ng.Z_RLE)
    return packer.compress(data) + packer.flush(zlib_ng.Z_SYNC_FLUSH)


@lru_cache
def _deflated_zeros(size: int) -> bytes:
    return _deflated(bytes(size)) if size else b""


def _compressed(scanlines: Iterable[tuple[int, memoryview]]) -> bytes:
    """Compress the parts that `sparse_scanlines` gives into a zlib stream.

    Most rows of a mask are empty, and even zeros take time to compress. So long stretches of zeros
    are put together from blocks that were compressed once. The header and the checksum are added
    here, because zlib-ng does not see those stretches.
    """
    blocks, checksum = [_ZLIB_HEADER], 1
    for zeros, data in scanlines:
        whole, rest = divmod(zeros, _ZEROS_PER_BLOCK)
        blocks += _deflated_zeros(_ZEROS_PER_BLOCK) * whole, _deflated_zeros(rest)
        # A zero leaves the checksum's lower half as it is, and adds that to the upper half.
        upper, lower = divmod(checksum, 1 << 16)
        checksum = (upper + zeros * lower) % _ADLER_MODULUS << 16 | lower
        if data:
            blocks.append(_deflated(data))
            checksum = deflate.adler32(data, checksum)
    return b"".join([*blocks, _LAST_BLOCK, struct.pack(">I", checksum)])


def encode_png(
    runs: LabelMap, values: Mapping[int, int], pixel_bytes: int = GREY, palette: bytes = b""
) -> bytes:
    """Return a PNG in which each pixel is `values[pixel]`. RGB values are R + 256 G + 65536 B.

    A `palette` holds R, G and B for each index, and makes a GREY image a palette image.
    """
    depth_and_type = _INDEXED if palette else _DEPTH_AND_TYPE[pixel_bytes]
    chunks = [
        chunk(b"IHDR", struct.pack(">IIBBxxx", *runs.size, *depth_and_type)),
        chunk(b"PLTE", palette) if palette else b"",
        chunk(b"IDAT", _compressed(runs.sparse_scanlines(values, pixel_bytes, _PIECE))),
        chunk(b"IEND", b""),
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
