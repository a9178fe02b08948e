"""Each frame's list of predicted instances, from text files or from one JSON file."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import InputError, Problems, listing, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.base.findings import ALARM, DEVIATION, Finding, Findings
from cseval_fast.base.own_files import without_result_files
from cseval_fast.base.sources import Files, split_name
from cseval_fast.base.terminal import plural
from cseval_fast.datasets.pairing import Pairing, list_files
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.labels import IDS_PER_CLASS, LabelTable
from cseval_fast.tasks.instance import coco_results
from cseval_fast.tasks.instance.classes import FrameMasks
from cseval_fast.tasks.instance.coco_results import (
    JSON_SUFFIXES,
    CocoResults,
    ImageId,
    names_in_file,
)
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.mask_lists import LIST_SUFFIXES, MaskFiles, read_mask_list
from cseval_fast.tasks.instance.options import InstanceOptions
from cseval_fast.tasks.instance.truth import InstanceTruth
from cseval_fast.tasks.work import Work

PREDICTION_SUFFIXES = LIST_SUFFIXES | JSON_SUFFIXES


_USUAL_SHARE_WITHOUT_MASKS = 0.01


class InstancePredictions(NamedTuple):
    truths: list[FrameFiles]
    listed: list[FrameMasks]
    """One for each of `truths`."""
    left_out: int = 0
    categories: dict[ImageId, str] | None = None
    unlisted: Collection[str] = ()
    """The frames that a result file has no entry for."""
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
    return InstancePredictions([truth for truth, _ in pairing.frames], listed, pairing.left_out)


def from_results(
    results: CocoResults, frames: Sequence[str], subset: bool, work: Work
) -> tuple[list[FrameMasks], list[str]]:
    """The frames to score, and the names of the file's images that belong to none of them."""
    found, unused = coco_results.entries_by_frame(results, frames, subset, work.problems)
    if not found and not work.problems:
        raise refusal(results.path, "has no result for any frame, so the subset is empty")
    once = {frame: coco_results.without_repeats(entries) for frame, entries in found.items()}
    if repeated := [frame for frame in found if len(once[frame]) < len(found[frame])]:
        which = f"{plural(len(repeated), 'frame')} ({listing(repeated, 3)})"
        text = f"the repeated results of {which} were counted once"
        work.findings.note(f"{text}; a sampler that pads its batches leaves such repeats")
    return [FrameMasks(frame, results.path, entries) for frame, entries in once.items()], unused


def find_predictions(
    truth: InstanceTruth, pred: Files, options: InstanceOptions, work: Work
) -> InstancePredictions:
    """Text files are taken if any is named for a frame, and otherwise the one JSON file."""
    result_file = lone_json(pred) if isinstance(pred, list) and len(pred) == 1 else None
    if result_file is None:
        try:
            pairing = truth.pair(pred, options.match, options.subset, LIST_SUFFIXES, work)
        except InputError:
            if (result_file := lone_json(pred)) is None:
                raise
        else:
            if options.annotations or options.missing_as_empty:
                option = "`annotations=`" if options.annotations else "`missing_as_empty=True`"
                raise refusal(
                    None, f"{option} is for a result JSON, but these are text files; leave it out"
                )
            return from_text(pairing, None if isinstance(pred, list) else pred, work.problems)
    return _from_json(truth, result_file, options, work)


def _from_json(
    truth: InstanceTruth, file: File, options: InstanceOptions, work: Work
) -> InstancePredictions:
    by_frame = {each.frame: each for each in truth.frames}
    if len(by_frame) < len(truth.frames):
        raise refusal(
            file.path, "is matched by name, but ground-truth files share one; rename them"
        )
    results = coco_results.read_results(
        file, names_in_file(options.annotations), options.match, work.problems
    )
    # With the option, the frames without an entry are meant to be scored.
    subset = options.subset and not options.missing_as_empty
    listed, unused = from_results(results, list(by_frame), subset, work)
    lacking = truth.account(len(listed), unused, options.subset, work)
    return InstancePredictions(
        [by_frame[each.frame] for each in listed],
        listed,
        len(by_frame) - len(listed) + lacking,
        results.categories,
        {each.frame for each in listed if not each.entries},
        results.lists_own_images,
    )


def account_for_gaps(
    found: InstancePredictions,
    counts: Sequence[InstanceFrameCounts],
    labels: LabelTable,
    missing_as_empty: bool,
    findings: Findings,
) -> None:
    """A list of results cannot tell a frame without masks from one that the model never saw.

    A frame is taken to have no masks only where that is likely, or where the user says so.
    """
    classes = {label.id for label in labels.instance_classes}
    gaps = [
        str(frame.frame)
        for frame in counts
        if frame.frame in found.unlisted and not found.lists_own_images
        if any(each.label in classes and each.value >= IDS_PER_CLASS for each in frame.regions)
    ]
    if not gaps:
        return
    lacking = f"no entry for {len(gaps):,} of {len(counts):,} frames ({listing(gaps, 3)})"
    is_usual = len(gaps) <= max(1, _USUAL_SHARE_WITHOUT_MASKS * len(counts))
    if not (is_usual or missing_as_empty):
        remedy = (
            "complete the run, score the rest with `subset=True`, "
            "or pass `missing_as_empty=True` if the model found nothing in them"
        )
        raise refusal(found.listed[0].path, f"has {lacking}; {remedy}")
    text = f"{plural(len(gaps), 'frame')} with no entry counted as empty ({listing(gaps, 3)})"
    findings.add(
        Finding(DEVIATION if missing_as_empty else ALARM, text, "framesCountedAsEmpty", len(gaps))
    )
