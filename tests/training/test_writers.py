"""The writers: their files score as the arrays do, for us and for the reference."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cseval_fast import (
    InputError,
    InputWarning,
    InstanceWriter,
    Label,
    LabelTable,
    PanopticScorer,
    PanopticWriter,
    PixelScorer,
    PixelWriter,
)
from cseval_fast.base import destinations
from support import instances
from support.command import cseval
from support.datasets import save, street_frames, write_dataset
from support.panoptic import convert_dataset, predictions_for
from support.reference import COLOR_OF, LABEL_ID_OF, TRAIN_ID_OF, reference_pixel

FRAME = "berlin_000000_000019"
JSON = "cityscapes_panoptic_test.json"
ROAD = np.zeros((8, 16), np.uint8)
both_destinations = pytest.mark.parametrize("out", ["out", "out.zip"])


def same(first, second):
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def unpacked(path):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path.with_suffix(""))
    return path.with_suffix("")


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def pixels(path):
    return np.array(Image.open(path))


def listed_frames(folder):
    return [each["image_id"] for each in json.loads((folder / JSON).read_text())["annotations"]]


@both_destinations
@pytest.mark.parametrize("palette", [None, True, COLOR_OF])
def test_labels_score_as_the_arrays_do(tmp_path, out, palette):
    dataset = write_dataset(tmp_path / "data", street_frames())
    batch = np.stack([TRAIN_ID_OF[each.pred] for each in dataset.frames])
    with PixelWriter(tmp_path / out, pred_ids="train", palette=palette) as writer:
        writer.write(pred=batch, frame=dataset.pred_paths)
        writer.write(pred=batch[0], frame=dataset.names[0])
    assert same(dataset.score(pred=tmp_path / out).to_dict(), dataset.score().to_dict())
    paths = sorted(unpacked(tmp_path / out).iterdir())
    assert [path.stem for path in paths] == dataset.names
    scores = (reference_pixel(dataset.label_paths, each) for each in (paths, dataset.pred_paths))
    assert same(*scores)
    with Image.open(paths[0]) as image:
        assert image.mode == ("L" if palette is None else "P")
        assert palette is None or np.array_equal(image.convert("RGB"), COLOR_OF[np.array(image)])


def test_small_logits_give_the_labels_that_the_scorer_counts(tmp_path):
    logits = np.random.default_rng(0).normal(size=(19, 8, 16)).astype(np.float32)
    options = {"pred_ids": "train", "upsample": "bilinear", "align_corners": True}
    with PixelWriter(tmp_path, size=(32, 64), **options) as writer:
        writer.write(pred=logits, frame=FRAME, name="my own.name")
    scorer = PixelScorer(gt_ids="label", **options)
    scorer.update(gt=pixels(tmp_path / "my own.name.png"), pred=logits)
    assert scorer.compute().iou_class == 1
    with PixelWriter(tmp_path, pred_ids="train") as writer:
        with pytest.raises(InputError, match=r"2048x1024.*upsample"):
            writer.write(pred=logits, frame=FRAME)
        writer.write(pred=ROAD, frame=FRAME)


def test_void_and_large_ids_of_another_table(tmp_path):
    labels = LabelTable([Label("a", 1), Label("b", 300)])
    with PixelWriter(tmp_path, pred_ids=["a", "b"], labels=labels, ignore_index=-1) as writer:
        writer.write(pred=np.array([[0, 1, -1]]), frame="images/0.5.jpg")
    assert pixels(tmp_path / "0.5.png").tolist() == [[1, 300, 255]]


@both_destinations
def test_masks_score_as_the_arrays_do(tmp_path, out):
    masks = instances.MaskSet(tmp_path / "data", instances.street_frames())
    expected = masks.reference()
    with InstanceWriter(tmp_path / out, pred_ids="train") as writer:
        for name, frame in zip(masks.names, masks.frames, strict=True):
            arrays, labels, scores = map(list, zip(*frame.detections, strict=True))
            arrays[0] = instances.run_lengths(arrays[0])
            writer.write(masks=arrays, labels=TRAIN_ID_OF[labels], scores=scores, frame=name)
    assert same(masks.score(pred=tmp_path / out).to_dict(), masks.score().to_dict())
    masks.pred = unpacked(tmp_path / out)
    masks.lists = sorted(masks.pred.glob("*.txt"))
    assert same(masks.reference(), expected)


@pytest.mark.parametrize("shape", [(1, 1), (64, 255), (3, 40000), (700, 1000)])
def test_masks_with_empty_stretches_are_ordinary_files(tmp_path, shape):
    masks = np.zeros((5, *shape), bool)
    masks[1] = masks[2, 0, 0] = masks[3, -1, -1] = masks[4, ::90, ::7000] = True
    with InstanceWriter(tmp_path, pred_ids="label") as writer:
        writer.write(masks=masks, labels=[26] * 5, scores=[0.5] * 5, frame="a")
        writer.write(masks=masks[:1], labels=[7], scores=[1], frame="b")
    assert (tmp_path / "b.txt").read_text() == ""
    for index, mask in enumerate(masks):
        assert np.array_equal(pixels(tmp_path / f"masks/a_{index}.png"), 255 * mask)


def test_masks_take_no_more_room_than_those_of_pillow(tmp_path):
    (frame,) = instances.street_frames(1, 2048, 1024)
    masks, labels, scores = zip(*frame.detections, strict=True)
    with InstanceWriter(tmp_path / "ours.zip", pred_ids="label") as writer:
        writer.write(masks=masks, labels=labels, scores=scores, frame=FRAME)
    with zipfile.ZipFile(tmp_path / "plain.zip", "w", zipfile.ZIP_DEFLATED) as plain:
        for index, mask in enumerate(masks):
            Image.fromarray(np.uint8(255) * (mask > 0)).save(file := io.BytesIO(), "png")
            plain.writestr(f"{FRAME}_{index}.png", file.getvalue())
        lines = (f"{FRAME}_{i}.png {labels[i]} {score}\n" for i, score in enumerate(scores))
        plain.writestr(f"{FRAME}.txt", "".join(lines))
    assert os.path.getsize(tmp_path / "ours.zip") <= os.path.getsize(tmp_path / "plain.zip")


@both_destinations
def test_segments_score_as_the_arrays_do(tmp_path, out):
    dataset = write_dataset(tmp_path / "data", street_frames())
    pair = convert_dataset(dataset)
    with PanopticWriter(tmp_path / out, pred_ids="label") as writer:
        for name, (ids, segments) in predictions_for(dataset).items():
            writer.write(pred=ids, pred_segments=segments, frame=name)
    assert same(pair.score(pred=tmp_path / out).to_dict(), pair.score().to_dict())
    assert same(pair._replace(pred=unpacked(tmp_path / out) / JSON).expected(), pair.expected())


def test_road_in_train_ids_is_not_written_as_void(tmp_path):
    dataset = write_dataset(tmp_path / "data", street_frames())
    pair, scorer = convert_dataset(dataset), PanopticScorer(gt=dataset.root, pred_ids="train")
    batch = {"pred": [TRAIN_ID_OF[each.pred] for each in dataset.frames], "frame": dataset.names}
    with PanopticWriter(tmp_path / "out", pred_ids="train", json_name="val") as writer:
        writer.write(**batch)
    scorer.update(**batch)
    expected = pair._replace(pred=tmp_path / "out" / "val.json").expected()
    assert scorer.compute().to_dict()["All"] == expected["All"]


def test_two_processes_share_a_folder(tmp_path):
    code = """
import sys, numpy as np, cseval_fast as cs
for frames in (["padded", sys.argv[1]], *([f"{sys.argv[1]}{n}"] for n in range(9))):
    with cs.PanopticWriter("p", pred_ids="train", run=1) as writer:
        writer.write(pred=np.zeros((len(frames), 8, 8), int), frame=frames)
    with cs.InstanceWriter("i", pred_ids="label") as writer:
        writer.write(masks=np.ones((1, 8, 8), bool), labels=[26], scores=[1], frame=frames[0])
"""
    ranks = [subprocess.Popen([sys.executable, "-c", code, rank], cwd=tmp_path) for rank in "ab"]
    assert [rank.wait() for rank in ranks] == [0, 0]
    assert len(listed_frames(tmp_path / "p")) == 21
    assert (len(files_in(tmp_path / "p")), len(files_in(tmp_path / "i"))) == (22, 38)


def test_runs_are_not_mixed_in_silence(tmp_path):
    def write(frames, **options):
        with PanopticWriter(tmp_path, pred_ids="train", **options) as writer:
            writer.write(pred=[ROAD] * len(frames), frame=list(frames))
        return "".join(listed_frames(tmp_path))

    assert write("ab") == write("ba") == "ab"
    with pytest.warns(InputWarning, match=r"keeps 1 frame from before.*b\.png.*run="):
        assert write("ac") == "abc"
    assert [write("a", run=0), write("b", run=0), write("c", run=1)] == ["a", "ab", "c"]
    (tmp_path / JSON).write_text('{"annotations": [], "images": []}')
    with pytest.raises(InputError, match="was not put there"):
        write("a")


def test_the_turn_of_a_killed_process_is_taken_over(tmp_path, monkeypatch):
    monkeypatch.setattr(destinations, "_LONGEST_TURN_SECONDS", 0.02)
    (tmp_path / ".cseval.lock").touch()
    PixelWriter(tmp_path, pred_ids="train").close()
    assert files_in(tmp_path) == []


@both_destinations
@pytest.mark.parametrize("kind", [PixelWriter, PanopticWriter])
def test_a_failed_block_leaves_the_earlier_files(tmp_path, out, kind):
    def write(*arrays):
        with kind(tmp_path / out, pred_ids="train") as writer:
            for name, array in zip("ab", arrays, strict=False):
                writer.write(pred=array, frame=name)

    write(ROAD)
    before = {name: (tmp_path / name).read_bytes() for name in files_in(tmp_path)}
    with pytest.raises(InputError, match=r"b: .*\b40\b"):
        write(ROAD + 1, ROAD + 40)
    assert {name: (tmp_path / name).read_bytes() for name in files_in(tmp_path)} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pred": ROAD}, "frame is missing"),
        ({"pred": [ROAD, ROAD], "frame": "b"}, "1 names for 2 frames"),
        ({"pred": [ROAD, ROAD + 1], "frame": ["b", "a"]}, "a: was written before"),
        ({"pred": ROAD, "name": "../b"}, "cannot be the name"),
        ({"pred": ROAD[:4], "frame": "b"}, "only logits can be enlarged"),
        ({"pred": np.full((19, 8, 16), np.nan), "frame": "b"}, "NaN"),
        ({"pred": ROAD, "frame": Path("photo.png")}, "also the file that names the frame"),
    ],
)
def test_a_refused_call_adds_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "photo.png", ROAD)
    with PixelWriter(".", pred_ids="train", size=ROAD.shape) as writer:
        writer.write(pred=ROAD, frame="a")
        with pytest.raises(InputError, match=message):
            writer.write(**arguments)
    assert files_in(tmp_path) == ["a.png", "photo.png"]
    assert (pixels("a.png") == LABEL_ID_OF[0]).all()
    with pytest.raises(ValueError, match="closed"):
        writer.write(pred=ROAD, frame="c")


@pytest.mark.parametrize("out", ["pred.json", "pred.tar"])
def test_other_files_are_no_destination(tmp_path, out):
    with pytest.raises(InputError, match=r"\.zip"):
        PanopticWriter(tmp_path / out, pred_ids="train")


def test_submit_makes_the_same_archive_and_both_tell_of_its_size(tmp_path, monkeypatch):
    ids = street_frames()[0].pred.repeat(16, axis=0).repeat(16, axis=1)
    folder = save(tmp_path / "pred" / f"{FRAME}.png", ids).parent
    with PixelWriter(tmp_path / "ours.zip", pred_ids="label") as writer:
        writer.write(pred=ids, frame=FRAME)
    archive = (tmp_path / "ours.zip").read_bytes()
    for limit in (len(archive), len(archive) - 1):
        monkeypatch.setattr("cseval_fast.tasks.submitting._SERVER_BYTES", limit)
        outcome = cseval("submit", folder, "--images", folder, "--out", tmp_path / "r.zip")
        assert ("is reported to take" in outcome.out) == (limit < len(archive))
    assert (tmp_path / "r.zip").read_bytes() == archive
    writer = PixelWriter(tmp_path / "ours.zip", pred_ids="label")
    writer.write(pred=ids, frame=FRAME)
    with pytest.warns(InputWarning, match="is reported to take"):
        writer.close()


@both_destinations
def test_a_writer_that_is_never_closed_warns(tmp_path, out):
    writer = PixelWriter(tmp_path / out, pred_ids="train")
    writer.write(pred=ROAD, frame=FRAME)
    with pytest.warns(InputWarning, match="was never closed"):
        del writer
    assert files_in(tmp_path) == []
