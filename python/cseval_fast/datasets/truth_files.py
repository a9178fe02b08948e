"""Which files are the ground truth of each frame, and of which dataset."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import DiskFolder, File, below
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, Files, split_name
from cseval_fast.datasets.names import TruthName, parse_name
from cseval_fast.datasets.records import (
    DATASETS,
    OTHER_DATASET,
    Dataset,
    dataset_named,
    datasets_that_fit,
)
from cseval_fast.datasets.searching import Search
from cseval_fast.labels import CITYSCAPES, LabelTable

_IMAGE_ENDINGS = tuple(f".{suffix}" for suffix in LOSSLESS_SUFFIXES)


class TruthFile(NamedTuple):
    file: File
    ids: str | None
    """Its numbering, where the file's name or place says so."""


class FrameFiles(NamedTuple):
    """One frame's truth. Either file may be absent."""

    frame: str
    labels: TruthFile | None
    instances: TruthFile | None

    def files(self) -> list[File]:
        return [each.file for each in (self.labels, self.instances) if each]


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
    listed_but_absent: Sequence[str] = ()
    """The frames that the dataset's list for this split names, but that have no label image."""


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
    """Find each frame's files. A list keeps its order, and a folder's frames are sorted by name.

    `gt_ids` picks between a frame's label images, where it has several.
    """
    search = None if isinstance(gt, list) else Search(gt, _images)
    sample = search.sample() if search else listed_files(gt, choice.split)
    # A file whose name marks it as truth shows more of the dataset than a picture beside it.
    marked = next((file for file in sample if parse_name(file.name).image), None)
    example = marked or next(iter(sample), None)
    dataset, table, version = _recognise(example, choice, search, bool(gt_ids))
    if search is None:
        frames = [truth_of_file(file) for file in sample]
    else:
        search.run(dataset, choice.split, version)
        frames = _frames_in(search, dataset, _preferred_ids(gt_ids, table, dataset), problems)
    found = found_truth(gt, frames, dataset, search)
    if dataset.joins_folders and choice.split:  # The split is only one part of this benchmark.
        found = found._replace(is_whole=False)
    if search and example and dataset.frame_list:
        split = choice.split or dataset.default_splits[0]
        found = _with_listed_frames(found, search, example, split)
    has_known_classes = table is not None or marked is not None or bool(gt_ids)
    return found._replace(labels=table or CITYSCAPES, has_known_classes=has_known_classes)


def _preferred_ids(gt_ids: object, table: LabelTable | None, dataset: Dataset) -> str | None:
    """Return the numbering of the label images to take, or None for those with plain names."""
    # Copies beside the truth of Vistas are in Cityscapes' classes, which its own table cannot name.
    if gt_ids == "train" and dataset.table_files and table and not table.ids_by_train_id():
        return None
    if gt_ids in ("train", "color"):
        return str(gt_ids)
    # A converted copy in train ids suits Cityscapes' classes, but may not suit any others.
    if table is not None and table.ids_by_train_id() != CITYSCAPES.ids_by_train_id():
        return None
    return "label"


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
    """Complete what was found with its split, and with whether all of that split is meant."""
    cities = {frame.frame.partition("_")[0] for frame in frames}
    # The cities decide before the folders, since a parent folder may be called "train" by chance.
    splits = (name for name, each in dataset.splits.items() if cities <= set(each.groups))
    split_of_cities = next(splits, None)
    if search is None:
        path = gt[0].path if isinstance(gt, list) else gt.path
        return FoundTruth(path, frames, dataset, split=split_of_cities)
    root = search.root.path
    place = below(root, next(file.path for frame in frames for file in frame.files()))
    is_whole = re.search(dataset.whole_pattern, place.replace(os.sep, "/")) is not None
    if split_of_cities and len(cities) > 1:  # The cities of a split were put into one folder.
        is_whole = True
    split = split_of_cities or search.split
    return FoundTruth(root, frames, dataset, split=split, is_whole=is_whole, search=search)


def _recognise(
    example: File | None, choice: TruthChoice, search: Search | None, states_ids: bool
) -> tuple[Dataset, LabelTable | None, str | None]:
    """Return the dataset, its classes if they are known, and the edition of its truth.

    `example` is one of the truth's files. `states_ids` is whether the user has passed `gt_ids`.
    """
    if example is None:
        return dataset_named(choice.dataset or OTHER_DATASET.name), choice.labels, None
    if choice.dataset:
        candidates: Iterable[Dataset] = [dataset_named(choice.dataset)]
    else:
        candidates = datasets_that_fit(os.path.abspath(example.path))
    for dataset in candidates:
        is_certain = dataset.is_distinctive or choice.dataset in DATASETS
        if dataset.labels:
            if is_certain:
                return dataset, choice.labels or dataset.labels(), None
            # The layout is a common one, so the values must show the classes.
            if not choice.labels:
                return dataset, None, None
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
    """Return the edition that the path or the table chooses, if the truth has editions."""
    last_parts = os.path.abspath(example.path).split(os.sep)[-3:]
    own = next((name for name in dataset.versions if name in last_parts), None)
    if own is None or search is None:
        return own
    if own not in below(search.root.path, example.path).split(os.sep):
        return own  # The user has named this edition's folder.
    parent = example.path[: example.path.rindex(own)]
    present = [name for name in dataset.versions if search.has_folder(parent, name)]
    if labels and len(present) > 1:
        by_name = [name for name in present if name in labels.file_name]
        by_length = [name for name in present if dataset.versions[name] == len(labels.labels)]
        present = by_name or by_length
    if len(present) != 1:
        message = f"holds the editions {listing(dataset.versions)} of {dataset.title}"
        raise refusal(
            search.root.path, f"{message}; name the folder of one, or pass its table as `labels=`"
        )
    return present[0]


def _shipped_table(
    dataset: Dataset, version: str | None, example: File, search: Search | None
) -> LabelTable | None:
    """Read the table that lies above the truth, if the download has one."""
    search = search or Search(DiskFolder(os.path.dirname(example.path)), _images)
    for name in dataset.table_files:
        if file := search.file_above(example, name.format(version=version)):
            from cseval_fast.labels.label_files import labels_in_file

            # A file called config.json may be about anything.
            if dataset.is_distinctive or b'"labels"' in file.head(1 << 16):
                return labels_in_file(file)
    return None


def _with_listed_frames(found: FoundTruth, search: Search, example: File, split: str) -> FoundTruth:
    """Keep only the frames that the dataset's text file lists for `split`."""
    from cseval_fast.base.text_files import read_text

    name = str(found.dataset.frame_list).format(split=split)
    if (file := search.file_above(example, name)) is None:
        if split not in found.dataset.default_splits:
            raise refusal(found.path, f"has no {name}; check `split=`")
        return found
    listed = set(read_text(file).split())
    frames = [frame for frame in found.frames if frame.frame in listed]
    if not frames:
        raise refusal(file.path, "lists none of the frames; check the folder")
    absent = sorted(listed - {frame.frame for frame in frames})
    return found._replace(frames=frames, split=split, listed_but_absent=absent)


def _images(files: list[File]) -> list[File]:
    return [file for file in files if file.name.lower().endswith(_IMAGE_ENDINGS)]


def _frames_in(
    search: Search, dataset: Dataset, preferred: str | None, problems: Problems
) -> list[FrameFiles]:
    """Sort the files that were found into frames. `preferred` is from `_preferred_ids`."""
    named = _without_other_images([(file, parse_name(file.name)) for file in search.files])
    for file in search.instance_files:
        named.append((file, TruthName(split_name(file.name)[0], "instances", dataset.instance_ids)))
    if not named:
        message = "holds no ground truth, such as *_gtFine_labelIds.png files"
        raise refusal(search.root.path, message)
    # The keys are the kind of image, then its numbering, and then the frame.
    kinds: dict[str, dict[str | None, dict[str, File]]] = {"labels": {}, "instances": {}}
    for file, (frame, image, ids) in named:
        by_frame = kinds[image or "labels"].setdefault(ids, {})
        first = by_frame.setdefault(frame, file)
        if first is not file and ids != "color" and first.identity() != file.identity():
            message = f"and {file.path} are both its ground truth; pass a folder with only one"
            problems.append(Problem(first.path, message, frame))
    labels = _in_one_numbering(kinds["labels"], preferred)
    instances = _in_one_numbering(kinds["instances"], "label")
    frames = sorted({name.frame for _, name in named})
    return [FrameFiles(frame, labels.get(frame), instances.get(frame)) for frame in frames]


def _without_other_images(named: list[tuple[File, TruthName]]) -> list[tuple[File, TruthName]]:
    """If some names mark their files as truth, drop the images that have plain names.

    A folder keeps its plain images if they are originals, with converted copies beside them.
    """
    marked = [(file, name) for file, name in named if name.image]
    if len(marked) in (0, len(named)):
        return named
    copies = {(os.path.dirname(file.path), name.frame) for file, name in marked}
    plain = {(os.path.dirname(file.path), name.frame) for file, name in named if not name.image}
    with_originals = {folder for folder, _ in copies & plain}
    return [
        (file, name)
        for file, name in named
        if name.image or os.path.dirname(file.path) in with_originals
    ]


def _in_one_numbering(
    by_ids: Mapping[str | None, Mapping[str, File]], preferred: str | None
) -> dict[str, TruthFile]:
    """Choose the files of one numbering for all frames, and return them by frame.

    Originals and colour pictures are taken whenever they are preferred. Otherwise the numbering
    that covers the most frames wins, so that a conversion that stopped half way loses no frame.
    """
    if preferred in (None, "color") and preferred in by_ids:
        choices = [preferred]
    else:
        # Colours are the last resort, because several labels share one.
        choices = [ids for ids in by_ids if ids != "color"] or list(by_ids)
        # In a tie the first wins: the preferred one, then label ids, train ids and plain names.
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
