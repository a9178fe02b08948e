"""A decoded label image."""

from typing import NamedTuple

from cseval_fast._core import LabelMap

# An image's `form` says what its raw values mean.
NUMBERS = "numbers"
COLORS = "colors"  # R + 256 G + 65536 B, plus 2^24 × alpha if the image has alpha
PALETTE = "palette"  # the colour as above, plus 2^24 × the palette index

PNG_FORMS = {0: NUMBERS, 2: COLORS, 3: PALETTE, 6: COLORS}
"""The form of a PNG file's image, by the file's colour type."""

COPY_AGAIN = "write or copy it again"
"""The advice that ends a message about a damaged file."""

RAW_MASK = 0xFFFFFFFF
"""Raw values are unsigned 32-bit numbers, so a negative value is kept as 2^32 + value."""


def signed(raw: int) -> int:
    """Return the signed number that a raw value stands for."""
    return raw - (raw >> 31 << 32)


class Image(NamedTuple):
    """An image as runs of raw values, with what is needed to interpret them."""

    runs: LabelMap
    form: str
    """One of NUMBERS, COLORS and PALETTE."""
    bits: int = 8
    """The bits in each stored sample."""
    has_alpha: bool = False
    transparency: bytes = b""
    """The content of a PNG's tRNS chunk, which marks values as transparent."""
