"""Files of boxes to the matches between vehicles and detections."""

from cseval_fast.base.errors import Problems
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import Files
from cseval_fast.datasets.pairing import Pairing
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.tasks.box3d import boxes
from cseval_fast.tasks.box3d.boxes import BoxFile
from cseval_fast.tasks.box3d.files import find_box_truth
from cseval_fast.tasks.box3d.matching import match as match_boxes
from cseval_fast.tasks.box3d.options import Box3dOptions
from cseval_fast.tasks.box3d.reading import Box3dReading
from cseval_fast.tasks.box3d.result import Box3dResult
from cseval_fast.tasks.box3d.settings import Box3dSettings
from cseval_fast.tasks.truth import Truth
from cseval_fast.tasks.work import Work


class Box3dTruth(Truth[BoxFile]):
    def __init__(self, gt: Files, options: Box3dOptions, problems: Problems) -> None:
        super().__init__(find_box_truth(gt, options.split, problems))
        self._labels = options.settings.labels

    def _decode(self, frame: FrameFiles, problems: Problems) -> BoxFile:
        assert frame.labels
        return boxes.read_truth(frame.frame, frame.labels.file, self._labels, problems)

    def read_all(self, problems: Problems, threads: int | None) -> None:
        super().read_all(problems, 1)
        # Check the numbers now, so that a sweep does not blame the truth's faults on each run.
        boxes.gather_truth(list(self._held.values()), problems)
        problems.raise_if_any()


def score_pairs(
    truth: Box3dTruth, pairing: Pairing, settings: Box3dSettings, work: Work
) -> Box3dResult:
    """Raises InputError with the problems of `work` and its own, if there are any."""
    problems = work.problems

    def read(pair: tuple[FrameFiles, File]) -> tuple[BoxFile, BoxFile]:
        frame, file = pair
        true = truth.read(frame, problems)
        assert true  # A file with faults is still read, without the faulty entries.
        return true, boxes.read_prediction(frame.frame, file, settings.labels, problems)

    # Parsing JSON holds the GIL, so further threads would gain nothing.
    files = map_in_threads(read, pairing.frames, 1, work.progress)
    gt_files, pred_files = ([pair[side] for pair in files] for side in (0, 1))
    true, pred = boxes.gather_truth(gt_files, problems), boxes.gather_boxes(pred_files, problems)
    problems.raise_if_any()
    skipped = boxes.skipped_labels(gt_files), boxes.skipped_labels(pred_files)
    names = [file.frame for file in gt_files]
    del files, gt_files, pred_files  # The arrays hold the same rows, so this frees their copies.
    matches = match_boxes(true, pred, settings)
    return Box3dResult(names, matches, settings, Box3dReading(*skipped, pairing.left_out))
