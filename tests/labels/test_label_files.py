"""Label tables as spreadsheets and other projects save them."""

import json

import pytest

from cseval_fast import CITYSCAPES, Label, read_labels
from support.datasets import problems_of
from support.reference import all_labels

PETS = [Label("cat", 0), Label("dog, big", 1), Label("émeu", 2)]


@pytest.fixture
def table(tmp_path):
    def table(content):
        is_csv = isinstance(content, str | bytes)
        path = tmp_path / ("labels.csv" if is_csv else "labels.JSON")
        text = content if is_csv else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return table


@pytest.mark.parametrize(
    "content",
    [
        'id,name\n0,cat\n1,"dog, big"\n2,émeu',
        "\ufeffID;Name\r\n0;cat\r\n1;dog, big\r\n2;émeu\r\n;\r\n",
        "sep=;\nMy classes;;\n\nClass name;Label-ID;note\ncat;0,00;\n\ndog, big;1,00;x\némeu;2,00",
        "Idx\tRatio\tName\r0 \t0.5\tcat \r1\t0.3\tdog, big\r2\t0.2\témeu\r",
        ',id, name\n5, 0.0, cat\n6, 1.0, "dog, big"\n7, 2.0, émeu\n',
        ["cat", "dog, big", "émeu"],
        {"cat": 0, "dog, big": 1, "émeu": 2},
        {"id2label": {"0": "cat", "1": "dog, big", "2": "émeu"}},
        {"categories": [{"id": label.id, "name": label.name} for label in PETS]},
        {"labels": [{"name": label.name, "evaluate": True} for label in PETS]},
    ],
    ids=repr,
)
def test_one_table_in_many_forms(table, content):
    assert list(read_labels(table(content))) == PETS


def test_the_references_own_labels(table):
    sizes = {label.name: label.average_size for label in CITYSCAPES}
    rows = [label._asdict() | {"avgSize": sizes.get(label.name)} for label in all_labels]
    assert read_labels(table(rows)) == CITYSCAPES


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("color", "#0A141E"),
        ("colour", '"(10, 20, 30)"'),
        ("rgb", "10 20 30"),
        ("R,G,B", "10,20,30"),
    ],
)
def test_colours(table, columns, cells):
    [label] = read_labels(table(f"id,name,{columns}\n0,cat,{cells}"))
    assert label.color == (10, 20, 30)


@pytest.mark.parametrize(
    "text",
    [
        "id,name,ignored\n0,cat,FALSE\n1,void,TRUE",
        "id,name,ignore\n0,cat,\n1,void,x",
        "id,name,evaluate\n0,cat,yes\n1,void,no",
        "id,name,trainId\n0,cat,0\n1,void,255",
        "id,name,trainId\n0,cat,0\n1,void,-1",
        "id,name,trainId\n0,cat,0\n1,void,",
        "id,name\n0,cat\n255,void",
        "id,name\n0,cat\n-1,void",
        "id,name\n0,cat\n65535,void",
    ],
    ids=repr,
)
def test_ways_to_mark_void(table, text):
    assert [label.name for label in read_labels(table(text)).evaluated] == ["cat"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is no list of classes in a known form"),
        ("0,cat,7\n1,dog,8", "is no list of classes in a known form"),
        ("id,name", "no class below it"),
        ("id,name\n0,émeu".encode("cp1252"), "is not UTF-8 text"),
        ("id,name\n0,cat\n0,dog", "line 3: the id 0 is already in line 2"),
        ("id,name\n0,cat\n1,cat", "line 3: the name 'cat' is already in line 2"),
        ("id,name\n0,cat\n,dog", "line 3: the id is missing"),
        ("id,name\n,cat", "line 2: the id is missing"),
        ("id,name\n0,dog, big", "line 2 has more cells than the header"),
        ("id;name\n1.000;cat", "line 2: id is '1.000'"),
        ("id,name\n5000,cat", "past the limit of 4095"),
        ("id,name,ignored\n0,cat,perhaps", "must be true or false"),
        ("id,name,color\n0,cat,red", "must be #RRGGBB"),
        ("id;name;average size\n0;cat;3,462", "thousands separators"),
        ("id,name,trainId\n0,cat,0\n1,dog,0", "gives the train id 0 to 'cat' and 'dog'"),
        ("id,name,instances,avgSize\n0,cat,1,9\n1,dog,1,", "no average size for dog"),
        ([{"name": "cat", "id": 1.5}], "entry 1: id is '1.5'"),
        ([[0, "cat"], [1, "dog"]], "entry 1"),
        (7, "is not a list of labels"),
    ],
    ids=repr,
)
def test_faults_name_their_place(table, content, cause):
    path = table(content)
    problem = problems_of(read_labels, path)[0]
    assert problem.file == str(path)
    assert cause in problem.message


@pytest.mark.parametrize("text", ['{"labels": [', "[" * 100_000], ids=["cut short", "deep"])
def test_broken_json(tmp_path, text):
    (tmp_path / "labels.json").write_text(text)
    assert "not valid JSON" in problems_of(read_labels, tmp_path / "labels.json")[0].message


def test_255_can_be_the_object_of_a_mask(table):
    assert len(read_labels(table("id,name\n0,background\n255,crack")).evaluated) == 2


def test_letter_case_does_not_split_a_category(table):
    assert list(read_labels(table("id,name,category\n0,cat,pet\n1,dog,Pet")).categories) == ["pet"]


def test_a_class_with_an_average_size_has_instances(table):
    labels = read_labels(table("id;name;average size\n0;cat;12,5\n1;grass;"))
    assert labels.instance_classes == (Label("cat", 0, has_instances=True, average_size=12.5),)


def test_every_faulty_row_is_listed(table):
    assert len(problems_of(read_labels, table("id,name\nx,cat\n1,dog\n2,"))) == 2
