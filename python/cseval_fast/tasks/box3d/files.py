"""Where each frame's file of true 3D boxes is."""

from collections.abc import Iterable

from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.base.own_files import is_result_file
from cseval_fast.base.sources import split_name
from cseval_fast.datasets.pairing import refuse_split_of_list
from cseval_fast.datasets.truth_files import FrameFiles, TruthFile, files_of_split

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
        # The usual names spare opening every file twice.
        and (file.name.endswith(_USUAL_ENDINGS) or not is_result_file(file))
    ]


def _truth_of(file: File) -> FrameFiles:
    stem = split_name(file.name)[0]
    start, _, ending = stem.rpartition("_")
    return FrameFiles(
        start if start and not ending.isdigit() else stem, TruthFile(file, None), None
    )


def list_box_truth(
    gt: Folder | list[File], split: str | None, problems: Problems
) -> list[FrameFiles]:
    """A list keeps its order; the frames of a folder are sorted by name."""
    if isinstance(gt, list):
        refuse_split_of_list(split)
        if not gt:
            raise refusal(None, "there is no ground-truth file, so there is nothing to score")
        return [_truth_of(file) for file in gt]
    found: dict[str, File] = {}
    for file in files_of_split(gt, split, [TRUTH_FOLDER], box_files)[0]:
        frame = _truth_of(file).frame
        if (first := found.setdefault(frame, file)) is not file:
            message = f"and {file.path} are both its ground truth; keep one"
            problems.append(Problem(first.path, message, frame))
    if not found:
        raise refusal(gt.path, f"holds no 3D ground truth, such as *_{TRUTH_FOLDER}.json files")
    return [_truth_of(found[frame]) for frame in sorted(found)]
