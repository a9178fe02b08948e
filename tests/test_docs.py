"""Runs the examples of the README and the manual, and follows their links.

tests/training and tests/frameworks run those that need torch, and tests/compat those that change
the imports.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cseval_fast
from cseval_fast.cli import main
from cseval_fast.synthetic.files import frame_name, write_frame
from cseval_fast.tasks.box3d.synthetic import write_boxes
from cseval_fast.tasks.instance.synthetic import write_instance_frame
from cseval_fast.tasks.panoptic.synthetic import write_panoptic_predictions
from support.command import cseval
from support.reference import TRAIN_ID_OF

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
TESTED_ELSEWHERE = ("training", "frameworks", "drop-in")
WITHOUT_EXAMPLES = ("api", "CONTRIBUTING")
EXAMPLE_PAGES = [page for page in PAGES if page.stem not in TESTED_ELSEWHERE + WITHOUT_EXAMPLES]
SIZE = {"width": 256, "height": 128}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples take for granted."""
    folder = tmp_path_factory.mktemp("reader")
    root = folder / "cityscapes"
    frames = [write_frame(root, index, **SIZE) for index in range(3)]
    for copy in ("results", "runs/base_seed0", "runs/base_seed1", "runs/wide_seed0"):
        shutil.copytree(root / "results", folder / copy)
    named = [(frame_name(i), each.instances, each.prediction) for i, each in enumerate(frames)]
    write_panoptic_predictions(folder / "panoptic.json", named)
    arrays = [np.array(Image.open(path)) for path in frames[0]]
    shutil.rmtree(root / "results")
    for index in range(3):
        write_instance_frame(root, index, **SIZE)
        write_boxes(root, index)
    shutil.copytree(root / "gtFine" / "val", root / "gtFine" / "train")
    shutil.make_archive(folder / "gtFine_trainvaltest", "zip", root, "gtFine")
    return folder, arrays


@pytest.fixture
def names(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files[0], tmp_path / "here"))
    labels, instances, pred = files[1]
    return {
        "cseval_fast": cseval_fast,
        "labels": TRAIN_ID_OF[labels],
        "logits": np.eye(19, dtype=np.float32)[TRAIN_ID_OF[pred]],
        "photograph_path": f"leftImg8bit/val/{frame_name(0)}_leftImg8bit.png",
        "loader": [("frame", instances, None)],
        "model": lambda _: ((pred == 26)[None] * 1.0, [2], [0.9]),
        "batches": [(["frame"], instances[None], TRAIN_ID_OF[pred][None])],
    }


def check_examples(page, names, capsys):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    for program, *arguments in filter(None, (shlex.split(line, comments=True) for line in lines)):
        if program != "cseval" or arguments[0] == "run":  # other programs are the reader's own
            continue
        if re.search(r"\b(GT|PRED|DIR)\b", " ".join(arguments)):  # a synopsis: check its options
            known = cseval(arguments[0], "--help").out
            assert all(option in known for option in re.findall(r"--[a-z-]+", " ".join(arguments)))
            continue
        expanded = [
            m for each in arguments for m in (Path().glob(each) if "/*" in each else [each])
        ]
        assert main(list(map(str, expanded))) == 0, capsys.readouterr().err
    for block in blocks(page, "python"):
        exec(block, names)
    printed = capsys.readouterr().out
    assert not re.search(r"\bnan\b", printed, re.IGNORECASE), f"an example prints NaN:\n{printed}"


@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.stem)
def test_examples(page, names, capsys):
    check_examples(page, names, capsys)


@pytest.mark.parametrize("printed", ["nan", "Result(iou_class=nan, frames=0)", "[0.5, NaN]"])
def test_an_example_that_prints_nan_fails(printed, names, capsys, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```python\nprint({printed!r})\n```")
    with pytest.raises(AssertionError, match="an example prints NaN"):
        check_examples(page, names, capsys)


def test_the_example_label_table(tmp_path):
    (table,) = blocks(ROOT / "docs" / "inputs.md", "csv")
    (tmp_path / "labels.csv").write_text(table)
    labels = cseval_fast.read_labels(tmp_path / "labels.csv")
    assert [label.name for label in labels.evaluated] == ["road", "car"]


def test_the_api_page_is_current():
    render = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["render"]
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert page == render(), "docs/api.md is stale; run `python docs/make_api.py`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
