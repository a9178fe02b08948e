"""Files that are written under hidden names, and take their places once they are whole.

A writer claims each folder that it uses with an empty file, `.cseval-HOST-TOKEN.part`, and holds a
lock on it. Its drafts there are named `.cseval-HOST-TOKEN.NUMBER.part`. The system releases the
lock however the writer ends, so a later writer can tell abandoned drafts from those in progress.
"""

import itertools
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import deflate

_PART_NAME = r"(\.cseval-([0-9a-f]{8})-[0-9a-f]{16})(?:\.\d+)?\.part"

# Some cluster file systems do not share locks between machines. A claim from another machine
# therefore counts as abandoned only when it is also this old.
_OTHER_HOST_SECONDS = 24 * 3600

if sys.platform == "win32":

    def _host_name() -> str:
        return os.environ.get("COMPUTERNAME", "")

    def _lock(claim: BinaryIO) -> None:
        """Windows needs no lock, because it refuses to delete a file that is open."""

    def _remove_unless_locked(claim: str) -> None:
        os.unlink(claim)

else:

    def _host_name() -> str:
        return os.uname().nodename

    def _lock(claim: BinaryIO) -> None:
        import fcntl

        # On a file system without locks, the cleanup cannot lock a claim either, so it removes
        # nothing.
        with suppress(OSError):
            fcntl.flock(claim, fcntl.LOCK_EX)

    def _remove_unless_locked(claim: str) -> None:
        import fcntl

        with open(claim, "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.unlink(claim)


def _host_tag() -> str:
    return f"{deflate.crc32(os.fsencode(_host_name())):08x}"


def remove_abandoned_drafts(folder: str) -> None:
    """Delete what killed writers have left in `folder`. Drafts of running writers stay."""
    try:
        names = [name for name in os.listdir(folder) if name.endswith(".part")]
    except OSError:
        return
    by_writer: dict[tuple[str, str], list[str]] = {}
    for name in names:
        if found := re.fullmatch(_PART_NAME, name):
            by_writer.setdefault((found[1], found[2]), []).append(name)
    for (prefix, host), writer_files in by_writer.items():
        claim = os.path.join(folder, f"{prefix}.part")
        try:
            if host != _host_tag() and time.time() - os.path.getmtime(claim) < _OTHER_HOST_SECONDS:
                continue
            _remove_unless_locked(claim)
        except FileNotFoundError:
            # A writer removes its claim last, so drafts without a claim are abandoned.
            pass
        except OSError:
            continue
        for name in writer_files:
            with suppress(OSError):
                os.unlink(os.path.join(folder, name))


@contextmanager
def reported_as(path: str) -> Iterator[None]:
    """Make an OSError name `path`, which the user knows, in place of its hidden draft."""
    try:
        yield
    except OSError as error:
        if error.filename is None or str(error.filename).endswith(".part"):
            error.filename = path
        raise


class Drafts:
    """Files that take their places together, once the `with` block has ended without an error.

    A link at a file's place is replaced, and what it points to stays as it is. Several threads may
    add files at once.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._claims: dict[str, BinaryIO] = {}
        self._targets: dict[str, str] = {}

    def __enter__(self) -> "Drafts":
        return self

    def open(self, path: str) -> BinaryIO:
        """Open a new draft that will replace `path`. The caller must close it."""
        with self._lock:
            claim = self._claim(os.path.dirname(path) or os.curdir)
            draft = f"{claim.removesuffix('.part')}.{next(self._numbers)}.part"
            self._targets[draft] = path
        return open(draft, "xb")

    def write(self, path: str, data: bytes) -> None:
        """Write a draft for `path`.

        There is no fsync, which would take longer than making the data.
        """
        with reported_as(path), self.open(path) as file:
            file.write(data)

    def _claim(self, folder: str) -> str:
        """Return the path of this writer's claim file in `folder`, creating it on first use."""
        while folder not in self._claims:
            os.makedirs(folder, exist_ok=True)
            remove_abandoned_drafts(folder)
            path = os.path.join(folder, f".cseval-{_host_tag()}-{os.urandom(8).hex()}.part")
            self._claims[folder] = claim = open(path, "xb")  # noqa: SIM115
            _lock(claim)
            if not os.path.exists(path):  # Another writer removed it just before it was locked.
                self._claims.pop(folder).close()
        return self._claims[folder].name

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                for draft, path in list(self._targets.items()):
                    with reported_as(path):
                        os.replace(draft, path)
                    del self._targets[draft]
        finally:
            for draft in self._targets:
                with suppress(OSError):
                    os.unlink(draft)
            for claim in self._claims.values():
                claim.close()
                with suppress(OSError):
                    os.unlink(claim.name)
