"""The semantic boundary measures: their definitions, and every way to ask for them."""

import json
import pickle
import shutil
from functools import partial

import numpy as np
import pytest

from cseval_fast import GroundTruth, InputError, PixelScorer, _core, add_to_sweep, compare
from cseval_fast.tasks.pixel.analysis import PixelAnalysis
from cseval_fast.tasks.pixel.measures import MEASURES, files
from cseval_fast.tasks.pixel.measures.boundary_f import RADII, f_score
from cseval_fast.tasks.pixel.options import PIXEL_MEASURES
from support import boundaries as plain
from support.boundaries import VOID
from support.command import cseval, cseval_process
from support.datasets import frame_of, save, street_frames, write_dataset
from support.forms import USUAL_FORMS
from support.reference import TRAIN_ID_OF
from support.sweeps import Runs

ALL = {"measures": PIXEL_MEASURES, "boundary_ratio": 0.02}
ROAD, BUILDING, POLE, PERSON, CAR = SHOWN = (0, 2, 5, 11, 13)
nan = float("nan")


def scored(frames, **options):
    scorer = PixelScorer(gt_ids="train", pred_ids="train", **ALL | options)
    for gt, pred in frames:
        scorer.update(gt=gt, pred=pred)
    return scorer.compute()


def close_to(expected, tolerance=1e-12):
    return pytest.approx(expected, abs=tolerance, nan_ok=True)


def measured(result):
    """In a form that can be compared, although it holds NaN."""
    assert result.measured
    return repr([result.measure_means(), result.measured])


@pytest.fixture
def example():
    gt, pred = np.full((2, 24, 32), BUILDING, np.uint8)
    gt[16:], gt[6:18, 4:16], gt[2:12, 26:28], gt[21:, 20:] = ROAD, CAR, POLE, VOID
    pred[15:], pred[6:18, 5:17], pred[12:15, 17:25], pred[2:6, 20:23] = ROAD, CAR, CAR, PERSON
    return gt, pred


@pytest.mark.parametrize(
    ("score", "by_class", "mean"),
    [
        ("open_boundary_iou", [53 / 129, 75 / 233, 0, 0, 60 / 124], 0.243322),
        ("boundary_iou", [136 / 175, 185 / 317, 0, 0, 60 / 124], 0.368922),
        ("trimap_iou", [104 / 128, 127 / 197, 0, nan, 68 / 95], 0.543240),
    ],
)
def test_worked_examples_of_bands(example, score, by_class, mean):
    result = scored([example], boundary_ratio=0.05)
    values = list(result.measured[score].values())
    assert [values[each] for each in SHOWN] == close_to(by_class)
    assert getattr(result, score) == result.metrics()[score] == close_to(mean, 1e-6)


@pytest.mark.parametrize(
    ("radius", "by_class", "mean"),
    [
        (1, [0.990654, 0.585714, 0, 0, 0.821429], 0.863042),
        (2, [1, 0.642857, 0, 0, 0.857143], 0.868421),
    ],
)
def test_worked_examples_of_contours(example, radius, by_class, mean):
    gt, pred = map(_core.LabelMap, example)
    classes = {each: each for each in range(19)}
    packed = _core.ClassFrame(gt, classes, pred, classes, 19).contour_counts([radius])
    counts = np.frombuffer(packed, np.uint32).reshape(19, 4).tolist()
    scores = [f_score(*each) if any(each) else 1 for each in counts]
    assert [scores[each] for each in SHOWN] == close_to(by_class, 1e-6)
    assert np.mean(scores) == close_to(mean, 1e-6)
    assert radius != 1 or counts[CAR] == [48, 46, 64, 46]


def random_frame(seed, classes=4):
    """Rectangles of one value or of noise. The prediction is the truth, moved and painted over."""
    random = np.random.default_rng(seed)
    height, width = random.integers(1, 70), random.integers(1, 150)
    values = np.array([*range(classes), VOID], np.uint8)

    def painted(image):
        for _ in range(random.integers(7)):
            y, x = random.integers(-9, height), random.integers(-9, width)
            part = image[max(y, 0) :, max(x, 0) :][: random.integers(50), : random.integers(150)]
            part[:] = random.choice(values, part.shape if random.random() < 0.15 else None)
        return image

    gt = painted(np.zeros((height, width), np.uint8))
    return gt, painted(np.roll(gt, random.integers(-14, 15, 2), (0, 1)))


@pytest.mark.filterwarnings("ignore::cseval_fast.InputWarning")
@pytest.mark.parametrize("seed", range(30))
def test_they_equal_the_plain_definitions(seed):
    frames = [random_frame(2 * seed), random_frame(2 * seed + 1)]
    ratio = (0.005, 0.02, 0.06, 0.3, 0.9)[seed % 5]
    result = scored(frames, boundary_ratio=ratio)

    def with_distance(function):
        return lambda gt, *rest: function(gt, *rest, max(1, round(ratio * np.hypot(*gt.shape))))

    definitions = {"errors_near_boundary": plain.errors_near_boundary}
    for name in ("boundary_iou", "open_boundary_iou", "trimap_iou"):
        definitions[name] = with_distance(getattr(plain, name))
    for name in ("boundary_f", "boundary_f_present"):
        definitions |= {f"{name}_{r}px": partial(getattr(plain, name), radius=r) for r in RADII}
    assert definitions.keys() == result.measured.keys()
    for score, terms in definitions.items():
        sums = [np.sum([terms(*frame, each) for frame in frames], axis=0) for each in range(5)]
        expected = [part / whole if whole else nan for part, whole in sums]
        assert list(result.measured[score].values())[:5] == close_to(expected), score


@pytest.mark.filterwarnings("ignore::cseval_fast.InputWarning")
def test_the_f_score_equals_that_of_vos_benchmark():
    evaluator = pytest.importorskip("vos_benchmark.evaluator")
    for seed in range(20):
        gt, pred = random_frame(seed)
        result = scored([(gt, pred)], measures="boundary_f")
        for radius in RADII:
            theirs = evaluator.Evaluator(boundary=(radius - 0.5) / np.hypot(*gt.shape))
            theirs.feed_frame(np.where(gt == VOID, 0, pred + 1), gt + 1)  # Void wraps round to 0.
            expected = [theirs.boundary_f.get(each + 1, [1])[0] for each in range(19)]
            assert list(result.measured[f"boundary_f_{radius}px"].values()) == close_to(expected)


def test_every_known_name_has_its_measure():
    assert tuple(MEASURES) == PIXEL_MEASURES
    with pytest.raises(ValueError, match="boundary_iou"):
        PixelScorer(gt_ids="train", pred_ids="train", measures=["boundary"])


def test_a_scorer_without_frames_has_undefined_scores():
    assert np.isnan(list(scored([]).measure_means().values())).all()


@pytest.mark.parametrize("write", USUAL_FORMS.values(), ids=USUAL_FORMS)
def test_files_and_arrays_agree(dataset, write):
    arrays = scored((TRAIN_ID_OF[each.labels], TRAIN_ID_OF[each.pred]) for each in dataset.frames)
    dataset.resave(write)
    assert measured(dataset.score(**ALL)) == measured(arrays)
    assert measured(dataset.score(gt=GroundTruth(dataset.root), **ALL)) == measured(arrays)


def test_scorers_agree_with_files_after_pickling_and_merging(dataset):
    expected = dataset.score(**ALL)
    held = PixelScorer(gt=dataset.root, pred_ids="label", **ALL)
    other = pickle.loads(pickle.dumps(held))
    for scorer, name, frame in zip(
        [held, other, other], dataset.names, dataset.frames, strict=True
    ):
        scorer.update(pred=frame.pred, frame=name)
    held.merge(pickle.loads(pickle.dumps(other)))
    batched = PixelScorer(gt_ids="label", pred_ids="label", **ALL)
    gt, instances, pred = map(np.stack, zip(*dataset.frames, strict=True))
    batched.update(gt=gt, pred=pred, instances=instances)
    for scorer in (held, batched):
        assert repr(scorer.compute().metrics()) == repr(expected.metrics())
    with pytest.raises(ValueError, match="measures"):
        batched.merge(PixelScorer(gt_ids="label", pred_ids="label"))


def test_logits_and_the_metric(example):
    torch = pytest.importorskip("torch")
    from cseval_fast.torchmetrics import PixelMetric

    gt, pred = example
    metric = PixelMetric(gt_ids="train", pred_ids="train", **ALL)
    logits = np.eye(19, dtype=np.float32)[pred].transpose(2, 0, 1)
    metric.update(torch.tensor(logits[None]), torch.tensor(gt[None]))
    assert measured(metric.result()) == measured(scored([example]))
    assert metric.compute()["boundary_iou"] == scored([example]).boundary_iou


@pytest.mark.parametrize("first", [[7, 7, 7, 8, 8], [0, 0, 0, 1, 13]], ids=["undecided", "misread"])
def test_only_a_batch_that_hides_its_numbering_is_read_again(tmp_path, monkeypatch, first):
    """The first frame's prediction does not show that all of them are in label ids."""
    odd = frame_of(np.tile([7, 7, 8, 8, 13], (4, 1)), np.tile(first, (4, 1)))
    dataset = write_dataset(tmp_path, [odd, *street_frames()])
    expected = dataset.score(pred_ids="label", **ALL)
    reads, count_frame = [], files.count_frame
    monkeypatch.setattr(files, "_LARGEST_BATCH", 1)
    monkeypatch.setattr(
        files, "count_frame", lambda *a: reads.append(a[1].frame) or count_frame(*a)
    )
    assert measured(dataset.score(**ALL)) == measured(expected)
    assert reads == [*dataset.names, dataset.names[0]]


def test_faults_are_reported_as_without_measures(dataset):
    dataset.pred_paths[0].write_bytes(b"no image")
    save(dataset.pred_paths[1], np.full_like(dataset.frames[1].pred, 99))
    assert dataset.problems(**ALL) == dataset.problems()


def test_a_resample_equals_scoring_the_repeated_frames():
    frames = [(TRAIN_ID_OF[each.labels], TRAIN_ID_OF[each.pred]) for each in street_frames()]
    resampler = PixelAnalysis().resampler(scored(frames), with_classes=True)
    drawn = {name: each[0] for name, each in resampler(np.array([[2.0, 0, 1]])).items()}
    expected = scored([frames[0], frames[0], frames[2]]).metrics()
    assert {"boundary_f_present_3px", "trimap_iou_car"} <= drawn.keys()
    assert drawn == close_to({name: expected[name] for name in drawn})


def test_the_command_names_the_forms(dataset, tmp_path):
    out = tmp_path / "scores.json"
    flags = ["--measures", ",".join(PIXEL_MEASURES), "--boundary-ratio", 0.02, "--json", out]
    status, text, _ = cseval("pixel", dataset.root, dataset.pred, *flags)
    expected, saved = dataset.score(**ALL), json.loads(out.read_text())["measures"]
    assert status == 0
    assert f"{100 * expected.boundary_f_present_9px:.2f}" in text
    assert text.count("is not the benchmark's") == len(saved["forms"]) == 4
    assert "0.02 of the diagonal (3 px)" in text
    assert (saved["boundary_ratio"], saved["trimap_iou"]) == (0.02, expected.trimap_iou)


@pytest.mark.parametrize("flags", [[], ["--measures", "trimap_iou"]])
def test_only_what_is_needed_is_imported(dataset, flags):
    prelude = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    modules = cseval_process(
        "pixel", dataset.root, dataset.pred, *flags, prelude=prelude
    ).err.split()
    assert "numpy" not in modules
    assert ("cseval_fast.tasks.pixel.measures" in modules) == bool(flags)


@pytest.fixture
def runs(dataset, tmp_path):
    return Runs(dataset, tmp_path)


def test_a_sweep_gains_measures_and_keeps_them(runs, dataset):
    a = runs.make("a")
    runs.sweep(a)
    assert runs.sweep(a, measures="boundary_iou").scored == ["a"]
    assert runs.sweep(a, **ALL | {"measures": PIXEL_MEASURES[1:]}).scored == ["a"]
    assert runs.sweep(a).reused == runs.sweep(a, **ALL).reused == ["a"]
    expected = dataset.score(pred=a, **ALL)
    assert measured(runs.stored().result("a")) == measured(expected)
    assert float(runs.csv()["a"]["boundary_iou"]) == expected.boundary_iou
    (row,) = runs.stored().table(frames=dataset.names[:1])
    alone = dataset.score(gt=dataset.label_paths[:1], pred=[a / f"{dataset.names[0]}.png"], **ALL)
    assert row["boundary_f_5px"] == alone.boundary_f_5px


def test_a_run_without_its_files_keeps_its_row_and_lacks_the_measure(runs):
    a, b = runs.make("a"), runs.make("b", seed=1)
    runs.sweep(a)
    shutil.rmtree(a)
    assert runs.sweep(a, b, **ALL).kept == ["a"]
    rows = runs.csv()
    assert rows["a"]["iou_class"]
    assert rows["b"]["boundary_iou"]
    assert not rows["a"]["boundary_iou"]
    assert "boundary_iou" in cseval("table", runs.out).out
    assert cseval("table", runs.out, "--group", "^", "--by", "city").status == 0
    assert cseval("report", runs.out).status == 0
    page = (runs.out / "report.html").read_text("utf-8")
    assert "Boundary IoU" in page
    assert "This applies to b." in page


def test_a_scorers_result_is_stored_with_its_measures(dataset, runs):
    scorer = PixelScorer(gt=dataset.root, pred_ids="label", **ALL)
    scorer.update(pred=np.stack([each.pred for each in dataset.frames]), frame=dataset.names)
    add_to_sweep(scorer.compute(), out=runs.out, name="a")
    assert measured(runs.stored().result("a")) == measured(scorer.compute())


def test_measures_are_compared_only_at_one_ratio(runs, dataset):
    a, b = runs.make("a"), runs.make("b", seed=1)
    first, second = (dataset.score(pred=each, **ALL) for each in (a, b))
    difference = compare(a=first, b=second, samples=50).scores["boundary_iou"]
    assert difference.difference == second.boundary_iou - first.boundary_iou
    other = compare(a=first, b=dataset.score(pred=b, measures="boundary_iou"), samples=50)
    assert "boundary_iou" not in other.scores
    assert "ratios differ" in other.measures[0]
    runs.sweep(a, **ALL)
    assert "ratios 0.005, 0.02" in runs.sweep(b, measures="boundary_iou").remarks[0]


def test_a_ratio_alone_is_refused(dataset):
    with pytest.raises(InputError, match="no effect"):
        dataset.score(boundary_ratio=0.02)
