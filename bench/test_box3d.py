"""The 3D task on files."""

import json

import pytest

from cseval_fast import evaluate_box3d
from cseval_fast.base.terminal import plural
from cseval_fast.tasks.box3d.synthetic import write_boxes
from racing import Rival, cseval, peak_megabytes, record_memory, run, script

COMMAND = "csEvalObjectDetection3d"


def streets(data, frames, detections=25):
    def make(folder):
        for index in range(frames):
            write_boxes(folder, index, detections=detections)

    root = data.made(f"boxes-{frames}-{detections}", make)
    return root / "gtBbox3d" / "val", root / "results"


def numbers(value):
    if isinstance(value, dict):
        return [each for key in sorted(value) for each in (key, *numbers(value[key]))]
    return value if isinstance(value, list) else [value]


@pytest.mark.parametrize("frames", [1, 50, None], ids=["1", "50", "all"])
def test_command(race, data, tmp_path, frames):
    gt, pred = streets(data, frames or data.frames)
    case = f"cseval box3d, {plural(frames, 'frame')}" if frames else "cseval box3d"
    arguments = "-gt", gt, "-pred", pred, "--noplot", "--results-folder"

    def reference():
        run(script(COMMAND), *arguments, "theirs", cwd=tmp_path)

    def drop_in():
        cseval("run", COMMAND, *arguments, "drop-in", cwd=tmp_path)

    rivals = {
        "reference": Rival(reference, None if frames else 25, rounds=1),
        f"cseval run {COMMAND}": Rival(drop_in),
    }
    command = "box3d", gt, pred, "--json", tmp_path / "ours"
    race(case, lambda: cseval(*command), rivals, rounds=frames and 3)
    names = "theirs/results.json", "ours", "drop-in/results.json"
    theirs, *ours = (numbers(json.loads((tmp_path / name).read_text())) for name in names)
    assert ours[0] == ours[1] == pytest.approx(theirs, abs=1e-9)
    record_memory(case, peak_megabytes("box3d", gt, pred), 200)


@pytest.mark.parametrize("grown", ["frames", "detections"])
def test_ten_times_the_input(race, data, grown):
    frames, detections = (data.frames, 25) if grown == "frames" else (data.frames // 5, 50)
    few = streets(data, frames, detections)
    size = (10 * frames, detections) if grown == "frames" else (frames, 10 * detections)
    many = streets(data, *size)

    def detections_scored(gt, pred):
        return lambda: len(evaluate_box3d(gt=gt, pred=pred).matches.pred_score)

    tenth = Rival(detections_scored(*few), within=1.1, is_floor=True, scale=10)
    case, against = "{} frames of {} detections".format(*size), f"10 x a tenth of the {grown}"
    answers = race(f"evaluate_box3d, {case}", detections_scored(*many), {against: tenth}, rounds=3)
    assert answers["ours"] == 10 * answers[against] == 10 * frames * detections
    record_memory(f"cseval box3d, {case}", peak_megabytes("box3d", *many), 200)
