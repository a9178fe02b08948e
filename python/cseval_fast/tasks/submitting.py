"""What `cseval submit` is asked for and answers, and the writing of its archive."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from cseval_fast.base.destinations import NamedBytes, open_zip
from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import Progress, map_in_threads

Submitted = TypeVar("Submitted")

_BATCH = 64
_SERVER_BYTES = 100_000_000


class SubmissionRequest(NamedTuple):
    """What `cseval submit` was asked for."""

    pred: str
    out: StrPath
    images: str | None = None
    pred_ids: Any = None
    match: str | None = None
    resize: bool = False
    threads: int | None = None
    progress: Progress | None = None
    ignore_value: int | None = None
    nearest_color: bool = False


class SubmissionReceipt(NamedTuple):
    frames: list[str]
    size: int
    """The archive's size in bytes."""
    pred_ids: str | None = None
    """How the predictions were numbered, in words."""
    resized: int = 0
    notes: Sequence[str] = ()


def size_caution(size: int) -> list[str]:
    """Return a caution if an archive of `size` bytes is likely to be turned away, or else none."""
    if size <= _SERVER_BYTES:
        return []
    limit = f"the server is reported to take {_SERVER_BYTES / 1e6:.0f} MB at most"
    remedy = "noisy predictions and masks with low scores take the most room"
    return [f"the archive has {size / 1e6:,.1f} MB, but {limit}; {remedy}"]


def write_archive(
    request: SubmissionRequest,
    items: Sequence[Submitted],
    files_of: Callable[[Submitted], Iterable[NamedBytes]],
) -> int:
    """Write the files of each item, and return the archive's size in bytes."""
    with open_zip(request.out) as archive:
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            for files in map_in_threads(files_of, batch, request.threads):
                archive.add(files)
            if request.progress:
                request.progress(start + len(batch), len(items))
    return archive.size
