"""A truth that is held in memory: for files, scorers and sweeps."""

import json
import multiprocessing
import pickle
import shutil
import weakref
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import cseval_fast
from cseval_fast import GroundTruth, InputError, Label, LabelTable, PixelScorer, Sweep, add_to_sweep
from cseval_fast.base.errors import Problems
from cseval_fast.base.files import File
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles
from cseval_fast.tasks.truth import Truth
from support.command import cseval
from support.datasets import problems_of, save
from support.projects import Project, arrays_of
from support.reference import COLOR_OF, TRAIN_ID_OF


@pytest.fixture(params=["pixel", "instance", "panoptic"])
def project(request, tmp_path):
    project = Project(tmp_path, request.param).write_truth()
    project.write_run("a", 1)
    return project


pixel_only = pytest.mark.parametrize("project", ["pixel"], indirect=True)


def from_files(project, gt, **options):
    return getattr(cseval_fast, f"evaluate_{project.task}")(gt=gt, pred=project.run("a"), **options)


def filled_scorer(project, gt, frames=slice(None, None, -1)):
    scorer = getattr(cseval_fast, f"{project.task.title()}Scorer")(gt=gt, pred_ids="label")
    for frame, arrays in list(arrays_of(project, "a"))[frames]:
        predicted = {name: each for name, each in arrays.items() if name not in ("gt", "instances")}
        scorer.update(**predicted, frame=f"leftImg8bit/val/city/{frame}_leftImg8bit.png")
    return scorer


def text(result):
    return json.dumps([result.to_dict(), result.deviations, result.notes, result.frame_names])


def test_every_interface_gives_the_result_of_the_files(project):
    expected, truth = text(from_files(project, project.gt)), GroundTruth(project.gt)
    assert text(filled_scorer(project, project.gt).compute()) == expected
    assert text(filled_scorer(project, truth).compute()) == expected
    assert text(from_files(project, truth)) == expected
    cseval_fast.sweep(gt=truth, runs=[project.run("a")], out=project.out, task=project.task)
    assert text(Sweep(project.out).result("a")) == expected
    assert project.sweep("a").reused == ["a"]


def test_each_frame_is_read_once_and_only_when_needed(project, monkeypatch):
    reads, read = Counter(), File.read
    monkeypatch.setattr(File, "read", lambda file: reads.update([file.path]) or read(file))
    truth = GroundTruth(project.gt)
    filled_scorer(project, truth, slice(1))
    assert len(reads) == (2 if project.task == "pixel" else 1)
    first = from_files(project, truth)
    assert {n for path, n in reads.items() if path.startswith(str(project.gt))} == {1}
    shutil.rmtree(project.gt)
    assert text(from_files(project, truth)) == text(first)
    assert len(pickle.dumps(truth)) < 500


def test_missing_frames_are_a_deviation_until_they_are_merged_in(project):
    truth = GroundTruth(project.gt)
    scorer = filled_scorer(project, truth, slice(1))
    assert scorer.compute().deviations == ["a subset, with 1 of the frames left out"]
    scorer.merge(pickle.loads(pickle.dumps(filled_scorer(project, truth))))
    assert text(scorer.compute()) == text(from_files(project, truth))
    scorer.reset()
    assert scorer.compute().frames == 0


def test_a_damaged_frame_is_refused_every_time(project):
    truth = GroundTruth(shutil.copytree(project.gt, project.root / "damaged"))
    next(project.root.glob("damaged/**/*instanceIds.png")).write_bytes(b"half")
    for score in (from_files, filled_scorer, from_files):
        [problem] = problems_of(score, project, truth)
        assert problem.file.endswith("instanceIds.png")


def score_in_a_fork(project, truth, results):
    results.put({text(from_files(project, truth)) for _ in range(3)})


@pixel_only
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_forks_share_a_zipped_truth(project):
    truth = GroundTruth(shutil.make_archive(project.root / "gt", "zip", project.gt))
    filled_scorer(project, truth, slice(1))
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    for _ in range(3):
        context.Process(target=score_in_a_fork, args=(project, truth, results)).start()
    assert [results.get(timeout=60) for _ in range(3)] == [{text(from_files(project, truth))}] * 3


@pixel_only
@pytest.mark.parametrize(("ending", "table"), [("labelTrainIds", TRAIN_ID_OF), ("color", COLOR_OF)])
def test_a_truth_in_another_form(project, ending, table):
    frames = list(arrays_of(project, "a"))
    for path in project.gt.rglob("*labelIds.png"):
        save(
            path.with_name(path.name.replace("labelIds", ending)), table[np.array(Image.open(path))]
        )
        path.unlink()
    scorer = PixelScorer(gt=project.gt, pred_ids="train")
    names, batch = zip(*((name, TRAIN_ID_OF[each["pred"]]) for name, each in frames), strict=True)
    scorer.update(pred=np.stack(batch), frame=names)
    assert scorer.compute().metrics() == pytest.approx(
        from_files(project, project.gt).metrics(), nan_ok=True, abs=0
    )


@pytest.mark.parametrize("project", ["panoptic"], indirect=True)
@pytest.mark.parametrize("ids", ["label", "train"])
def test_a_panoptic_json_file(project, ids):
    assert cseval("prepare", project.gt, "--only", "panoptic", "--panoptic-ids", ids).status == 0
    [path] = project.gt.rglob("*.json")
    assert text(filled_scorer(project, path).compute()) == text(from_files(project, path))


@pixel_only
def test_mistakes_in_the_call(project):
    frame, arrays = next(arrays_of(project, "a"))
    scorer, pred = PixelScorer(gt=project.gt, pred_ids="label"), arrays["pred"]
    for arguments, words in [
        ({"pred": pred}, "frame is missing"),
        ({"pred": pred, "frame": "berlin_000000_000019"}, "names none of the 2 frames"),
        ({"pred": pred, "frame": frame, "gt": pred}, "is held by this scorer"),
        ({"pred": pred[::2], "frame": frame}, "bring it to the size of the truth"),
        ({"pred": pred + 100, "frame": frame}, "not label ids"),
    ]:
        with pytest.raises(InputError, match=words):
            scorer.update(**arguments)
    for name in (frame, project.root / f"epoch3_{frame}.npy", f"C:\\out\\{frame}\\pred.png"):
        scorer.update(pred=pred, frame=name)
    assert scorer.compute().frame_names == [frame]
    with pytest.raises(InputError, match="differs from that of the GroundTruth"):
        from_files(project, GroundTruth(project.gt, split="val"), split="train")
    with pytest.raises(InputError, match="nowhere"):
        GroundTruth(project.root / "nowhere")
    with pytest.raises(TypeError, match="pass gt="):
        PixelScorer(pred_ids="train")


@pixel_only
@pytest.mark.parametrize("is_held", [False, True])
def test_small_logits(project, is_held):
    frame, arrays = next(arrays_of(project, "a"))
    truth = {"gt": project.gt} if is_held else {"gt_ids": "label"}
    given = {"frame": frame} | ({} if is_held else {"gt": arrays["gt"]})
    height, width = arrays["gt"].shape
    # The first class wins wherever its blend is at least a half: in the left half of the frame.
    logits = np.zeros((19, height // 4, width // 4), "f4")
    logits[0, :, : width // 8] = logits[13, :, width // 8 :] = 1
    large = np.broadcast_to(np.repeat([0, 13], width // 2), (height, width))
    matrices = []
    for pred in (large, logits, logits.transpose(1, 2, 0)[None].copy()):
        scorer = PixelScorer(**truth, pred_ids="train", upsample="bilinear")
        scorer.update(pred=pred, **given)
        matrices.append(scorer.compute().confusion_matrix)
    assert matrices[0] == matrices[1] == matrices[2]
    with pytest.raises(InputError, match="another aspect ratio"):
        scorer.update(pred=logits[:, :-2], **given)
    with pytest.raises(InputError, match='pass `upsample="bilinear"`'):
        PixelScorer(**truth, pred_ids="train").update(pred=logits, **given)


def test_a_result_joins_a_sweep(project):
    project.sweep("a")
    result = pickle.loads(pickle.dumps(filled_scorer(project, project.gt).compute()))
    add_to_sweep(result, out=project.out, name="live")
    shutil.move(project.root, moved := project.root.with_name(f"{project.root.name} moved"))
    project = Project(moved, project.task)
    rows = {row["run"]: {**row, "run": ""} for row in project.sweep("a")}
    assert repr(rows["live"]) == repr(rows["a"]) and len(rows) == 2
    part = filled_scorer(project, project.gt, slice(1)).compute()
    with pytest.raises(InputError, match="already has a run named 'live'"):
        add_to_sweep(part, out=project.out, name="live")
    add_to_sweep(part, out=project.out, name="live", replace=True)
    stored = Sweep(project.out)
    assert (list(stored.runs), stored.result("live").frames) == (["a", "live"], 1)


@pixel_only
def test_added_results_are_compared_and_reported(project):
    result = filled_scorer(project, project.gt).compute()
    for name in ("x/seed1", "y/seed1"):
        add_to_sweep(result, out=project.out, name=name)
    assert cseval("compare", project.out, "x/seed1", "y/seed1").status == 0
    assert cseval("report", project.out).status == 0
    other = from_files(project, GroundTruth(project.gt), instances=False)
    for each, name, words in [
        (other, "z", "for other truth or settings"),
        (from_files(project, project.gt), "z", "does not say which ground truth"),
        (result, "../z", "cannot be a run's name"),
    ]:
        with pytest.raises(InputError, match=words):
            add_to_sweep(each, out=project.out, name=name)


def test_a_later_sweep_never_takes_an_added_run_for_a_renamed_one(project):
    result = from_files(project, GroundTruth(project.gt))
    add_to_sweep(result, out=project.out, name="live")
    assert project.sweep("a").scored == ["a"]
    with pytest.raises(InputError, match="which was scored from"):
        add_to_sweep(result, out=project.out, name="a", replace=True)
    assert sorted(Sweep(project.out).runs) == ["a", "live"]


@pixel_only
def test_an_added_name_stays_taken_when_the_sweep_moves_alone(project):
    add_to_sweep(filled_scorer(project, project.gt).compute(), out=project.out, name="live")
    moved = project.out.rename(project.root / "elsewhere")
    cseval_fast.sweep(gt=project.gt, runs=[project.run("a")], out=moved)
    part = filled_scorer(project, project.gt, slice(1))
    with pytest.raises(InputError, match="already has a run named 'live'"):
        add_to_sweep(part.compute(), out=moved, name="live")
    with pytest.raises(TypeError, match="not a PixelScorer"):
        add_to_sweep(part, out=moved, name="other")


def test_ignore_value_applies_to_the_labels_of_a_held_truth(tmp_path):
    save(tmp_path / "gt/a.png", np.array([[0, 1, 2, 2]], np.uint8))
    save(tmp_path / "pred/a.png", np.array([[0, 1, 1, 0]], np.uint8))
    labels = LabelTable([Label("ground", 0), Label("object", 1), Label("void", 2)])
    truth = GroundTruth(tmp_path / "gt", labels=labels)
    options = {"gt": truth, "pred": tmp_path / "pred"}
    for again in (None, labels):
        assert cseval_fast.evaluate_pixel(**options, labels=again, ignore_value=2).iou_class == 1
    assert cseval_fast.evaluate_pixel(**options).iou_class == 1 / 3


@pixel_only
def test_forms_of_names_and_paths(project):
    frame, arrays = next(arrays_of(project, "a"))
    scorer, pred = PixelScorer(gt=project.gt, pred_ids="label"), arrays["pred"]
    for name in (frame.encode(), np.array([frame], "S"), np.str_(frame), (frame,)):
        scorer.update(pred=pred, frame=name)
    assert scorer.compute().frame_names == [frame]
    with pytest.raises(InputError, match="is a set"):
        scorer.update(pred=[pred, pred], frame={frame, "other"})
    with pytest.raises(TypeError, match="must be one path"):
        GroundTruth(list(project.gt.rglob("*labelIds.png")))


@pytest.mark.parametrize("limit", [0, 1])
def test_frames_beyond_the_memory_limit_are_decoded_again(project, monkeypatch, limit):
    expected = text(from_files(project, project.gt))
    digest = project.sweep("a") and Sweep(project.out).setup.truth_digest
    shutil.rmtree(project.out)
    monkeypatch.setattr("cseval_fast.tasks.truth.MAX_HELD_BYTES", limit)
    truth = GroundTruth(project.gt)
    results = [from_files(project, truth, threads=1), filled_scorer(project, truth).compute()]
    cseval_fast.sweep(gt=truth, runs=[project.run("a")], out=project.out, task=project.task)
    assert {text(each) for each in (*results, Sweep(project.out).result("a"))} == {expected}
    assert Sweep(project.out).setup.truth_digest == digest
    assert len(results[0]._held_truth.truth()._held) == limit


@pixel_only
def test_a_frame_that_is_decoded_again_must_not_have_changed(project, monkeypatch):
    monkeypatch.setattr("cseval_fast.tasks.truth.MAX_HELD_BYTES", 0)
    truth = GroundTruth(project.gt)
    from_files(project, truth)
    path = next(project.gt.rglob("*_labelIds.png"))
    save(path, np.array(Image.open(path))[::-1])
    (problem,) = problems_of(from_files, project, truth)
    assert (problem.file, problem.message[:11]) == (str(path), "has changed")


def test_reading_all_frames_keeps_none_beyond_the_limit():
    alive, most = weakref.WeakSet(), []

    class Decoded:
        pass

    class CountingTruth(Truth):
        def _decode(self, frame, problems):
            alive.add(decoded := Decoded())
            most.append(len(alive))
            return decoded

    frames = [FrameFiles(str(number), None, None) for number in range(20)]
    CountingTruth(FoundTruth("gt", frames)).read_all(Problems(), threads=1)
    assert most == [1] * 20
