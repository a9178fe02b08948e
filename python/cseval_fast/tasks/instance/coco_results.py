"""COCO-style result files. Their ids are matched by name, never by position."""

import os
from collections import Counter
from collections.abc import Iterable
from math import gcd
from operator import itemgetter
from typing import Any, NamedTuple

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, StrPath
from cseval_fast.base.text_files import read_json
from cseval_fast.datasets.names import FrameNames, is_cityscapes_frame
from cseval_fast.tasks.instance.masks import PredictedMask, RunLengths, checked_label, checked_score

JSON_SUFFIXES = frozenset({"json"})

ImageId = int | str

_FIELDS = ("image_id", "category_id", "segmentation", "score")
_fields_of = itemgetter(*_FIELDS)


class CocoNames(NamedTuple):
    """What a COCO file's ids stand for; None where it does not say."""

    images: dict[ImageId, str] | None = None
    categories: dict[ImageId, str] | None = None


class CocoResults(NamedTuple):
    path: str
    by_image: dict[str, list[PredictedMask]]
    """By the image's name, without folders."""
    listed_images: list[str] | None
    lists_own_images: bool
    """Whether the result file itself lists the images, which shows that the model saw them all.

    A separate annotation file does not show that, since the run may have stopped halfway.
    """
    categories: dict[ImageId, str] | None


def _table(data: Any, key: str, field: str, path: str) -> dict[ImageId, str] | None:
    if not isinstance(data, dict) or not data.get(key):
        return None
    table: dict[ImageId, str] = {}
    for row in data[key] if isinstance(data[key], list) else [None]:
        if not (
            isinstance(row, dict)
            and type(row.get("id")) in (int, str)
            and isinstance(row.get(field), str)
        ):
            raise refusal(path, f"needs an 'id' and a '{field}' for each of its '{key}'")
        if table.setdefault(row["id"], row[field]) != row[field]:
            raise refusal(path, f"gives the id {row['id']!r} to two of its '{key}'; renumber them")
    return table


def _names_in(data: Any, path: str) -> CocoNames:
    images = _table(data, "images", "file_name", path)
    return CocoNames(images, _table(data, "categories", "name", path))


def read_names(file: File) -> CocoNames:
    """Read the names of images and categories from the file that the model was run on."""
    names = _names_in(read_json(file), file.path)
    if not names.images:
        raise refusal(file.path, "has no 'images'; pass the dataset's COCO annotation file")
    return names


def _base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def read_results(
    file: File, given: CocoNames, match: str | None, problems: Problems
) -> CocoResults:
    """Read a bare list of results, or a COCO file that has them as its 'annotations'."""
    data = read_json(file)
    own = _names_in(data, file.path)
    if any(ours and theirs and ours != theirs for ours, theirs in zip(own, given, strict=True)):
        message = "has other 'images' or 'categories' than the annotation file; leave that out"
        raise refusal(file.path, message)
    images = own.images or given.images
    rows = data.get("annotations") if isinstance(data, dict) else data
    if not isinstance(rows, list):
        raise refusal(file.path, f"is no list of results, each with {listing(_FIELDS)}")
    by_id: dict[ImageId, list[PredictedMask]] = {}
    faults: dict[str, list[int]] = {}
    for number, row in enumerate(rows):
        try:
            entry = _entry(row, f"{file.path}[{number}]")
            by_id.setdefault(row["image_id"], []).append(entry)
        except ValueError as error:
            faults.setdefault(str(error), []).append(number)
    for fault, numbers in faults.items():
        problems.append(Problem(file.path, f"at index {listing(numbers)}: {fault}"))
    by_image: dict[str, list[PredictedMask]] = {}
    for image_id, name in _image_names(by_id, images, file.path).items():
        if match and match not in name:
            continue
        if by_image.setdefault(_base_name(name), by_id[image_id]) is not by_id[image_id]:
            message = f"has two image ids for {_base_name(name)}; keep one, or use `match='TEXT'`"
            problems.append(Problem(file.path, message))
    if by_id and not by_image:
        raise refusal(file.path, f"has no image with '{match}' in its name; check `match=`")
    listed = [_base_name(n) for n in images.values() if (match or "") in n] if images else None
    categories = own.categories or given.categories
    return CocoResults(file.path, by_image, listed, own.images is not None, categories)


def _entry(row: Any, path: str) -> PredictedMask:
    try:
        image_id, label, segmentation, score = _fields_of(row)
    except (KeyError, TypeError):
        missing = listing(name for name in _FIELDS if not isinstance(row, dict) or name not in row)
        raise ValueError(f"there is no {missing}; pass a model's results with masks") from None
    if type(image_id) not in (int, str):
        raise ValueError("the image_id is neither text nor a whole number")
    return PredictedMask(RunLengths(path, segmentation), checked_label(label), checked_score(score))


def _image_names(
    ids: Iterable[ImageId], images: dict[ImageId, str] | None, path: str
) -> dict[ImageId, str]:
    if images is None:
        if numbers := [each for each in ids if isinstance(each, int)]:
            message = f"has numbers as image ids ({listing(numbers, 3)}), which name no frame"
            remedy = "pass the dataset's COCO file with `annotations=` (to submit: `images=`)"
            raise refusal(path, f"{message}; {remedy}")
        return {each: str(each) for each in ids}
    # An id that is text may be the frame's name itself, whatever numbers the annotations use.
    images = {each: each for each in ids if isinstance(each, str) and not each.isdecimal()} | images
    if unknown := [repr(each) for each in ids if each not in images]:
        message = f"has image ids that are not among the 'images': {listing(unknown)}"
        raise refusal(path, f"{message}; use the annotation file that the model was run on")
    return {each: images[each] for each in ids}


def entries_by_frame(
    results: CocoResults, frames: Iterable[str], subset: bool, problems: Problems
) -> tuple[dict[str, list[PredictedMask]], list[str]]:
    """The frames to score, in their order. One that the model saw may have no entry.

    Also returns the images that are other frames of Cityscapes.
    """
    frames = list(frames)
    names = FrameNames(frames)
    found: dict[str, str] = {}
    strangers = []
    for image in results.by_image:
        if (frame := names.frame_of(image)) is None:
            strangers.append(image)
        elif found.setdefault(frame, image) != image:
            message = f"has results for {found[frame]} and {image}; choose with `match='TEXT'`"
            problems.append(Problem(results.path, message, frame))
    # Frames of other cities or splits are left to the caller, as their text files would be.
    unused = [each for each in strangers if found and _is_of_cityscapes(each)]
    strangers = sorted(set(strangers) - set(unused))
    if strangers:
        message = f"has results for images that are no frame like {frames[0]}: {listing(strangers)}"
        problems.append(Problem(results.path, f"{message}; check the image ids and the split"))
    seen = frames
    if results.listed_images is not None:
        known = set(map(names.frame_of, results.listed_images))
        seen = [each for each in frames if each in known]
        message = (
            "does not have it among its 'images'; add it, or score the rest with `subset=True`"
        )
        if not subset:
            problems += [Problem(results.path, message, f) for f in frames if f not in known]
    # If no list of images narrows the frames down, the subset is the frames that have an entry.
    if subset and not results.lists_own_images and len(seen) == len(frames):
        seen = [each for each in frames if each in found]
    return {each: results.by_image[found[each]] if each in found else [] for each in seen}, unused


def without_repeats(entries: list[PredictedMask]) -> list[PredictedMask]:
    """Return a frame's masks once, if the whole list of them was written several times."""
    # Labels and scores rule out most frames, without a look at their masks.
    if gcd(*Counter((each.label, each.score) for each in entries).values()) < 2:
        return entries
    by_content: dict[str, list[PredictedMask]] = {}
    for each in entries:
        content = each.mask.segmentation if isinstance(each.mask, RunLengths) else each.mask.path
        by_content.setdefault(repr((each.label, each.score, content)), []).append(each)
    times = gcd(*map(len, by_content.values()))
    return [each for copies in by_content.values() for each in copies[: len(copies) // times]]


def _is_of_cityscapes(image: str) -> bool:
    return is_cityscapes_frame("_".join(image.partition(".")[0].split("_")[:3]))


def names_in_file(annotations: StrPath | None) -> CocoNames:
    return CocoNames() if annotations is None else read_names(File(os.fspath(annotations)))
