"""What `cseval pixel` prints and writes."""

import json
import os
import re
import subprocess

import pytest

from cseval_fast import __version__
from support.command import command_line, cseval, cseval_process
from support.datasets import frame_of, save, write_dataset
from support.reference import COLOR_OF, TRAIN_ID_OF, reference_pixel


def row(text, name):
    return re.search(rf"^{name}  +(.*)$", text, re.MULTILINE)[1].split()


def test_the_table_has_the_four_means_and_says_what_was_scored(dataset, expected):
    status, out, err = cseval("pixel", dataset.root, dataset.pred)
    assert (status, err) == (0, "")
    assert out.startswith("Scored 3 frames of 128x64: truth in label ids, predictions in label ids")
    for name, scores in {
        "mean of classes": [expected["averageScoreClasses"], expected["averageScoreInstClasses"]],
        "mean of categories": [
            expected["averageScoreCategories"],
            expected["averageScoreInstCategories"],
        ],
        "car": [expected["classScores"]["car"], expected["classInstScores"]["car"]],
    }.items():
        assert row(out, name)[:2] == [f"{100 * score:.2f}" for score in scores]


@pytest.mark.parametrize(("table", "name"), [(TRAIN_ID_OF, "train ids"), (COLOR_OF, "colours")])
def test_the_scheme_is_stated(dataset, table, name):
    dataset.resave(lambda path, ids: save(path, table[ids]))
    assert f"predictions in {name}." in cseval("pixel", dataset.root, dataset.pred).out


def test_each_absent_value_is_explained(tmp_path):
    dataset = write_dataset(tmp_path, [frame_of([7, 7, 23, 26], [7, 21, 7, 26])])
    out = cseval("pixel", dataset.root, dataset.pred).out
    assert row(out, "wall") == ["-", "-", "-"]
    assert "neither in the truth nor predicted: sidewalk, building, wall," in out
    assert "no precision because they were never predicted: sky." in out
    assert "no recall because they are not in the truth: vegetation." in out
    assert "no iIoU because they have no instance and no false positive: car." in out


def test_no_instances(dataset):
    out = cseval("pixel", dataset.root, dataset.pred, "--no-instances").out
    assert row(out, "mean of classes")[1] == "-"
    assert "No iIoU: the instance images were skipped." in out


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_the_json_file_is_the_references_byte_for_byte(dataset, tmp_path, threads):
    ours, theirs = tmp_path / "new folder" / "ours.json", tmp_path / "theirs.json"
    reference_pixel(
        dataset.label_paths, dataset.pred_paths, JSONOutput=True, exportFile=str(theirs)
    )
    arguments = ("--json", ours, "--threads", threads)
    assert cseval("pixel", dataset.root, dataset.pred, *arguments).status == 0
    assert ours.read_bytes() == theirs.read_bytes().replace(b"\r\n", b"\n")


def test_nothing_is_written_unless_asked_and_a_bare_name_works(dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))
    cseval("pixel", dataset.root, dataset.pred)
    assert set(tmp_path.rglob("*")) == before
    cseval("pixel", dataset.root, dataset.pred, "--json", "result.json")
    assert set(tmp_path.rglob("*")) == before | {tmp_path / "result.json"}


def test_departures_from_the_protocol_are_marked(dataset, tmp_path):
    dataset.pred_paths[0].unlink()
    save(dataset.pred_paths[1], dataset.frames[1].pred[::2, ::2])
    options = ("--subset", "--resize", "--json", tmp_path / "result.json")
    out = cseval("pixel", dataset.root, dataset.pred, *options).out
    assert "Not the official protocol: 1 of the predictions resized" in out
    assert "Not the official protocol: a subset, with 1 of the frames left out" in out
    deviations = json.loads(options[-1].read_text())["deviations"]
    assert deviations == {"resizedPredictions": 1, "framesLeftOut": 1}


def test_bad_input_gives_every_problem_and_no_number(dataset, tmp_path):
    dataset.pred_paths[0].unlink()
    dataset.pred_paths[1].write_bytes(b"")
    save(dataset.pred_paths[2], dataset.frames[2].pred.T)
    result = tmp_path / "result.json"
    status, out, err = cseval_process("pixel", dataset.root, dataset.pred, "--json", result)
    assert (status, out, result.exists()) == (1, "", False)
    heading, *lines = err.splitlines()
    assert heading == "cseval: 3 problems:"
    assert [line.split(":")[0].strip() for line in lines] == dataset.names


@pytest.mark.parametrize(
    "arguments",
    [["pixel"], ["pixel", "gt"], ["pixel", "a", "b", "c"], ["pixel", "a", "b", "--threads", "0"]],
    ids=" ".join,
)
def test_wrong_arguments_score_nothing(arguments):
    status, out, err = cseval(*arguments)
    assert (status, out) == (2, "")
    assert err.startswith("usage: cseval")


def test_help_and_version():
    assert "pixel" in cseval().out
    assert "--pred-ids" in cseval("pixel", "--help").out
    assert cseval("--version") == (0, f"cseval-fast {__version__}\n", "")


def test_a_closed_pipe_gives_no_traceback_and_loses_no_file(dataset, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = command_line("pixel", dataset.root, dataset.pred, "--json", tmp_path / "result.json")
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run(command, stdout=closed, stderr=subprocess.PIPE)
    assert done.stderr == b""
    assert (tmp_path / "result.json").exists()
