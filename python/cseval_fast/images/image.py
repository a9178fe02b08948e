"""A decoded label image."""

from typing import NamedTuple

from cseval_fast._core import LabelMap

# What an image's raw values are.
NUMBERS = "numbers"
COLORS = "colors"  # R + 256 G + 65536 B, and 2^24 × alpha if there is one
PALETTE = "palette"  # the colour shown, and 2^24 × index

COPY_AGAIN = "write or copy it again"
"""The remedy for a damaged file."""

RAW_MASK = 0xFFFFFFFF
"""Among numbers, a negative value is kept as 2^32 + value."""


def signed(raw: int) -> int:
    return raw - (raw >> 31 << 32)


class Image(NamedTuple):
    runs: LabelMap
    form: str
    bits: int = 8
    """The bits in each stored sample."""
    has_alpha: bool = False
    transparency: bytes = b""
    """A PNG's tRNS chunk."""
