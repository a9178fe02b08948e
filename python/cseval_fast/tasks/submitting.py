"""Writing the archive."""

import zipfile
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from cseval_fast.base.files import StrPath
from cseval_fast.base.output import replacing
from cseval_fast.base.parallel import Progress, map_in_threads

Submitted = TypeVar("Submitted")
ArchiveEntry = tuple[str, bytes]

_BATCH = 64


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


class SubmissionReceipt(NamedTuple):
    frames: list[str]
    pred_ids: str | None = None
    """How the predictions were numbered, in words."""
    resized: int = 0
    notes: Sequence[str] = ()


def write_archive(
    request: SubmissionRequest,
    items: Sequence[Submitted],
    entries_of: Callable[[Submitted], Iterable[ArchiveEntry]],
) -> None:
    with replacing(request.out) as file, zipfile.ZipFile(file, "w") as archive:
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            for entries in map_in_threads(entries_of, batch, request.threads):
                for name, data in entries:
                    entry = zipfile.ZipInfo(name)  # undated, so equal input gives an equal archive
                    entry.external_attr = 0o644 << 16
                    method = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
                    archive.writestr(entry, data, method)
            if request.progress:
                request.progress(start + len(batch), len(items))
