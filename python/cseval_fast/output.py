"""Writing files so that a reader sees the old content or the new, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


def _draft_beside(path: str) -> str:
    folder = os.path.dirname(path) or os.curdir
    os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, f".{os.urandom(8).hex()}.part")


@contextmanager
def _reported_as(path: str | os.PathLike[str], draft: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename in (None, draft):
            error.filename = os.fspath(path)
        raise


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once the block has ended without an error."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    draft = _draft_beside(target)
    try:
        with _reported_as(path, draft):
            with open(draft, "xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(target).st_mode)
            os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def json_text(data: object) -> str:
    """In the reference's form: sorted keys, four spaces, and a bare NaN."""
    import json

    return json.dumps(data, sort_keys=True, indent=4)


def write_json(path: str | os.PathLike[str], data: object) -> None:
    write_text(path, json_text(data))


class Drafts:
    """Many files that take their places together, once the block has ended without an error.

    Unlike `replacing`, it does not wait for the disk, which would take longer than making the
    files; and it replaces a link, not the file that the link points to.
    """

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}

    def __enter__(self) -> "Drafts":
        return self

    def write(self, path: str, data: bytes) -> None:
        """Safe to call from several threads."""
        draft = _draft_beside(path)
        self._targets[draft] = path
        with _reported_as(path, draft), open(draft, "xb") as file:
            file.write(data)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                for draft, path in list(self._targets.items()):
                    with _reported_as(path, draft):
                        os.replace(draft, path)
                    del self._targets[draft]
        finally:
            for draft in self._targets:
                with suppress(OSError):
                    os.unlink(draft)
