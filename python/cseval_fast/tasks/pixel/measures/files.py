"""Counting the measures of files, whose numbering is settled only after all have been read.

Bands and contours need classes. To keep every frame's runs until the end would take too much
memory, and to decode the files twice too much time. So the frames are read in batches, and each
batch is measured in the numbering that it shows by itself. Only if the whole set then turns out to
have another one are that batch's files read again.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import InputError, refusal
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads, thread_count
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import Numbering
from cseval_fast.tasks.measures import measure_choice
from cseval_fast.tasks.pixel.counting import CountedFrame, FrameRuns, count_frame
from cseval_fast.tasks.pixel.image_values import ImageGroup, label_ids_by_form
from cseval_fast.tasks.pixel.measures import class_places, measure_frame
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.predicted_ids import PredictionReader, prediction_images
from cseval_fast.tasks.pixel.true_ids import LabelledTruth, label_truth
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.work import Work

_FRAMES_PER_THREAD = 16
_LARGEST_BATCH = 128

Pair = tuple[FrameFiles, File]
Measured = dict[str, bytes]


class _Meanings(NamedTuple):
    """The label id of each raw value that some frames hold, by the form of the image."""

    gt: dict[str, dict[int, int]]
    pred: dict[str, dict[int, int]]

    def agrees_with(self, whole: "_Meanings") -> bool:
        return all(
            label_ids.items() <= final[form].items()
            for own, final in zip(self, whole, strict=True)
            for form, label_ids in own.items()
        )


class _Batch(NamedTuple):
    pairs: Sequence[Pair]
    frames: list[CountedFrame]
    guess: _Meanings | None
    measured: list[Measured]


class FileMeasurer:
    """Call `count_frames`, settle the numberings, and then call `measured`."""

    def __init__(self, truth: PixelTruth, options: PixelOptions, work: Work) -> None:
        self._truth, self._options, self._work = truth, options, work
        self._batches: list[_Batch] = []

    def count_frames(self, pairs: Sequence[Pair]) -> list[CountedFrame]:
        """Count the frames as `counting.count_frames` does, and measure them too."""
        work = self._work
        size = min(_FRAMES_PER_THREAD * thread_count(work.threads), _LARGEST_BATCH)
        for start in range(0, len(pairs), size):
            self._batches.append(self._count_batch(pairs[start : start + size]))
            if work.progress:
                work.progress(min(start + size, len(pairs)), len(pairs))
        frames = [frame for batch in self._batches for frame in batch.frames]
        if not frames:
            work.problems.raise_if_any()
        return frames

    def measured(
        self, labelled: LabelledTruth, chosen: Mapping[ImageGroup, Numbering]
    ) -> list[Measured]:
        """Each frame's counts, in the numberings of the whole set."""
        settled = _Meanings(labelled.label_ids, label_ids_by_form(chosen))
        measured = []
        for batch in self._batches:
            if batch.guess and batch.guess.agrees_with(settled):
                measured += batch.measured
                continue
            again = self._read(batch.pairs)
            self._work.problems.raise_if_any()
            for (frame, _), earlier in zip(again, batch.frames, strict=True):
                if frame.table != earlier.table:
                    raise refusal(frame.pred_path, "changed while it was read; score it again")
            measured += self._measure(again, settled)
        return measured

    def _count_batch(self, pairs: Sequence[Pair]) -> _Batch:
        read = self._read(pairs)
        frames = [frame for frame, _ in read]
        # After a fault, the run goes on only to find the other faults.
        guess = None if self._work.problems else self._guess(frames)
        return _Batch(pairs, frames, guess, self._measure(read, guess) if guess else [])

    def _read(self, pairs: Sequence[Pair]) -> list[tuple[CountedFrame, FrameRuns]]:
        truth, resize, problems = self._truth, self._options.resize, self._work.problems

        def attempt(pair: Pair) -> tuple[CountedFrame, FrameRuns] | None:
            return problems.attempt(pair[0].frame, count_frame, truth, *pair, resize, problems)

        return [each for each in map_in_threads(attempt, pairs, self._work.threads) if each]

    def _guess(self, frames: Sequence[CountedFrame]) -> _Meanings | None:
        """Guess the numberings from these frames. Faults are reported later, for the whole set."""
        truth, options, scratch = self._truth, self._options, Work()
        try:
            labelled = label_truth(frames, truth, options, scratch)
        except InputError:
            return None
        images = prediction_images(frames, labelled)
        reader = PredictionReader(images, truth.labels, truth.dataset.predicted_voids, options)
        chosen = {}
        for group in reader.groups:
            numbering = reader.choose(group, scratch.findings)
            if numbering is None or not group.amounts.keys() <= numbering.label_ids.keys():
                return None
            chosen[group] = numbering
        return _Meanings(labelled.label_ids, label_ids_by_form(chosen))

    def _measure(
        self, read: Sequence[tuple[CountedFrame, FrameRuns]], meanings: _Meanings
    ) -> list[Measured]:
        labels, choice = self._truth.labels, measure_choice(self._options)
        true, predicted = (places_by_form(each, labels) for each in meanings)
        classes = len(labels.evaluated)

        def measure(item: tuple[CountedFrame, FrameRuns]) -> Measured:
            frame, (gt, pred) = item
            sides = (gt, true[frame.gt_form]), (pred, predicted[frame.pred_form])
            return measure_frame(*sides, classes, choice)

        return map_in_threads(measure, read, self._work.threads)


def places_by_form(
    label_ids: Mapping[str, Mapping[int, int]], labels: LabelTable
) -> dict[str, dict[int, int]]:
    return {form: class_places(own, labels) for form, own in label_ids.items()}
