"""What the reference's panoptic module and panopticapi have in common, under their names."""

import functools
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from cseval_fast.base.errors import InputError, Problems, refusal
from cseval_fast.base.files import DiskFolder
from cseval_fast.compat.findings import other_numbering, report_findings, wrong_numbering
from cseval_fast.labels.numberings import title_of
from cseval_fast.tasks.panoptic.categories import PredictedCategories, numbering_of
from cseval_fast.tasks.panoptic.counting import count_frames
from cseval_fast.tasks.panoptic.documents import Document, document_of, read_document
from cseval_fast.tasks.panoptic.files import Images, open_panoptic
from cseval_fast.tasks.panoptic.predictions import predictions_by_frame
from cseval_fast.tasks.panoptic.result import PanopticReading, PanopticResult
from cseval_fast.tasks.panoptic.scores import SegmentTally, group_form, reference_form, tally_frames
from cseval_fast.tasks.panoptic.segments import VOID
from cseval_fast.tasks.panoptic.truth import ConvertedTruth
from cseval_fast.tasks.work import Work

Categories = Mapping[int, Mapping[str, Any]]
AnnotationPairs = Sequence[Sequence[Mapping[str, Any]]]


def _is_thing(categories: Categories) -> dict[int, bool]:
    return {each: category["isthing"] == 1 for each, category in categories.items()}


class PQStat:
    def __init__(self) -> None:
        self.pq_per_cat: dict[int, SegmentTally] = defaultdict(SegmentTally)

    def __getitem__(self, i: int) -> SegmentTally:
        return self.pq_per_cat[i]

    def __iadd__(self, pq_stat: "PQStat") -> "PQStat":
        for category, tally in pq_stat.pq_per_cat.items():
            self.pq_per_cat[category] += tally
        return self

    def pq_average(self, categories: Categories, isthing: bool | None) -> tuple[Any, Any]:
        return group_form(self.pq_per_cat, _is_thing(categories), isthing)


def average_pq(pq_stat: PQStat, categories: Categories) -> dict[str, Any]:
    return reference_form(pq_stat.pq_per_cat, _is_thing(categories))


def stat_of(result: PanopticResult) -> PQStat:
    """Tally the categories that occur, in the order of their first use, as the reference does."""
    import numpy as np

    frames = [each.matches for each in result.counts]
    occurring: list[int] = []
    for matched, missed, false, *_ in frames:
        occurring += [*(category for category, _ in matched), *missed, *false]
    stat = PQStat()
    stat.pq_per_cat.update(tally_frames(frames, dict.fromkeys(occurring)))
    for tally in stat.pq_per_cat.values():
        # The reference's sums of IoU are NumPy floats, and so are the scores made from them.
        tally.iou = np.float64(tally.iou) if tally.tp else 0.0
    return stat


def results_of(result: PanopticResult, categories: Categories) -> dict[str, Any]:
    return average_pq(stat_of(result), categories)


class Evaluator:
    """The scoring functions of either package. They differ only in how often they show progress."""

    def __init__(self, frames_per_line: int) -> None:
        self._frames_per_line = frames_per_line

    def names(self) -> dict[str, Any]:
        """What both packages' evaluation modules define."""
        return {
            "OFFSET": 1 << 24,
            "VOID": VOID,
            "PQStat": PQStat,
            "PQStatCat": SegmentTally,
            "get_traceback": get_traceback,
            "rgb2id": rgb2id,
            "pq_compute_single_core": self.single_core,
            "pq_compute_multi_core": self.multi_core,
        }

    def _score(self, gt: Document, pred: Document, core: int | None = None) -> PanopticResult:
        total = len(gt.entries)
        if core is None:  # Our sums are in the order of the reference on one core, so say that.
            print(f"Number of cores: 1, images per core: {total}")
        result = _score_documents(gt, pred)
        for done in range(0, total, self._frames_per_line):
            print(f"Core: {core or 0}, {done} from {total} images processed")
        print(f"Core: {core or 0}, all {total} images processed")
        if not any(scores.tp + scores.fn for scores in result.per_class.values()):
            import warnings

            message = "the ground truth has no segment to match; that of the test split is withheld"
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        return result

    def score_files(
        self, gt_json: Any, gt_folder: Any, pred_json: Any, pred_folder: Any
    ) -> tuple[PanopticResult, Categories]:
        sides = {"Ground truth": (gt_json, gt_folder), "Prediction": (pred_json, pred_folder)}
        problems = Problems()
        gt, pred = (problems.attempt(None, _read, *paths) for paths in sides.values())
        problems.raise_if_any()
        assert gt and pred
        print("Evaluation panoptic segmentation metrics:")
        for title, (document, folder) in sides.items():
            print(f"{title}:\n\tSegmentation folder: {folder}\n\tJSON file: {document}")
        result = self._score(gt, pred)
        return result, {category["id"]: category for category in gt.categories}

    def single_core(
        self,
        proc_id: int | None,
        annotation_set: AnnotationPairs,
        gt_folder: str,
        pred_folder: str,
        categories: Categories,
    ) -> PQStat:
        if len(annotation_set) == 0:  # A caller may have more cores than frames.
            return PQStat()
        # The caller has paired the annotations, so their own ids may be missing or may repeat.
        true, predicted = (
            [{**pair[side], "image_id": f"pair {n}"} for n, pair in enumerate(annotation_set, 1)]
            for side in (0, 1)
        )
        listed = [{**category, "id": each} for each, category in categories.items()]
        gt, pred = (
            document_of(
                {"annotations": annotations, "categories": listed},
                f"the annotations for {folder}",
                Images(DiskFolder(os.fspath(folder))),
            )
            for annotations, folder in ((true, gt_folder), (predicted, pred_folder))
        )
        return stat_of(self._score(gt, pred, proc_id))

    def multi_core(
        self,
        matched_annotations_list: AnnotationPairs,
        gt_folder: str,
        pred_folder: str,
        categories: Categories,
    ) -> PQStat:
        return self.single_core(None, matched_annotations_list, gt_folder, pred_folder, categories)


def _score_documents(gt: Document, pred: Document) -> PanopticResult:
    """Read predictions in the truth's category ids, and refuse only clear evidence of others."""
    truth, problems = ConvertedTruth(gt), Problems()
    names, own = [frame.frame for frame in truth.frames], numbering_of(truth.categories)
    predictions, _ = predictions_by_frame(pred, names, None, False, problems)
    expected = "train" if own == "train" else "label"
    categories = PredictedCategories(predictions, pred.path, truth.categories, assumed=expected)
    assert categories.numbering
    work = Work(problems)
    if categories.name != own:
        problems.append(
            wrong_numbering(pred.path, title_of(categories.name), "panoptic", title_of(own))
        )
    counted = count_frames(truth, truth.frames, predictions, categories, None, work)
    if other := other_numbering(
        counted.check, categories.numbering, categories.numbering, work.findings
    ):
        raise InputError([wrong_numbering(pred.path, other, "panoptic", title_of(own))])
    report_findings(work.findings)
    return PanopticResult(counted.frames, truth.categories, PanopticReading(own, own))


def _read(path: Any, folder: Any) -> Document:
    if os.path.isfile(path) and not os.path.isdir(folder):
        raise refusal(os.fspath(folder), f"is no folder; name the one with the images of {path}")
    return read_document(open_panoptic(path, folder))


def score_line(name: str, width: int, scores: Mapping[str, Any]) -> str:
    cells = "  ".join(f"{100 * scores[key]:5.1f}" for key in ("pq", "sq", "rq"))
    return f"{name:{width}}| {cells}" + (f" {scores['n']:5d}" if "n" in scores else "")


def heading(title: str, width: int, has_n: bool) -> str:
    return f"{title:{width}}|    PQ     SQ     RQ" + ("     N" if has_n else "")


@contextmanager
def timed() -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"Time elapsed: {time.perf_counter() - start:.2f} seconds")


def get_traceback(f: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(f)
    def reporting(*args: Any, **kwargs: Any) -> Any:
        try:
            return f(*args, **kwargs)
        except Exception:
            import traceback

            print("Caught exception in worker thread:")
            traceback.print_exc()
            raise

    return reporting


def rgb2id(color: Any) -> Any:
    if getattr(color, "ndim", 1) != 3:
        return sum(int(color[channel]) << 8 * channel for channel in range(3))
    wide = color.astype("int32") if color.dtype == "uint8" else color
    return (wide[..., 2] * 256 + wide[..., 1]) * 256 + wide[..., 0]
