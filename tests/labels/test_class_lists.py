"""Lists of classes, in the forms in which repositories publish them."""

import json

import pytest

from cseval_fast.labels.label_files import read_labels
from support.datasets import problems_of

COLORS = [(128, 64, 128), (250, 170, 30)]
NO_COLORS = [None, None]


@pytest.fixture
def read(tmp_path):
    def read(text, name="classes.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return read_labels(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("text", "ids", "colors"),
    [
        ("road\ntraffic light\n", [0, 1], NO_COLORS),
        ("# Our classes\r\nroad\r\ntraffic light\r\n\r\n", [0, 1], NO_COLORS),
        ("__ignore__\nroad\ntraffic light", [0, 1], NO_COLORS),
        ("'road',\n'traffic light',\n", [0, 1], NO_COLORS),
        ("1: road\n5: traffic light\n", [1, 5], NO_COLORS),
        ("names:\n  1: road\n  5: 'traffic light'\n", [1, 5], NO_COLORS),
        ("1 road\n5 traffic light\n", [1, 5], NO_COLORS),
        ("road: 1\ntraffic light: 5\n", [1, 5], NO_COLORS),
        ("name,r,g,b\nroad,128,64,128\ntraffic light,250,170,30\n", [0, 1], COLORS),
        ("road,128,64,128,\ntraffic light,250,170,30,\n", [0, 1], COLORS),
        ('"road","128","64","128"\n"traffic light","250","170","30"\n', [0, 1], COLORS),
        ("128 64 128\troad\n250 170 30\ttraffic light\n", [0, 1], COLORS),
    ],
)
def test_each_form(read, text, ids, colors):
    expected = list(zip(["road", "traffic light"], ids, colors, strict=True))
    assert [(label.name, label.id, label.color) for label in read(text)] == expected


def test_visdas_info_json(read):
    info = {
        "label2train": [[0, 255], [7, 0], [19, 1], [-1, 255]],
        "label": ["road", "light"],
        "palette": [*COLORS, (0, 0, 0)],
    }
    table = read(json.dumps(info), "info.json")
    assert [(each.name, each.color) for each in table.evaluated] == [
        ("road", COLORS[0]),
        ("light", COLORS[1]),
    ]
    assert (table.ids_by_train_id(), table.void_id) == ({0: 7, 1: 19}, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("road\n\nsky\n", "empty line"),
        ("0: road\nsky\n", "no list of classes"),
        ("name,code,r,g,b\nroad,7,1,2,3\nsky,23,4,5,6\n", "rename 'code'"),
        ("name,r,g,b\nroad,#DIV/0!,64,128\n", "line 2: red is '#DIV/0!'"),
    ],
)
def test_a_list_that_leaves_doubt_is_refused(read, text, cause):
    assert cause in str(problems_of(read, text)[0])
