"""Digests of plain values."""

import hashlib
from collections.abc import Iterable


def digest_of(parts: Iterable[object]) -> str:
    """Return the SHA-256 of the parts' repr, which must be the same in every process."""
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
