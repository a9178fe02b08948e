"""Keeping the memory of one image for the next."""

from functools import cache


@cache
def keep_freed_buffers() -> None:
    """Call this before work that allocates and frees images one after the other.

    glibc returns large blocks to the system when they are freed. Each image would then cause page
    faults again, which can take four times as long as decoding it. glibc stops doing that for
    blocks smaller than the largest that was ever freed, as after any large NumPy array. This block
    is never touched, so it costs almost nothing.
    """
    bytes(24 << 20)
