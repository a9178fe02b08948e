"""The pixel task's own parts of the report: classes, confusion matrices and the worst frames."""

from typing import Any

from cseval_fast.tasks.analysis import PageDetails, PicturedRun
from cseval_fast.tasks.pixel.page_confusion import Matrices
from cseval_fast.tasks.pixel.page_frames import worst_frames
from cseval_fast.tasks.pixel.page_pictures import Palette
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.result import class_column


class PixelPageDetails(PageDetails):
    """Collects the runs' confusion matrices, and draws the worst frames of the run `pictured`."""

    def __init__(self, pictured: PicturedRun) -> None:
        self._result: PixelResult = pictured.result
        self._matrices = Matrices(self._result, pictured.name)
        self._palette = Palette(self._result.labels)
        self._frames = worst_frames(self._result, pictured.gt, pictured.pred, self._palette)

    def add(self, name: str, result: PixelResult) -> None:
        self._matrices.add(name, result)

    def content(self) -> dict[str, Any]:
        result, frames = self._result, self._frames
        classes = result.labels.evaluated
        return {
            "sizes": {frame.size for frame in result.counts},
            "classes": {class_column("iou", label.name): label.name for label in classes},
            "no_instances": result.reading.no_instances,
            "matrices": self._matrices,
            "frames": frames,
            "frame_classes": [
                each.name for each in classes if any(each.name in frame.reasons for frame in frames)
            ],
            "palette": self._palette,
            "legend": [each for each in classes if any(each.id in frame.ids for frame in frames)],
        }
