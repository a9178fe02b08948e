"""Which files are the ground truth of each frame, and of which dataset."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import DiskFolder, File, below
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, Files, split_name
from cseval_fast.datasets.names import TruthName, parse_name
from cseval_fast.datasets.records import OTHER_DATASET, Dataset, dataset_named, datasets_that_fit
from cseval_fast.datasets.searching import Search
from cseval_fast.labels import CITYSCAPES, LabelTable


class TruthFile(NamedTuple):
    file: File
    ids: str | None
    """Its numbering, where the file's name or place says so."""


class FrameFiles(NamedTuple):
    """One frame's truth. Either file may be absent."""

    frame: str
    labels: TruthFile | None
    instances: TruthFile | None


class FoundTruth(NamedTuple):
    path: str
    """What the user named, for messages."""
    frames: list[FrameFiles]
    """In the order in which they are scored."""
    dataset: Dataset = OTHER_DATASET
    labels: LabelTable = CITYSCAPES
    has_known_classes: bool = True
    """False if `labels` is only the default, which the values must still bear out."""
    split: str | None = None
    is_whole: bool = False
    """Whether the user named a whole split, and not one city's folder or a list."""
    search: Search | None = None
    """None for a list of files."""


class TruthChoice(Protocol):
    """The options that say which truth is meant."""

    @property
    def split(self) -> str | None: ...
    @property
    def dataset(self) -> str | None: ...
    @property
    def labels(self) -> LabelTable | None: ...


def find_truth(
    gt: Files, choice: TruthChoice, problems: Problems, gt_ids: object = None
) -> FoundTruth:
    """A list keeps its order, and the frames of a folder are sorted by name.

    `gt_ids` picks between a frame's label images, where it has several.
    """
    search = None if isinstance(gt, list) else Search(gt, _images)
    sample = search.sample() if search else listed_files(gt, choice.split)
    # A file that is named as truth shows more than a picture beside it.
    example = next((f for f in sample if parse_name(f.name).image), sample[0] if sample else None)
    dataset, table, version = _recognise(example, choice, search, bool(gt_ids))
    if search is None:
        frames = [truth_of_file(file) for file in sample]
    else:
        search.run(dataset, choice.split, version)
        # A converted copy in train ids suits Cityscapes' classes, but may not suit any others.
        has_other_classes = (
            table is not None and table.ids_by_train_id() != CITYSCAPES.ids_by_train_id()
        )
        preferred = (
            gt_ids if gt_ids in ("train", "color") else None if has_other_classes else "label"
        )
        frames = _frames_in(search, dataset, preferred, problems)
    found = found_truth(gt, frames, dataset, search)
    if dataset.joins_folders and choice.split:
        found = found._replace(is_whole=False)
    if search and example and dataset.frame_list:
        found = _with_listed_frames(
            found, search, example, choice.split or dataset.default_splits[0], problems
        )
    is_named = bool(example and (parse_name(example.name).image or gt_ids))
    return found._replace(
        labels=table or CITYSCAPES, has_known_classes=table is not None or is_named
    )


def listed_files(gt: Files, split: str | None) -> list[File]:
    assert isinstance(gt, list)
    if split:
        raise refusal(
            None, "`split=` picks a folder, but the truth is given as files; leave it out"
        )
    if not gt:
        raise refusal(None, "the list of ground-truth files is empty; there is nothing to score")
    return gt


def found_truth(
    gt: Files, frames: list[FrameFiles], dataset: Dataset, search: Search | None
) -> FoundTruth:
    """With the split that the folders or the cities show."""
    split = search.split if search else None
    cities = {frame.frame.partition("_")[0] for frame in frames}
    split = split or next(
        (n for n, each in dataset.splits.items() if cities <= set(each.groups)), None
    )
    if not search:
        return FoundTruth(
            gt[0].path if isinstance(gt, list) else gt.path, frames, dataset, split=split
        )
    place = below(search.root.path, search.files[0].path).replace(os.sep, "/")
    is_whole = re.search(dataset.whole_pattern, place) is not None
    return FoundTruth(
        search.root.path, frames, dataset, split=split, is_whole=is_whole, search=search
    )


def _recognise(
    example: File | None, choice: TruthChoice, search: Search | None, states_ids: bool
) -> tuple[Dataset, LabelTable | None, str | None]:
    """The dataset, its classes where they are known, and the edition of its truth."""
    if example is None:
        return dataset_named(choice.dataset or OTHER_DATASET.name), choice.labels, None
    if choice.dataset:
        candidates: Iterable[Dataset] = [dataset_named(choice.dataset)]
    else:
        candidates = datasets_that_fit(os.path.abspath(example.path))
    for dataset in candidates:
        is_certain = dataset is not OTHER_DATASET and (
            dataset.is_distinctive or bool(choice.dataset)
        )
        if dataset.labels:
            if is_certain or not choice.labels:
                return dataset, choice.labels or (dataset.labels() if is_certain else None), None
            continue
        version = _version_of(dataset, example, choice.labels, search)
        table = choice.labels or _shipped_table(dataset, version, example, search)
        # Other datasets share the layout of Vistas, but not its versions or its form of table.
        if table and (is_certain or version or "evaluate" in table.columns):
            return dataset, table, version
        if is_certain and not states_ids:
            shipped = f", such as its {dataset.table_files[-1]}" if dataset.table_files else ""
            message = f"is truth of {dataset.title}, whose classes are not those of Cityscapes"
            raise refusal(example.path, f"{message}; name them with `labels=`{shipped}")
    return OTHER_DATASET, choice.labels, None


def _version_of(
    dataset: Dataset, example: File, labels: LabelTable | None, search: Search | None
) -> str | None:
    """The edition that the path or the table chooses."""
    parts = os.path.abspath(example.path).split(os.sep)
    own = next((name for name in dataset.versions if name in parts[-3:]), None)
    if (
        own is None
        or search is None
        or own not in below(search.root.path, example.path).split(os.sep)
    ):
        return own
    above = example.path[: example.path.rindex(own)]
    present = [name for name in dataset.versions if search.has_folder(above, name)]
    if labels and len(present) > 1:
        named = [name for name in present if name in labels.file_name]
        present = named or [
            name for name in present if dataset.versions[name] == len(labels.labels)
        ]
    if len(present) != 1:
        message = f"holds the editions {listing(dataset.versions)} of {dataset.title}"
        raise refusal(
            search.root.path, f"{message}; name the folder of one, or pass its table as `labels=`"
        )
    return present[0]


def _shipped_table(
    dataset: Dataset, version: str | None, example: File, search: Search | None
) -> LabelTable | None:
    search = search or Search(DiskFolder(os.path.dirname(example.path)), _images)
    for name in dataset.table_files:
        if file := search.file_above(example, name.format(version=version)):
            from cseval_fast.labels.label_files import labels_in_file

            if dataset.is_distinctive or b'"labels"' in file.head(1 << 16):
                return labels_in_file(file)
    return None


def _with_listed_frames(
    found: FoundTruth, search: Search, example: File, split: str, problems: Problems
) -> FoundTruth:
    from cseval_fast.base.text_files import read_text

    name = str(found.dataset.frame_list).format(split=split)
    if (file := search.file_above(example, name)) is None:
        if split not in found.dataset.default_splits:
            raise refusal(found.path, f"has no {name}; check `split=`")
        return found
    listed = set(read_text(file).split())
    frames = [frame for frame in found.frames if frame.frame in listed]
    for frame in listed - {each.frame for each in frames}:
        problems.append(
            Problem(file.path, "lists it, but it has no label image; restore that", frame)
        )
    if not frames:
        raise refusal(file.path, "lists none of the frames; check the folder")
    return found._replace(frames=frames, split=split)


def _images(files: list[File]) -> list[File]:
    return [file for file in files if split_name(file.name)[1] in LOSSLESS_SUFFIXES]


def _frames_in(
    search: Search, dataset: Dataset, preferred: object, problems: Problems
) -> list[FrameFiles]:
    """`preferred` is the numbering of the label images to take, or None for plain names."""
    named = [(file, parse_name(file.name)) for file in search.files]
    if any(name.image is None for _, name in named) and any(name.image for _, name in named):
        # Other images are not truth, unless they are originals with converted copies beside them.
        copies = {(os.path.dirname(file.path), name.frame) for file, name in named if name.image}
        places = (
            (os.path.dirname(file.path), name.frame) for file, name in named if not name.image
        )
        converted = {folder for folder, frame in places if (folder, frame) in copies}
        named = [
            (f, name) for f, name in named if name.image or os.path.dirname(f.path) in converted
        ]
    for file in search.instance_files:
        named.append((file, TruthName(split_name(file.name)[0], "instances", dataset.instance_ids)))
    if not named:
        raise refusal(
            search.root.path, "holds no ground truth, such as *_gtFine_labelIds.png files"
        )
    # By which image they are and their numbering, and then by frame.
    kinds: dict[str, dict[str | None, dict[str, File]]] = {"labels": {}, "instances": {}}
    for file, (frame, image, ids) in named:
        first = kinds[image or "labels"].setdefault(ids, {}).setdefault(frame, file)
        if first is not file and ids != "color" and first.identity() != file.identity():
            message = f"and {file.path} are both its ground truth; pass a folder with only one"
            problems.append(Problem(first.path, message, frame))
    frames = sorted({name.frame for _, name in named})
    labels, instances = (
        _one_kind(kinds["labels"], preferred),
        _one_kind(kinds["instances"], "label"),
    )
    return [FrameFiles(frame, labels.get(frame), instances.get(frame)) for frame in frames]


def _one_kind(
    by_ids: Mapping[str | None, Mapping[str, File]], preferred: object
) -> dict[str, TruthFile]:
    """The files in the preferred numbering, unless an equally good one covers more frames."""
    choices = [ids for ids in by_ids if ids != "color"] or list(by_ids)  # Labels share colours.
    if preferred in by_ids and preferred in (None, "color"):
        choices = [ids for ids in by_ids if ids == preferred]
    choices.sort(key=lambda ids: (ids != preferred, ids is None, ids))
    chosen = max(choices, key=lambda ids: len(by_ids[ids]), default=None)
    return {frame: TruthFile(file, chosen) for frame, file in by_ids.get(chosen, {}).items()}


def truth_of_file(file: File) -> FrameFiles:
    """The frame of a listed file, with its instance image if that lies beside it."""
    frame, image, ids = parse_name(file.name)
    if image == "instances":
        return FrameFiles(frame, None, TruthFile(file, ids))
    for word in ("labelIds", "labelTrainIds"):
        if word in file.name:
            # Only the name changes, because folders may hold the same word.
            name = file.name.replace(word, "instanceIds")
            twin = File(file.path[: -len(file.name)] + name, name)
            instances = TruthFile(twin, "label") if os.path.lexists(twin.path) else None
            return FrameFiles(frame, TruthFile(file, ids), instances)
    return FrameFiles(frame, TruthFile(file, ids), None)
