"""Reads the benchmark's text files, in which each line has a mask's path, label and score."""

import os

from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.base.files import DiskFolder, File, Folder
from cseval_fast.base.text_files import read_text
from cseval_fast.datasets.pairing import list_files
from cseval_fast.tasks.instance.masks import PredictedMask, checked_label, checked_score

LIST_SUFFIXES = frozenset({"txt"})

# A file with more faulty lines is probably no mask list at all, so it gets a single message.
_MAX_LISTED_FAULTS = 10


class MaskFiles:
    """Finds the mask files that the text files name.

    Masks must lie inside `root`. If that is None, they must lie inside their text file's folder.
    """

    def __init__(self, root: Folder | None) -> None:
        self._root = root and os.path.abspath(root.path)
        self._listed: dict[str, File] | None = None
        if root and not isinstance(root, DiskFolder):
            self._listed = {os.path.abspath(file.path): file for file in list_files(root)}

    def find(self, folder: str, name: str) -> File:
        """Return the mask `name`, which is relative to the absolute path `folder`.

        Raises ValueError if the name is not allowed, or if an archive lacks the file.
        """
        relative = name.replace("\\", "/")
        if relative.startswith("/") or relative[1:3] == ":/":
            raise ValueError(f"{name} is absolute; give the path from the text file's folder")
        path = os.path.normpath(f"{folder}/{relative}")
        root = self._root or folder
        if not path.startswith(root.rstrip(os.sep) + os.sep):
            raise ValueError(f"{name} lies outside {root}; keep the masks inside it")
        if "\0" in path:
            raise ValueError(f"{name!r} has a null character; save the file as UTF-8")
        if self._listed is None:
            return File(path)
        if path not in self._listed:
            raise ValueError(f"{name} is missing or hidden; add it")
        return self._listed[path]


def read_mask_list(file: File, masks: MaskFiles) -> list[PredictedMask]:
    """Read the instances in one text file. Raises InputError with all faulty lines."""
    folder = os.path.dirname(os.path.abspath(file.path))
    entries = []
    first_lines: dict[str, int] = {}
    problems = Problems()
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if not (fields := line.strip().rsplit(None, 2)):
            continue
        try:
            if len(fields) < 3:
                raise ValueError(
                    f"{line!r} is not a mask's path, a label id and a score; give all three"
                )
            label, score = checked_label(fields[1]), checked_score(fields[2])
            mask = masks.find(folder, fields[0].strip('"'))
            if (first := first_lines.setdefault(mask.path, number)) != number:
                raise ValueError(f"{fields[0]} is on line {first} too; give each line its own file")
            entries.append(PredictedMask(mask, label, score))
        except ValueError as error:
            problems.append(Problem(file.path, f"line {number}: {error}"))
    if len(problems) > _MAX_LISTED_FAULTS:
        message = f"has {len(problems)} faulty lines, such as {problems[0].message}"
        raise refusal(file.path, message)
    problems.raise_if_any()
    return entries
