"""The official Cityscapes scores, to the last bit, fast."""

import importlib

from cseval_fast import _version

__version__ = _version.version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cseval_fast.box3d.evaluation import evaluate_box3d as evaluate_box3d
    from cseval_fast.box3d.result import Box3dResult as Box3dResult
    from cseval_fast.errors import InputError as InputError
    from cseval_fast.errors import Problem as Problem
    from cseval_fast.inputs.label_files import read_labels as read_labels
    from cseval_fast.instance.evaluation import evaluate_instance as evaluate_instance
    from cseval_fast.instance.result import InstanceResult as InstanceResult
    from cseval_fast.instance.scorer import InstanceScorer as InstanceScorer
    from cseval_fast.labels import CITYSCAPES as CITYSCAPES
    from cseval_fast.labels import Label as Label
    from cseval_fast.labels import LabelTable as LabelTable
    from cseval_fast.panoptic.evaluation import evaluate_panoptic as evaluate_panoptic
    from cseval_fast.panoptic.result import PanopticResult as PanopticResult
    from cseval_fast.panoptic.scorer import PanopticScorer as PanopticScorer
    from cseval_fast.pixel.evaluation import evaluate_pixel as evaluate_pixel
    from cseval_fast.pixel.result import PixelResult as PixelResult
    from cseval_fast.pixel.scorer import PixelScorer as PixelScorer
    from cseval_fast.preparation.running import prepare as prepare
    from cseval_fast.report.page import write_report as write_report
    from cseval_fast.sweeps.analysis import Sweep as Sweep
    from cseval_fast.sweeps.comparing import compare as compare
    from cseval_fast.sweeps.running import sweep as sweep
    from cseval_fast.vectors import vector_backend as vector_backend

# Names load on first use: a whole run takes less time than importing everything would.
_HOMES = {
    "Box3dResult": "box3d.result",
    "CITYSCAPES": "labels",
    "InputError": "errors",
    "InstanceResult": "instance.result",
    "InstanceScorer": "instance.scorer",
    "Label": "labels",
    "LabelTable": "labels",
    "PanopticResult": "panoptic.result",
    "PanopticScorer": "panoptic.scorer",
    "PixelResult": "pixel.result",
    "PixelScorer": "pixel.scorer",
    "Problem": "errors",
    "Sweep": "sweeps.analysis",
    "compare": "sweeps.comparing",
    "evaluate_box3d": "box3d.evaluation",
    "evaluate_instance": "instance.evaluation",
    "evaluate_panoptic": "panoptic.evaluation",
    "evaluate_pixel": "pixel.evaluation",
    "prepare": "preparation.running",
    "read_labels": "inputs.label_files",
    "sweep": "sweeps.running",
    "vector_backend": "vectors",
    "write_report": "report.page",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
