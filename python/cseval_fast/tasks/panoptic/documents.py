"""JSON files in COCO's panoptic format."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.base.files import File, Folder
from cseval_fast.base.text_files import read_json
from cseval_fast.datasets.names import FrameNames, is_cityscapes_frame
from cseval_fast.tasks.panoptic.files import Images, find_document
from cseval_fast.tasks.panoptic.segments import (
    Category,
    Segments,
    flags,
    listed_segments,
    refuse_repeats,
    whole_numbers,
)

AnnotationEntry = dict[str, Any]


class Annotation(NamedTuple):
    file: File
    segments: Segments


class Document(NamedTuple):
    path: str
    entries: list[tuple[str, AnnotationEntry]]
    """The annotations as they are written, each with its image id as text."""
    categories: Any
    images: Images

    def annotation(self, entry: AnnotationEntry, is_truth: bool) -> Annotation:
        problems = Problems()
        listed = entry.get("segments_info")
        segments = problems.attempt(None, listed_segments, listed, self.path, is_truth)
        name, file = entry.get("file_name"), None
        if isinstance(name, str):
            file = problems.attempt(None, self.images.named, name)
        else:
            problems.append(Problem(self.path, 'has no "file_name" for it; add one'))
        problems.raise_if_any()
        assert file and segments
        return Annotation(file, segments)


def read_document(tree: Folder) -> Document:
    file, images = find_document(tree)
    data = read_json(file)
    if images is None:
        remedy = (
            "put them in a folder of that name, or name theirs with `gt_folder=` or `pred_folder=`"
        )
        raise refusal(file.path, f"has no images in a folder of the same name; {remedy}")
    return document_of(data, file.path, images)


def document_of(data: Any, path: str, images: Images) -> Document:
    annotations = data.get("annotations") if isinstance(data, dict) else None
    if not isinstance(annotations, list):
        raise refusal(path, 'has no list of "annotations"; save it in COCO\'s panoptic format')
    entries = []
    for position, entry in enumerate(annotations, 1):
        image_id = entry.get("image_id") if isinstance(entry, dict) else None
        if isinstance(image_id, float) and image_id.is_integer():
            image_id = int(image_id)
        if image_id is None or isinstance(image_id, list | dict):
            raise refusal(path, f'has no "image_id" in its annotation number {position}; add one')
        entries.append((str(image_id), entry))
    return Document(path, entries, data.get("categories"), images)


def listed_categories(entries: Any, path: str) -> dict[int, Category]:
    """Return the categories in the file's order, since the reference sums their scores in it."""
    if not entries or not isinstance(entries, list):
        message = 'has no list of "categories", as ground truth must'
        raise refusal(path, f"{message}; add it, or check that the truth comes first")
    try:
        ids, is_thing = whole_numbers(entries, "id"), flags(entries, "isthing")
    except ValueError as error:
        raise refusal(path, f"has a category {error}; correct it") from None
    refuse_repeats(ids, "category", path)
    return {
        each: Category(str(entry.get("name", each)), bool(flag))
        for each, entry, flag in zip(ids, entries, is_thing, strict=True)
    }


def names_in(image_id: str, entry: AnnotationEntry) -> tuple[str, str]:
    """Return the image id and the file's name, either of which may hold the frame's name."""
    return image_id, str(entry.get("file_name")).replace("\\", "/").rpartition("/")[2]


def entries_by_frame(
    entries: Iterable[tuple[str, AnnotationEntry]], frames: Sequence[str], match: str | None = None
) -> tuple[dict[str, list[AnnotationEntry]], list[str]]:
    """The annotations of each frame, and the names of those that are for none.

    An image id must equal the frame's name. For Cityscapes' frames it, or the file's name, need
    only start with it.
    """
    known = set(frames)
    names = FrameNames(filter(is_cityscapes_frame, frames))
    found: dict[str, list[AnnotationEntry]] = {}
    unused = []
    for image_id, entry in entries:
        if match and match not in image_id and match not in str(entry.get("file_name")):
            continue
        frame: str | None = image_id
        if frame not in known:
            frame = next(filter(None, map(names.frame_of, names_in(image_id, entry))), None)
        if frame is not None:
            found.setdefault(frame, []).append(entry)
        else:
            _, file_name = names_in(image_id, entry)
            unused.append(file_name if image_id.isdecimal() else image_id)
    return found, unused


def only_annotation(
    document: Document, entries: list[AnnotationEntry], is_truth: bool
) -> Annotation:
    if len(entries) > 1:
        remedy = "keep one" + ("" if is_truth else ", or choose with `match='TEXT'`")
        raise refusal(document.path, f"has {len(entries)} annotations for it; {remedy}")
    return document.annotation(entries[0], is_truth)
