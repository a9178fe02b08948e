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

# Some cluster file systems keep locks to one machine, so other machines' claims must be old too.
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

        with suppress(OSError):  # Where a file system has no locks, nothing is ever removed.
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
    for (start, host), own_names in by_writer.items():
        claim = os.path.join(folder, f"{start}.part")
        try:
            if host != _host_tag() and time.time() - os.path.getmtime(claim) < _OTHER_HOST_SECONDS:
                continue
            _remove_unless_locked(claim)
        except FileNotFoundError:
            pass  # A claim outlives its writer's drafts, so these belong to no one.
        except OSError:
            continue
        for name in own_names:
            with suppress(OSError):
                os.unlink(os.path.join(folder, name))


@contextmanager
def reported_as(path: str) -> Iterator[None]:
    """Make an OSError name the file that the user asked for, and not its draft."""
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
        """A new file that will take the place of `path`. The caller closes it."""
        with self._lock:
            claim = self._claim(os.path.dirname(path) or os.curdir)
            draft = f"{claim.removesuffix('.part')}.{next(self._numbers)}.part"
            self._targets[draft] = path
        return open(draft, "xb")

    def write(self, path: str, data: bytes) -> None:
        """This does not wait for the disk, which would take longer than making the data."""
        with reported_as(path), self.open(path) as file:
            file.write(data)

    def _claim(self, folder: str) -> str:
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
