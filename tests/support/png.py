"""A slow, plain PNG writer and reader, which share nothing with the package or with Pillow."""

import struct
import zlib
from itertools import cycle

import numpy as np

NONE, SUB, UP, AVERAGE, PAETH = FILTERS = range(5)
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
SIGNATURE = b"\x89PNG\r\n\x1a\n"

# The rows and columns of each pass of an interlaced image.
_ADAM7 = [
    np.s_[::8, ::8],
    np.s_[::8, 4::8],
    np.s_[4::8, ::4],
    np.s_[::4, 2::4],
    np.s_[2::4, ::2],
    np.s_[::2, 1::2],
    np.s_[1::2, :],
]


def join_chunks(chunks):
    """A file from (name, content) pairs, with the right checksums."""
    return SIGNATURE + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks
    )


def split_chunks(data):
    chunks, offset = [], len(SIGNATURE)
    while offset < len(data):
        size, name = struct.unpack_from(">I4s", data, offset)
        chunks.append((name, data[offset + 8 : offset + 8 + size]))
        offset += size + 12
    return chunks


def header(width, height, bits=8, color_type=GREY, interlaced=False):
    return b"IHDR", struct.pack(">IIBB2xB", width, height, bits, color_type, interlaced)


def with_stream(data, change):
    """The file with `change` applied to its zlib stream, and every chunk's checksum right."""
    chunks = split_chunks(data)
    stream = b"".join(body for name, body in chunks if name == b"IDAT")
    others = [chunk for chunk in chunks if chunk[0] != b"IDAT"]
    return join_chunks([*others[:-1], (b"IDAT", change(stream)), others[-1]])


def _passes(samples, interlaced):
    parts = [samples[part] for part in _ADAM7] if interlaced else [samples]
    return [part for part in parts if part.size]


def _predict(kind, left, above, corner):
    if kind != PAETH:
        return (0 * left, left, above, (left + above) // 2)[kind]
    guess = left + above - corner
    to_left, to_above, to_corner = (abs(guess - each) for each in (left, above, corner))
    is_left = (to_left <= to_above) & (to_left <= to_corner)
    return np.where(is_left, left, np.where(to_above <= to_corner, above, corner))


def _packed_rows(samples, bits):
    rows = samples.reshape(len(samples), -1).astype(int)
    digits = rows[..., None] >> np.arange(bits - 1, -1, -1) & 1
    return np.packbits(digits.reshape(len(rows), -1), axis=1).astype(int)


def encode_png(
    samples,
    color_type=GREY,
    bits=8,
    *,
    filters=(NONE,),
    palette=None,
    interlaced=False,
    chunk_size=1 << 20,
):
    """The rows take their `filters` in turn."""
    samples = np.asarray(samples)
    step = max(1, bits * CHANNELS[color_type] // 8)
    kinds = cycle(filters)
    scanlines = bytearray()
    for part in _passes(samples, interlaced):
        padded = np.pad(_packed_rows(part, bits), ((1, 0), (step, 0)))
        for above, row, kind in zip(padded, padded[1:], kinds, strict=False):
            residuals = row[step:] - _predict(kind, row[:-step], above[step:], above[:-step])
            scanlines += bytes([kind, *residuals % 256])
    stream = zlib.compress(scanlines)
    chunks = [header(samples.shape[1], samples.shape[0], bits, color_type, interlaced)]
    if palette is not None:
        chunks.append((b"PLTE", np.asarray(palette, np.uint8).tobytes()))
    chunks += [(b"IDAT", stream[at : at + chunk_size]) for at in range(0, len(stream), chunk_size)]
    return join_chunks([*chunks, (b"IEND", b"")])


def decode_png(data):
    """Samples of shape (height, width, channels), the colour type, the bits and the palette."""
    chunks = split_chunks(data)
    width, height, bits, color_type, interlaced = struct.unpack(">IIBB2xB", chunks[0][1])
    scanlines = iter(zlib.decompress(b"".join(body for name, body in chunks if name == b"IDAT")))
    step = max(1, bits * CHANNELS[color_type] // 8)
    samples = np.zeros((height, width, CHANNELS[color_type]), int)
    for part in _passes(samples, interlaced):
        row_bits = part[0].size * bits
        above = [0] * (step + (row_bits + 7) // 8)
        for pixels in part:
            kind, row = next(scanlines), [0] * step
            for x in range(len(above) - step):
                guess = int(_predict(kind, row[x], above[x + step], above[x]))
                row.append((next(scanlines) + guess) % 256)
            digits = np.unpackbits(np.array(row[step:], np.uint8))[:row_bits]
            pixels[:] = digits.reshape(*pixels.shape, bits) @ (1 << np.arange(bits - 1, -1, -1))
            above = row
    palette = np.frombuffer(dict(chunks).get(b"PLTE", b""), np.uint8).reshape(-1, 3)
    return samples, color_type, bits, palette


def raw_values(samples, palette=None):
    """What the package's runs should hold for these samples."""
    samples = np.atleast_3d(samples).astype(np.int64)
    if palette is not None:
        samples = np.dstack([np.asarray(palette)[samples[..., 0]], samples])
    elif samples.shape[2] == 2:
        samples = samples[..., [0, 0, 0, 1]]
    return samples @ 256 ** np.arange(samples.shape[2])


def pixels_of(runs):
    width, height = runs.size
    return np.frombuffer(runs.expand(), np.uint32).reshape(height, width)
