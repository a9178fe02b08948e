"""Tells the user that the slow original runs, once for all the processes of a `cseval run`."""

import os
import sys

RUN_ID_VARIABLE = "CSEVAL_RUN_ID"

_said: "set[str]" = set()


def say_once(subject: str, message: str) -> None:
    if subject not in _said and _is_first_process_to_say(subject):
        print("cseval: " + "".join(c if c.isprintable() else "?" for c in message), file=sys.stderr)
    _said.add(subject)


def _is_first_process_to_say(subject: str) -> bool:
    """The processes of one run share no memory, so the first leaves an empty temporary file."""
    if RUN_ID_VARIABLE not in os.environ:
        return True
    import tempfile
    import zlib

    number = zlib.crc32(os.fsencode(os.path.realpath(subject)))
    try:
        name = f"cseval-run-{os.environ[RUN_ID_VARIABLE]}-{number:x}"
        open(os.path.join(tempfile.gettempdir(), name), "x").close()
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True
