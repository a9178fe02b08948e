"""The one check of a numbering: predictions are held against the truth that they lie on.

A true class is displaced if it is hardly ever predicted as itself, while another value covers it
and hardly ever lies on its own class. A bad model displaces one class at most, as when it takes
every car for a truck. A wrong numbering displaces many.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from cseval_fast.base.errors import Problem, listing, refusal
from cseval_fast.base.findings import ALARM, Finding, Findings
from cseval_fast.labels.numberings import Numbering, Numberings

_HARDLY = 0.05
"""A class with a lower IoU is hardly ever predicted as itself."""

_COVERS = 0.5
"""A value with a higher IoU on a class covers it."""

_FEW_OBJECTS = 2
"""This many masks or segments of a class can all get the same wrong label by chance."""

LEAST_DISPLACED = 2
"""With this many displaced classes, a numbering fails the check."""

Pairs = Iterable[tuple[int, int, int]]
"""A true label id, a predicted value, and how many pixels, masks or segments have both."""


class Displaced(NamedTuple):
    """A predicted value, and the true class that it covers."""

    value: int
    label_id: int


class Evidence:
    """How the predicted values lie on the classes that are scored."""

    def __init__(self, pairs: Pairs, numberings: Numberings) -> None:
        self._numberings = numberings
        values: dict[int, int] = {}
        shared: dict[tuple[int, int], int] = {}
        true: dict[int, int] = {}
        predicted: dict[int, int] = {}
        # These are plain dicts because a Counter is much slower to fill.
        for label_id, value, amount in pairs:
            values[value] = values.get(value, 0) + amount
            if label_id in numberings.scored:
                shared[label_id, value] = shared.get((label_id, value), 0) + amount
                true[label_id] = true.get(label_id, 0) + amount
                predicted[value] = predicted.get(value, 0) + amount
        self.values = values
        """The amount of each predicted value, on void too."""
        self._shared, self._true, self._predicted = shared, true, predicted
        self.covers = [
            Displaced(value, label_id)
            for (label_id, value), amount in shared.items()
            if amount > _COVERS * (true[label_id] + predicted[value] - amount)
        ]

    @property
    def is_empty(self) -> bool:
        """Whether no prediction lies on a scored class, as when there is no truth."""
        return not self._true

    def bears_out(self, numbering: Numbering) -> bool:
        """Whether some class has a high IoU in it. A weak model has none in any numbering."""
        return any(iou > _COVERS for iou in self._own_ious(numbering).values())

    def _own_ious(self, numbering: Numbering) -> dict[int, float]:
        """The IoU that each true class gets in this numbering."""
        hits, predicted = dict.fromkeys(self._true, 0), dict.fromkeys(self._true, 0)
        for value, amount in self._predicted.items():
            if (label_id := numbering.label_ids.get(value, -1)) in self._true:
                hits[label_id] += self._shared.get((label_id, value), 0)
                predicted[label_id] += amount
        return {i: hits[i] / (true + predicted[i] - hits[i]) for i, true in self._true.items()}

    def displaced(self, numbering: Numbering) -> list[Displaced]:
        own = self._own_ious(numbering)

        def is_abstention(value: int) -> bool:
            """A model may leave a whole class void."""
            is_void = numbering.label_ids.get(value) not in self._numberings.scored
            return is_void and value in self._numberings.voids

        return sorted(
            each
            for each in self.covers
            if own[each.label_id] < _HARDLY
            and own.get(numbering.label_ids.get(each.value, -1), 0) < _HARDLY
            and not is_abstention(each.value)
        )

    def fits(self, numbering: Numbering) -> bool:
        """Whether it is worth suggesting: it passes the check, and some class scores in it."""
        ious = self._own_ious(numbering).values()
        displaced = len(self.displaced(numbering))
        if not displaced:
            return any(ious)
        well_placed = sum(iou > _COVERS for iou in ious)
        return displaced < LEAST_DISPLACED and well_placed > displaced

    def may_be_chance(self, numbering: Numbering) -> bool:
        """Whether a few wrongly labelled masks or segments are all that fails the check.

        A rare class may have a single object, which any model can take for another class. But a
        model does not swap two classes, nor label objects with a class that is not scored.
        """
        displaced = self.displaced(numbering)
        taken_for = {each.label_id: numbering.label_ids.get(each.value) for each in displaced}
        if len(displaced) != LEAST_DISPLACED or set(taken_for.values()) == taken_for.keys():
            return False
        return any(
            self._shared[label_id, value] <= _FEW_OBJECTS
            and taken_for[label_id] in self._numberings.scored
            for value, label_id in displaced
        )


class NumberingCheck:
    """Judges a numbering of the predictions, and says which others would pass.

    Args:
        counts_objects: whether the amounts are masks or segments, and not pixels.
        can_ignore: whether the user can name another void with `ignore_value`.
        needs_all_scored: whether the task refuses a value whose class it does not score.
        other_truths: other readings of the truth that are possible. Each has the option that
            chooses it, and the label id that each of the present label ids would become.
    """

    def __init__(
        self,
        pairs: Pairs,
        numberings: Numberings,
        *,
        counts_objects: bool = False,
        can_ignore: bool = False,
        needs_all_scored: bool = False,
        other_truths: Mapping[str, Mapping[int, int]] | None = None,
    ) -> None:
        self._pairs, self._numberings = list(pairs), numberings
        self._can_ignore, self._other_truths = can_ignore, other_truths or {}
        self._needs_all_scored, self._counts_objects = needs_all_scored, counts_objects
        self.evidence = Evidence(self._pairs, numberings)

    def suggestions(self) -> dict[str, str]:
        """Return the options that have been tried and pass, each with its numbering's title.

        They are never ordered by their scores.
        """
        found = dict(self._fitting(self.evidence))
        for option, label_ids in self._other_truths.items():
            pairs = ((label_ids.get(gt, gt), value, n) for gt, value, n in self._pairs)
            others = self._fitting(Evidence(pairs, self._numberings))
            found |= {f"{options} with {option}": title for options, title in others}
        return found

    def _fitting(self, evidence: Evidence) -> Iterator[tuple[str, str]]:
        seen = []
        for numbering in self._numberings.known():
            options = f'`pred_ids="{numbering.name}"`'
            label_ids = dict(numbering.label_ids)
            if self._needs_all_scored:
                label_ids = {v: i for v, i in label_ids.items() if i in self._numberings.scored}
            outside = evidence.values.keys() - label_ids.keys()
            if len(outside) == 1 and self._can_ignore:
                void = outside.pop()
                label_ids[void] = self._numberings.void_id
                options += f" with `ignore_value={void}`"
            # Of the numberings that agree on all the values that occur, the first is enough.
            meaning = [label_ids.get(value) for value in evidence.values]
            if outside or meaning in seen:
                continue
            if evidence.fits(Numbering(numbering.name, label_ids)):
                seen.append(meaning)
                yield options, numbering.title

    def advice(self) -> str:
        """What to do about predictions that are refused."""
        if found := self.suggestions():
            titles = " or ".join(dict.fromkeys(found.values()))
            return f"these look like {titles}; pass {', or '.join(found)}"
        if self.evidence.is_empty:
            return "name their numbering, or list the class of each value, in `pred_ids=`"
        return "no known numbering fits; list the class of each value, by name, in `pred_ids=`"

    def undecided(self, path: str) -> Problem:
        """For values that suit several numberings. `path` is one of the files."""
        values = listing(sorted(self.evidence.values), 20)
        found = f"and the other predictions hold only {values}, which does not show their numbering"
        if self.suggestions():
            return Problem(path, f"{found}; {self.advice()}")
        if len(self.evidence.covers) >= LEAST_DISPLACED:
            places = self._places(sorted(self.evidence.covers), str)
            return Problem(path, f"{found}: {places}; {self.advice()}")
        return Problem(path, f"{found}; say what it is with `pred_ids=`")

    def _places(self, covers: list[Displaced], shown: Callable[[int], object]) -> str:
        """For example, "value 9 lies on sky, 10 on person"."""
        labels = self._numberings.labels
        first, *others = ((shown(value), labels[label_id].name) for value, label_id in covers)
        places = ["value {} lies on {}".format(*first), *("{} on {}".format(*x) for x in others)]
        return listing(places, 19)

    def _is_excused(self, numbering: Numbering) -> bool:
        """Whether its displaced classes are put down to the model, and not to the numbering."""
        may_be_chance = self._counts_objects and self.evidence.may_be_chance(numbering)
        return may_be_chance and not self.suggestions()

    def failure(self, numbering: Numbering, shown: Callable[[int], object] = str) -> str | None:
        """The displaced classes in words, or None if the numbering passes.

        `shown` gives the words for a value, such as a colour or a category's name.
        """
        displaced = self.evidence.displaced(numbering)
        if len(displaced) < LEAST_DISPLACED or self._is_excused(numbering):
            return None
        reading = f"read as {numbering.title}, {len(displaced)} classes are displaced"
        return f"{reading}: {self._places(displaced, shown)}"

    def judge(
        self,
        numbering: Numbering,
        path: str | None,
        findings: Findings,
        *,
        is_stated: bool,
        shown: Callable[[int], object] = str,
    ) -> None:
        """Raise InputError if the numbering fails. One that the user stated is only marked."""
        if len(displaced := self.evidence.displaced(numbering)) < LEAST_DISPLACED:
            return
        if (failure := self.failure(numbering, shown)) is None:
            places = self._places(displaced, shown)
            findings.note(f"{places}, but on too few objects to show a wrong numbering")
        elif is_stated:
            advice = f"; {self.advice()}" if self.suggestions() else ""
            text = f"the stated numbering fails the check: {failure}{advice}"
            findings.add(Finding(ALARM, text, "displacedClasses", len(displaced)))
        else:
            advice = self.advice()
            if not self.suggestions() and numbering.name != "named":
                advice += ". A numbering that you state is scored even so, and marked"
            message = f"and the other predictions fail the check of their numbering: {failure}"
            raise refusal(path, f"{message}; {advice}")


def in_values(counts: Mapping[tuple[int, int], int], numbering: Numbering) -> Pairs:
    """Take counts by true and predicted label id, and replace the latter by the value it had."""
    value_of = {label_id: value for value, label_id in reversed(numbering.label_ids.items())}
    return [(true, value_of[predicted], n) for (true, predicted), n in counts.items()]
