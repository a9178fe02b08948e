"""Accounting for the split's frames that are missing, and for predictions without truth."""

import os
import re
from collections.abc import Sequence

from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.base.files import File
from cseval_fast.base.findings import DEVIATION, Finding, Findings
from cseval_fast.base.terminal import plural
from cseval_fast.datasets.names import parse_name
from cseval_fast.datasets.records import CITYSCAPES_FRAME, OTHER_DATASET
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
    for link in truth.search.dead_links if truth.search else ():
        if subset:
            findings.add(Finding(DEVIATION, f"the link {link} leads nowhere", "deadLinks", 1))
        else:
            problems.append(
                Problem(link, f"is a link to nothing, so its frames are missing; {remedy}")
            )
    if others := len(unused) - len(lacking):
        example = next((name for name in unused if not name.startswith(tuple(lacking))), unused[0])
        files = f"{plural(others, 'prediction')} named for no frame of this truth"
        findings.note(f"{files}, such as {example}, went unused")
    return len(set(lacking))


def _frames_of_split(truth: FoundTruth, names: Sequence[str]) -> list[str]:
    """The frames that those of `names` are for which must belong to the truth's split."""
    pattern, split = truth.dataset.frame_pattern, truth.dataset.splits.get(truth.split or "")
    if not (names and truth.is_whole and pattern and split) or len(truth.frames) >= split.frames:
        return []
    present = {frame.frame for frame in truth.frames}
    frames = [found[0] for name in names if (found := re.match(pattern, name))]
    frames = [frame for frame in frames if frame not in present]
    if truth.dataset.frame_pattern == CITYSCAPES_FRAME:
        cities = {frame.partition("_")[0] for frame in present} | set(split.groups)
        return [frame for frame in frames if frame.partition("_")[0].lower() in cities]
    # Elsewhere a name does not show the split, so they count as its frames only if there is room.
    return frames if len(present) + len(set(frames)) <= split.frames else []


def refuse_swapped(truth: FoundTruth, predictions: Sequence[File]) -> None:
    """Refuse predictions that are laid out as a dataset's truth, while the truth is not."""
    marked = [file for file in predictions if parse_name(file.name).image]
    if not marked or any(frame.instances for frame in truth.frames):
        return
    is_truth_marked = any(frame.labels and frame.labels.ids for frame in truth.frames)
    first = truth.frames[0].labels
    has_instances = any(parse_name(file.name).image == "instances" for file in marked)
    is_telling = has_instances or not is_truth_marked
    if (
        first
        and is_telling
        and _is_in_truth_folder(marked[0])
        and not _is_in_truth_folder(first.file)
    ):
        message = f"lies among the dataset's own files, while the truth, {truth.path}, does not"
        raise refusal(
            marked[0].path, f"{message}; the arguments look swapped, and the truth comes first"
        )


def _is_in_truth_folder(file: File) -> bool:
    return not {"gtFine", "gtCoarse"}.isdisjoint(os.path.abspath(file.path).split(os.sep)[-4:-1])
