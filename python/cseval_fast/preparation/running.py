"""Preparing a dataset."""

import os
import warnings
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from cseval_fast.base.errors import InputWarning, Problem, Problems, listing, refusal
from cseval_fast.base.files import File, Folder, StrPath
from cseval_fast.base.parallel import Progress
from cseval_fast.base.sources import open_folder
from cseval_fast.base.terminal import plural
from cseval_fast.labels import CITYSCAPES, Label, LabelTable, label_table
from cseval_fast.labels.numberings import check_choice
from cseval_fast.preparation import KINDS
from cseval_fast.preparation.batch import Batch
from cseval_fast.preparation.id_images import Form
from cseval_fast.preparation.layout import (
    LABELS_ENDING,
    POLYGONS_ENDING,
    AnnotatedFrame,
    destination,
    find_frames,
    is_inside,
)
from cseval_fast.preparation.panoptic import INSTANCES_ENDING, PanopticSet

TRAIN_IMAGES = {
    "labels": (LABELS_ENDING, "_labelTrainIds.png", Form(has_instances=False)),
    "instances": (INSTANCES_ENDING, "_instanceTrainIds.png", Form(has_instances=True)),
}
"""For each kind: the ending of the source's name, that of the new image's, and the image's form."""


class _PreparedPaths(NamedTuple):
    labels: list[str]
    instances: list[str]
    panoptic: list[str]


class Prepared(_PreparedPaths):
    """The files that now have the prepared content, whether they were written or had it already.

    Attributes:
        labels, instances: the paths of the train-id images.
        panoptic: the paths of the JSON files. Each has a folder of images with the same name.
        changed: the files that were written, panoptic images included.
        kept: existing files with other content, which were left as they are.
        unchanged: existing files that had the prepared content already.
    """

    changed: Sequence[str] = ()
    kept: Sequence[str] = ()
    unchanged: Sequence[str] = ()


class KeptFilesWarning(InputWarning):
    """`prepare` has kept existing files that differ from what it would write."""


def prepare(
    gt: StrPath,
    *,
    only: str | Collection[str] = KINDS,
    splits: str | Collection[str] | None = None,
    out: StrPath | None = None,
    polygons: bool = False,
    panoptic_ids: Literal["label", "train"] = "label",
    labels: LabelTable | StrPath = CITYSCAPES,
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Prepared:
    """Write train-id label images, train-id instance images and panoptic ground truth.

    Args:
        gt: a dataset root, gtFine, gtCoarse, a split's folder or a zip archive.
        only: which to write, of "labels", "instances" and "panoptic". The default is all three.
        splits: the splits to convert. The default is all that `gt` has.
        out: the folder to write to, in the layout of `gt`. The default is `gt` itself, so an
            archive needs this argument.
        polygons: draw the train-id images from the polygons, in place of remapping the id images.
        panoptic_ids: whether the panoptic categories are numbered by "label" ids or "train" ids.
        labels: a table with other classes or train ids, or the path of one in CSV or JSON.
        force: replace existing files that have other content. By default they are kept.
        threads: the number of threads. The default is every available core.
        progress: a function that is called with the number of conversions done and their total.

    Returns:
        The paths of the prepared files.

    Raises:
        InputError: with every problem that the input has. In that case no file has changed.
        ValueError: if `only` or `panoptic_ids` has an unknown value.

    Warns:
        KeptFilesWarning: if files with other content were kept.
    """
    kinds = {only} if isinstance(only, str) else set(only)
    if not kinds or not kinds <= set(KINDS):
        raise ValueError(f"only takes some of {', '.join(KINDS)}, not {only!r}")
    check_choice(panoptic_ids, ("label", "train"), "panoptic_ids")
    if panoptic_ids == "train" and "panoptic" not in kinds:
        message = "`panoptic_ids=` has no effect, since `only=` leaves panoptic truth out"
        raise refusal(None, f"{message}; add 'panoptic' there, or leave this option out")
    if polygons and not kinds & TRAIN_IMAGES.keys():
        message = "`polygons=True` has no effect, since panoptic truth is never drawn"
        raise refusal(None, f"{message}; leave it out")
    table, path = label_table(labels), os.path.abspath(gt)
    if out is None and os.path.isfile(path):
        raise refusal(
            path, "is not a folder, so nothing can be written into it; name a folder with `out=`"
        )
    if kinds & TRAIN_IMAGES.keys() and not table.ids_by_train_id():
        raise refusal(None, "the table of `labels=` has no train ids; add a train_id column")
    root, target = open_folder(path), None if out is None else os.path.abspath(out)
    frames = find_frames(root, [splits] if isinstance(splits, str) else splits)
    problems = Problems()
    batch, written = Batch(problems, force=force), Prepared([], [], [])
    names: dict[str, Label | None] = {"license plate": None}
    names |= {label.name: label for label in table}
    for frame in frames:
        path_stem = os.path.normpath(
            os.path.join(destination(frame.folder, root, target), frame.stem)
        )
        forms = {}
        for kind, (source_ending, ending, form) in TRAIN_IMAGES.items():
            if kind in kinds:
                getattr(written, kind).append(path_stem + ending)
                forms[path_stem + ending] = form
                if not polygons and (file := _source(frame, source_ending, problems)):
                    batch.remap(file, path_stem + ending, form, table)
        if polygons and forms and (file := _source(frame, POLYGONS_ENDING, problems)):
            batch.draw(file, forms, names)
    if "panoptic" in kinds:
        for folder, files in _splits(frames, root, problems).items():
            parent, split = os.path.split(folder)
            parent = os.path.normpath(destination(parent, root, target))
            panoptic = PanopticSet(parent, split, files, table, panoptic_ids == "train")
            batch.convert(panoptic)
            written.panoptic.append(panoptic.json_path)
    batch.run(threads, progress)
    kept = set(batch.kept)
    written = Prepared(*([path for path in paths if path not in kept] for paths in written))
    written.kept, written.unchanged = sorted(kept), sorted(batch.unchanged)
    written.changed = sorted(batch.changed)
    if kept:
        message = f"kept {plural(len(kept), 'file')} with other content: {listing(written.kept, 3)}"
        warnings.warn(f"{message}; `force=True` replaces them", KeptFilesWarning, stacklevel=2)
    return written


def _source(frame: AnnotatedFrame, ending: str, problems: Problems) -> File | None:
    """Return the frame's file with this `ending`. If it is missing, record that and return None."""
    if ending not in frame.files:
        path = os.path.join(frame.folder, frame.stem + ending)
        problems.append(
            Problem(path, "does not exist; restore it, or see `only=` and `polygons=True`")
        )
    return frame.files.get(ending)


def _splits(
    frames: list[AnnotatedFrame], root: Folder, problems: Problems
) -> dict[str, list[File]]:
    """Group the frames' instance images by the folder of their split."""
    splits: dict[str, list[File]] = {}
    for frame in frames:
        # Given a single city, we would replace the whole split's JSON file with a partial one.
        if not is_inside(frame.split_folder, root):
            message = "is not a whole split, which panoptic ground truth needs"
            raise refusal(root.path, f"{message}; pass gtFine, or `only=['labels', 'instances']`")
        if file := _source(frame, INSTANCES_ENDING, problems):
            splits.setdefault(frame.split_folder, []).append(file)
    return splits
