"""Digests of the reference's code. They let us recognise it without holding any of it."""

import hashlib


def digest(content: bytes) -> str:
    return hashlib.blake2b(content.replace(b"\r\n", b"\n"), digest_size=8).hexdigest()
