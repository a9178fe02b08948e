"""Checking whether an existing file already has the content that would be written."""

import json

from cseval_fast._core import overlap
from cseval_fast.base.files import File
from cseval_fast.images.decoding import decode_image
from cseval_fast.images.image import COLORS, PALETTE, Image

_ERRORS = (ValueError, RecursionError)  # InputError is a ValueError too.


def has_same_content(file: File, data: bytes) -> bool:
    """Compare `file` with `data`: images by their pixels, and JSON by its values."""
    try:
        old = file.read()
        if old == data:
            return True
        if file.name.endswith(".json"):
            return bool(json.loads(old) == json.loads(data))
        return _has_same_pixels(decode_image(old, file.path), decode_image(data, file.path))
    except _ERRORS:
        return False


def _has_same_pixels(old: Image, new: Image) -> bool:
    if old.runs.size != new.runs.size or (old.form == COLORS) != (new.form == COLORS):
        return False
    # Training code reads a palette image's indices, not its colours, so compare those. The index is
    # stored above the 24 bits of the colour.
    shift = 24 if old.form == PALETTE else 0
    return all(
        old_value >> shift & 0xFFFFFF == new_value
        for old_value, new_value, _, _ in overlap(old.runs, new.runs).rows()
    )
