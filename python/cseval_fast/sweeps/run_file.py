"""The .npz file of one stored run.

A table needs only the run's description and the names of its frames. Those are read without NumPy,
which takes longer to import than the rest of the table takes to make.
"""

import io
import json
import re
import zipfile
from typing import Any, BinaryIO

from cseval_fast.tasks.storing import Arrays


class RunFile:
    """A run's file, read whole, so that every checksum in it has been verified."""

    def __init__(self, path: str) -> None:
        with zipfile.ZipFile(path) as archive:
            self._members = {n.removesuffix(".npy"): archive.read(n) for n in archive.namelist()}

    def array_names(self) -> set[str]:
        return self._members.keys() - {"about"}

    def about(self) -> Any:
        return json.loads(self._header_and_data("about")[1])

    def frame_names(self) -> list[str]:
        header, data = self._header_and_data("frame")
        if not (text_type := re.search(rb"'([<>])U([0-9]+)'", header)):
            raise ValueError("its frames have no names")
        text = data.decode("utf-32-le" if text_type[1] == b"<" else "utf-32-be", "surrogatepass")
        # NumPy pads every name to the same length with zeros.
        length = int(text_type[2])
        return [text[at : at + length].rstrip("\0") for at in range(0, len(text), length)]

    def arrays(self) -> Arrays:
        import numpy as np

        members = ((name, data) for name, data in self._members.items() if name != "about")
        return {name: np.load(io.BytesIO(data), allow_pickle=False) for name, data in members}

    def _header_and_data(self, name: str) -> tuple[bytes, bytes]:
        """An .npy file has eight fixed bytes, two for its header's length, the header and data."""
        member = self._members[name]
        end = 10 + int.from_bytes(member[8:10], "little")
        return member[10:end], member[end:]


def write_run_file(file: BinaryIO, about: dict[str, Any], counts: Arrays) -> None:
    import numpy as np

    np.savez(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **counts)
