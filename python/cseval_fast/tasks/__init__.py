"""The registry of tasks. Each has a folder here, and fits the protocol in `protocol.py`.

A task is imported only when it is used, because a whole run takes less time than importing all.
"""

from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cseval_fast.tasks.protocol import AnyTask

SUMMARIES: dict[str, str] = {}
"""The name of every task, with a line for the command's help."""

_LOADERS: dict[str, Callable[[], "AnyTask"]] = {}


def register(name: str, summary: str) -> Callable[[Callable[[], "AnyTask"]], None]:
    """Decorates the function that loads a task. It then has a command, sweeps and tables."""

    def add(load: Callable[[], "AnyTask"]) -> None:
        SUMMARIES[name], _LOADERS[name] = summary, load

    return add


def task_named(name: str) -> "AnyTask":
    if name not in _LOADERS:
        raise ValueError(f"the task must be one of {', '.join(_LOADERS)}, not {name!r}")
    return _LOADERS[name]()


@register("pixel", "score semantic predictions: IoU and iIoU")
def _pixel() -> "AnyTask":
    from cseval_fast.tasks.pixel.task import PixelTask

    return PixelTask()


@register("instance", "score instance masks: AP")
def _instance() -> "AnyTask":
    from cseval_fast.tasks.instance.task import InstanceTask

    return InstanceTask()


@register("panoptic", "score panoptic predictions: PQ, SQ and RQ")
def _panoptic() -> "AnyTask":
    from cseval_fast.tasks.panoptic.task import PanopticTask

    return PanopticTask()


@register("box3d", "score 3D vehicle boxes: the detection score")
def _box3d() -> "AnyTask":
    from cseval_fast.tasks.box3d.task import Box3dTask

    return Box3dTask()
