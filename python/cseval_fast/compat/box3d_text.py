"""The lines that the reference logs for the 3D task."""

from cseval_fast.tasks.box3d.result import Box3dResult
from cseval_fast.tasks.box3d.settings import AUTOMATIC, Box3dSettings

STAGES = ("Evaluating images...", "Calculate AP...", "Calculate TP stats...")


def banner(title: str) -> list[str]:
    return ["=" * len(title), title, "=" * len(title)]


def _fields(values: dict[str, object], width: int) -> list[str]:
    return [f" -> {name:<{width}}: {value}" for name, value in values.items()]


def options(gt_folder: str, pred_folder: str, settings: Box3dSettings) -> list[str]:
    confidence = settings.working_confidence
    values: dict[str, object] = {
        "GT folder": gt_folder,
        "Pred folder": pred_folder,
        "Labels": ", ".join(settings.labels),
        "Min IoU:": f"{settings.min_iou:.2f}",
        "Max depth [m]": settings.max_depth,
        "Step size [m]": settings.step_size,
        "cw": "-- automatically determined --" if confidence == AUTOMATIC else f"{confidence:.2f}",
    }
    return ["Use the following options", *_fields(values, 13)]


def other_confidence(used: float, asked: float) -> str:
    """Return the warning that the working confidence was moved to a threshold."""
    return f"{used:.2f} is used as working confidence instead of {asked}."


def loading(what: str, kind: str, files: int) -> list[str]:
    return [f"Loading {what}...", f"Found {files} {kind} files."]


def absent_classes(result: Box3dResult) -> list[str]:
    return [f"Category {name} has no GT!" for name, s in result.per_class.items() if not s.objects]


def scores(result: Box3dResult) -> list[str]:
    lines = banner("======= Results ========")
    for label, each in result.per_class.items():
        values = {
            f"2D AP {'Modal' if result.settings.modal else 'Amodal'}": each.ap,
            "BEV Center Distance (DDTP)": each.center,
            "Yaw Similarity (DDTP)": each.yaw,
            "Pitch/Roll Similarity (DDTP)": each.pitch_roll,
            "Size Similarity (DDTP)": each.size,
            "Detection Score": each.detection_score,
        }
        lines += [label, *_fields({name: f"{100 * v:8.4f}" for name, v in values.items()}, 28)]
    return [*lines, f"Mean Detection Score: {100 * result.detection_score:8.4f}"]
