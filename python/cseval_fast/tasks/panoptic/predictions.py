"""A panoptic JSON file's predictions by frame, with their categories in the truth's ids."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.labels import CITYSCAPES
from cseval_fast.labels.schemes import SCHEME_NAMES, Schemes
from cseval_fast.tasks.panoptic.documents import (
    Annotation,
    Document,
    entries_by_frame,
    only_annotation,
)
from cseval_fast.tasks.panoptic.options import PanopticOptions
from cseval_fast.tasks.panoptic.segments import Category

OWN = "its own ids"
"""The scheme of a ground truth whose categories are not those of Cityscapes."""

_NAMES: dict[str, dict[int, str]] = {
    "label": {label.id: label.name for label in CITYSCAPES.evaluated},
    "train": {t: CITYSCAPES.by_id[i].name for t, i in CITYSCAPES.ids_by_train_id().items()},
}


class PanopticPredictions(NamedTuple):
    by_frame: dict[str, Annotation]
    scheme: str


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
    used: set[int],
    truth: str,
    options: PanopticOptions,
    path: str,
    problems: Problems,
    assumed: str | None,
) -> str | None:
    if truth == OWN:
        if options.pred_ids:
            message = "`pred_ids=` is for the classes of Cityscapes, but the truth lists others"
            raise refusal(None, f"{message}; leave it out")
        return OWN
    if scheme := options.pred_ids or _evident_scheme(used, truth) or assumed:
        return scheme
    ids = listing(sorted(used), 20)
    message = f"has only the categories {ids}, which could be label ids or train ids"
    remedy = 'say which with `pred_ids="label"` or `pred_ids="train"`'
    problems.append(Problem(path, f"{message}; {remedy}"))
    return None


def read_predictions(
    document: Document,
    frames: Sequence[str],
    categories: Mapping[int, Category],
    options: PanopticOptions,
    problems: Problems,
    assumed: str | None = None,
) -> PanopticPredictions:
    """Those of `frames`. The scheme of their category ids is decided once, from all of them.

    `assumed` is the scheme to take where the ids do not show one.
    """
    found = entries_by_frame(document.entries, frames, options.match)
    if not found:
        message = f"has no prediction for any of the {len(frames)} frames"
        chosen = f" and '{options.match}' in its name" if options.match else ""
        raise refusal(document.path, f'{message}: no "image_id" like {frames[0]}{chosen}')
    by_frame = {}
    for frame in frames:
        if frame in found:
            if one := problems.attempt(frame, only_annotation, document, found[frame], False):
                by_frame[frame] = one
        elif not options.subset:
            problems.append(Problem(document.path, "has no prediction for it; add it", frame))
    used = {each for one in by_frame.values() for each in one.segments.categories.values()}
    truth = scheme_of(categories)
    scheme = _settle_scheme(used, truth, options, document.path, problems, assumed)
    if scheme is None:
        return PanopticPredictions(by_frame, truth)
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
    return PanopticPredictions(by_frame, scheme)
