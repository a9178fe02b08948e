"""The layout of tables, their plots, and what a notebook shows."""

import html
import json
import shutil
import subprocess
from math import nan

import numpy as np
import pytest

from cseval_fast import CITYSCAPES, InputError, Sweep, Table
from support.command import cseval, cseval_process
from support.projects import Project

FIELDS = "{method}/seed{seed}/iter_{step}"
CLASSES = [label.name for label in CITYSCAPES.evaluated]
TABLE = Table(
    [
        {"run": "r10", "iou_class": 0.5, "iiou_class": nan, "iou_car": 0.25},
        {"run": "r9", "iou_class": 0.4, "iiou_class": nan, "iou_car": 0.75},
        {"run": "<i>", "iou_class": 0.9, "iou_car": 0.875, "deviations": "not ranked"},
    ]
)


@pytest.fixture
def ablation(runs):
    runs.sweep(
        *(
            runs.make(f"{method}/seed{seed}/iter_{step}", quality + step / 50, seed)
            for method, quality in (("base", 0.2), ("wide", 0.5))
            for seed in (0, 1)
            for step in (9, 10)
        )
    )
    return runs


def test_rows_and_columns_are_chosen_ordered_and_renamed():
    table = TABLE.arrange(
        columns=["iou_car", "*_class"], rows=["r9", "r10"], names={"r9": "Ours", "iou_car": "car"}
    )
    assert table.to_markdown(decimals=0).splitlines() == [
        "| run | car | iou_class |",
        "| :-- | --: | --: |",
        "| Ours | **75** | 40 |",
        "| r10 | 25 | **50** |",
    ]
    assert table.to_csv().startswith("run,car,iou_class,iiou_class\n")
    assert [row["run"] for row in TABLE.arrange(sort="iou_car")] == ["r9", "r10", "<i>"]
    assert [row["run"] for row in TABLE.arrange(sort="run")] == ["<i>", "r9", "r10"]
    assert TABLE.arrange(columns=["run"]).columns == ["run", "deviations"]


@pytest.mark.parametrize(
    "options",
    [{"columns": ["x"]}, {"rows": ["x"]}, {"sort": "x"}, {"names": {"iou_car": "iou_class"}}],
)
def test_a_wrong_name_is_refused(options):
    with pytest.raises(InputError):
        TABLE.arrange(**options)


def test_slices_become_columns(runs):
    runs.sweep(runs.make("a"), runs.make("b", quality=0.9))
    flags = "--by", "city", "--slices-as-columns", "--columns", "iou_class", "--format", "json"
    expected = {row["run"]: {"all": row["iou_class"]} for row in runs.stored().table()}
    for row in runs.stored().table(by="city"):
        expected[row["run"]][row["slice"]] = row["iou_class"]
    shown = json.loads(cseval("table", runs.out, *flags).out)
    assert shown == [{"run": run, **scores} for run, scores in expected.items()]
    assert list(shown[0])[-1] == "all"


def test_per_class_shows_one_score(runs):
    runs.sweep(runs.make("a"))
    table = runs.stored().table()
    assert table.per_class().columns == ["run", *(f"iou_{c}" for c in CLASSES), "iou_class"]
    assert cseval("table", runs.out, "--per-class").out == table.per_class().to_text()
    assert len(table.per_class("iiou").columns) == 1 + 8 + 1
    for option in ("mean_over", "void_except"):
        both = runs.stored().table(**{option: ["synthia16", "synthia13"]}).per_class()
        assert len(both.columns) == 2 + 16 + 2
        assert r"\rotatebox{90}{road} & " in both.to_latex()
        assert r"& mIoU (16) & mIoU (13) \\" in both.to_latex()


def test_every_score_of_the_classes_is_known_by_its_name(runs):
    runs.sweep(runs.make("a"), measures=["boundary_iou", "trimap_iou", "boundary_f"])
    table = runs.stored().table()
    for score in (name.removesuffix("_car") for name in table.columns if name.endswith("_car")):
        assert len(table.per_class(score).columns) == 1 + (8 if score == "iiou" else 19) + 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no TeX")
def test_latex_tables_fit_the_page(tmp_path):
    scores = {f"iou_{name}": 0.4 + index / 40 for index, name in enumerate([*CLASSES, "class"])}
    scores |= {f"{name}_std": 0.01 for name in scores}
    table = Table([{"run": "DeepLabV3+", **scores}, {"run": r"[a]_b%\x", **scores}])
    table[1]["deviations"] = "a subset, with 5% of the frames left out; not ranked"
    classes = table.per_class().to_latex()
    assert r"\rotatebox{90}{t. light}" in classes and r"& \textbf{40.0} &" in classes
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    parts = [start, classes, TABLE.to_latex(), table.to_latex(), r"\end{document}"]
    (tmp_path / "page.tex").write_text("\n".join(parts))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_a_plot_shows_means_and_deviations(ablation):
    pytest.importorskip("matplotlib")
    (axes,) = ablation.stored().table(fields=FIELDS, over="seed").plot("step").axes
    assert [text.get_text().strip() for text in axes.get_legend().get_texts()] == ["base", "wide"]
    scores = {row["run"]: 100 * row["iou_class"] for row in ablation.stored().table()}
    base = np.array([[scores[f"base/seed{s}/iter_{step}"] for s in (0, 1)] for step in (9, 10)])
    assert list(axes.lines[0].get_xdata()) == [9, 10]
    assert axes.lines[0].get_ydata() == pytest.approx(base.mean(axis=1))
    bars = [high[1] - low[1] for low, high in axes.collections[0].get_segments()]
    assert bars == pytest.approx(2 * base.std(axis=1, ddof=1))


def test_an_unfinished_run_is_not_joined_to_the_others():
    pytest.importorskip("matplotlib")
    notes = ["", "a caution", "a subset; not ranked"]
    table = Table({"step": step, "ap": 0.5, "deviations": note} for step, note in enumerate(notes))
    lines = [line for line in table.plot("step").axes[0].lines if line.get_marker() in "os"]
    assert sorted(list(line.get_xdata()) for line in lines) == [[0, 1], [2]]


@pytest.mark.parametrize("task", ["instance", "panoptic", "box3d"])
def test_every_task_has_a_class_table_and_html(tmp_path, task):
    project = Project(tmp_path, task)
    project.write_truth()
    project.write_run("a", 0)
    project.sweep("a")
    stored = Sweep(project.out)
    result = stored.result("a")
    table = stored.table().per_class()
    assert len(table.columns) == 1 + len(result.per_class) + 1
    assert table.columns[-1] == next(iter(result.means()))
    assert ">car<" in result._repr_html_()


def test_the_plot_command(ablation, tmp_path):
    pytest.importorskip("matplotlib")
    command = "plot", ablation.out, "--fields", FIELDS, "--out"
    for name, start in {"a.pdf": b"%PDF", "a.svg": b"<?xml", "a.png": b"\x89PNG"}.items():
        assert cseval(*command, tmp_path / name).status == 0
        assert (tmp_path / name).read_bytes().startswith(start)
    assert cseval(*command, tmp_path / "b.png", "--x", "method", "--best", "step").status == 0
    assert "there is no field 'lr'" in cseval(*command, tmp_path / "b.png", "--x", "lr").err
    assert "is also an input" in cseval(*command, next(ablation.folder.rglob("*.png"))).err


def test_notebooks_show_html(ablation):
    page = TABLE._repr_html_()
    assert "&lt;i&gt;" in page and "<b>75.00</b>" in page and "iiou_class" not in page
    stored = ablation.stored()
    a, b = list(stored.runs)[:2]
    result, comparison = stored.result(a), stored.compare(a=a, b=b, samples=10)
    assert f">{100 * result.per_class['road'].iou:.2f}<" in result._repr_html_()
    assert f">{100 * comparison.scores['iou_class'].low:.2f}<" in comparison._repr_html_()
    assert f"<p>{html.escape(comparison.notes[0])}</p>" in comparison._repr_html_()
    assert f">{100 * result.per_class['road'].recall:.1f}<" in result.confusion._repr_html_()


def test_frames_are_labelled(runs):
    pytest.importorskip("pandas")
    runs.sweep(runs.make("a"), runs.make("b", quality=0.9))
    stored = runs.stored()
    result, comparison = stored.result("a"), stored.compare(a="a", b="b", samples=10)
    assert result.to_pandas().loc["road", "iou"] == result.per_class["road"].iou
    assert stored.table().to_pandas().loc["a", "iou_class"] == result.iou_class
    assert comparison.to_pandas().loc["iou_class", "a"] == result.iou_class
    assert result.confusion.to_pandas().loc["road", "sidewalk"] == result.confusion_matrix[7][8]


def test_the_confusion_matrix_is_plotted(dataset):
    pytest.importorskip("matplotlib")
    result = dataset.score()
    figure = result.confusion.plot()
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == CLASSES
    road = figure.axes[0].images[0].get_array()[0, 0]
    assert road == pytest.approx(100 * result.per_class["road"].recall)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_table_imports_no_numpy(runs):
    runs.sweep(runs.make("a_seed0"), fields="{method}_seed{seed}")
    block = "import sys; sys.modules['numpy'] = None"
    status, out, _ = cseval_process("table", runs.out, "--over", "seed", prelude=block)
    assert status == 0 and f"{100 * runs.stored().table()[0]['iou_class']:.2f}" in out


def test_a_setting_is_not_named_twice(ablation):
    def header(table):
        return table.select(["iou_class"]).to_text().split()[:3]

    table = ablation.stored().table(fields=FIELDS, over="seed")
    assert header(table) == header(table.arrange(names={"base": "Baseline"}))
    assert header(table) == ["method", "step", "runs"]
    assert table.to_csv().startswith("run,method,step,runs,")
    assert table.arrange(names={"base": "B"}, rows=["base/9"])[0]["run"] == "B/9"
    assert header(table.arrange(names={"base/9": "Early"}))[0] == "run"
    assert table.arrange(columns=["run", "iou_class"]).to_text().startswith("run ")
    assert header(ablation.stored().table(fields=FIELDS))[0] == "run"
