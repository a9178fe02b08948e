"""The ratios to the reference, as a picture."""

import matplotlib
from matplotlib.figure import Figure


def draw(lines, path):
    shown = [line for line in lines if line.against == "reference" and line.target]
    shown = sorted((line for line in shown if line.target != ">= 1"), key=lambda line: line.speedup)
    figure = Figure(figsize=(8, 0.9 + 0.32 * len(shown)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [line.case for line in shown], [line.speedup for line in shown], color="#3b6fb6"
    )
    axes.bar_label(bars, fmt="%.0f×", padding=3)
    axes.set_xlabel("times as fast as cityscapesscripts 2.3.0")
    axes.margins(x=0.08, y=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)
