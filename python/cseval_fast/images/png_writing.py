"""Encodes runs as a PNG file."""

import struct
from collections.abc import Mapping
from functools import cache
from itertools import groupby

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

# Scanlines are searched for zeros in pieces of about eight rows of a Cityscapes frame.
_BLANK_PIECE = bytes(1 << 14)
_PIECES_PER_BLOCK = 16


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


@cache
def _deflated_zeros(pieces: int) -> bytes:
    return _deflated(_BLANK_PIECE * pieces)


def _compressed(scanlines: bytearray) -> bytes:
    """Compress the scanlines into a zlib stream.

    Most rows of a mask are empty, and even zeros take time to compress. So long
    stretches of zeros are put together from blocks that were compressed once. The header and the
    checksum are added here, because zlib-ng does not see those stretches.
    """
    size, view = len(_BLANK_PIECE), memoryview(scanlines)
    is_blank = (scanlines.startswith(_BLANK_PIECE, at) for at in range(0, len(scanlines), size))
    parts, start = [_ZLIB_HEADER], 0
    for blank, stretch in groupby(is_blank):
        pieces = len(list(stretch))
        if blank:
            whole, rest = divmod(pieces, _PIECES_PER_BLOCK)
            parts.append(_deflated_zeros(_PIECES_PER_BLOCK) * whole)
            parts.append(_deflated_zeros(rest) if rest else b"")
        else:
            parts.append(_deflated(view[start : start + pieces * size]))
        start += pieces * size
    return b"".join([*parts, _LAST_BLOCK, struct.pack(">I", deflate.adler32(scanlines))])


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
        chunk(b"IDAT", _compressed(runs.scanlines(values, pixel_bytes))),
        chunk(b"IEND", b""),
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
