"""Settling what the values of the truth mean, and checking every one of them."""

from collections.abc import Mapping, Sequence
from functools import partial

from cseval_fast._core import OverlapTable, sum_values
from cseval_fast.base.errors import InputError, Problem, Problems, listing
from cseval_fast.base.findings import CAUTION, NOTE, Finding
from cseval_fast.datasets.records import SYNTHIA_LABEL_IDS
from cseval_fast.images.overlaps import GT, INSTANCES, relabel_column
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.colors import Colors
from cseval_fast.labels.evident import PIXEL_SHARE, ValueReader, looks_like_cityscapes
from cseval_fast.labels.instance_ids import check_instance_values, classes_with_numbers, renumbering
from cseval_fast.labels.numberings import Numbering, Numberings
from cseval_fast.labels.table import DEEP_IGNORE_VALUE
from cseval_fast.tasks.pixel.counting import CountedFrame
from cseval_fast.tasks.pixel.image_values import (
    CountedImage,
    ImageGroup,
    color_advice,
    color_numbering,
    group_images,
    label_ids_by_form,
    relabelled,
)
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.work import Work


class LabelledTruth:
    """The counted frames, once the numbering of each group of true images has been `chosen`.

    Attributes:
        tables: with label ids in the truth's column, and Cityscapes' form of instance values.
        other_readings: as `NumberingCheck` takes them, for its advice.
        label_ids: the label id of each raw value, by the form of the image.
    """

    def __init__(
        self,
        tables: list[OverlapTable],
        chosen: Mapping[ImageGroup, Numbering],
        other_readings: dict[str, dict[int, int]],
    ) -> None:
        self.tables, self.other_readings = tables, other_readings
        self.numberings, self.label_ids = list(chosen.values()), label_ids_by_form(chosen)

    def is_blank(self, labels: LabelTable) -> bool:
        evaluated = {label.id for label in labels.evaluated}
        return all(evaluated.isdisjoint(sum_values([table], GT)) for table in self.tables)


def label_truth(
    frames: Sequence[CountedFrame], truth: PixelTruth, options: PixelOptions, work: Work
) -> LabelledTruth:
    """Raises InputError, with all the problems of `work`, if the truth cannot be read."""
    tables = _with_instance_ids(frames, truth.labels, work.problems)
    files = [frame.truth.labels for frame in frames if frame.truth.labels]
    images = [
        CountedImage(frame.truth.frame, file.file.path, frame.gt_form, table)
        for frame, file, table in zip(frames, files, tables, strict=True)
    ]
    reader = _TruthReader(images, {file.ids for file in files}, truth, options, work)
    known = len(work.problems)
    chosen = {group: reader.numbering_of(group) for group in reader.groups}
    if len(work.problems) > known:
        work.problems.raise_if_any()
    others = reader.other_readings(chosen)
    tables = relabelled(tables, [frame.gt_form for frame in frames], GT, chosen)
    return LabelledTruth(tables, chosen, others)


class _TruthReader:
    """Finds the numbering of each group of true label images.

    `named` has the numberings that the files' names state, with None for a name that states none.
    """

    def __init__(
        self,
        images: Sequence[CountedImage],
        named: set[str | None],
        truth: PixelTruth,
        options: PixelOptions,
        work: Work,
    ) -> None:
        self._truth, self._options, self._work = truth, options, work
        self._path, table = images[0].path, truth.labels
        self._told_voids = {*truth.dataset.true_voids, *options.ignored_values()}
        self._numberings = numberings = Numberings(table, table.void_id, voids=self._told_voids)
        self._named = (named.pop() if len(named) == 1 else None) or truth.dataset.gt_ids
        if self._named == "train" and not numberings.has_train_ids:
            self._named = "label"  # The copy is all there is, so the table must be meant for it.
        if self._named == "synthia" and table != CITYSCAPES:
            self._named = "label"
        stated = options.gt_ids if isinstance(options.gt_ids, str) else options.gt_ids and "custom"
        self._colors = Colors(table, numberings)
        self.groups = group_images(images, GT, self._colors, stated or self._named)
        self._assumed_voids: set[int] = set()
        # With a table from a file, the usual markers are taken for void unless it lists them.
        if table != CITYSCAPES and (options.labels or not truth.dataset.labels):
            present = {value for group in self.groups for value in group.amounts}
            markers = {IGNORE_VALUE, DEEP_IGNORE_VALUE} - table.by_id.keys()
            # If the truth marks void with 255, then an unlisted 0 is likely its first class.
            zero = {0} - table.by_id.keys() if markers.isdisjoint(present) else set()
            self._assumed_voids = (markers | zero) - self._told_voids
            numberings.voids |= self._assumed_voids

    def numbering_of(self, group: ImageGroup) -> Numbering:
        """Whatever speaks against the numbering is added to the problems."""
        options, numberings, problems = self._options, self._numberings, self._work.problems
        reader = ValueReader(numberings, PIXEL_SHARE)
        if problem := self._class_in_place_of_void():
            problems.append(problem)
            return reader.label
        if group.are_colors or options.gt_ids == "color":
            numbering = color_numbering(group, self._colors, options, self._work.findings, "truth")
        elif options.gt_ids:
            numbering = numberings.stated(options.gt_ids)
        elif self._named == "synthia":
            numbering = numberings.with_voids("synthia", SYNTHIA_LABEL_IDS)
        elif self._named in ("label", "train"):
            numbering = numberings.named(self._named)
        elif evident := reader.evident(group.amounts, group.hint):
            numbering = evident
            if not (
                self._truth.has_known_classes or group.hint or self._is_cityscapes(group, evident)
            ):
                problems.append(self._unknown_classes(group))
                return numbering
            if numbering.name == "label":
                problems += group.mixed_frames(reader, "gt_ids")
        else:
            values = listing(sorted(group.amounts), 20)
            found = f"and the other truth hold only {values}, which could be label ids or train ids"
            remedy = 'say which with `gt_ids="label"` or `gt_ids="train"`'
            if not self._truth.has_known_classes:
                remedy += ", or name other classes with `labels=`"
            problems.append(Problem(self._path, f"{found}; {remedy}"))
            return reader.label
        problems += group.outsiders(numbering, lambda: self._advice(group))
        if not group.are_colors:
            self._account_for_voids(group, numbering)
        return numbering

    def _class_in_place_of_void(self) -> Problem | None:
        """A plain list of ADE20K's classes counts from 0, but its truth has void there."""
        dataset, first = self._truth.dataset, self._truth.labels.by_id.get(0)
        if 0 not in dataset.true_voids or not first or first.ignored or self._options.gt_ids:
            return None
        found = f"is truth of {dataset.title}, where 0 is void, but the table has '{first.name}'"
        remedy = 'pass `gt_ids="train+1"` if that is the first class, or else `ignore_value=0`'
        return Problem(self._path, f"{found} there; {remedy}")

    def _is_cityscapes(self, group: ImageGroup, numbering: Numbering) -> bool:
        voids = self._told_voids - {IGNORE_VALUE}
        # A void that the user names counts as 255 would among train ids, and not at all otherwise.
        amounts = {IGNORE_VALUE if v in voids else v: n for v, n in group.amounts.items()}
        if numbering.name == "label":
            amounts.pop(IGNORE_VALUE, None)
        return group.amounts.keys() <= numbering.label_ids.keys() and looks_like_cityscapes(
            amounts, numbering
        )

    def _unknown_classes(self, group: ImageGroup) -> Problem:
        values = listing(sorted(group.amounts), 20)
        doubt = "nothing shows that these are Cityscapes' classes"
        found = f"and the other truth hold {values}, and {doubt}"
        remedy = "name the classes with `labels=`, or the dataset with `dataset=`"
        if fitting := self._fitting(group):
            remedy += f"; if they are Cityscapes', pass {' or '.join(fitting)}"
        return Problem(self._path, f"{found}; {remedy}")

    def _fitting(self, group: ImageGroup) -> list[str]:
        """Return the options under which every value of the truth has a meaning."""
        outside = {
            name: group.amounts.keys() - self._numberings.named(name).label_ids.keys()
            for name in ("label", "train", "train+1")
        }
        if not (outside["label"] and outside["train"]):  # One of the usual numberings will do.
            del outside["train+1"]
        fitting = []
        for name, values in outside.items():
            if not values:
                fitting.append(f'`gt_ids="{name}"`')
            elif len(values) == 1 and self._options.ignore_value is None:
                fitting.append(f'`gt_ids="{name}"` with `ignore_value={min(values)}`')
        return fitting

    def _advice(self, group: ImageGroup) -> str:
        if group.are_colors:
            return color_advice(group, self._colors, lambda _: True)
        other = "name the classes with `labels=`"
        if self._options.labels:
            other = "add them to the table of `labels=`"
        fitting = self._fitting(group)
        return f"pass {', or '.join(fitting)}, or {other}" if fitting else other

    def _account_for_voids(self, group: ImageGroup, numbering: Numbering) -> None:
        """With a custom table, nothing becomes void unannounced."""
        void_id, problems = self._numberings.void_id, self._work.problems
        voids = [
            v
            for v in self._assumed_voids & group.amounts.keys()
            if numbering.label_ids[v] == void_id
        ]
        if self._options.gt_ids and numbering.name == "custom":
            voids = [value for value in voids if str(value) not in self._options.gt_ids]
        if IGNORE_VALUE in voids and group.amounts.keys() == {0, IGNORE_VALUE}:
            found = "and the other truth hold only 0 and 255, and the table does not list 255"
            remedy = "give its class the id 255, or pass `ignore_value=255` if it is void"
            problems.append(Problem(self._path, f"{found}; {remedy}"))
        # If the predictions count the classes from 0, the truth may too, unless it has the last id.
        is_open = self._options.pred_ids == "train" and not self._options.gt_ids
        if 0 in voids and is_open and max(self._numberings.labels) not in group.amounts:
            found = "and the other truth may use 0 for void or for the first class"
            remedy = 'say which with `gt_ids="label"` or `gt_ids="train"`'
            problems.append(Problem(self._path, f"{found}; {remedy}"))
        for value in sorted(voids):
            share = group.amounts[value] / sum(group.amounts.values())
            extent = f"{share:.0%} of the pixels"
            text = f"the table does not list {value}, so it was void in the truth ({extent})"
            self._work.findings.add(Finding(NOTE if value else CAUTION, text))

    def other_readings(self, chosen: Mapping[ImageGroup, Numbering]) -> dict[str, dict[int, int]]:
        """Say how the label ids would change if the truth were in the other usual numbering."""
        (group, numbering), *others = chosen.items()
        if others or self._options.gt_ids or numbering.name not in ("label", "train"):
            return {}
        rival = self._numberings.named("train" if numbering.name == "label" else "label")
        if not group.amounts.keys() <= rival.label_ids.keys():
            return {}
        changes = {numbering.label_ids[value]: rival.label_ids[value] for value in group.amounts}
        is_other = any(old != new for old, new in changes.items())
        return {f'`gt_ids="{rival.name}"`': changes} if is_other else {}


def _with_instance_ids(
    frames: Sequence[CountedFrame], labels: LabelTable, problems: Problems
) -> list[OverlapTable]:
    tables = [frame.table for frame in frames]
    files = [frame.truth.instances for frame in frames if frame.truth.instances]
    if not files:
        return tables
    values = renumbering(sum_values(tables, INSTANCES), files[0].ids, labels)
    check = partial(check_instance_values, numbered=classes_with_numbers(labels), bare=None)
    try:
        check(values, "")
    except InputError:  # Only now is it worth the time to find out which frames are at fault.
        for frame, file in zip(frames, files, strict=True):
            own = {raw: values[raw] for raw in sum_values([frame.table], INSTANCES)}
            problems.attempt(frame.truth.frame, check, own, file.file.path)
    return relabel_column(tables, INSTANCES, values)
