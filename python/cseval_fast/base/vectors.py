"""Which vector instructions the kernels use."""

from cseval_fast import _core


def vector_backend(name: str | None = None) -> str:
    """Return the vector instructions in use: "avx512", "avx2", "sse2", "neon" or "scalar".

    The default is the fastest that the processor supports. All give the same results.

    Args:
        name: switch the whole process to this back end first.

    Raises:
        ValueError: if `name` is unknown or this processor does not support it.
    """
    if name is not None:
        _core.select_backend(name)
    return _core.backend()
