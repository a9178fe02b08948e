"""Resamples the frames of 3D results, for comparisons, slices and reports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, means
from cseval_fast.tasks.analysis import Resampler
from cseval_fast.tasks.box3d.matching import BoxMatches
from cseval_fast.tasks.box3d.resampling import ResampledBoxes
from cseval_fast.tasks.box3d.result import CLASS_SCORES, MEANS, Box3dResult
from cseval_fast.tasks.frame_analysis import FrameAnalysis
from cseval_fast.tasks.result import class_column


class Box3dAnalysis(FrameAnalysis[Box3dResult]):
    score_title = "Detection score"

    def are_comparable(self, a: Box3dResult, b: Box3dResult) -> bool:
        return a.settings == b.settings

    def resampler(self, result: Box3dResult, *, with_classes: bool) -> Resampler:
        resampled = ResampledBoxes(result.matches, result.frames, result.settings)

        def scores(weights: NDArray[Any]) -> dict[str, Floats]:
            by_class = dict(zip(MEANS, resampled.scores(weights), strict=True))
            columns = {mean: means(each) for mean, each in by_class.items()}
            for score in CLASS_SCORES if with_classes else ():
                names = (class_column(score, name) for name in result.per_class)
                columns |= dict(zip(names, by_class[score].T, strict=True))
            return columns

        return scores

    def selected(self, result: Box3dResult, places: Sequence[int]) -> Box3dResult:
        matches = result.matches
        gt, pred = np.isin(matches.gt_frame, places), np.isin(matches.pred_frame, places)
        kept = {"gt": gt, "pred": pred, "pair": gt[matches.pair_gt]}
        part = BoxMatches._make(
            array[kept[name.partition("_")[0]]] for name, array in matches._asdict().items()
        )
        # The frames and boxes that remain are numbered from 0 again.
        part = part._replace(
            gt_frame=np.searchsorted(places, part.gt_frame),
            pred_frame=np.searchsorted(places, part.pred_frame),
            pair_gt=np.searchsorted(np.flatnonzero(gt), part.pair_gt),
            pair_pred=np.searchsorted(np.flatnonzero(pred), part.pair_pred),
        )
        names = [result.frame_names[place] for place in places]
        return Box3dResult(list(map(str, names)), part, result.settings, result.reading)

    def joined(self, a: Box3dResult, b: Box3dResult) -> Box3dResult:
        shifted = b.matches._replace(
            gt_frame=b.matches.gt_frame + a.frames,
            pred_frame=b.matches.pred_frame + a.frames,
            pair_gt=b.matches.pair_gt + len(a.matches.gt_frame),
            pair_pred=b.matches.pair_pred + len(a.matches.pred_frame),
        )
        matches = BoxMatches._make(map(np.concatenate, zip(a.matches, shifted, strict=True)))
        names = [str(name) for name in (*a.frame_names, *b.frame_names)]
        return Box3dResult(names, matches, a.settings, a.reading)
