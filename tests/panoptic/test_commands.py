"""`cseval panoptic`, and the panoptic task of the other commands."""

import json
import shutil
import zipfile

from cseval_fast import Sweep, evaluate_panoptic, sweep
from cseval_fast.base.output import json_text
from support.command import cseval, cseval_process
from support.datasets import frame_of, write_dataset
from support.panoptic import Pair, convert_dataset, edited, picture, write_pictures


def test_the_table_and_the_json_file(pair, tmp_path):
    target = tmp_path / "new" / "result.json"
    status, out, err = cseval("panoptic", *pair, "--json", target)
    assert (status, err) == (0, "")
    assert target.read_text() == json_text(pair.expected())
    assert out.startswith("Scored 3 frames of 128x64: truth in label ids, predictions in label ids")
    means = next(line.split() for line in out.splitlines() if line.startswith("all"))
    assert means[1] == f"{100 * pair.score().pq:.2f}"


def test_bad_input_gives_no_score(pair):
    status, out, err = cseval("panoptic", *pair, "--pred-folder", pair.gt.with_suffix(""))
    assert (status, out, err.count("does not exist")) == (1, "", 3)


def test_a_plain_run_needs_neither_numpy_nor_pillow(dataset, pair):
    prelude = "import sys; sys.modules.update(numpy=None, PIL=None)"
    for gt in (pair.gt, dataset.root):
        assert cseval_process("panoptic", gt, pair.pred, prelude=prelude).status == 0


def test_a_sweep_scores_what_is_new_or_changed(dataset, pair, tmp_path):
    other = shutil.copytree(pair.pred.parent, tmp_path / "other")

    def run():
        return sweep(gt=pair.gt, runs=[pair.pred, other], out=tmp_path / "out", task="panoptic")

    assert [row["pq"] for row in run()] == [pair.score().pq] * 2
    (pair.pred.parent / "unrelated.json").write_text("{}")
    with edited(other / "pred.json") as data:
        data["annotations"][0]["segments_info"][0]["category_id"] = 33
    second = run()
    assert (second.scored, second.reused) == (["other"], ["pred.json"])
    assert second[1]["pq"] == pair.score(pred=other).pq < second[0]["pq"]
    true_positives = Sweep(tmp_path / "out").counts("pred.json")["tp"].sum(axis=0)
    assert true_positives.tolist() == [each.tp for each in pair.score().per_class.values()]
    out = cseval("sweep", dataset.root, other, "--out", tmp_path / "new", "--task", "panoptic").out
    assert f"{100 * second[1]['pq']:.2f}" in out


def test_a_submission_is_in_label_ids_at_full_size(tmp_path):
    truth = write_dataset(tmp_path / "data", [frame_of([[7, 11, 21, 26000] * 512] * 1024, [0])])
    pictures = {truth.names[0]: picture([0, 5, 6, 70000] * 512, {0: 0, 5: 2, 6: 3, 70000: 13})}
    pred, out = write_pictures(tmp_path / "pred.json", pictures), tmp_path / "out.zip"
    command = "submit", pred, "--out", out, "--task", "panoptic"
    assert "1,525" in cseval(*command, "--resize").err
    assert "--resize" in cseval(*command, "--images", truth.root).err
    assert not out.exists()
    assert (
        "from predictions in train ids" in cseval(*command, "--images", truth.root, "--resize").out
    )
    zipfile.ZipFile(out).extractall(tmp_path / "sent")
    sent = tmp_path / "sent" / "cityscapes_panoptic_test.json"
    scores = Pair(convert_dataset(truth).gt, sent).expected()["per_class"]
    assert [each for each in scores if scores[each]["pq"] == 1] == [7, 11, 26]
    assert json.loads(sent.read_text())["annotations"][0]["image_id"] == truth.names[0]


def test_skipped_segments_do_not_join_a_submitted_segment_0(tmp_path):
    truth = write_dataset(tmp_path / "data", [frame_of([[7, 11] * 1024] * 1024, [0])])
    pictures = {truth.names[0]: picture([0, 5] * 1024, {0: 1, 5: 2})}
    categories = [{"id": 1, "name": "road"}, {"id": 2, "name": "backpack"}]
    pred = write_pictures(tmp_path / "pred.json", pictures, categories=categories)
    options = "--task", "panoptic", "--images", truth.root, "--resize"
    assert cseval("submit", pred, "--out", tmp_path / "out.zip", *options).status == 0
    result = evaluate_panoptic(gt=truth.root, pred=tmp_path / "out.zip", pred_ids="label")
    assert result.per_class["road"].pq == 1


def test_the_demo_prints_what_the_command_gives(tmp_path):
    out = cseval("demo", "--task", "panoptic", "--frames", 1, "--keep", tmp_path).out
    table = cseval("panoptic", tmp_path, tmp_path / "panoptic_results").out
    assert table.startswith("Scored 1 frame of 2048x1024")
    assert table in out
