"""Finds and reads the disparity images and camera files that distances are computed from."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.base.sources import Source, open_source
from cseval_fast.base.text_files import read_json
from cseval_fast.datasets.pairing import files_by_frame, list_files
from cseval_fast.images.decoding import read_image
from cseval_fast.images.image import NUMBERS
from cseval_fast.images.sizes import fitted


class StereoFiles(NamedTuple):
    disparity: File
    camera: File


def find_stereo(
    frames: Sequence[str], disparity: Source | Folder | None, camera: Source | Folder | None
) -> Callable[[str], StereoFiles] | None:
    """Return a function that finds a frame's two files, or None if neither source is given.

    That function raises InputError unless the frame has exactly one file of each kind.
    """
    if disparity is None and camera is None:
        return None
    if disparity is None or camera is None:
        raise refusal(None, "distances need both `disparity=` and `camera=`; pass the other too")
    endings = {"_disparity.png": disparity, "_camera.json": camera}
    found = {ending: _find(frames, source, ending) for ending, source in endings.items()}

    def files_of(frame: str) -> StereoFiles:
        problems = Problems()
        chosen: list[File] = []
        for ending, by_frame in found.items():
            files = {file.identity(): file for file in by_frame.get(frame, [])}
            chosen += files.values()
            if len(files) != 1:
                paths = listing(file.path for file in files.values()) or "none"
                problems.append(Problem(None, f"needs one *{ending} file, but has {paths}"))
        problems.raise_if_any()
        return StereoFiles(*chosen)

    return files_of


def _find(frames: Sequence[str], source: Source | Folder, ending: str) -> dict[str, list[File]]:
    """Return the files whose names have this `ending`, grouped by frame."""
    suffixes = frozenset({ending.rpartition(".")[2]})
    # The ending is required: an instance image is 16-bit grey too, and would pass for disparity.
    files = list_files(open_source(source, suffixes))
    found = files_by_frame((f for f in files if f.name.lower().endswith(ending)), frames, suffixes)
    if not found:
        raise refusal(None, f"no frame has a file like {frames[0]}{ending}; check that folder")
    return found


def read_disparity(file: File, size: tuple[int, int]) -> LabelMap:
    image = read_image(file)
    if image.form != NUMBERS or image.bits != 16:
        raise refusal(file.path, "is not 16-bit grey; use the dataset's own disparity image")
    return fitted(image.runs, size, file.path, None)


def read_camera(file: File) -> float:
    """Return focal length × baseline, the distance in metres at a disparity of one pixel."""
    data = read_json(file)
    try:
        factors = data["intrinsic"]["fx"], data["extrinsic"]["baseline"]
        if all(0 < factor < inf for factor in factors):
            return float(factors[0]) * float(factors[1])
    except (KeyError, TypeError, OverflowError):
        pass
    message = "needs positive numbers as intrinsic.fx and extrinsic.baseline"
    raise refusal(file.path, f"{message}; use the dataset's own camera file")
