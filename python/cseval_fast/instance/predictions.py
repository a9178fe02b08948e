"""Each frame's list of predicted instances, from text files or from one JSON file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cseval_fast.errors import InputError, Problems, refusal
from cseval_fast.inputs import coco_results
from cseval_fast.inputs.coco_results import JSON_SUFFIXES, ImageId, Names, Results
from cseval_fast.inputs.files import File, Folder
from cseval_fast.inputs.mask_lists import LIST_SUFFIXES, MaskFiles, read_mask_list
from cseval_fast.inputs.own_files import without_result_files
from cseval_fast.inputs.pairing import Pairing, list_files, pair_by_name, pair_in_order
from cseval_fast.inputs.sources import split_name
from cseval_fast.inputs.truth import Truth
from cseval_fast.instance.classes import Listed

PREDICTION_SUFFIXES = LIST_SUFFIXES | JSON_SUFFIXES


class Predictions(NamedTuple):
    truths: list[Truth]
    listed: list[Listed]
    """One for each of `truths`."""
    categories: dict[ImageId, str] | None = None
    unlisted: int = 0
    left_out: int = 0


def lone_json(pred: Folder | list[File]) -> File | None:
    files = [file for file in list_files(pred) if split_name(file.name)[1] in JSON_SUFFIXES]
    files = without_result_files(files) if len(files) > 1 else files
    return files[0] if len(files) == 1 else None


def read_lists(
    files: Iterable[tuple[str, File]], root: Folder | None, problems: Problems
) -> list[Listed]:
    masks = MaskFiles(root)
    return [
        Listed(frame, file.path, problems.attempt(frame, read_mask_list, file, masks) or [])
        for frame, file in files
    ]


def from_text(pairing: Pairing, root: Folder | None, problems: Problems) -> Predictions:
    listed = read_lists(((truth.frame, file) for truth, file in pairing.frames), root, problems)
    return Predictions([truth for truth, _ in pairing.frames], listed, left_out=pairing.left_out)


def from_results(
    results: Results, frames: Sequence[str], subset: bool, problems: Problems
) -> list[Listed]:
    found = coco_results.entries_by_frame(results, frames, subset, problems)
    if not found and not problems:
        raise refusal(results.path, "has no result for any frame, so the subset is empty")
    return [Listed(frame, results.path, entries) for frame, entries in found.items()]


def find_predictions(
    truths: Sequence[Truth],
    pred: Folder | list[File],
    problems: Problems,
    *,
    names: Names,
    match: str | None,
    subset: bool,
    in_order: bool = False,
) -> Predictions:
    if isinstance(pred, list):
        if len(pred) == 1 and (file := lone_json(pred)):
            return _from_json(truths, file, names, match, subset, problems)
        if in_order and not (subset or match):
            return from_text(pair_in_order(truths, pred, problems), None, problems)
    try:
        options = {"match": match, "subset": subset, "suffixes": LIST_SUFFIXES}
        pairing = pair_by_name(truths, pred, problems, **options)  # type: ignore[arg-type]
    except InputError:
        if (file := lone_json(pred)) is None:
            raise
    else:
        return from_text(pairing, None if isinstance(pred, list) else pred, problems)
    return _from_json(truths, file, names, match, subset, problems)


def _from_json(
    truths: Sequence[Truth],
    file: File,
    names: Names,
    match: str | None,
    subset: bool,
    problems: Problems,
) -> Predictions:
    by_frame = {truth.frame: truth for truth in truths}
    if len(by_frame) < len(truths):
        raise refusal(
            file.path, "is matched by name, but ground-truth files share one; rename them"
        )
    results = coco_results.read_results(file, names, match, problems)
    listed = from_results(results, list(by_frame), subset, problems)
    kept = [by_frame[each.frame] for each in listed]
    unlisted = sum(not each.entries for each in listed)
    return Predictions(kept, listed, results.categories, unlisted, len(truths) - len(kept))
