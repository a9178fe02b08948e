"""Which vector instructions the kernels use."""

from cseval_fast import _core


def vector_backend(name: str | None = None) -> str:
    """The active back end: "avx2", "sse2", "neon" or "scalar". A `name` switches to it first.

    The fastest one that the processor has is the default, and all give the same results.
    """
    if name is not None:
        _core.select_backend(name)
    return _core.backend()
