"""The official Cityscapes scores, to the last bit, fast."""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    __version__: str

    from cseval_fast.base.errors import InputError as InputError
    from cseval_fast.base.errors import InputWarning as InputWarning
    from cseval_fast.base.errors import Problem as Problem
    from cseval_fast.base.tables import Table as Table
    from cseval_fast.base.vectors import vector_backend as vector_backend
    from cseval_fast.labels import CITYSCAPES as CITYSCAPES
    from cseval_fast.labels import Label as Label
    from cseval_fast.labels import LabelTable as LabelTable
    from cseval_fast.labels.label_files import read_labels as read_labels
    from cseval_fast.preparation.running import KeptFilesWarning as KeptFilesWarning
    from cseval_fast.preparation.running import Prepared as Prepared
    from cseval_fast.preparation.running import prepare as prepare
    from cseval_fast.report.page import write_report as write_report
    from cseval_fast.sweeps.adding import add_to_sweep as add_to_sweep
    from cseval_fast.sweeps.analysis import Sweep as Sweep
    from cseval_fast.sweeps.comparing import Comparison as Comparison
    from cseval_fast.sweeps.comparing import Difference as Difference
    from cseval_fast.sweeps.comparing import compare as compare
    from cseval_fast.sweeps.running import FailedRunWarning as FailedRunWarning
    from cseval_fast.sweeps.running import SweepResult as SweepResult
    from cseval_fast.sweeps.running import sweep as sweep
    from cseval_fast.tasks.analysis import FrameChange as FrameChange
    from cseval_fast.tasks.box3d.evaluation import evaluate_box3d as evaluate_box3d
    from cseval_fast.tasks.box3d.matching import BoxMatches as BoxMatches
    from cseval_fast.tasks.box3d.reading import Box3dReading as Box3dReading
    from cseval_fast.tasks.box3d.reading import BoxWarning as BoxWarning
    from cseval_fast.tasks.box3d.result import Box3dResult as Box3dResult
    from cseval_fast.tasks.box3d.scores import Box3dClassScores as Box3dClassScores
    from cseval_fast.tasks.box3d.scores import Curve as Curve
    from cseval_fast.tasks.box3d.scores import DepthScores as DepthScores
    from cseval_fast.tasks.box3d.settings import Box3dSettings as Box3dSettings
    from cseval_fast.tasks.ground_truth import GroundTruth as GroundTruth
    from cseval_fast.tasks.instance.evaluation import evaluate_instance as evaluate_instance
    from cseval_fast.tasks.instance.result import InstanceClassScores as InstanceClassScores
    from cseval_fast.tasks.instance.result import InstanceReading as InstanceReading
    from cseval_fast.tasks.instance.result import InstanceResult as InstanceResult
    from cseval_fast.tasks.instance.scorer import InstanceScorer as InstanceScorer
    from cseval_fast.tasks.instance.writer import InstanceWriter as InstanceWriter
    from cseval_fast.tasks.measures import MeasureChoice as MeasureChoice
    from cseval_fast.tasks.panoptic.evaluation import evaluate_panoptic as evaluate_panoptic
    from cseval_fast.tasks.panoptic.result import PanopticClassScores as PanopticClassScores
    from cseval_fast.tasks.panoptic.result import PanopticFrameScores as PanopticFrameScores
    from cseval_fast.tasks.panoptic.result import PanopticReading as PanopticReading
    from cseval_fast.tasks.panoptic.result import PanopticResult as PanopticResult
    from cseval_fast.tasks.panoptic.scorer import PanopticScorer as PanopticScorer
    from cseval_fast.tasks.panoptic.scores import Quality as Quality
    from cseval_fast.tasks.panoptic.writer import PanopticWriter as PanopticWriter
    from cseval_fast.tasks.pixel.confusion import ConfusionMatrix as ConfusionMatrix
    from cseval_fast.tasks.pixel.evaluation import evaluate_pixel as evaluate_pixel
    from cseval_fast.tasks.pixel.result import PixelCategoryScores as PixelCategoryScores
    from cseval_fast.tasks.pixel.result import PixelClassScores as PixelClassScores
    from cseval_fast.tasks.pixel.result import PixelFrameScores as PixelFrameScores
    from cseval_fast.tasks.pixel.result import PixelReading as PixelReading
    from cseval_fast.tasks.pixel.result import PixelResult as PixelResult
    from cseval_fast.tasks.pixel.scorer import PixelScorer as PixelScorer
    from cseval_fast.tasks.pixel.writer import PixelWriter as PixelWriter
    from cseval_fast.tasks.result import Result as Result

# Names load on first use: a whole run takes less time than importing everything would.
_HOMES = {
    "Box3dClassScores": "tasks.box3d.scores",
    "Box3dReading": "tasks.box3d.reading",
    "Box3dResult": "tasks.box3d.result",
    "Box3dSettings": "tasks.box3d.settings",
    "BoxMatches": "tasks.box3d.matching",
    "BoxWarning": "tasks.box3d.reading",
    "CITYSCAPES": "labels",
    "Comparison": "sweeps.comparing",
    "ConfusionMatrix": "tasks.pixel.confusion",
    "Curve": "tasks.box3d.scores",
    "DepthScores": "tasks.box3d.scores",
    "Difference": "sweeps.comparing",
    "FailedRunWarning": "sweeps.running",
    "GroundTruth": "tasks.ground_truth",
    "FrameChange": "tasks.analysis",
    "InputError": "base.errors",
    "InputWarning": "base.errors",
    "InstanceClassScores": "tasks.instance.result",
    "InstanceReading": "tasks.instance.result",
    "InstanceResult": "tasks.instance.result",
    "InstanceScorer": "tasks.instance.scorer",
    "InstanceWriter": "tasks.instance.writer",
    "KeptFilesWarning": "preparation.running",
    "Label": "labels",
    "LabelTable": "labels",
    "MeasureChoice": "tasks.measures",
    "PanopticClassScores": "tasks.panoptic.result",
    "PanopticFrameScores": "tasks.panoptic.result",
    "PanopticReading": "tasks.panoptic.result",
    "PanopticResult": "tasks.panoptic.result",
    "PanopticScorer": "tasks.panoptic.scorer",
    "PanopticWriter": "tasks.panoptic.writer",
    "PixelCategoryScores": "tasks.pixel.result",
    "PixelClassScores": "tasks.pixel.result",
    "PixelFrameScores": "tasks.pixel.result",
    "PixelReading": "tasks.pixel.result",
    "PixelResult": "tasks.pixel.result",
    "PixelScorer": "tasks.pixel.scorer",
    "PixelWriter": "tasks.pixel.writer",
    "Prepared": "preparation.running",
    "Problem": "base.errors",
    "Quality": "tasks.panoptic.scores",
    "Result": "tasks.result",
    "Sweep": "sweeps.analysis",
    "SweepResult": "sweeps.running",
    "Table": "base.tables",
    "add_to_sweep": "sweeps.adding",
    "compare": "sweeps.comparing",
    "evaluate_box3d": "tasks.box3d.evaluation",
    "evaluate_instance": "tasks.instance.evaluation",
    "evaluate_panoptic": "tasks.panoptic.evaluation",
    "evaluate_pixel": "tasks.pixel.evaluation",
    "prepare": "preparation.running",
    "read_labels": "labels.label_files",
    "sweep": "sweeps.running",
    "vector_backend": "base.vectors",
    "write_report": "report.page",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module(f"{__name__}._version").version
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
