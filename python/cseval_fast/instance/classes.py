"""Which class each predicted label stands for, on the whole set's evidence."""

from collections.abc import Collection, Mapping, Sequence, Set
from typing import Literal, NamedTuple, get_args

from cseval_fast.errors import Problem, Problems, listing
from cseval_fast.inputs.masks import Entry
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.codings import Coding, label_ids_of
from cseval_fast.labels.schemes import SCHEME_NAMES, Schemes

MaskScheme = Literal["label", "train", "from0", "from1"]
"""The last two number only the classes that have instances, as detection frameworks do."""

MASK_SCHEME_NAMES = SCHEME_NAMES | {
    "from0": "classes numbered from 0",
    "from1": "classes numbered from 1",
    "named": "named categories",
    "custom": "custom ids",
}

_LICENSE_PLATE = -1


class Listed(NamedTuple):
    """A frame's predictions, and the file that lists them."""

    frame: str
    path: str
    entries: list[Entry]


class Classified(NamedTuple):
    frames: list[Listed]
    """With label ids, and only the classes that have instances."""
    scheme: str
    skipped: int


def check_mask_scheme(scheme: str | None) -> str | None:
    if scheme is not None and scheme not in get_args(MaskScheme):
        raise ValueError(f"pred_ids is one of {listing(get_args(MaskScheme))}, not {scheme!r}")
    return scheme


def label_ids_for(coding: Coding, labels: LabelTable) -> dict[int, int]:
    if isinstance(coding, str) and check_mask_scheme(coding) in ("from0", "from1"):
        return dict(enumerate((label.id for label in labels.instance_classes), int(coding[-1])))
    void = dict.fromkeys((_LICENSE_PLATE, IGNORE_VALUE), labels.void_id)
    return void | label_ids_of(coding, labels, "pred_ids")


def classify(
    frames: Sequence[Listed],
    labels: LabelTable,
    problems: Problems,
    *,
    asked: str | None = None,
    categories: Mapping[int | str, str] | None = None,
    like_reference: bool = False,
) -> Classified:
    """`like_reference` refuses train ids, and takes label ids without decisive evidence."""
    values = {entry.label for each in frames for entry in each.entries}
    if categories and not asked:
        scheme: str | None = "named"
        by_name = {label.name.lower(): label.id for label in labels}
        known = {key: by_name.get(name.lower()) for key, name in categories.items()}
        ids = {v: i for v in values if (i := known.get(v, known.get(str(v)))) is not None}
    else:
        scheme = asked or _decide(frames, values, labels, like_reference, problems)
        ids = label_ids_for(scheme, labels) if scheme else dict.fromkeys(values, labels.void_id)
    unknown: dict[str, set[int]] = {}
    for each in frames if values - ids.keys() else ():
        unknown.setdefault(each.path, set()).update(entry.label for entry in each.entries)
    for path, found in unknown.items():
        if outside := listing(sorted(found - ids.keys())):
            wanted = "categories named as Cityscapes' labels are"
            wanted = wanted if scheme == "named" else MASK_SCHEME_NAMES[str(scheme)]
            message = f"has labels that are not {wanted}: {outside}; map them, or check --pred-ids"
            problems.append(Problem(path, message))
    classes = {label.id for label in labels.instance_classes}
    scored = {value: label_id for value, label_id in ids.items() if label_id in classes}
    if scheme and values and not unknown and not like_reference and values.isdisjoint(scored):
        message = f"has no class with instances, read as {MASK_SCHEME_NAMES[scheme]}"
        problems.append(Problem(_first_path(frames), f"{message}, nor has any other; check that"))
    kept = [
        Listed(frame, path, [Entry(m, scored[v], score) for m, v, score in entries if v in scored])
        for frame, path, entries in frames
    ]
    skipped = sum(len(a.entries) - len(b.entries) for a, b in zip(frames, kept, strict=True))
    return Classified(kept, scheme or "label", skipped)


def _first_path(frames: Sequence[Listed]) -> str:
    return next(each.path for each in frames if each.entries)


def _decide(
    frames: Sequence[Listed],
    values: Collection[int],
    labels: LabelTable,
    like_reference: bool,
    problems: Problems,
) -> str | None:
    schemes = Schemes(labels)
    if not values or not schemes.differ:
        return "label"
    things = {label.train_id for label in labels.instance_classes}
    classes = {label.id for label in labels.instance_classes}

    def look_like(other_ids: Set[int | None], entries: Sequence[Entry]) -> bool:
        """As label ids, they would be several masks and not one instance among them."""
        found = {entry.label for entry in entries} - {IGNORE_VALUE}
        return len(entries) > 1 and bool(found) and found <= other_ids - classes

    if schemes.proves_label_ids.isdisjoint(values):
        if look_like(things, [entry for each in frames for entry in each.entries]):
            if like_reference:
                message = "and any other predictions have train ids, but this takes label ids"
                remedy = "convert them, or score them as they are with `cseval instance`"
                problems.append(Problem(_first_path(frames), f"{message}; {remedy}"))
            return "train"
        if like_reference:
            return "label"
        message = f"and any other predictions have only the labels {listing(sorted(values), 20)}"
        remedy = "say what they are with --pred-ids label, train, from0 or from1"
        problems.append(Problem(_first_path(frames), f"{message}; {remedy}"))
        return None
    by_frame = [{entry.label for entry in each.entries} for each in frames]
    usual = {
        v for found in by_frame if not schemes.proves_label_ids.isdisjoint(found) for v in found
    }
    numbered: set[int | None] = set(range(len(classes) + 1))
    rivals = {"train ids": things, "classes numbered from 0 or 1": numbered}
    for each, found in zip(frames, by_frame, strict=True):
        for name, ids in rivals.items() if usual.isdisjoint(found) else ():
            if look_like(ids, each.entries):
                message = f"looks like {name}, but other frames have label ids"
                remedy = "write all in one scheme, or pass --pred-ids label"
                problems.append(Problem(each.path, f"{message}; {remedy}", each.frame))
    return "label"
