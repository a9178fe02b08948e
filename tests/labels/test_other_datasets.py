"""Scoring with another dataset's classes, against NumPy."""

import json
import os

import numpy as np
import pytest

from cseval_fast import evaluate_pixel
from support.command import cseval, cseval_process
from support.datasets import problems_of, save


def noisy_pair(classes, void):
    """Truth with every class and some void, and a prediction that is right half of the time."""
    rng = np.random.default_rng(0)
    truth = np.resize([*classes, void], (40, 60))
    is_right = (rng.random(truth.shape) < 0.5) & (truth != void)
    return truth, np.where(is_right, truth, rng.choice(classes, truth.shape))


def numpy_iou(truth, pred, classes):
    counted = np.isin(truth, classes)
    truth, pred = truth[counted], pred[counted]
    return [
        ((truth == i) & (pred == i)).sum() / ((truth == i) | (pred == i)).sum() for i in classes
    ]


def iou_of(**arguments):
    return [scores.iou for scores in evaluate_pixel(**arguments).per_class.values()]


def test_mapillary_vistas(tmp_path):
    colors = np.random.default_rng(1).integers(256, size=(66, 3)).tolist()
    labels = [
        {"name": f"a--{n}", "readable": "A", "color": color, "instances": n < 9, "evaluate": n < 65}
        for n, color in enumerate(colors)
    ]
    config = tmp_path / "config_v1.2.json"
    config.write_text(json.dumps({"labels": labels, "version": 1.1}))
    truth, pred = noisy_pair(range(65), 65)
    root, name = tmp_path / "vistas", "--BJs76vloEaiH-wppzWNA.png"
    save(root / "validation/v1.2/labels" / name, np.uint8(truth), colors)
    save(root / "validation/v1.2/instances" / name, np.uint16(truth * 256))
    save(root / "training/v1.2/labels/other.png", np.uint8(truth), colors)
    for pixels in (pred, np.array(colors)[pred]):
        save(tmp_path / "pred" / name, np.uint8(pixels))
        scores = iou_of(gt=root, pred=tmp_path / "pred", labels=config)
        assert scores == numpy_iou(truth, pred, range(65))
    out = cseval("pixel", root, tmp_path / "pred", "--labels", config).out
    assert "No iIoU: the label table gives no average instance sizes" in out


class TestAde20k:
    """Its table lists the classes 1 to 150, and its truth holds 0 for everything else."""

    classes = range(1, 151)
    truth, pred = noisy_pair(classes, 0)
    expected = numpy_iou(truth, pred, classes)

    @pytest.fixture
    def written(self, tmp_path):
        table = tmp_path / "objectInfo150.txt"
        rows = "".join(f"{n} \t0.01\t9\t1\tthing {n}, object\n" for n in self.classes)
        table.write_text(f"Idx\tRatio\tTrain\tVal\tName\n{rows}")

        def written(truth, pred):
            save(tmp_path / "annotations/validation/ADE_val_00000001.png", truth.astype("u1"))
            save(tmp_path / "annotations/training/ADE_train_00000001.png", truth.astype("u1"))
            save(tmp_path / "pred/ADE_val_00000001.png", pred.astype("u1"))
            return {"gt": tmp_path, "pred": tmp_path / "pred", "labels": table}

        return written

    def test_as_published(self, written):
        assert iou_of(**written(self.truth, self.pred)) == self.expected

    def test_predictions_counted_from_zero_need_a_flag(self, written):
        arguments = written(self.truth, self.pred - 1)
        [problem] = problems_of(evaluate_pixel, **arguments)
        assert 'pred_ids="train"' in problem.message
        assert iou_of(**arguments, pred_ids="train") == self.expected

    def test_so_does_truth_counted_from_zero(self, written):
        arguments = written(self.truth - 1, self.pred)
        [problem] = problems_of(evaluate_pixel, **arguments)
        assert 'gt_ids="train"' in problem.message
        assert iou_of(**arguments, gt_ids="train") == self.expected


@pytest.mark.parametrize(("count", "void"), [(3, 255), (255, 255), (256, 65535), (847, 65535)])
def test_any_number_of_classes(tmp_path, count, void):
    table = tmp_path / "labels.csv"
    table.write_text("id,name\n" + "".join(f"{n},class {n}\n" for n in range(count)))
    truth, pred = noisy_pair(range(count), void)
    pred[0] = 255
    gt = save(tmp_path / "gt.tif", truth.astype(np.uint16))
    scores = iou_of(gt=gt, pred=save(tmp_path / "pred.png", pred.astype(np.uint16)), labels=table)
    assert scores == numpy_iou(truth, pred, range(count))


def test_any_name_can_be_printed_on_any_terminal(tmp_path):
    table = tmp_path / "labels.json"
    table.write_text(json.dumps(["émeu", "\x1b[2Jcat"]))
    image = save(tmp_path / "a.png", np.uint8([[0, 1]]))
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    status, out, _ = cseval_process("pixel", image, image, "--labels", table, env=ascii_only)
    assert status == 0
    assert r"\xe9meu" in out and r"\x1b[2Jcat" in out


def test_a_table_with_its_own_train_ids(tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text("id,name,trainId\n0,void,255\n10,cat,0\n20,dog,1\n30,emu,2")
    truth, pred = noisy_pair([10, 20, 30], 0)
    gt = save(tmp_path / "gt.png", np.uint8(truth))
    for pixels in (pred, pred // 10 - 1):
        scores = iou_of(gt=gt, pred=save(tmp_path / "pred.png", np.uint8(pixels)), labels=table)
        assert scores == numpy_iou(truth, pred, [10, 20, 30])
