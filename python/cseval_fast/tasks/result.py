"""What the results of all tasks have in common."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Protocol

from cseval_fast.base.errors import InputWarning, printable
from cseval_fast.base.findings import ALARM, CAUTION, DEVIATION, NOTE, Findings
from cseval_fast.tasks.measures import MeasureChoice

_ENDINGS_OF_MEANS = (
    *("class", "category", "frequency_weighted", "image_level", "image_level_worst5"),
    *("things", "stuff", "50m", "100m"),
)


class Reading(Protocol):
    """How the input was read. Each task's result has its own kind, with more facts."""

    @property
    def left_out(self) -> int:
        """Frames that were not scored for want of a prediction."""

    def deviations(self) -> list[str]: ...

    def deviation_counts(self) -> dict[str, int]:
        """The same for a JSON file. A count of 0 means that there is no such deviation."""


def usual_deviations(left_out: int, resized: int = 0, of_what: str = "predictions") -> list[str]:
    notes = {
        f"{resized:,} of the {of_what} resized by nearest neighbour": resized,
        f"a subset, with {left_out:,} of the frames left out": left_out,
    }
    return [note for note, count in notes.items() if count]


def usual_deviation_counts(left_out: int, resized: int) -> dict[str, int]:
    return {"resizedPredictions": resized, "framesLeftOut": left_out}


def class_column(score: str, name: str) -> str:
    """The name of a class's score in a table. It never equals that of a mean, such as iou_class."""
    is_reserved = name in _ENDINGS_OF_MEANS
    return f"{score}_{name}{' (class)' if is_reserved else ''}"


class Result(ABC):
    """The scores of a set of frames, as fractions. A score that is not defined is NaN.

    The result of every task has its means as attributes, and all that is listed here.

    Attributes:
        per_class: the scores of each class, by its name.
        frame_names: in the order in which the frames were scored; None for an unnamed array.
        reading: how the input was read.
        measures: the further measures that were asked for.
        conditions: for instance and panoptic results from files, the condition of each frame whose
            truth lies in a folder such as "fog".
        outdated: for a stored run, why scoring it now might give other numbers; otherwise None.
    """

    task: ClassVar[str]
    per_class: Mapping[str, Any]
    frame_names: Sequence[str | None]
    reading: Reading
    conditions: Mapping[str, str] = {}
    outdated: str | None = None
    measures = MeasureChoice()
    _held_truth: Any = None
    """The `HeldTruth` that it was scored against, if any. A sweep needs that to take the result."""

    @property
    def frames(self) -> int:
        """The number of frames that were scored."""
        return len(self.frame_names)

    @cached_property
    def findings(self) -> Findings:
        """What `deviations`, `cautions` and `notes` are made of."""
        return Findings()

    @property
    def deviations(self) -> list[str]:
        """How the scoring departs from the official protocol. Empty if it does not."""
        return self.reading.deviations() + self.findings.texts(DEVIATION, ALARM)

    @property
    def notes(self) -> list[str]:
        """What was recognised or assumed, such as the dataset, void values and unused files."""
        return self.findings.texts(NOTE)

    @property
    def cautions(self) -> list[str]:
        """What was scored by the official rules, but is likely not as it was meant."""
        return self.findings.texts(CAUTION)

    @abstractmethod
    def means(self) -> dict[str, float]:
        """The task's headline scores, by their names as attributes."""

    @abstractmethod
    def _class_metrics(self) -> dict[str, float]: ...

    def further_means(self) -> dict[str, float]:
        """The overall scores that are not the benchmark's, by name."""
        return {}

    def measure_means(self) -> dict[str, float]:
        """Those of the further means that were asked for with `measures`."""
        return self.further_means()

    def measure_lines(self) -> list[str]:
        """For each of the `measures`, sentences that name its form and parameters."""
        return []

    def _further_class_metrics(self) -> dict[str, float]:
        return {}

    def metrics(self) -> dict[str, float]:
        """The benchmark's means and classes' scores, and then the further ones.

        The names are those of a sweep's columns. It is flat and holds only floats, so a logger
        takes it as it is.
        """
        scores = self.means() | self._class_metrics() | self._further_scores()
        return {name: float(score) for name, score in scores.items()}

    def _further_scores(self) -> dict[str, float]:
        return self.further_means() | self._further_class_metrics()

    def counts_by_frame(self) -> dict[str | None, object]:
        """Something for each frame that is equal in two results if the frame was counted alike."""
        return {}

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The reference's result, under its keys."""

    def _json_form(self) -> dict[str, Any]:
        """`to_dict` for `json_pieces`, so a large matrix may be an iterator over its rows."""
        return self.to_dict()

    def _with_deviations(self, scores: dict[str, Any]) -> dict[str, Any]:
        """A saved result must never pass for an official one that it is not."""
        if self.measures.names:  # They stand apart from the reference's keys.
            choice = self.measures._asdict() | {"forms": self.measure_lines()}
            scores = scores | {"measures": choice | self._further_scores()}
        counts = self.reading.deviation_counts()
        counts |= {each.key: each.amount for each in self.findings if each.key}
        return scores | {"deviations": counts} if any(counts.values()) else scores

    def to_pandas(self) -> Any:
        """Return `per_class` as a `pandas.DataFrame` by class. Its `attrs` hold the means."""
        from cseval_fast.tasks.notebook import result_frame

        return result_frame(self)

    def _repr_html_(self) -> str:
        from cseval_fast.tasks.notebook import result_html

        return result_html(self)

    def __repr__(self) -> str:
        fields = [f"{name}={score:.4f}" for name, score in self.means().items()]
        fields.append(f"frames={self.frames}")
        if pred_ids := getattr(self.reading, "pred_ids", None):
            fields.append(f"pred_ids={pred_ids!r}")
        if notes := [*self.deviations, *filter(None, [self.outdated])]:
            fields.append(f"deviations={notes}")
        return f"{type(self).__name__}({', '.join(fields)})"


class StatesIds:
    """For the results whose `reading` names the numberings."""

    reading: Any

    @property
    def gt_ids(self) -> str:
        """The numbering in which the truth was read."""
        return str(self.reading.gt_ids)

    @property
    def pred_ids(self) -> str:
        """The numbering in which the predictions were read."""
        return str(self.reading.pred_ids)


def warn_of_findings(result: Result, category: type[Warning] = InputWarning) -> None:
    """Warn the caller of the public function that has called this."""
    for text in (*result.findings.texts(ALARM), *result.cautions):
        warnings.warn(text, category, stacklevel=3)


def finding_lines(result: Result) -> list[str]:
    """The deviations, cautions and notes, as sentences for a terminal."""
    lines = [f"Not the official protocol: {text}" for text in result.deviations]
    lines += [text[0].upper() + text[1:] for text in result.findings.texts(CAUTION, NOTE)]
    return [printable(f"{line}.") for line in lines]
