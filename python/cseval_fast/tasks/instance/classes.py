"""Which class each predicted label stands for, and the check of that against the truth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import Problem, listing
from cseval_fast.base.findings import CAUTION, Finding, Findings
from cseval_fast.base.terminal import plural
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.checking import NumberingCheck, Pairs
from cseval_fast.labels.evident import ValueReader, mixed_frame_message
from cseval_fast.labels.numberings import MASK_NUMBERINGS, Ids, Numbering, Numberings
from cseval_fast.tasks.instance.masks import PredictedMask

_LICENSE_PLATE = -1


class FrameMasks(NamedTuple):
    """A frame's predictions, and the file that lists them."""

    frame: str
    path: str
    entries: list[PredictedMask]


def mask_numberings(labels: LabelTable) -> Numberings:
    classes = [label.id for label in labels.instance_classes]
    return Numberings(
        labels, labels.void_id, MASK_NUMBERINGS, (_LICENSE_PLATE, IGNORE_VALUE), classes
    )


class MaskLabels:
    """The labels of a set's masks, and their numbering.

    Args:
        stated: the user's `pred_ids`. It comes before `categories`, a file's own names for them.
        assumed: the numbering to take where the labels do not show one.

    Attributes:
        numbering: None if it could not be told.
    """

    def __init__(
        self,
        frames: Sequence[FrameMasks],
        labels: LabelTable,
        stated: Ids | None = None,
        categories: Mapping[int | str, str] | None = None,
        assumed: str | None = None,
    ) -> None:
        self.frames, self.numberings = frames, mask_numberings(labels)
        self.is_stated = bool(stated)
        self._amounts = [Counter(entry.label for entry in each.entries) for each in frames]
        self._all = Counter(entry.label for each in frames for entry in each.entries)
        self._reader = ValueReader(self.numberings)
        self._names = {
            int(key): name
            for key, name in (categories or {}).items()
            if str(key).lstrip("-").isdecimal()
        }
        self.numbering: Numbering | None
        if stated:
            self.numbering = self.numberings.stated(self.numberings.checked(stated, "pred_ids"))
        elif categories:
            self.numbering = self.numberings.by_names(self._names)
        else:
            self.numbering = self._reader.evident(self._all, assumed if self._all else "label")
        self.path = next((each.path for each in frames if each.entries), "")

    def scored_frames(self) -> list[FrameMasks]:
        """With label ids, and without the masks of classes that have no instances."""
        label_ids = self.numbering.label_ids if self.numbering else {}
        scored = {value: i for value, i in label_ids.items() if i in self.numberings.scored}
        return [
            FrameMasks(
                frame,
                path,
                [e._replace(label=scored[e.label]) for e in entries if e.label in scored],
            )
            for frame, path, entries in self.frames
        ]

    def skipped(self) -> Counter[int]:
        """How many masks each label has that is not scored."""
        label_ids = self.numbering.label_ids if self.numbering else {}
        return Counter(
            {v: n for v, n in self._all.items() if label_ids.get(v) not in self.numberings.scored}
        )

    def faults(
        self, check: Callable[[], NumberingCheck], *, needs_masks: bool = True
    ) -> list[Problem]:
        """What the labels themselves show to be wrong. `check` is called only for advice.

        With `needs_masks`, it is a fault if there are masks but none of them is scored.
        """
        if (numbering := self.numbering) is None:
            return [check().undecided(self.path)]
        if not self._all.keys() <= numbering.label_ids.keys():
            return self._outsiders(numbering, check().advice())
        if needs_masks and self._all and self.skipped() == self._all:
            return [self._nothing_scored(numbering, check().advice())]
        is_guessed_label = numbering.name == "label" and not self.is_stated
        return self._mixed_frames() if is_guessed_label else []

    def _outsiders(self, numbering: Numbering, advice: str) -> list[Problem]:
        """A problem for each file with labels that `numbering` does not have."""
        by_path: defaultdict[str, set[int]] = defaultdict(set)
        for each, amounts in zip(self.frames, self._amounts, strict=True):
            by_path[each.path] |= amounts.keys() - numbering.label_ids.keys()
        found = f"has labels that are not {numbering.title}"
        return [
            Problem(path, f"{found}: {listing(sorted(values))}; {advice}")
            for path, values in by_path.items()
            if values
        ]

    def _nothing_scored(self, numbering: Numbering, advice: str) -> Problem:
        masks = plural(self._all.total(), "mask")
        scored = sorted(v for v, i in numbering.label_ids.items() if i in self.numberings.scored)
        expected = listing(scored, 8) or "others"
        found = f"found the labels {listing(sorted(self._all))}, and expected {expected}"
        message = f"none of the {masks} has a class with instances, read as {numbering.title}"
        return Problem(None, f"{message}: {found}; {advice}")

    def _mixed_frames(self) -> list[Problem]:
        """For a set that is read as label ids: a problem for each frame that looks otherwise."""
        if not self._reader.may_be_mixed(self._all):
            return []
        problems = []
        for place, rival in self._reader.odd_frames(self._amounts).items():
            other = self.frames[self._reader.first_in_label_ids(self._amounts)].frame
            frame, path, _ = self.frames[place]
            problems.append(Problem(path, mixed_frame_message(rival, "pred_ids", other), frame))
        return problems

    def without_truth(self) -> NumberingCheck:
        """Return a check for a submission, which has no truth to compare the masks with."""
        return self.check([])

    def check(self, pairs: Pairs) -> NumberingCheck:
        """`pairs` are the classes of the true instances that were found, and the masks' labels."""
        # A numbering is suggested only if it also has the labels of the masks that found nothing.
        on_nothing = [(self.numberings.void_id, value, 0) for value in self._all]
        return NumberingCheck([*pairs, *on_nothing], self.numberings, counts_objects=True)

    def needs_truth(self) -> bool:
        """Whether the labels were guessed to be label ids, and only a truth could confirm that.

        It is in doubt if most masks would then be of void classes, such as "ego vehicle". Another
        dataset's ids look like that, if a few of them are as high as those of Cityscapes' things.
        """
        if self.is_stated or self.numbering is None or self.numbering.name != "label":
            return False
        labels = self.numberings.labels.values()
        voids = (label.id for label in labels if label.ignored and not label.has_instances)
        return 2 * sum(self._all[label_id] for label_id in voids) > self._all.total()

    def judge(self, check: NumberingCheck, findings: Findings) -> None:
        """Raises InputError if a numbering that the user did not state fails the check."""
        assert self.numbering
        is_named = self.numbering.name == "named"
        shown = (lambda value: f"{value} ('{self._names[value]}')") if is_named else str
        check.judge(self.numbering, self.path, findings, is_stated=self.is_stated, shown=shown)
        for value, label_id in check.evidence.displaced(self.numbering) if is_named else ():
            if self.numbering.label_ids[value] not in self.numberings.scored:
                name = self.numberings.labels[label_id].name
                found = f"the category '{self._names[value]}' was skipped, but lies on {name}"
                text = f"{found}; if it is that class, rename it"
                findings.add(Finding(CAUTION, text))

    def note_skipped(self, findings: Findings) -> None:
        if self.numbering and self.numbering.name == "named" and (skipped := self.skipped()):
            names = listing(f"{self._names[value]} ({n:,})" for value, n in skipped.most_common())
            findings.note(f"the categories that are not scored are {names}")
