"""Accounting for the split's frames that are missing, and for predictions without truth."""

import os
import re
from collections.abc import Iterable, Sequence

from cseval_fast.base.errors import InputError, Problem, Problems, listing, refusal
from cseval_fast.base.files import File
from cseval_fast.base.findings import DEVIATION, Finding, Findings
from cseval_fast.base.terminal import plural
from cseval_fast.datasets.names import parse_name
from cseval_fast.datasets.records import CITYSCAPES_FRAME, DATASETS, OTHER_DATASET
from cseval_fast.datasets.truth_files import FoundTruth


def describe_dataset(
    truth: FoundTruth, scored: int, findings: Findings, *, with_rules: bool
) -> None:
    """Note which dataset was taken, how much of its split was scored, and by which rules."""
    dataset = truth.dataset
    if dataset is OTHER_DATASET:
        return
    text = f"the dataset is {dataset.title}"
    if (split := dataset.splits.get(truth.split or "")) and scored <= split.frames:
        part = "all" if scored == split.frames else f"{scored:,} of the"
        text += f": {part} {split.frames:,} {split.title} frames"
    if dataset.rules is None or (dataset.rules.description and not with_rules):
        text += "; it is scored by Cityscapes' rules"
    elif dataset.rules.description:
        text += f"; {dataset.rules.description}"
    findings.note(text)


def unused_copies(truth: FoundTruth) -> str | None:
    """Say how to score the converted copies beside a dataset's own truth, if there are any."""
    # The datasets that ship a table are those whose classes differ from Cityscapes'.
    if not (truth.dataset.table_files and truth.search):
        return None
    has_copies = any(file.name.endswith("_labelTrainIds.png") for file in truth.search.files)
    if not has_copies or any(frame.labels and frame.labels.ids for frame in truth.frames):
        return None
    found = "the converted copies in the truth (*_labelTrainIds.png) were not used"
    return f'{found}; to score them in the classes of Cityscapes, pass `dataset="cityscapes"`'


def account_for_unused(
    truth: FoundTruth, unused: Sequence[str], subset: bool, problems: Problems, findings: Findings
) -> int:
    """Refuse predictions for frames of this split whose truth is missing, and count the others.

    `unused` has the names of the predictions that belong to no frame of the truth. With `subset`,
    nothing is refused; the number of frames that lack their truth is returned.
    """
    lacking = _frames_of_split(truth, unused)
    remedy = "restore it, or score the rest with `subset=True`"
    if not subset:
        message = f"has a prediction, but no ground truth in {truth.path}"
        problems += [Problem(None, f"{message}; {remedy}", frame) for frame in sorted(set(lacking))]
        message = f"is on the list of this split, but has no ground truth in {truth.path}"
        problems += [Problem(None, f"{message}; {remedy}", f) for f in truth.listed_but_absent]
    links = truth.search.dead_links if truth.search else []
    if not subset:
        message = f"is a link to nothing, so its frames are missing; {remedy}"
        problems += [Problem(link, message) for link in links]
    elif links:
        text = f"the truth has links that lead nowhere: {listing(links, 3)}"
        findings.add(Finding(DEVIATION, text, "deadLinks", len(links)))
    if others := len(unused) - len(lacking):
        example = next((name for name in unused if not name.startswith(tuple(lacking))), unused[0])
        files = f"{plural(others, 'prediction')} named for no frame of this truth"
        findings.note(f"{files}, such as {example}, went unused")
    return len({*lacking, *truth.listed_but_absent})


def _frames_of_split(truth: FoundTruth, names: Sequence[str]) -> list[str]:
    """Return the frame of each prediction in `names` that must belong to the truth's split."""
    pattern, split = truth.dataset.frame_pattern, truth.dataset.splits.get(truth.split or "")
    if not (names and truth.is_whole and pattern and split):
        return []
    if len(truth.frames) >= split.frames:  # Nothing is missing.
        return []
    present = set(_starts(pattern, (frame.frame for frame in truth.frames)))
    frames = [frame for frame in _starts(pattern, names) if frame not in present]
    if truth.dataset.frame_pattern == CITYSCAPES_FRAME:
        cities = {frame.partition("_")[0] for frame in present} | set(split.groups)
        return [frame for frame in frames if frame.partition("_")[0].lower() in cities]
    # Elsewhere a name does not show the split, so they count as its frames only if there is room.
    return frames if len(truth.frames) + len(set(frames)) <= split.frames else []


def _starts(pattern: str, names: Iterable[str]) -> list[str]:
    """Return the start of each name that begins with `pattern`."""
    return [found[0] for name in names if (found := re.match(pattern, name))]


def refuse_swapped(truth: FoundTruth, predictions: Sequence[File]) -> None:
    """Refuse predictions that are laid out as a dataset's truth, while the truth is not."""
    first = truth.frames[0].labels
    if not (first and predictions) or any(frame.instances for frame in truth.frames):
        return
    if _is_in_cityscapes_truth(first.file):
        return
    is_truth_marked = any(frame.labels and frame.labels.ids for frame in truth.frames)
    # Predictions may well be named like label images, but not like instance images.
    telling_kinds = ("instances",) if is_truth_marked else ("instances", "labels")
    telling = next((f for f in predictions if parse_name(f.name).image in telling_kinds), None)
    if telling and _is_in_cityscapes_truth(telling):
        raise _swapped_error(telling, truth)
    if not is_truth_marked and _is_in_truth_of_other_dataset(predictions[0], truth):
        raise _swapped_error(predictions[0], truth)


def _swapped_error(prediction: File, truth: FoundTruth) -> InputError:
    message = f"lies among the dataset's own files, while the truth, {truth.path}, does not"
    remedy = "the arguments look swapped, and the truth comes first"
    return refusal(prediction.path, f"{message}; {remedy}")


def _is_in_cityscapes_truth(file: File) -> bool:
    parents = os.path.abspath(file.path).split(os.sep)[-4:-1]
    return "gtFine" in parents or "gtCoarse" in parents


def _is_in_truth_of_other_dataset(file: File, truth: FoundTruth) -> bool:
    """Predictions may copy the folders of their own truth, so its dataset is not considered."""
    path = os.path.abspath(file.path).replace(os.sep, "/")
    patterns = (each.truth_only_pattern for each in DATASETS.values() if each is not truth.dataset)
    return any(pattern and re.search(pattern, path) for pattern in patterns)
