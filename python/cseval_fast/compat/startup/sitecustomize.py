"""Python imports this at every start under `cseval run`, after the hooks in site-packages.

If our hook has not run, as in another environment, this reports it when the reference is used.
"""

import importlib
import os
import sys
from importlib.machinery import PathFinder

_HERE = os.path.dirname(__file__)
_ORIGINALS = (
    "evalPixelLevelSemanticLabeling",
    "evalInstanceLevelSemanticLabeling",
    "evalPanopticSemanticLabeling",
    "evalObjectDetection3d",
    "createPanopticImgs",
    "json2labelImg",
    "json2instanceImg",
    "panopticapi.evaluation",
)


class _Watcher:
    """A finder that finds nothing, and only sees which modules are asked for."""

    def __init__(self) -> None:
        self._say_once = importlib.import_module("cseval_fast_notice").say_once

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.endswith(_ORIGINALS):
            cause = f"{sys.executable} started without cseval-fast"
            outcome = "so the reference runs as it is, at its own speed"
            self._say_once(
                sys.executable, f"{cause}, {outcome}; install cseval-fast for that Python"
            )


def _start() -> None:
    if "cseval_fast.compat" not in sys.modules:
        watcher = _Watcher()
        sys.meta_path.insert(0, watcher)
        script = getattr(sys, "argv", [""])[0]
        watcher.find_spec(os.path.splitext(script)[0].replace(os.sep, "."))
    # The program must see its usual path, and the sitecustomize that this one has hidden.
    sys.path[:] = [entry for entry in sys.path if entry != _HERE]
    if PathFinder.find_spec(__name__):
        del sys.modules[__name__]
        importlib.import_module(__name__)


_start()
