"""Disparity images and camera files."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from cseval_fast._core import LabelMap
from cseval_fast.errors import Problem, Problems, listing, refusal
from cseval_fast.inputs.decoding import read_image
from cseval_fast.inputs.files import File, Folder
from cseval_fast.inputs.image import NUMBERS
from cseval_fast.inputs.pairing import files_by_frame, list_files
from cseval_fast.inputs.sizes import fitted
from cseval_fast.inputs.sources import Source, open_source
from cseval_fast.inputs.text import read_json


class StereoFiles(NamedTuple):
    disparity: File
    camera: File


def find_stereo(
    frames: Sequence[str],
    disparity: Source | Folder | None,
    camera: Source | Folder | None,
    problems: Problems,
) -> dict[str, StereoFiles] | None:
    if disparity is None and camera is None:
        return None
    if disparity is None or camera is None:
        raise refusal(None, "distances need both the disparity images and the camera files")
    images = _find(frames, disparity, "_disparity.png", problems)
    cameras = _find(frames, camera, "_camera.json", problems)
    return {frame: StereoFiles(images[frame], cameras[frame]) for frame in images.keys() & cameras}


def _find(
    frames: Sequence[str], source: Source | Folder, ending: str, problems: Problems
) -> dict[str, File]:
    suffixes = frozenset({ending.rpartition(".")[2]})
    # The ending is required: an instance image is 16-bit grey too, and would pass for disparity.
    files = list_files(open_source(source, suffixes))
    found = files_by_frame((f for f in files if f.name.lower().endswith(ending)), frames, suffixes)
    if not found:
        raise refusal(None, f"no frame has a file like {frames[0]}{ending}; check that folder")
    chosen = {}
    for frame in frames:
        named = {file.identity(): file for file in found.get(frame, [])}
        if len(named) == 1:
            chosen[frame] = found[frame][0]
        else:
            paths = listing(file.path for file in named.values()) or "none"
            problems.append(Problem(None, f"needs one *{ending} file, but has {paths}", frame))
    return chosen


def read_disparity(file: File, size: tuple[int, int]) -> LabelMap:
    image = read_image(file)
    if image.form != NUMBERS or image.bits != 16:
        raise refusal(file.path, "is not 16-bit grey; use the dataset's own disparity image")
    return fitted(image.runs, size, file.path, None)


def read_camera(file: File) -> float:
    """The focal length times the baseline: the distance in metres at a disparity of one pixel."""
    data = read_json(file)
    try:
        factors = data["intrinsic"]["fx"], data["extrinsic"]["baseline"]
        if all(0 < factor < inf for factor in factors):
            return float(factors[0]) * float(factors[1])
    except (KeyError, TypeError, OverflowError):
        pass
    raise refusal(file.path, "needs positive numbers as intrinsic.fx and extrinsic.baseline")
