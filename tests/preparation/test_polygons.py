"""The reference's pixels, from polygons."""

import json
import os

import numpy as np
import pytest
from cityscapesscripts.helpers.annotation import Annotation
from cityscapesscripts.preparation.json2instanceImg import createInstanceImage
from cityscapesscripts.preparation.json2labelImg import createLabelImage
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cseval_fast import prepare
from cseval_fast.preparation.processes import Helpers
from support.datasets import problems_of
from support.polygons import write_polygons

NAMES = ["road", "car", "cargroup", "polegroup", "roadgroup", "caravan", "rider", "license plate"]
LINE = [[0, 0], [3, 3]]


def draw(root, **options):
    return prepare(
        root, **{"only": ["labels", "instances"], "polygons": True, "force": True} | options
    )


def write_objects(root, objects, **fields):
    path = root / "a_gtFine_polygons.json"
    path.write_text(json.dumps({"imgWidth": 20, "imgHeight": 20, "objects": objects} | fields))
    return path


def assert_as_the_reference(paths, written):
    for path, labels, instances in zip(paths, *written[:2], strict=True):
        annotation = Annotation()
        annotation.fromJsonFile(path)
        for ours, create in ((labels, createLabelImage), (instances, createInstanceImage)):
            assert np.array_equal(Image.open(ours), create(annotation, "trainIds"))


coordinates = st.integers(-5, 25) | st.floats(-5, 25)
objects = st.fixed_dictionaries(
    {
        "label": st.sampled_from(NAMES),
        "polygon": st.lists(st.tuples(coordinates, coordinates), min_size=2, max_size=7),
    },
    optional={"deleted": st.integers(0, 1)},
)


@given(st.lists(objects, max_size=8))
def test_random_polygons(tmp_path, entries):
    assert_as_the_reference([write_objects(tmp_path, entries)], draw(tmp_path))


def test_street_scenes_in_helper_processes(tmp_path):
    paths = write_polygons(tmp_path, 16, 128, 64)
    assert_as_the_reference(paths, draw(tmp_path, threads=2))
    paths[3].write_text("{")
    assert [problem.file for problem in problems_of(draw, tmp_path, threads=2)] == [str(paths[3])]


def test_a_helper_that_stops_is_an_error():
    with Helpers() as helpers, pytest.raises(ChildProcessError):
        helpers.call(os._exit, 1)


def test_a_thousand_cars_are_numbered_and_one_more_is_refused(tmp_path):
    cars = [{"label": "car", "polygon": [divmod(n % 400, 20)] * 2} for n in range(1001)]
    assert_as_the_reference([write_objects(tmp_path, cars[:1000])], draw(tmp_path))
    write_objects(tmp_path, cars)
    assert "over 1,000 objects labelled 'car'" in problems_of(draw, tmp_path)[0].message
    assert draw(tmp_path, only="labels").labels


@pytest.mark.parametrize(
    ("message", "entries", "fields"),
    [
        ("unknown label 'tram'", [{"label": "tram", "polygon": LINE}], {}),
        ("two or more points", [{"label": "car", "polygon": LINE[:1]}], {}),
        ("two or more points", [{"label": "car", "polygon": [[0, 0], [1]]}], {}),
        ("two or more points", [{"label": "car", "polygon": [[0, 0], ["1", 1]]}], {}),
        ("two or more points", [{"label": "car", "polygon": [[0, 0], [np.nan, 1]]}], {}),
        ('"objects"', None, {}),
        ('"imgWidth"', [], {"imgWidth": None}),
        ("gives the size", [], {"imgWidth": 10**9}),
    ],
)
def test_faults(tmp_path, message, entries, fields):
    path = write_objects(tmp_path, entries, **fields)
    assert message in problems_of(draw, tmp_path)[0].message
    assert list(tmp_path.iterdir()) == [path]
