"""Where each frame's file of true 3D boxes is."""

from collections.abc import Iterable

from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.base.files import File
from cseval_fast.base.own_files import is_result_file
from cseval_fast.base.sources import Files, split_name
from cseval_fast.datasets.names import is_cityscapes_frame
from cseval_fast.datasets.records import CITYSCAPES_DATASET, OTHER_DATASET
from cseval_fast.datasets.searching import Search
from cseval_fast.datasets.truth_files import (
    FoundTruth,
    FrameFiles,
    TruthFile,
    found_truth,
    listed_files,
)

SUFFIXES = frozenset({"json"})
RESULT_FILE = "results.json"
TRUTH_FOLDER = "gtBbox3d"
PREDICTION_FOLDER = "predBbox3d"
_USUAL_ENDINGS = (f"_{TRUTH_FOLDER}.json", f"_{PREDICTION_FOLDER}.json")


def box_files(files: Iterable[File]) -> list[File]:
    """The JSON files, without results that the reference or this package wrote among them."""
    return [
        file
        for file in files
        if split_name(file.name)[1] in SUFFIXES
        and file.name != RESULT_FILE
        # A file with a usual name is no result, so it need not be opened to find that out.
        and (file.name.endswith(_USUAL_ENDINGS) or not is_result_file(file))
    ]


def _truth_of(file: File) -> FrameFiles:
    stem = split_name(file.name)[0]
    start, _, ending = stem.rpartition("_")
    return FrameFiles(
        start if start and not ending.isdigit() else stem, TruthFile(file, None), None
    )


def find_box_truth(gt: Files, split: str | None, problems: Problems) -> FoundTruth:
    """A list keeps its order, and the frames of a folder are sorted by name."""
    search = None if isinstance(gt, list) else Search(gt, box_files, [TRUTH_FOLDER])
    if search is None:
        frames = [_truth_of(file) for file in listed_files(gt, split)]
    else:
        search.run(CITYSCAPES_DATASET, split)
        found: dict[str, File] = {}
        for file in search.files:
            frame = _truth_of(file).frame
            if (first := found.setdefault(frame, file)) is not file:
                message = f"and {file.path} are both its ground truth; keep one"
                problems.append(Problem(first.path, message, frame))
        if not found:
            message = f"holds no 3D ground truth, such as *_{TRUTH_FOLDER}.json files"
            raise refusal(search.root.path, message)
        frames = [_truth_of(found[frame]) for frame in sorted(found)]
    dataset = CITYSCAPES_DATASET if is_cityscapes_frame(frames[0].frame) else OTHER_DATASET
    return found_truth(gt, frames, dataset, search)
