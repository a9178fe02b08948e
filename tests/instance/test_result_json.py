"""COCO-style result files."""

import json
import shutil

import numpy as np
import pytest

from cseval_fast import sweep
from cseval_fast._core import decode_run_lengths
from support.equality import assert_same
from support.instances import MaskSet, compressed_counts, plain_counts, strip
from support.png import pixels_of

CLASSES = {24: "person", 25: "rider", 26: "car", 27: "truck", 28: "bus", 31: "train"}
CLASSES |= {32: "motorcycle", 33: "bicycle"}


@pytest.mark.parametrize("counts", [plain_counts, compressed_counts])
def test_equals_the_text_files(streets, official, counts):
    assert_same(streets.score(pred=streets.json(streets.results(counts))).to_dict(), official)


def test_whole_numbers_with_a_point(streets, official):
    results = json.loads(json.dumps(streets.results(plain_counts)), parse_int=float)
    assert_same(streets.score(pred=streets.json(results)).to_dict(), official)


def test_decodes_what_pycocotools_encodes():
    encode = pytest.importorskip("pycocotools.mask").encode
    random = np.random.default_rng(0)
    for share in (0, 0.0001, 0.5, 0.9999, 1):
        mask = np.asfortranarray(random.random((200, 300)) < share)
        counts = encode(mask)["counts"]
        assert counts.decode() == compressed_counts(mask)
        assert np.array_equal(pixels_of(decode_run_lengths(counts, 300, 200)), mask)


def test_file_names_as_ids_in_a_zip(streets, official, tmp_path):
    results = [r | {"image_id": f"val/{r['image_id']}_leftImg8bit.png"} for r in streets.results()]
    results.append(results[0] | {"image_id": "aachen_000000_000019"})
    streets.json(results)
    archive = shutil.make_archive(tmp_path / "run", "zip", streets.root, "results.json")
    assert_same(streets.score(pred=archive).to_dict(), official)


def numbered(streets):
    """Ids in an order that is neither the frames' nor the classes'."""
    images, categories = streets.names[::-1], sorted(CLASSES, key=CLASSES.get)
    results = [
        r
        | {
            "image_id": images.index(r["image_id"]),
            "category_id": categories.index(r["category_id"]),
        }
        for r in streets.results()
    ]
    names = {
        "images": [{"id": i, "file_name": f"{n}_leftImg8bit.png"} for i, n in enumerate(images)],
        "categories": [{"id": i, "name": CLASSES[label]} for i, label in enumerate(categories)],
    }
    return results, names


def test_numbers_need_their_names(streets, official):
    results, names = numbered(streets)
    pred, annotations = streets.json(results), streets.json(names, "names.json")
    assert "`annotations=" in streets.problems(pred=pred)[0].message
    assert_same(streets.score(pred=pred, annotations=annotations).to_dict(), official)
    whole = streets.json(names | {"annotations": results}, "whole.json")
    assert_same(streets.score(pred=whole).to_dict(), official)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda names: names["images"].pop(), "not among the 'images'"),
        (lambda names: names["images"][0].update(id=1), "to two of"),
        (lambda names: names["images"][0].update(names["images"][1], id=0), "two image ids"),
        (lambda names: names["images"][0].update(file_name="x.png"), "no frame like"),
        (lambda names: names.pop("categories"), "`pred_ids="),
    ],
)
def test_names_that_do_not_fit(streets, change, words):
    results, names = numbered(streets)
    change(names)
    files = {"pred": streets.json(results), "annotations": streets.json(names, "names.json")}
    assert any(words in problem.message for problem in streets.problems(**files))


def test_a_skipped_category_that_lies_on_a_class_is_pointed_out(streets):
    results, names = numbered(streets)
    names["categories"][2]["name"] = "auto"
    with pytest.warns(RuntimeWarning, match="'auto' was skipped, but lies on car"):
        result = streets.score(
            pred=streets.json(results), annotations=streets.json(names, "n.json")
        )
    assert result.per_class["car"].ap == 0 < result.per_class["person"].ap


@pytest.mark.parametrize("start", [0, 1])
def test_a_frame_in_another_numbering_is_refused(streets, start):
    results = streets.results()
    for result in results:
        if result["image_id"] == streets.names[1]:
            result["category_id"] = list(CLASSES).index(result["category_id"]) + start
    (problem,) = streets.problems(pred=streets.json(results))
    assert problem.frame == streets.names[1] and f"numbered from {start}" in problem.message


def test_two_images_of_one_frame(streets, official):
    results = [
        r | {"image_id": f"{r['image_id']}_{fog}"} for r in streets.results() for fog in "xy"
    ]
    assert len(streets.problems(pred=streets.json(results))) == 3
    assert_same(streets.score(pred=streets.json(results), match="_x").to_dict(), official)


def results_in(streets, frames):
    return [r for r in streets.results() if r["image_id"] in frames]


def images_of(frames):
    return {"images": [{"id": frame, "file_name": f"{frame}.png"} for frame in frames]}


def test_an_odd_frame_without_an_entry_is_empty(streets):
    pred = streets.json(results_in(streets, streets.names[:2]))
    with pytest.warns(RuntimeWarning, match="1 frame with no entry"):
        result = streets.score(pred=pred)
    table = sweep(gt=streets.root, runs=[pred], out=streets.root / "out", task="instance")
    assert "1 frame with no entry" in table.to_csv()
    streets.lists[2].write_text("")
    scores = result.to_dict()
    assert scores.pop("deviations")["framesCountedAsEmpty"] == 1
    assert_same(scores, streets.reference())


def test_a_run_that_stopped_early_is_refused(streets):
    pred = streets.json(results_in(streets, streets.names[:1]))
    for options in ({}, {"annotations": streets.json(images_of(streets.names), "names.json")}):
        assert "no entry for 2 of 3" in streets.problems(pred=pred, **options)[0].message
        assert streets.score(pred=pred, subset=True, **options).reading.left_out == 2
    assert "no entry for 3 of 3" in streets.problems(pred=streets.json([]))[0].message


def test_its_own_images_say_that_frames_are_empty(streets):
    results = results_in(streets, streets.names[:1])
    pred = streets.json(images_of(streets.names) | {"annotations": results})
    for path in streets.lists[1:]:
        path.write_text("")
    assert_same(streets.score(pred=pred).to_dict(), streets.score().to_dict())
    assert len(streets.problems(pred=pred, match=streets.names[0])) == 2


def test_a_listed_subset_keeps_its_empty_frames(streets):
    pred = streets.json(results_in(streets, streets.names[:1]))
    annotations = streets.json(images_of(streets.names[:2]), "names.json")
    with pytest.warns(RuntimeWarning, match="1 frame with no entry"):
        result = streets.score(pred=pred, annotations=annotations, subset=True)
    streets.lists[1].write_text("")
    streets.lists[2].unlink()
    scores = result.to_dict()
    assert scores["deviations"].pop("framesCountedAsEmpty") == 1
    assert_same(scores, streets.score(subset=True).to_dict())


def test_every_problem_is_listed(streets):
    size, counts = [192, 384], [192 * 384]
    faults = [
        ("polygons", {"segmentation": [[0, 0, 9, 0, 9, 9]]}),
        ("add up", {"segmentation": {"size": size, "counts": [5, 5]}}),
        ("damaged", {"segmentation": {"size": size, "counts": "b'5'"}}),
        ("whole numbers", {"segmentation": {"size": size, "counts": [0.5]}}),
        ("transposed", {"segmentation": {"size": size[::-1], "counts": counts}}),
        ("[height, width]", {"segmentation": {"counts": counts}}),
        ("not a number", {"score": None}),
        ("not a whole number", {"category_id": "car"}),
        ("neither text", {"image_id": 1.5}),
        ("no frame like", {"image_id": "frankfurt_0_294"}),
    ]
    results = streets.results()
    results += [results[0] | change for _, change in faults] + [{"bbox": [0, 0, 1, 1]}]
    problems = streets.problems(pred=streets.json(results))
    assert len(problems) == len(faults) + 1
    assert all(any(words in problem.message for problem in problems) for words, _ in faults)


def one_car_each(folder, frames):
    return MaskSet(folder, [strip([(26000, 0, 200)], [(26, 0, 200, 0.5)], width=400)] * frames)


def test_many_frames_without_an_entry_take_an_option_that_is_recorded(tmp_path):
    cars = one_car_each(tmp_path, 4)
    pred = cars.json(cars.results()[:2])
    assert "`missing_as_empty=True`" in cars.problems(pred=pred)[0].message
    result = cars.score(pred=pred, missing_as_empty=True)
    assert result.ap == pytest.approx(1 / 2)
    assert result.to_dict()["deviations"]["framesCountedAsEmpty"] == 2


def test_one_frame_in_a_hundred_may_lack_an_entry(tmp_path):
    cars = one_car_each(tmp_path, 200)
    with pytest.warns(RuntimeWarning, match="2 frames with no entry"):
        assert cars.score(pred=cars.json(cars.results()[2:])).ap == pytest.approx(0.99)
    assert "no entry for 3 of 200" in cars.problems(pred=cars.json(cars.results()[3:]))[0].message


def test_frames_without_instances_need_no_entry(tmp_path):
    frames = [strip([(26000, 0, 200)], [(26, 0, 200, 0.5)]), *[strip([(26, 0, 200)], [])] * 3]
    dataset = MaskSet(tmp_path, frames)
    result = dataset.score(pred=dataset.json(dataset.results()))
    assert (result.ap, result.frames, result.deviations) == (1, 4, [])


def test_a_whole_list_that_is_repeated_counts_once(streets, official):
    again = results_in(streets, streets.names[:1])
    result = streets.score(pred=streets.json(streets.results() + again))
    assert_same(result.to_dict(), official)
    assert any("repeated results of 1 frame" in note for note in result.notes)
    partly = streets.score(pred=streets.json(streets.results() + again[1:]))
    assert partly.ap < result.ap and not any("repeated" in note for note in partly.notes)


def test_other_named_categories_are_skipped_and_text_ids_name_frames(tmp_path):
    cars = one_car_each(tmp_path, 1)
    pred = cars.json([cars.results()[0] | {"category_id": each} for each in (3, 18)])
    names = {
        "images": [{"id": 1, "file_name": f"{cars.names[0]}.png"}],
        "categories": [{"id": 3, "name": "car"}, {"id": 18, "name": "dog"}],
    }
    result = cars.score(pred=pred, annotations=cars.json(names, "names.json"))
    assert (result.ap, result.reading.skipped) == (1, 1)
    assert any("dog (1)" in note for note in result.notes)
