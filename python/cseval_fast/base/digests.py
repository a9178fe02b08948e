"""Digests of plain values."""

import hashlib
from collections.abc import Iterable


def digest_of(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
