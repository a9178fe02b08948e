"""Predicted instances as text files of label ids, and 8-bit masks."""

from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problem, Problems, listing
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import open_source, split_name
from cseval_fast.datasets.pairing import list_files
from cseval_fast.labels import CITYSCAPES
from cseval_fast.tasks.instance import masks
from cseval_fast.tasks.instance.classes import FrameMasks, MaskLabels
from cseval_fast.tasks.instance.coco_results import (
    JSON_SUFFIXES,
    CocoNames,
    ImageId,
    read_names,
    read_results,
)
from cseval_fast.tasks.instance.mask_lists import LIST_SUFFIXES
from cseval_fast.tasks.instance.predictions import (
    PREDICTION_SUFFIXES,
    from_results,
    lone_json,
    read_lists,
)
from cseval_fast.tasks.instance.writer import mask_files, mask_png
from cseval_fast.tasks.server_frames import at_server_size, files_to_submit, frames_to_submit
from cseval_fast.tasks.submitting import (
    SubmissionReceipt,
    SubmissionRequest,
    write_archive,
)
from cseval_fast.tasks.work import Work

_KEPT_BYTES = 1 << 28
"""This much of the checked masks is held for the archive. The others are read a second time."""


def _listed(
    request: SubmissionRequest, problems: Problems
) -> tuple[list[FrameMasks], dict[ImageId, str] | None]:
    source = open_source(request.pred, PREDICTION_SUFFIXES)
    suffixes = {split_name(file.name)[1] for file in list_files(source)}
    if suffixes & LIST_SUFFIXES or not (file := lone_json(source)):
        files = files_to_submit(request, problems, LIST_SUFFIXES)
        root = None if isinstance(source, list) else source
        return read_lists(files.items(), root, problems), None
    names = CocoNames()
    if request.images and split_name(request.images)[1] in JSON_SUFFIXES:
        names = read_names(File(request.images))
        request = request._replace(images=None)
    results = read_results(file, names, request.match, problems)
    frames = frames_to_submit(request, results.listed_images or results.by_image, problems)
    listed, _ = from_results(results, frames, False, Work(problems))
    # There is no truth to say which frames have instances, so more gaps are taken as usual.
    gaps = [each.frame for each in listed if not each.entries]
    if not results.lists_own_images and len(gaps) > max(1, len(listed) / 10):
        found = f"has no entry for {len(gaps):,} of {len(listed):,} frames ({listing(gaps, 3)})"
        remedy = (
            'complete the run, or write {"images": [all that it saw], "annotations": [the results]}'
        )
        problems.append(Problem(results.path, f"{found}; {remedy}"))
    return listed, results.categories


def submit(request: SubmissionRequest) -> SubmissionReceipt:
    problems = Problems()
    listed, categories = _listed(request, problems)
    labels = MaskLabels(listed, CITYSCAPES, request.pred_ids, categories)
    faults = labels.faults(labels.without_truth)
    if not faults and labels.needs_truth():
        faults = [labels.without_truth().undecided(labels.path)]
    problems += faults
    frames = labels.scored_frames()
    resized = set()
    kept: dict[str, list[bytes]] = {}
    room = _KEPT_BYTES

    def png_of(mask: File | masks.RunLengths) -> bytes:
        image = masks.read_mask(mask)
        runs = at_server_size(image.runs, mask.path, request.resize)
        if runs is not image.runs:
            resized.add(mask.path)
        return mask_png(image._replace(runs=runs), mask.path)

    def check(each: FrameMasks) -> None:
        nonlocal room
        pngs = [problems.attempt(each.frame, png_of, e.mask) or b"" for e in each.entries]
        room -= sum(map(len, pngs))
        if room >= 0:
            kept[each.frame] = pngs

    def files_of(each: FrameMasks) -> list[NamedBytes]:
        pngs = kept.pop(each.frame, None) or [png_of(entry.mask) for entry in each.entries]
        encoded = ((png, e.label, e.score) for png, e in zip(pngs, each.entries, strict=True))
        return mask_files(each.frame, encoded)

    # Nothing is written unless all is well, so every mask is checked first.
    map_in_threads(check, frames, request.threads)
    problems.raise_if_any()
    size = write_archive(request, frames, files_of)
    return SubmissionReceipt(
        [each.frame for each in frames],
        size,
        labels.numbering and labels.numbering.title,
        len(resized),
    )
