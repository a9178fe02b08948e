"""Plots the 3D detection scores by depth."""

from math import nan
from typing import Any

from cseval_fast.base.extras import new_figure, plain_label, save_figure
from cseval_fast.base.files import StrPath
from cseval_fast.base.terminal import percent, plural
from cseval_fast.tasks.box3d.result import Box3dResult

_TITLES = {
    "ap": "2D AP",
    "center": "Centre distance score",
    "size": "Size similarity",
    "yaw": "Yaw similarity",
    "pitch_roll": "Pitch and roll similarity",
}
_MARKERS = "os^Dv<>"


def _series(result: Box3dResult, label: str, name: str) -> tuple[list[float], list[float]]:
    """Return the middle of each depth bin and its score. A NaN breaks the line at each gap."""
    bins, step = result.per_class[label].per_depth, result.settings.step_size
    depths, scores = [], []
    for start, each in bins.items():
        if start - step not in bins:
            depths.append(nan)
            scores.append(nan)
        depths.append((start + min(start + step, result.settings.max_depth)) / 2)
        scores.append(100 * getattr(each, name))
    return depths, scores


def draw(result: Box3dResult, figure: Any) -> None:
    """Draw the precision-recall curves and the scores by depth into an empty matplotlib figure."""
    figure.set_size_inches(13, 7.5)
    figure.set_layout_engine("constrained")
    curves, *by_depth = figure.subplots(2, 3).flat
    present = {label: scores for label, scores in result.per_class.items() if scores.objects}
    for label, scores in present.items():
        index = result.settings.labels.index(label)
        style = {"color": f"C{index}", "marker": _MARKERS[index % len(_MARKERS)], "markersize": 3.5}
        points = zip(scores.curve.recall, scores.curve.precision, strict=True)
        hits = [(100 * recall, 100 * precision) for recall, precision in points if recall]
        legend = f"{plain_label(label)}: DS {percent(scores.detection_score)}"
        curves.plot([x for x, _ in hits], [y for _, y in hits], label=legend, **style)
        for axes, score in zip(by_depth, _TITLES, strict=True):
            axes.plot(*_series(result, label, score), **style)
    curves.set(title="Precision by recall", xlabel="recall (%)", xlim=(0, 102), ylim=(0, 102))
    for axes, (score, title) in zip(by_depth, _TITLES.items(), strict=True):
        heading = f"{title}: {percent(getattr(result, score))}"
        axes.set(title=heading, xlabel="depth (m)", xlim=(0, result.settings.max_depth))
        axes.ticklabel_format(useOffset=False)
    by_depth[0].set_ylim(-2, 102)
    for axes in (curves, *by_depth):
        axes.set_ylabel("%")
        axes.grid(alpha=0.3)
    if present:
        curves.legend(fontsize="small")
    title = f"Detection score {percent(result.detection_score)} on {plural(result.frames, 'frame')}"
    deviations = "; ".join(result.deviations)
    figure.suptitle(f"{title} ({deviations})" if deviations else title, parse_math=False)


def save_plot(result: Box3dResult, path: StrPath) -> None:
    figure = new_figure()
    draw(result, figure)
    save_figure(figure, path, dpi=120)
