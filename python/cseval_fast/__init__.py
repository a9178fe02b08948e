"""The official Cityscapes scores, to the last bit, fast."""

import importlib

from cseval_fast._version import version as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cseval_fast.errors import InputError, Problem
    from cseval_fast.inputs.label_files import read_labels
    from cseval_fast.labels import CITYSCAPES, Label, LabelTable
    from cseval_fast.pixel.evaluation import evaluate_pixel
    from cseval_fast.pixel.result import PixelResult
    from cseval_fast.pixel.scorer import PixelScorer
    from cseval_fast.vectors import vector_backend

# Names load on first use: a whole run takes less time than importing everything would.
_HOMES = {
    "CITYSCAPES": "labels",
    "InputError": "errors",
    "Label": "labels",
    "LabelTable": "labels",
    "PixelResult": "pixel.result",
    "PixelScorer": "pixel.scorer",
    "Problem": "errors",
    "evaluate_pixel": "pixel.evaluation",
    "read_labels": "inputs.label_files",
    "vector_backend": "vectors",
}

__all__ = [
    "CITYSCAPES",
    "InputError",
    "Label",
    "LabelTable",
    "PixelResult",
    "PixelScorer",
    "Problem",
    "__version__",
    "evaluate_pixel",
    "read_labels",
    "vector_backend",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
