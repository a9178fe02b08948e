"""The reference's files, from the released id images."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cseval_fast import CITYSCAPES, LabelTable, prepare
from support.command import cseval
from support.datasets import frame_of, problems_of, save, write_dataset
from support.panoptic import convert_dataset
from support.reference import TRAIN_ID_OF


def pixels(path):
    return np.array(Image.open(path))


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("ids", ["label", "train"])
def test_panoptic_truth_is_the_references(dataset, ids):
    odd_values = frame_of([[0, 7, 7001, 26, 26000], [29000, 18, 33999, 1000, 7]], [0])
    save(dataset.instance_paths[0], odd_values.instances)
    expected = convert_dataset(dataset, ids == "train").gt
    written = prepare(dataset.root, only="panoptic", panoptic_ids=ids)
    ours = dataset.root / "gtFine" / expected.name
    assert written == ([], [], [str(ours)])
    assert ours.read_bytes() == expected.read_bytes()
    names = sorted(os.listdir(expected.with_suffix("")))
    assert sorted(os.listdir(ours.with_suffix(""))) == names
    for name in names:
        assert np.array_equal(*(pixels(each.with_suffix("") / name) for each in (ours, expected)))


def test_train_ids_are_the_released_pixels_remapped(dataset):
    before = contents(dataset.root)
    written = prepare(dataset.root)
    for frame, labels, instances in zip(dataset.frames, *written[:2], strict=True):
        train_ids = TRAIN_ID_OF[frame.labels]
        is_numbered = (frame.instances >= 1000) & (train_ids != 255)
        numbered = train_ids.astype(np.uint16) * 1000 + frame.instances % 1000
        assert np.array_equal(pixels(labels), train_ids)
        assert np.array_equal(pixels(instances), np.where(is_numbered, numbered, train_ids))
        assert (Image.open(labels).mode, Image.open(instances).mode) == ("L", "I;16")
    assert before.items() < contents(dataset.root).items()


def test_train_id_images_score_as_the_released_ones(dataset):
    pair = convert_dataset(dataset)
    prepare(dataset.root, only=["labels", "instances"], out=dataset.root.parent / "out")
    assert pair.score(gt=dataset.root.parent / "out").per_class == pair.score().per_class


def test_an_archive_is_converted_into_another_folder(dataset, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "gtFine"), "zip", dataset.root)
    assert "`out=" in problems_of(prepare, archive)[0].message
    out, before = tmp_path / "new" / "out", contents(dataset.root)
    prepare(archive, out=out)
    prepare(dataset.root)
    new = {path: data for path, data in contents(dataset.root).items() if path not in before}
    assert {dataset.root / p.relative_to(out): data for p, data in contents(out).items()} == new


def test_splits_and_coarse_frames(dataset):
    write_dataset(dataset.root, dataset.frames[:1], "train")
    coarse = dataset.root / "gtCoarse" / "train" / "a" / "a_000001_000002_gtCoarse_instanceIds.png"
    save(coarse, dataset.frames[0].instances)
    assert (
        "'test'; it has train, val" in problems_of(prepare, dataset.root, splits="test")[0].message
    )
    paths = prepare(dataset.root, only="panoptic", splits="train").panoptic
    assert [os.path.relpath(path, dataset.root) for path in paths] == [
        os.path.join(name, "cityscapes_panoptic_train.json") for name in ("gtCoarse", "gtFine")
    ]
    with open(paths[0]) as file:
        assert json.load(file)["annotations"][0]["image_id"] == "a_000001_000002"


def test_one_city_never_stands_for_its_split(dataset):
    city = dataset.label_paths[0].parent
    assert "not a whole split" in problems_of(prepare, city)[0].message
    assert len(prepare(city, only="labels").labels) == 1
    whole = dataset.root / "gtFine" / "cityscapes_panoptic_val.json"
    assert prepare(city.parent).panoptic == [str(whole)]


def test_other_train_ids(dataset):
    cars = LabelTable(label._replace(train_id=int(label.name == "car")) for label in CITYSCAPES)
    path = prepare(dataset.root, only="labels", labels=cars).labels[0]
    assert np.array_equal(pixels(path), dataset.frames[0].labels == 26)
    large = LabelTable(label._replace(train_id=300) for label in CITYSCAPES)
    assert (
        "past 8 bits" in problems_of(prepare, dataset.root, only="labels", labels=large)[0].message
    )


def test_a_refusal_lists_everything_and_changes_nothing(dataset):
    prepare(dataset.root)
    dataset.label_paths[0].unlink()
    save(dataset.instance_paths[0], dataset.frames[1].instances)
    save(dataset.instance_paths[1], dataset.frames[1].labels)
    save(dataset.label_paths[2], np.uint8([[7, 255]]))
    before = contents(dataset.root)
    files = {problem.file for problem in problems_of(prepare, dataset.root)}
    assert files == set(map(str, [*dataset.label_paths[::2], dataset.instance_paths[1]]))
    assert contents(dataset.root) == before


def test_an_interruption_leaves_nothing_behind(dataset):
    def interrupt(done, total):
        raise KeyboardInterrupt

    before = contents(dataset.root)
    with pytest.raises(KeyboardInterrupt):
        prepare(dataset.root, threads=1, progress=interrupt)
    assert contents(dataset.root) == before


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_to_a_released_file_is_not_written_through(dataset):
    released = dataset.label_paths[0]
    released.with_name(released.name.replace("labelIds", "labelTrainIds")).symlink_to(released)
    (problem,) = problems_of(prepare, dataset.root, only="labels", force=True)
    assert "is also an input" in problem.message
    assert np.array_equal(pixels(released), dataset.frames[0].labels)


def test_the_command(dataset):
    status, out, err = cseval("prepare", dataset.root, "--only", "labels", "panoptic")
    assert (status, err) == (0, "")
    assert "Wrote 3 train-id label images, remapped" in out
    assert "cityscapes_panoptic_val.json" in out
    status, out, err = cseval("prepare", dataset.root, "--polygons")
    assert (status, out, err.count("_polygons.json does not exist")) == (1, "", 3)


def test_files_with_other_content_are_kept_until_forced(dataset):
    written = prepare(dataset.root)
    own, resaved, emptied = map(Path, written.labels)
    document = Path(written.panoptic[0])
    save(own, pixels(own) // 2)
    save(resaved, pixels(resaved), palette=np.arange(768) % 251)
    emptied.write_bytes(b"")
    document.write_text("{}")
    before = contents(dataset.root)
    status, _, err = cseval("prepare", dataset.root)
    assert status == 1
    assert [line.strip() for line in err.splitlines()[1:]] == [str(document), str(own)]
    assert {p for p, data in contents(dataset.root).items() if data != before[p]} == {emptied}
    with pytest.warns(RuntimeWarning, match="force=True"):
        assert prepare(dataset.root).kept == [str(document), str(own)]
    assert cseval("prepare", dataset.root, "--force").status == 0
    assert np.array_equal(pixels(own), TRAIN_ID_OF[dataset.frames[0].labels])
    assert resaved.read_bytes() == before[resaved]


def test_a_second_run_touches_nothing(dataset):
    first = prepare(dataset.root)
    inodes = {path: path.stat().st_ino for path in contents(dataset.root)}
    assert prepare(dataset.root) == first
    assert {path: path.stat().st_ino for path in contents(dataset.root)} == inodes


def test_a_panoptic_image_that_is_written_again_is_reported(dataset):
    [path] = prepare(dataset.root, only="panoptic").panoptic
    folder = Path(path).with_suffix("")
    min(folder.iterdir()).unlink()
    out = cseval("prepare", dataset.root, "--only", "panoptic").out
    assert out.startswith(f"Wrote 1 panoptic image in {folder}.\nLeft alone")
