"""`cseval box3d`, and the task in sweep, submit and demo."""

import json
import shutil
import zipfile

import pytest
from matplotlib.figure import Figure
from PIL import Image

from cseval_fast import Sweep, sweep
from cseval_fast.tasks.box3d.plot import draw
from support.command import cseval, cseval_process
from support.equality import assert_same


def test_the_options_reach_the_score_and_the_file(boxes, tmp_path):
    settings = {"min_iou": 0.5, "max_depth": 60, "step_size": 10, "working_confidence": 0.3}
    expected = boxes.streets().agreed(labels=["car", "bus"], modal=True, **settings)
    options = "--labels car bus --min-iou .5 --max-depth 60 --step-size 10 --cw .3 --modal"
    path = tmp_path / "result.json"
    status, out, _ = cseval("box3d", boxes.root, boxes.pred, *options.split(), "--json", path)
    assert status == 0
    assert_same(json.loads(path.read_text()), json.loads(json.dumps(expected.to_dict())))
    assert f"{100 * expected.detection_score:.2f}" in out
    assert "Not the official protocol: min_iou=0.5." in out


def test_the_notes_explain_what_did_not_count(boxes):
    true = [boxes.box(9), boxes.box(30, label="trailer")]
    boxes.add(true, [boxes.box(9, score=90), boxes.box(30, label="van")]).write()
    status, out, err = cseval_process("box3d", boxes.root, boxes.pred, cwd=boxes.root)
    assert (status, err) == (0, "")
    for note in ("'trailer' (1)", "'van' (1)", "above 1", "a match: car.", "truth: truck, bus"):
        assert note in out
    assert sorted(path.name for path in boxes.root.iterdir()) == ["gtBbox3d", "results"]


def test_bad_input_gives_no_score(boxes):
    boxes.streets(1).write().paths(0)[1].write_text("[]")
    status, out, err = cseval("box3d", boxes.root, boxes.pred)
    assert (status, out) == (1, "")
    assert '{"objects": [...]}' in err


def test_plot(boxes, tmp_path):
    arguments = "box3d", boxes.streets().write().root, boxes.pred, "--plot"
    assert cseval(*arguments, tmp_path / "depth.png").status == 0
    with Image.open(tmp_path / "depth.png") as picture:
        assert picture.convert("L").getextrema() == (0, 255)
    assert "ends in .txt" in cseval(*arguments, tmp_path / "depth.txt").err


def test_the_plot_shows_the_bins_with_their_gaps(boxes):
    boxes.add([boxes.box(x, y) for x, y in ((12, 3), (16, -3), (41, 0))], [boxes.box(41)]).write()
    figure = Figure()
    draw(boxes.score(), figure)
    (line,) = figure.axes[1].lines
    gap = [float("nan")] * 2
    assert_same(line.get_xydata().tolist(), [gap, [12.5, 0], [17.5, 0], gap, [42.5, 100]])


def test_matplotlib_is_needed_for_the_plot_only(boxes, tmp_path):
    arguments = "box3d", boxes.streets(1).write().root, boxes.pred, "--plot", tmp_path / "a.png"
    hidden = "import sys; sys.modules['matplotlib'] = None"
    status, out, err = cseval_process(*arguments, prelude=hidden)
    assert (status, "mean" in out, "'plot' extra" in err) == (1, False, True)


def test_sweep(boxes, tmp_path):
    runs, out = [tmp_path / "full", boxes.pred], tmp_path / "sweep"
    shutil.copytree(boxes.streets().write().pred, runs[0])
    boxes.predictions[0]["objects"] = [boxes.box(9, label="van")]
    boxes.write()
    assert cseval("sweep", boxes.root, *runs, "--out", out, "--task", "box3d").status == 0
    table = sweep(gt=boxes.root, runs=runs, out=out, task="box3d")
    expected = boxes.score(pred=runs[0])
    assert table.reused == ["full", "results"]
    assert table[0]["detection_score"] == expected.detection_score
    assert table[0]["ap_car"] == expected.per_class["car"].ap
    assert "'van' (1)" in table[1]["deviations"]
    assert (Sweep(out).counts("full")["pair_holds"] == expected.matches.pair_holds).all()

    (row,) = sweep(gt=boxes.root, runs=runs[:1], out=out, task="box3d", min_iou=0.5)
    assert row["ap"] == boxes.score(pred=runs[0], min_iou=0.5).ap != expected.ap


@pytest.fixture
def submit(boxes, tmp_path):
    """Packs the predictions of three frames into up.zip."""
    (tmp_path / "images").mkdir()
    for path in boxes.streets().write().pred.iterdir():
        (tmp_path / "images" / f"{path.stem}.png").touch()
    options = "--task", "box3d", "--images", tmp_path / "images", "--out", tmp_path / "up.zip"
    return lambda: cseval("submit", boxes.pred, *options)


@pytest.mark.filterwarnings("ignore:The 'warn' method")
def test_the_reference_reads_a_submission(boxes, submit, original, tmp_path):
    expected, path = boxes.score(), boxes.paths(0)[1]
    path.with_name(path.name.replace("_pred", "")).write_text(path.read_text(), "utf-16")
    path.unlink()
    assert submit().status == 0
    with zipfile.ZipFile(tmp_path / "up.zip") as archive:
        archive.extractall(tmp_path / "server")
    parameters = original.EvaluationParameters(expected.settings.labels)
    original.evaluate3dObjectDetection(boxes.gt, tmp_path / "server", tmp_path, parameters, False)
    found = json.loads((tmp_path / "results.json").read_text())
    assert found["mDetection_Score"] == pytest.approx(expected.detection_score, abs=1e-12)


def test_submit_refuses_faults_and_warns_of_other_labels(boxes, submit, tmp_path):
    entry = boxes.predictions[1]["objects"][2]
    del entry["score"]
    boxes.write()
    assert "objects[2] has no 'score'" in submit().err
    assert not (tmp_path / "up.zip").exists()
    entry["label"] = "van"
    boxes.write()
    outcome = submit()
    assert outcome.status == 0 and "On the server" in outcome.out and "'van'" in outcome.out


def test_demo():
    status, out, _ = cseval("demo", "--task", "box3d", "--frames", 4)
    assert (status, "Scored 100 detections in 4 frames" in out) == (0, True)
