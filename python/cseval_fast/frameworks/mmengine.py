"""The part of the metrics for mmsegmentation and mmdetection that speaks to mmengine."""

import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from mmengine.dist import all_gather_object, is_main_process
from mmengine.evaluator import BaseMetric
from mmengine.logging import MMLogger

from cseval_fast.base.errors import refusal
from cseval_fast.frameworks.common import ScorerOptions, extra_scores, logged_result
from cseval_fast.tasks.scorer import Scorer
from cseval_fast.tasks.writing import Writer


class SampleRecord(NamedTuple):
    """All that is kept of one sample, and all that travels between ranks."""

    truth: str | None = None
    """The path of the truth that it was scored against."""
    counts: Any = None
    annotation: Any = None
    """Its entry in a JSON file, if one is written."""


class ScorerMetric(BaseMetric):
    """A metric that scores each sample as it arrives, and keeps only its counts."""

    def __init__(
        self,
        collect_device: str,
        prefix: str | None,
        format_only: bool,
        keep_results: bool,
        scorer_options: ScorerOptions,
    ) -> None:
        super().__init__(collect_device=collect_device, prefix=prefix)
        self.format_only, self.keep_results = format_only, keep_results or format_only
        self.scorer_options = dict(scorer_options or {})
        self.result: Any = None
        self._scorers: dict[str | None, Scorer[Any]] = {}
        self._writer: Writer | None = None

    @abstractmethod
    def _truth_of(self, sample: Mapping[str, Any]) -> str | None:
        """The path of the whole truth that has this sample's."""

    @abstractmethod
    def _new_scorer(self, truth: str | None) -> Scorer[Any]: ...

    @abstractmethod
    def _update(self, scorer: Any, sample: Mapping[str, Any]) -> None: ...

    @abstractmethod
    def _new_writer(self) -> Writer: ...

    @abstractmethod
    def _write(self, writer: Any, sample: Mapping[str, Any]) -> Any:
        """Return the sample's annotation, if the format has any."""

    def _write_annotations(self, annotations: list[Any]) -> None:
        """Called on the main rank, with the annotations of all ranks."""

    @abstractmethod
    def _scores(self, result: Any) -> dict[str, float]:
        """The scores under the original's keys."""

    def _empty_scorer(self, truth: str | None) -> Scorer[Any]:
        if truth not in self._scorers:
            self._scorers[truth] = self._new_scorer(truth)
        return self._scorers[truth].emptied()

    def process(self, data_batch: Any, data_samples: Sequence[Mapping[str, Any]]) -> None:
        for sample in data_samples:
            record = SampleRecord()
            if not self.format_only:
                truth = self._truth_of(sample)
                scorer = self._empty_scorer(truth)
                self._update(scorer, sample)
                record = SampleRecord(truth, scorer.counts())
            if self.keep_results:
                self._writer = self._writer or self._new_writer()
                record = record._replace(annotation=self._write(self._writer, sample))
            self.results.append(record)

    def evaluate(self, size: int) -> dict[str, float]:
        """Return the scores of the `size` samples of all ranks, on every rank.

        mmengine's own method passes the results through files, which needs a shared disk.
        """
        own, writer, self._writer = self.results[:], self._writer, None
        self.results.clear()
        if writer:
            writer.close()
        # A sampler deals the samples to the ranks in turn, and its padding comes last.
        dealt = zip_longest(*all_gather_object(own))
        records = [each for turn in dealt for each in turn if each is not None][:size]
        scores = self.compute_metrics(records)
        return {f"{self.prefix}/{key}" if self.prefix else key: x for key, x in scores.items()}

    def compute_metrics(self, results: list[SampleRecord]) -> dict[str, float]:
        logger = MMLogger.get_current_instance() if is_main_process() else None
        if self.keep_results and logger:
            self._write_annotations([each.annotation for each in results])
        if self.format_only:
            return {}
        truths = sorted({each.truth for each in results}, key=str)
        if not truths:
            raise refusal(type(self).__name__, "was given no sample; there is nothing to score")
        if len(truths) > 1:
            message = f"and {truths[1]} both hold the truth of some samples"
            raise refusal(truths[0], f"{message}; score each split with a metric of its own")
        scorer = self._empty_scorer(truths[0])
        scorer.add_counts([entry for each in results for entry in each.counts])
        self.result = logged_result(scorer, logger)
        return self._scores(self.result) | extra_scores(self.result, self.scorer_options)


def split_folder(truth_file: str) -> str:
    """Return the folder above the city's, or the file's own if it is not in a city's folder."""
    folder, name = os.path.split(os.path.abspath(truth_file))
    is_city = name.startswith(f"{os.path.basename(folder)}_")
    return os.path.dirname(folder) if is_city else folder
