"""A panoptic JSON file's predictions by frame, with their categories in the truth's ids."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cseval_fast.errors import Problem, Problems, listing, refusal
from cseval_fast.inputs.panoptic_json import Annotation, Document, entries_by_frame, only_annotation
from cseval_fast.inputs.segments import Category
from cseval_fast.labels import CITYSCAPES
from cseval_fast.labels.schemes import SCHEME_NAMES, Schemes

OWN = "its own ids"
"""The scheme of a ground truth whose categories are not those of Cityscapes."""

_NAMES: dict[str, dict[int, str]] = {
    "label": {label.id: label.name for label in CITYSCAPES.evaluated},
    "train": {t: CITYSCAPES.by_id[i].name for t, i in CITYSCAPES.ids_by_train_id().items()},
}


class Choices(NamedTuple):
    pred_ids: str | None = None
    match: str | None = None
    resize: bool = False
    subset: bool = False
    like_reference: bool = False
    """Take the truth's ids or none, and give NaN for a blank truth."""


class Predictions(NamedTuple):
    by_frame: dict[str, Annotation]
    scheme: str


def check_category_scheme(scheme: str | None) -> str | None:
    if scheme is not None and scheme not in _NAMES:
        raise ValueError(f"category ids are 'label' or 'train', not {scheme!r}")
    return scheme


def scheme_of(categories: Mapping[int, Category]) -> str:
    for scheme, names in _NAMES.items():
        if all(names.get(each) == category.name for each, category in categories.items()):
            return scheme
    return OWN


def _evident_scheme(used: Collection[int], truth: str) -> str | None:
    """Only evaluated classes are categories, so most ids belong to one scheme alone."""
    found = {scheme: names.keys() & used for scheme, names in _NAMES.items()}
    if found[truth] - found["train" if truth == "label" else "label"] or not any(found.values()):
        return truth
    if found["label"] - found["train"]:
        return "label"
    # One such id, or 0, could be a stray label that is never evaluated, such as "ego vehicle".
    return "train" if Schemes(CITYSCAPES).suspects_in(used) >= 2 else None


def _settle_scheme(
    used: set[int], truth: str, choices: Choices, path: str, problems: Problems
) -> str | None:
    if truth == OWN:
        if choices.pred_ids:
            message = "is for the classes of Cityscapes, but the ground truth lists others"
            raise refusal("--pred-ids", f"{message}; leave it out")
        return OWN
    scheme = choices.pred_ids or _evident_scheme(used, truth)
    if choices.like_reference and scheme not in (None, truth):
        found, wanted = SCHEME_NAMES[str(scheme)], SCHEME_NAMES[truth]
        message = f"has {found} as categories, but the ground truth has {wanted}"
        remedy = "convert them, or score them as they are with `cseval panoptic`"
    elif scheme is None and not choices.like_reference:
        ids = listing(sorted(used), 20)
        message = f"has only the categories {ids}, which could be label ids or train ids"
        remedy = "say which with --pred-ids label or --pred-ids train"
    else:
        return scheme or truth
    problems.append(Problem(path, f"{message}; {remedy}"))
    return None


def read_predictions(
    document: Document,
    frames: Sequence[str],
    categories: Mapping[int, Category],
    choices: Choices,
    problems: Problems,
) -> Predictions:
    """Those of `frames`. The scheme of their category ids is decided once, from all of them."""
    found = entries_by_frame(document.entries, frames, choices.match)
    if not found:
        message = f"has no prediction for any of the {len(frames)} frames"
        chosen = f" and '{choices.match}' in its name" if choices.match else ""
        raise refusal(document.path, f'{message}: no "image_id" like {frames[0]}{chosen}')
    by_frame = {}
    for frame in frames:
        if frame in found:
            if one := problems.attempt(frame, only_annotation, document, found[frame], False):
                by_frame[frame] = one
        elif not choices.subset:
            problems.append(Problem(document.path, "has no prediction for it; add it", frame))
    used = {each for one in by_frame.values() for each in one.segments.categories.values()}
    truth = scheme_of(categories)
    scheme = _settle_scheme(used, truth, choices, document.path, problems)
    if scheme is None:
        return Predictions(by_frame, truth)
    true_ids = {each: each for each in categories}
    if scheme != truth:
        by_name = {category.name: each for each, category in categories.items()}
        names = _NAMES[scheme]
        true_ids = {each: by_name[names[each]] for each in used if names.get(each) in by_name}
    if scheme != truth or not used <= true_ids.keys():
        for frame, (_, segments) in by_frame.items():
            listed = segments.categories
            if unknown := set(listed.values()) - true_ids.keys():
                read_as = "" if scheme == OWN else f" (read as {SCHEME_NAMES[scheme]})"
                message = f"has categories that are not scored{read_as}: {listing(sorted(unknown))}"
                remedy = "use one scheme throughout, and leave void unlisted as id 0"
                problems.append(Problem(document.path, f"{message}; {remedy}", frame))
            else:
                listed.update({segment: true_ids[each] for segment, each in listed.items()})
    return Predictions(by_frame, scheme)
