"""The pixel task on files."""

import pytest

from baselines import pixel, reference
from cseval_fast import GroundTruth, evaluate_pixel
from racing import Rival, cseval, peak_megabytes, record_memory


def matrix_of(workload, **options):
    return lambda: evaluate_pixel(gt=workload.root, pred=workload.pred, **options).confusion_matrix


def race_command(race, case, workload, scratch, at_least=None, within=None):
    frames = zip(workload.labels, workload.instances, workload.predictions, strict=True)
    floor = reference.floor_command([path for frame in frames for path in frame], scratch)
    rivals = {
        "reference": Rival(reference.pixel_command(workload, scratch), at_least, rounds=1),
        "floor": Rival(floor, within=within, is_floor=True),
        "Cython loop": Rival(pixel.cython_loop(workload), rounds=1),
    }
    answers = race(case, lambda: cseval("pixel", workload.root, workload.pred), rivals)
    ours, theirs = evaluate_pixel(gt=workload.root, pred=workload.pred), answers["reference"]
    assert ours.confusion_matrix == theirs["confMatrix"] == answers["Cython loop"]
    assert ours.iou_class == theirs["averageScoreClasses"]
    # The reference adds instances up in the order in which the file system lists the frames.
    assert ours.iiou_class == pytest.approx(theirs["averageScoreInstClasses"], abs=1e-12)
    assert f"{100 * ours.iiou_class:.2f}" in answers["ours"]


def test_command(race, data, encoding, tmp_path):
    race_command(race, f"cseval pixel, {encoding}", data.streets(encoding), tmp_path, 100, 1.4)


def test_command_on_simulator_frames(race, data, tmp_path):
    workload = data.repeated(data.carla(), 100)
    race_command(race, "cseval pixel, 100 CARLA frames", workload, tmp_path)


def peers(workload, scratch, at_least, threads=None):
    rivals = {}
    if threads is None:  # it has no setting for them
        rivals["hotcoco"] = Rival(pixel.hotcoco_folders(workload, scratch), at_least, rounds=3)
    if workload.predictions[0].read_bytes()[25] == 0:  # it reads only grey files
        rivals["vernier"] = Rival(pixel.vernier_pngs(workload, threads), at_least, rounds=3)
    return rivals


def test_iou_alone(race, data, encoding, tmp_path):
    workload = data.streets(encoding)
    rivals = peers(workload, tmp_path, 6) | {
        "Cython loop": Rival(pixel.cython_loop(workload, instances=False), rounds=1),
        "Pillow + bincount": Rival(pixel.pillow_bincount(workload), rounds=1),
    }
    case = f"evaluate_pixel(instances=False), {encoding}"
    answers = race(case, matrix_of(workload, instances=False), rivals)
    assert all(answer == answers["ours"] for answer in answers.values())


@pytest.mark.parametrize("instances", [True, False])
@pytest.mark.parametrize("saved_by", ["pillow", "opencv", "palette"])
def test_noise(race, data, saved_by, instances):
    workload = data.noise(saved_by)
    rivals = {"Cython loop": Rival(pixel.cython_loop(workload, instances), 1)}
    case = f"20 noise frames, {saved_by}, instances={instances}"
    answers = race(case, matrix_of(workload, instances=instances), rivals, rounds=3)
    assert answers["ours"] == answers["Cython loop"]


def test_ten_times_the_frames(race, data):
    few = data.streets()
    frames = len(few.labels)
    many = data.repeated(few, 10 * frames)
    rivals = {f"10 x {frames} frames": Rival(matrix_of(few), within=1.1, is_floor=True, scale=10)}
    answers = race(f"evaluate_pixel, {10 * frames} frames", matrix_of(many), rivals, rounds=3)
    assert answers["ours"] == [[10 * count for count in row] for row in matrix_of(few)()]
    for workload in (few, many):
        case = f"cseval pixel, {len(workload.labels)} frames"
        record_memory(case, peak_megabytes("pixel", workload.root, workload.pred), 100)


def test_with_the_truth_held(race, data, encoding, tmp_path):
    workload = data.streets(encoding)
    truth = GroundTruth(workload.root)

    def score():
        return evaluate_pixel(gt=truth, pred=workload.pred).confusion_matrix

    score()
    rivals = {"reference": Rival(reference.pixel_command(workload, tmp_path), 250, rounds=1)}
    answers = race(f"evaluate_pixel with a GroundTruth, {encoding}", score, rivals)
    assert answers["ours"] == answers["reference"]["confMatrix"]
