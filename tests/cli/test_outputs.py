"""No output takes the place of an input, or of anything else that must stay."""

import json
import os
import subprocess

import pytest

from support.command import command_line, cseval
from support.projects import TASKS, Project, files_in

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")


@pytest.fixture
def project(request, tmp_path):
    project = Project(tmp_path, getattr(request, "param", "pixel")).write_truth()
    project.write_run("a", 0)
    return project


every_task = pytest.mark.parametrize("project", TASKS, indirect=True)


def scoring(project):
    return project.task, project.gt, project.run("a")


def contents(project):
    return {path: path.read_bytes() for path in files_in(project.root)}


@every_task
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_refused_under_any_name(project, link):
    for index, file in enumerate([files_in(project.gt)[0], *files_in(project.run("a"))]):
        name = f"{file.parent}/../{file.parent.name}/{file.name}"
        if link:
            link(file, name := project.root / f"link{index}.json")
        before = contents(project)
        status, out, err = cseval(*scoring(project), "--json", name)
        assert (status, out) == (1, "") and "is also an input" in err
        assert contents(project) == before


@every_task
def test_results_among_the_inputs_break_nothing(project):
    first = cseval(*scoring(project))
    project.sweep("a")
    for folder in (project.run("a"), project.gt, files_in(project.gt)[0].parent):
        for _ in range(2):
            assert (
                cseval(*scoring(project), "--json", folder / "frankfurt_000000_000294_scores.json")
                == first
            )
    assert cseval("table", project.out, "--out", project.run("a") / "table.json").status == 0
    inside = project.run("a") / "sweep"
    assert (
        cseval("sweep", *scoring(project)[1:], "--out", inside, "--task", project.task).status == 0
    )
    assert cseval(*scoring(project)) == first


def test_other_refusals_come_before_the_work(project):
    project.sweep("a")
    locked = project.root / "locked"
    locked.write_text("mine")
    locked.chmod(0o444)
    own = [project.out / "sweep.json", project.out / "scores.csv", *project.out.glob("runs/*")]
    before = contents(project)
    for command in (
        [*scoring(project), "--json"],
        ["compare", project.out, "a", "a", "--json"],
        ["table", project.out, "--out"],
        ["table", project.out, "--format", "csv", "--out"],
        ["report", project.out, "--out"],
        ["submit", project.run("a"), "--out"],
    ):
        reasons = dict.fromkeys(own, "sweep's own") | {
            locked: "read-only",
            project.root: "is a folder",
            locked / "below": "not a writable folder",
            project.root / "table.xlsx": "ends in .xlsx",
        }
        for path, reason in reasons.items():
            status, out, err = cseval(*command, path)
            assert (status, out) == (1, "") and reason in err
    assert (
        "is also an input" in cseval("sweep", *scoring(project)[1:], "--out", project.run("a")).err
    )
    assert contents(project) == before


def test_json_on_standard_output(project):
    status, out, err = cseval(*scoring(project), "--json", "-")
    assert status == 0 and "classScores" in json.loads(out) and "mean of classes" in err


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1", "job.log"])
def test_a_log_is_appended_to(project, name):
    log = project.root / "job.log"
    log.write_text("before\n")
    with log.open("a") as file:
        command = command_line(*scoring(project), "--json", name)
        subprocess.run(command, stdout=file, cwd=project.root, check=True)
        file.write("after")
    text = log.read_text()
    assert text.startswith("before\n") and "classScores" in json.loads(text[7:-5])


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("extra", [[], ["--json", "-"], ["--help"], ["--split", "none"], ["--no"]])
def test_a_closed_stream_ends_the_command_quietly(project, stream, extra):
    command = command_line(*scoring(project), *extra)
    reader, writer = os.pipe()
    os.close(reader)
    streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    closing = ["sh", "-c", f'"$@" {1 + (stream == "stderr")}>&-', "sh"]
    for done in (
        subprocess.run(command, **streams | {stream: writer}),
        subprocess.run([*closing, *command], **streams),
    ):
        assert done.returncode in (0, 1, 2)
        assert b"Error" not in (done.stdout or b"") + (done.stderr or b"")
    os.close(writer)


def test_control_characters_are_escaped(project):
    name = "b\x1b[2J\nx"
    out = project.root / name
    project.write_run(name, 1)
    (project.run("a") / f"frankfurt_000000_000294{name}.png").touch()
    for command in (
        scoring(project),
        ["pixel", name, name],
        ["pixel", "a", "b", name],
        ["sweep", project.gt, project.run(name), project.run("a"), "--out", out],
        ["report", out],
        ["compare", out, name, "none"],
        ["prepare", project.gt, "--out", out],
    ):
        _, *texts = cseval(*command)
        assert "\x1b" not in "".join(texts) and "b\\x1b[2J\\nx" in "".join(texts)
