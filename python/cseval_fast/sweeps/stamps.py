"""A quick test of whether a run's files were written to."""

import os

from cseval_fast.base.digests import digest_of
from cseval_fast.base.files import Folder
from cseval_fast.base.snapshots import files_with


def stamp_of(path: str, folder: Folder, suffixes: frozenset[str]) -> str:
    """Return a digest of the files' sizes and times, which changes whenever one is written."""
    stamps = []
    for each in (path, *sorted(file.path for file in files_with(folder, suffixes))):
        try:
            status = os.stat(each)
        except OSError:  # It is a member of an archive, and the archive has its own stamp.
            continue
        # The inode tells two runs apart that were written within one tick of the clock.
        stamps.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    return digest_of(stamps)
