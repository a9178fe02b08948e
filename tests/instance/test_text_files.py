"""Text files and masks, as people write them."""

import shutil

import numpy as np
import pytest
from PIL import Image

from support.datasets import save
from support.equality import assert_same
from support.instances import MaskSet, strip

LINES = {
    "CRLF": lambda path, label, score: f"{path} {label} {score}\r\n",
    "blank lines": lambda path, label, score: f"\n  {path}   {label} {score} \n \n",
    "tabs": lambda path, label, score: f"{path}\t{label}\t{score}\n",
    "floats": lambda path, label, score: f"./{path} {label:.1f} {float(score):e}\n",
    "Windows": lambda path, label, score: f'"{path}" {label} {score}\n'.replace("/", "\\"),
    "train ids": lambda path, label, score: f"{path} {label - 13 - 2 * (label > 30)} {score}\n",
}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_lines(streets, official, line):
    assert_same(streets.rewrite(line).score().to_dict(), official)


def test_byte_order_mark_spaces_and_no_final_newline(streets, official):
    (streets.pred / "masks").rename(streets.pred / "my  masks 2")
    for path in streets.lists:
        text = path.read_text().replace("masks/", "my  masks 2/").strip()
        path.write_text(text, encoding="utf-8-sig")
    assert_same(streets.score().to_dict(), official)


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_classes_need_the_option(streets, official, first):
    streets.rewrite(lambda path, i, score: f"{path} {i - 24 - 2 * (i > 30) + first} {score}\n")
    assert "`pred_ids=" in streets.problems()[0].message
    assert "expected 11, 12" in streets.problems(pred_ids="train")[0].message
    assert_same(streets.score(pred_ids=f"from{first}").to_dict(), official)


def test_frames_in_different_schemes(streets):
    (problem,) = streets.rewrite(LINES["train ids"], slice(1, 2)).problems()
    assert problem.frame == streets.names[1] and "train ids" in problem.message


def test_masks_of_other_classes_are_not_opened(streets, official):
    with streets.lists[0].open("a") as file:
        file.write("absent.png 7 1\nmissing.png 255 1\n")
    result = streets.score()
    assert result.reading.skipped == 2
    assert_same(result.to_dict(), official)


def test_zips_and_lists(streets, official, tmp_path):
    gt = shutil.make_archive(tmp_path / "gt", "zip", streets.root, "gtFine")
    pred = shutil.make_archive(tmp_path / "pred", "zip", streets.root, "results")
    assert_same(streets.score(gt=gt, pred=pred).to_dict(), official)
    assert_same(streets.score(gt=streets.truths, pred=streets.lists).to_dict(), official)
    assert streets.problems(gt=streets.truths, pred=streets.lists[::-1])
    assert streets.problems(gt=streets.truths, pred=streets.lists[1:])


def test_masks_may_be_anywhere_inside_the_root(streets, official):
    streets.rewrite(lambda path, label, score: f"../{path} {label} {score}\n")
    (streets.pred / "lists").mkdir()
    moved = [path.rename(streets.pred / "lists" / path.name) for path in streets.lists]
    assert_same(streets.score().to_dict(), official)
    assert "outside" in streets.problems(pred=moved)[0].message


def test_every_problem_is_listed(streets):
    first = streets.lists[0].read_text().splitlines()[0]
    faults = {
        "a.png 26.9 1": "not a whole number",
        "b.png 26 nan": "not a number",
        "c.png 26 0,5": "not a number",
        "d.png 26": "is not a mask's path",
        "/e.png 26 1": "absolute",
        "../results2/f.png 26 1": "outside",
        f"./{first}": "on line 1 too",
    }
    streets.lists[0].write_text("\n".join([first, *faults]))
    with streets.lists[1].open("a") as file:
        file.write("g.png 34 1\n")
    streets.mask_path(1, 0).unlink()
    save(streets.mask_path(1, 1), np.ones((1, 384), np.uint8))
    save(streets.mask_path(2, 0), np.ones((192, 384), np.uint8), format="JPEG")
    save(streets.truths[2], np.full((192, 384), 7001, np.uint16))
    problems = streets.problems()
    words = [*faults.values(), "34", "does not exist", "384x1", "JPEG", "7001"]
    assert len(problems) == len(words)
    assert all(any(word in problem.message for problem in problems) for word in words)
    assert all(problem.file for problem in problems)


def test_missing_frames_and_other_sizes(streets):
    streets.lists[0].unlink()
    mask = streets.frames[1].detections[0].mask
    expected = streets.score(subset=True)
    save(streets.mask_path(1, 0), mask.repeat(2, axis=0).repeat(2, axis=1))
    assert len(streets.problems()) == 2
    result = streets.score(subset=True, resize=True).to_dict()
    assert result["deviations"] == {"resizedPredictions": 1, "framesLeftOut": 1}
    assert result["averages"]["allAp"] == expected.ap


@pytest.mark.parametrize(
    ("pixels", "words"),
    [(np.uint8(26), "16-bit"), (np.uint16(40), "40"), (np.uint16(3), "test split")],
)
def test_unusable_truth(tmp_path, pixels, words):
    files = MaskSet(tmp_path, [strip([], [])])
    save(files.truths[0], np.full((1, 4000), pixels))
    assert words in files.problems()[0].message


def test_faulty_stereo_files(streets):
    folders = streets.write_stereo([frame.instances for frame in streets.frames])
    assert "both" in streets.problems(disparity=folders["disparity"])[0].message
    assert streets.problems(disparity=streets.root / "gtFine", camera=folders["camera"])
    (folders["camera"] / f"{streets.names[0]}_camera.json").unlink()
    (folders["camera"] / f"{streets.names[1]}_camera.json").write_text("{}")
    save(folders["disparity"] / f"{streets.names[2]}_disparity.png", np.ones((192, 384), np.uint8))
    assert [problem.frame for problem in streets.problems(**folders)] == streets.names


def two_values(outside, inside, dtype=np.uint8, **options):
    return lambda path, mask: save(path, np.array([outside, inside], dtype)[mask], **options)


BLACK, WHITE = [0, 0, 0], [255, 255, 255]
SOUND = {
    "1 bit": lambda path, mask: Image.fromarray(mask > 0).save(path),
    "16 bits": two_values(0, 256, np.uint16),
    "several values": lambda path, mask: save(path, mask * (1 + np.arange(4000) % 9).astype("u1")),
    "colour": two_values(BLACK, [0, 0, 5]),
    "opaque": two_values([*BLACK, 255], [*WHITE, 255]),
    "cut out": two_values([*BLACK, 0], [*WHITE, 128]),
    "palette": two_values(0, 1, palette=[BLACK, [128, 0, 0]], transparency=0),
}
UNCLEAR = {
    "dark red": two_values(BLACK, [1, 0, 0]),
    "dark blue": two_values(BLACK, [0, 0, 4]),
    "black index 1": two_values(0, 1, palette=[BLACK, BLACK]),
    "coloured index 0": two_values(0, 1, palette=[[68, 1, 84], WHITE]),
    "transparent white": two_values([*WHITE, 0], [*WHITE, 255]),
    "alpha alone": two_values([0, 0], [0, 255]),
    "transparent grey": two_values(0, 255, transparency=255),
    "transparent colour": two_values(BLACK, WHITE, transparency=(255, 255, 255)),
    "transparent index": two_values(0, 1, palette=[BLACK, WHITE], transparency=1),
}


def one_car(root, write):
    files = MaskSet(root, [strip([(26000, 0, 200)], [(26, 0, 170, 1)])])
    write(files.mask_path(0, 0), files.frames[0].detections[0][0])
    return files


@pytest.mark.parametrize("write", SOUND.values(), ids=SOUND)
def test_forms_of_masks(tmp_path, write):
    files = one_car(tmp_path, write)
    assert files.score().ap == pytest.approx(0.7)
    assert_same(files.score().to_dict(), files.reference())


@pytest.mark.parametrize("write", UNCLEAR.values(), ids=UNCLEAR)
def test_masks_with_two_readings(tmp_path, write):
    assert "different masks" in one_car(tmp_path, write).problems()[0].message
