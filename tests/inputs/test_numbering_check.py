"""The check of a numbering against the counts, for pixels, masks and segments alike."""

import json
import re
import zipfile

import numpy as np
import pytest
from PIL import Image

from cseval_fast import (
    InputWarning,
    InstanceScorer,
    Label,
    LabelTable,
    PanopticScorer,
    PixelScorer,
    evaluate_instance,
    evaluate_panoptic,
    evaluate_pixel,
    sweep,
)
from cseval_fast.tasks.panoptic.synthetic import make_panoptic_prediction
from support.carla import carla_frames
from support.command import cseval
from support.datasets import frame_of, problems_of, save, street_frames, write_dataset
from support.equality import assert_same
from support.instances import MaskFrame, MaskSet, strip
from support.panoptic import write_pictures
from support.reference import COLOR_OF, LABEL_ID_OF, LABELS, TRAIN_ID_OF

EVALUATE = {"pixel": evaluate_pixel, "instance": evaluate_instance, "panoptic": evaluate_panoptic}
CLASSES = LABEL_ID_OF.tolist()
NAME_OF = {label.id: label.name for label in LABELS}

# The label id of each value.
ORDERS = {
    "label": list(range(34)),
    "train": CLASSES,
    "train+1": [0, *CLASSES],
    "synthia16": [each for each in CLASSES if each not in (22, 27, 31)],
    "synthia13": [each for each in CLASSES if each not in (12, 13, 17, 22, 27, 31)],
    "alphabetical": sorted(CLASSES, key=NAME_OF.get),
    "two swapped": [{24: 26, 26: 24}.get(each, each) for each in CLASSES],
}
UNKNOWN = ("alphabetical", "two swapped")

every_task = pytest.mark.parametrize("task", EVALUATE)


def values_of(order):
    """A look-up table from label ids to the values of an order."""
    values = np.full(34, 255, np.uint8)
    values[ORDERS[order]] = range(len(ORDERS[order]))
    return values


def perfect_frame(order="train"):
    """A stripe of each class that the order has."""
    labels = np.tile(np.repeat([each for each in ORDERS[order] if each], 8), (16, 1))
    return frame_of(np.where(labels >= 24, labels * 1000, labels), labels)


def write_run(root, task, frames, order):
    """The `gt` and `pred` of a task, from frames whose predictions are images of label ids."""
    values = values_of(order)
    if task == "pixel":
        dataset = write_dataset(root, [each._replace(pred=values[each.pred]) for each in frames])
        return {"gt": dataset.root / "gtFine", "pred": dataset.pred}
    pictures = [make_panoptic_prediction(each.instances, each.pred) for each in frames]
    if task == "instance":
        masks = [
            [
                ((ids == each["id"]).astype(np.uint8), int(values[each["category_id"]]), 0.5)
                for each in segments
                if each["category_id"] >= 24
            ]
            for ids, segments in pictures
        ]
        dataset = MaskSet(root, map(MaskFrame, (each.instances for each in frames), masks))
        return {"gt": dataset.root / "gtFine", "pred": dataset.pred}
    dataset = write_dataset(root, frames)
    for _, segments in pictures:
        for each in segments:
            each["category_id"] = int(values[each["category_id"]])
    pred = write_pictures(root / "run" / "p.json", dict(zip(dataset.names, pictures, strict=True)))
    return {"gt": dataset.root / "gtFine", "pred": pred}


def main_score(result):
    return next(iter(result.means().values()))


def ids_of(order):
    return [NAME_OF[each] for each in ORDERS[order]] if order in UNKNOWN else order


@every_task
@pytest.mark.parametrize("order", ["train+1", "synthia16", "synthia13"])
def test_a_known_numbering_is_named_and_the_advice_passes(tmp_path, task, order):
    run = write_run(tmp_path, task, [perfect_frame(order)], order)
    [problem] = problems_of(EVALUATE[task], **run)
    assert re.findall(r'`pred_ids="(.*?)"`', problem.message) == [order]
    result = EVALUATE[task](**run, pred_ids=order)
    assert (main_score(result), result.pred_ids, result.deviations) == (1, order, [])


@every_task
@pytest.mark.parametrize("order", UNKNOWN)
def test_an_unknown_numbering_is_refused_with_its_pairs(tmp_path, task, order):
    run = write_run(tmp_path, task, [perfect_frame()], order)
    [problem] = problems_of(EVALUATE[task], **run)
    assert re.search(rf"\b{values_of(order)[26]} (lies )?on car", problem.message)
    assert "no known numbering fits" in problem.message
    assert main_score(EVALUATE[task](**run, pred_ids=ids_of(order))) == 1


@every_task
def test_a_stated_numbering_is_honoured_and_marked(tmp_path, task):
    run = write_run(tmp_path, task, [perfect_frame()], "two swapped")
    with pytest.warns(InputWarning, match="value 11 lies on car, 13 on person"):
        result = EVALUATE[task](**run, pred_ids="train")
    assert main_score(result) == pytest.approx(6 / 8 if task == "instance" else 17 / 19)
    assert result.to_dict()["deviations"]["displacedClasses"] == 2


@every_task
@pytest.mark.parametrize("order", ["train+1", "synthia13", "alphabetical"])
def test_commands_and_sweeps_take_the_same_numberings(tmp_path, task, order):
    run = write_run(tmp_path / "data", task, [perfect_frame(order)], order)
    expected = EVALUATE[task](**run, pred_ids=ids_of(order)).to_dict()
    flag = ",".join(ids_of(order)) if order in UNKNOWN else order
    out = tmp_path / "scores.json"
    assert cseval(task, *run.values(), "--pred-ids", flag, "--json", out).status == 0
    assert_same(json.loads(out.read_text()), json.loads(json.dumps(expected)))
    table = sweep(
        gt=run["gt"], runs=[run["pred"]], out=tmp_path / "out", task=task, pred_ids=ids_of(order)
    )
    assert ",1.0," in table.to_csv()


def scorer_with(task, order, stated):
    frame = perfect_frame("train" if order in UNKNOWN else order)
    pred = values_of(order)[frame.pred].astype(np.int32)
    if task == "instance":
        scorer, things = InstanceScorer(pred_ids=stated), np.unique(pred[frame.labels >= 24])
        masks = pred == things[:, None, None]
        scorer.update(gt=frame.instances, masks=masks, labels=things, scores=[1] * len(things))
    elif task == "panoptic":
        scorer = PanopticScorer(gt_ids="label", pred_ids=stated)
        scorer.update(gt=frame.instances, pred=pred * 1000)
    else:
        scorer = PixelScorer(gt_ids="label", pred_ids=stated)
        scorer.update(gt=frame.labels, pred=pred)
    return scorer


@every_task
@pytest.mark.parametrize("order", ["train+1", "synthia16", "synthia13", "alphabetical"])
def test_so_do_scorers(task, order):
    assert main_score(scorer_with(task, order, ids_of(order)).compute()) == 1


@every_task
def test_a_scorer_only_warns_and_not_before_compute(task):
    scorer = scorer_with(task, "synthia16", "train")
    with pytest.warns(InputWarning, match='fails the check.*pass `pred_ids="synthia16"`'):
        assert main_score(scorer.compute()) < 2 / 3


BAD_MODELS = {
    "noise": lambda ids: np.random.default_rng(0).choice(LABEL_ID_OF, ids.shape),
    "constant": lambda ids: np.full_like(ids, 26),
    "mirrored": lambda ids: ids[:, ::-1],
    "shifted": lambda ids: np.roll(ids, 15, axis=1),
    "cars as trucks": lambda ids: np.where(ids == 26, 27, ids),
    "sky as building": lambda ids: np.where(ids == 23, 11, ids),
    "three classes": lambda ids: np.where(np.isin(ids, [7, 26]), ids, 21),
}


@pytest.fixture(params=["generated", "CarlaScapes"])
def frames(request):
    if request.param == "generated":
        return street_frames(4, 256, 128)
    return [
        frame_of(each.instances[::8, ::8], np.where(each.pred, each.pred, 11)[::8, ::8])
        for each in carla_frames(request.getfixturevalue("shared_data"))
    ]


@pytest.mark.parametrize("task", ["pixel", "panoptic"])
@pytest.mark.parametrize("model", BAD_MODELS)
def test_a_bad_model_is_no_wrong_numbering(tmp_path, frames, task, model):
    frames = [each._replace(pred=BAD_MODELS[model](each.pred)) for each in frames]
    for index, some in enumerate([frames, frames[:1], frames[3:]]):
        result = EVALUATE[task](**write_run(tmp_path / str(index), task, some, "label"))
        assert (result.pred_ids, result.deviations) == ("label", [])


def masks_on(tmp_path, labels_by_value, times=1):
    """Perfect masks, with a label for each true instance."""
    regions = [(value, 200 * i, 200 * i + 150) for i, value in enumerate(labels_by_value)]
    masks = [(labels_by_value[value], start, end, 0.5) for value, start, end in regions]
    return MaskSet(tmp_path, [strip(regions, masks)] * times)


def test_two_rare_objects_may_be_confused_by_chance_but_not_many(tmp_path):
    labels = {26000: 26, 27000: 28, 33000: 32}
    result = masks_on(tmp_path / "few", labels).score()
    assert result.ap == 1 / 3
    assert any("value 28 lies on truck, 32 on bicycle" in note for note in result.notes)
    [problem] = masks_on(tmp_path / "many", labels, times=3).problems()
    assert "2 classes are displaced" in problem.message


def test_the_ids_of_coco_with_one_backpack(tmp_path):
    dataset = masks_on(tmp_path, {24000: 1, 26000: 3, 26001: 3, 7: 27})
    assert "value 1 lies on person, 3 on car" in dataset.problems()[0].message
    assert dataset.score(pred_ids={1: "person", 3: "car", 27: None}).ap == 1
    images = tmp_path / "images"
    save(images / f"{dataset.names[0]}_leftImg8bit.png", np.zeros((1, 1), np.uint8))
    flags = "--task", "instance", "--resize", "--images", images, "--out", tmp_path / "out.zip"
    assert "does not show their numbering" in cseval("submit", dataset.pred, *flags).err


def test_a_model_of_the_ground_alone_is_in_label_ids(tmp_path):
    dataset = write_dataset(tmp_path, [frame_of([7, 8, 6, 9, 26, 21], [7, 8, 6, 9, 0, 0])])
    assert '`pred_ids="label"`' in dataset.problems()[0].message
    assert dataset.score(pred_ids="label").iou_class == 0.5


@pytest.mark.parametrize("void", [19, -1])
def test_another_void_is_suggested_and_is_a_miss(tmp_path, void):
    frame = perfect_frame()
    pred = TRAIN_ID_OF[frame.pred].astype(np.int32)
    pred[:4] = void
    dataset = write_dataset(tmp_path, [frame]).resave(lambda path, _: save(path, pred), ".npy")
    if void == 19:
        assert '`pred_ids="train"` with `ignore_value=19`' in dataset.problems()[0].message
    assert dataset.score(ignore_value=void).iou_class == 0.75
    assert dataset.score(ignore_value=void, pred_ids="train").iou_class == 0.75


def test_a_custom_table_is_checked_too(tmp_path):
    truth = np.repeat([2, 3, 4, 5], 4)[None].astype(np.uint8)
    run = {
        "gt": save(tmp_path / "gt" / "a.png", truth).parent,
        "pred": save(tmp_path / "pred" / "a.png", truth - 1).parent,
        "labels": LabelTable(Label(f"c{each}", each) for each in range(1, 7)),
    }
    [problem] = problems_of(evaluate_pixel, **run)
    assert "value 1 lies on c2" in problem.message and '`pred_ids="train"`' in problem.message
    assert evaluate_pixel(**run, pred_ids="train").iou_class == 1


def test_one_optimised_palette_of_other_colours(tmp_path):
    colors = np.random.default_rng(0).integers(255, size=(34, 3), dtype=np.uint8)
    dataset = write_dataset(tmp_path, [perfect_frame()])
    dataset.resave(lambda path, ids: Image.fromarray(colors[ids]).quantize().save(path))
    assert "classes are displaced" in dataset.problems()[0].message


def test_slightly_wrong_colours_need_an_option_and_are_marked(dataset, expected):
    dataset.resave(lambda path, ids: save(path, COLOR_OF[ids] ^ 1))
    assert all("`nearest_color=True`" in each.message for each in dataset.problems())
    scores = dataset.score(nearest_color=True).to_dict()
    assert scores.pop("deviations")["nearestColorPixelsInPredictions"] == 3 * 128 * 64
    assert_same(scores, expected)


def test_the_nearest_colour_is_not_suggested_for_another_palette(dataset):
    dataset.resave(lambda path, ids: save(path, COLOR_OF[LABEL_ID_OF[ids % 19]] ^ 1))
    assert not any("nearest_color" in each.message for each in dataset.problems())


@pytest.mark.parametrize(
    ("order", "classes"),
    [("train+1", 19), ("train+1", 18), ("synthia16", 16), ("synthia13", 13)],
    ids=["train+1", "train+1 without bicycles", "synthia16", "synthia13"],
)
def test_a_submission_has_no_truth_so_doubtful_values_need_a_flag(tmp_path, order, classes):
    labels = perfect_frame(order).labels[:, : 8 * classes]
    name, out = "berlin_000000_000019", tmp_path / "out.zip"
    pred = save(tmp_path / "pred" / f"{name}.png", values_of(order)[labels]).parent
    images = save(tmp_path / "images" / f"{name}_leftImg8bit.png", labels).parent
    command = "submit", pred, "--resize", "--images", images, "--out", out
    assert "does not show their numbering" in cseval(*command).err and not out.exists()
    assert cseval(*command, "--pred-ids", order).status == 0
    with zipfile.ZipFile(out) as archive, Image.open(archive.open(f"{name}.png")) as image:
        assert np.array_equal(np.unique(image), np.unique(labels))
