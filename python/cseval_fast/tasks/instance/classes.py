"""Which class each predicted label stands for, on the whole set's evidence."""

from collections.abc import Collection, Mapping, Sequence, Set
from typing import Literal, NamedTuple, get_args

from cseval_fast.base.errors import Problem, Problems, listing
from cseval_fast.base.terminal import plural
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.codings import Coding, label_ids_of
from cseval_fast.labels.schemes import SCHEME_NAMES, Schemes, check_numbering
from cseval_fast.tasks.instance.masks import PredictedMask

MaskScheme = Literal["label", "train", "from0", "from1"]
"""The last two number only the classes that have instances, as detection frameworks do."""

MASK_SCHEME_NAMES = SCHEME_NAMES | {
    "from0": "classes numbered from 0",
    "from1": "classes numbered from 1",
    "named": "named categories",
    "custom": "custom ids",
}

_LICENSE_PLATE = -1


class FrameMasks(NamedTuple):
    """A frame's predictions, and the file that lists them."""

    frame: str
    path: str
    entries: list[PredictedMask]


class ClassifiedMasks(NamedTuple):
    frames: list[FrameMasks]
    """With label ids, and only the classes that have instances."""
    scheme: str
    skipped: int


def label_ids_for(coding: Coding, labels: LabelTable, name: str = "pred_ids") -> dict[int, int]:
    if isinstance(coding, str):
        check_numbering(coding, get_args(MaskScheme), name)
        if coding in ("from0", "from1"):
            return dict(enumerate((label.id for label in labels.instance_classes), int(coding[-1])))
    void = dict.fromkeys((_LICENSE_PLATE, IGNORE_VALUE), labels.void_id)
    return void | label_ids_of(coding, labels, name)


def classify(
    frames: Sequence[FrameMasks],
    labels: LabelTable,
    problems: Problems,
    *,
    asked: str | None = None,
    categories: Mapping[int | str, str] | None = None,
    assumed: str | None = None,
) -> ClassifiedMasks:
    """`assumed` is the numbering to take where the labels do not show one."""
    values = {entry.label for each in frames for entry in each.entries}
    if categories and not asked:
        scheme: str | None = "named"
        by_name = {label.name.lower(): label.id for label in labels}
        known = {key: by_name.get(name.lower()) for key, name in categories.items()}
        ids = {v: i for v in values if (i := known.get(v, known.get(str(v)))) is not None}
    else:
        scheme = asked or _decide(frames, values, labels, assumed, problems)
        ids = label_ids_for(scheme, labels) if scheme else dict.fromkeys(values, labels.void_id)
    unknown: dict[str, set[int]] = {}
    for each in frames if values - ids.keys() else ():
        unknown.setdefault(each.path, set()).update(entry.label for entry in each.entries)
    for path, found in unknown.items():
        if outside := listing(sorted(found - ids.keys())):
            wanted = "categories named as Cityscapes' labels are"
            wanted = wanted if scheme == "named" else MASK_SCHEME_NAMES[str(scheme)]
            message = f"has labels that are not {wanted}: {outside}; map them, or check `pred_ids=`"
            problems.append(Problem(path, message))
    classes = {label.id for label in labels.instance_classes}
    scored = {value: label_id for value, label_id in ids.items() if label_id in classes}
    if scheme and values and not unknown and not assumed and values.isdisjoint(scored):
        masks = plural(sum(len(each.entries) for each in frames), "mask")
        message = (
            f"None of the {masks} has a class with instances, read as {MASK_SCHEME_NAMES[scheme]}"
        )
        values_found = f"Found the labels {listing(sorted(values))}"
        expected = listing(
            sorted(v for v, i in label_ids_for(asked or "label", labels).items() if i in classes), 8
        )
        problems.append(
            Problem(None, f"{message}. {values_found}; expected {expected}. Check `pred_ids=`")
        )
    kept = [
        FrameMasks(
            frame,
            path,
            [PredictedMask(m, scored[v], score) for m, v, score in entries if v in scored],
        )
        for frame, path, entries in frames
    ]
    skipped = sum(len(a.entries) - len(b.entries) for a, b in zip(frames, kept, strict=True))
    return ClassifiedMasks(kept, scheme or "label", skipped)


def _first_path(frames: Sequence[FrameMasks]) -> str:
    return next(each.path for each in frames if each.entries)


def _decide(
    frames: Sequence[FrameMasks],
    values: Collection[int],
    labels: LabelTable,
    assumed: str | None,
    problems: Problems,
) -> str | None:
    schemes = Schemes(labels)
    if not values or not schemes.differ:
        return "label"
    things = {label.train_id for label in labels.instance_classes}
    classes = {label.id for label in labels.instance_classes}

    def look_like(other_ids: Set[int | None], entries: Sequence[PredictedMask]) -> bool:
        """As label ids, they would be several masks and not one instance among them."""
        found = {entry.label for entry in entries} - {IGNORE_VALUE}
        return len(entries) > 1 and bool(found) and found <= other_ids - classes

    if schemes.proves_label_ids.isdisjoint(values):
        if look_like(things, [entry for each in frames for entry in each.entries]):
            return "train"
        if assumed:
            return assumed
        message = f"and any other predictions have only the labels {listing(sorted(values), 20)}"
        remedy = "say what they are with `pred_ids=`: label, train, from0 or from1"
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
                remedy = 'write all in one scheme, or pass `pred_ids="label"`'
                problems.append(Problem(each.path, f"{message}; {remedy}", each.frame))
    return "label"
