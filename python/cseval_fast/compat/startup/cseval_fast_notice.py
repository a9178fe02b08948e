"""Tells the user that the slow original runs."""

import os
import sys


def say_once(subject: str, message: str) -> None:
    """Print `message`, unless this process or one that started it has spoken about `subject`."""
    import zlib

    # Child processes inherit the environment, however they are started.
    variable = f"CSEVAL_REPORTED_{zlib.crc32(os.fsencode(os.path.realpath(subject))):08X}"
    if variable not in os.environ:
        os.environ[variable] = "1"
        print("cseval: " + "".join(c if c.isprintable() else "?" for c in message), file=sys.stderr)
