"""Writing files so that a reader sees the old content or the new, never a part."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO

from cseval_fast.base.errors import refusal

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


def descriptor_of(path: str | os.PathLike[str]) -> int | None:
    """Return the open file descriptor that `path` stands for, or None for an ordinary path.

    Examples of such paths are "-", /dev/stdout and /dev/fd/3.
    """
    if path == "-":
        return _STANDARD_OUTPUT
    if path == os.devnull:
        return None
    folder, name = os.path.split(os.path.abspath(path))
    if folder in ("/dev/fd", "/proc/self/fd") and name.isdecimal():
        return int(name)
    for descriptor in (_STANDARD_OUTPUT, _STANDARD_ERROR):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def is_standard_output(path: str | os.PathLike[str] | None) -> bool:
    return path is not None and descriptor_of(path) == _STANDARD_OUTPUT


def refuse_read_only(path: str) -> None:
    """Raise InputError if `path` is a read-only file.

    Renaming a draft over a file ignores that file's permissions, so they are checked here.
    """
    # The mode is tested as well, because the superuser has access to every file.
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise refusal(path, "is read-only; make it writable, or name another file")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once the block has ended without an error."""
    from cseval_fast.base.drafts import Drafts, reported_as

    path = os.fspath(path)
    if (descriptor := descriptor_of(path)) is not None:
        # Opening the stream again by name would empty a log that the shell appends to. The content
        # is buffered because writers such as zipfile seek, which has no effect in append mode.
        content = io.BytesIO()
        yield content
        sys.stdout.flush()
        with reported_as(path), open(descriptor, "wb", closefd=False) as stream:
            stream.write(content.getbuffer())
    elif os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device must not be replaced, so write to it directly.
        with open(path, "wb") as stream:
            yield stream
    else:
        refuse_read_only(path)
        target = os.path.realpath(path)
        with reported_as(path), Drafts() as drafts, drafts.open(target) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                os.chmod(file.name, os.stat(target).st_mode)


def encoded(text: str) -> bytes:
    """Encode `text` as UTF-8, escaping any bytes of a file name that are not valid text."""
    return text.encode("utf-8", "backslashreplace")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as file:
        file.write(encoded(text))


def json_text(data: object) -> str:
    """Format JSON as the reference does: with sorted keys, four spaces and a bare NaN."""
    import json

    return json.dumps(data, sort_keys=True, indent=4)


def json_pieces(data: Mapping[str, object]) -> Iterator[str]:
    """Yield the `json_text` of `data` in pieces.

    A value may be an iterator over the rows of a matrix. Only one row is then in memory at a time,
    which matters because a confusion matrix can have millions of cells.
    """
    import json

    for place, (key, value) in enumerate(sorted(data.items())):
        yield f"{',' if place else '{'}\n    {json.dumps(key)}: "
        if isinstance(value, Iterator):
            for number, row in enumerate(value):
                # With `indent`, json would use its slow encoder, which is written in Python.
                cells = json.dumps(row, separators=(",\n            ", ": "))[1:-1]
                yield f"{',' if number else '['}\n        [\n            {cells}\n        ]"
            yield "\n    ]"
        else:
            yield json_text(value).replace("\n", "\n    ")
    yield "\n}" if data else "{}"


def write_json(path: str | os.PathLike[str], data: Mapping[str, object]) -> None:
    with replacing(path) as file:
        file.writelines(map(encoded, json_pieces(data)))
