"""Each frame's list of predicted instances, from text files or from one JSON file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import InputError, Problems, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.base.own_files import without_result_files
from cseval_fast.base.sources import Files, split_name
from cseval_fast.datasets.pairing import (
    Pairing,
    list_files,
    pair_files,
)
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.tasks.instance import coco_results
from cseval_fast.tasks.instance.classes import FrameMasks
from cseval_fast.tasks.instance.coco_results import (
    JSON_SUFFIXES,
    CocoNames,
    CocoResults,
    ImageId,
    names_in_file,
)
from cseval_fast.tasks.instance.mask_lists import LIST_SUFFIXES, MaskFiles, read_mask_list
from cseval_fast.tasks.instance.options import InstanceOptions
from cseval_fast.tasks.instance.truth import InstanceTruth

PREDICTION_SUFFIXES = LIST_SUFFIXES | JSON_SUFFIXES


class InstancePredictions(NamedTuple):
    truths: list[FrameFiles]
    listed: list[FrameMasks]
    """One for each of `truths`."""
    categories: dict[ImageId, str] | None = None
    unlisted: int = 0
    left_out: int = 0
    lists_own_images: bool = False


def lone_json(pred: Folder | list[File]) -> File | None:
    files = [file for file in list_files(pred) if split_name(file.name)[1] in JSON_SUFFIXES]
    files = without_result_files(files) if len(files) > 1 else files
    return files[0] if len(files) == 1 else None


def read_lists(
    files: Iterable[tuple[str, File]], root: Folder | None, problems: Problems
) -> list[FrameMasks]:
    masks = MaskFiles(root)
    return [
        FrameMasks(frame, file.path, problems.attempt(frame, read_mask_list, file, masks) or [])
        for frame, file in files
    ]


def from_text(pairing: Pairing, root: Folder | None, problems: Problems) -> InstancePredictions:
    listed = read_lists(((truth.frame, file) for truth, file in pairing.frames), root, problems)
    return InstancePredictions(
        [truth for truth, _ in pairing.frames], listed, left_out=pairing.left_out
    )


def from_results(
    results: CocoResults, frames: Sequence[str], subset: bool, problems: Problems
) -> list[FrameMasks]:
    found = coco_results.entries_by_frame(results, frames, subset, problems)
    if not found and not problems:
        raise refusal(results.path, "has no result for any frame, so the subset is empty")
    return [FrameMasks(frame, results.path, entries) for frame, entries in found.items()]


def find_predictions(
    truth: InstanceTruth, pred: Files, options: InstanceOptions, problems: Problems
) -> InstancePredictions:
    """Text files are taken if any is named for a frame, and otherwise the one JSON file."""
    result_file = lone_json(pred) if isinstance(pred, list) and len(pred) == 1 else None
    if result_file is None:
        try:
            pairing = pair_files(
                truth.frames,
                truth.is_list,
                pred,
                problems,
                match=options.match,
                subset=options.subset,
                suffixes=LIST_SUFFIXES,
            )
        except InputError:
            if (result_file := lone_json(pred)) is None:
                raise
        else:
            if options.annotations:
                message = "`annotations=` names the ids of a result JSON, but these are text files"
                raise refusal(None, f"{message}; leave it out")
            return from_text(pairing, None if isinstance(pred, list) else pred, problems)
    names = names_in_file(options.annotations)
    return _from_json(truth.frames, result_file, names, options.match, options.subset, problems)


def _from_json(
    truths: Sequence[FrameFiles],
    file: File,
    names: CocoNames,
    match: str | None,
    subset: bool,
    problems: Problems,
) -> InstancePredictions:
    by_frame = {truth.frame: truth for truth in truths}
    if len(by_frame) < len(truths):
        raise refusal(
            file.path, "is matched by name, but ground-truth files share one; rename them"
        )
    results = coco_results.read_results(file, names, match, problems)
    listed = from_results(results, list(by_frame), subset, problems)
    kept = [by_frame[each.frame] for each in listed]
    unlisted = sum(not each.entries for each in listed)
    left_out = len(truths) - len(kept)
    return InstancePredictions(
        kept, listed, results.categories, unlisted, left_out, results.lists_own_images
    )
