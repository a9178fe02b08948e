"""The HTML report: its content as text, and its behaviour in headless Chromium."""

import base64
import html
import io
import re
import shutil
from math import isnan

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from cseval_fast import CITYSCAPES, Label, LabelTable, sweep
from cseval_fast.report.page import write_report
from cseval_fast.tasks.pixel import page_confusion, page_pictures
from cseval_fast.tasks.pixel.page_pictures import Palette
from support.command import cseval
from support.datasets import save
from support.forms import USUAL_FORMS
from support.projects import Project
from support.reference import COLOR_OF, TRAIN_ID_OF

ODD_NAMES = ["=1+1", "<b>", "a_b%", '"><img src=x>', "{{ 7 }}", "<!--"]
EVALUATED = [label.id for label in CITYSCAPES.evaluated]


def report(runs, **options):
    with open(write_report(runs.out, **options), encoding="utf-8") as file:
        return file.read()


def pictures_in(page):
    found = re.findall(r'<img src="data:image/png;base64,([^"]+)" alt="([^"]+)"', page)
    return {
        html.unescape(alt): np.array(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"))
        for data, alt in found
    }


def assert_pictures_show(page, dataset, factor=1):
    pictures = pictures_in(page)
    for name, (truth, _, pred) in zip(dataset.names, dataset.frames, strict=True):
        pred = pred[::factor, ::factor].repeat(factor, 0).repeat(factor, 1)
        is_evaluated = np.isin(truth, EVALUATED)[..., None]
        verdicts = np.where((truth == pred)[..., None], Palette.right, Palette.wrong)
        assert np.array_equal(pictures[f"Truth of {name}"], COLOR_OF[truth] * is_evaluated)
        assert np.array_equal(pictures[f"Prediction of {name}"], COLOR_OF[pred])
        assert np.array_equal(pictures[f"Errors of {name}"], verdicts * is_evaluated)


def sweep_of_classes(runs, names):
    """Two runs. The table has no colours, categories or instances, and 0 is void."""
    truth = np.arange(len(names) + 1, dtype=np.uint16).repeat(4).reshape(-1, 4)
    save(runs.folder / "truth" / "a.png", truth)
    for shift in (1, 2):
        save(runs.folder / f"run{shift}" / "a.png", np.roll(truth.clip(1), shift))
    labels = LabelTable(Label(name, index) for index, name in enumerate(names, 1))
    sweep(gt=runs.folder / "truth", runs=runs.folder.glob("run?"), out=runs.out, labels=labels)


@pytest.mark.parametrize(
    "write",
    [
        *USUAL_FORMS.values(),
        lambda path, ids: save(path, TRAIN_ID_OF[ids], np.arange(768) * 37 % 256),
        lambda path, ids: save(path, COLOR_OF[ids] if "lindau" in path.name else ids),
    ],
    ids=[*USUAL_FORMS, "odd palette", "mixed"],
)
def test_pictures_show_any_form_from_a_zip(runs, dataset, write):
    runs.sweep(shutil.make_archive(runs.folder, "zip", dataset.resave(write).pred))
    assert_pictures_show(report(runs), dataset)


@pytest.mark.parametrize("classes", [255, 256, 600])
def test_pictures_show_more_classes_than_a_png_palette_holds(runs, classes):
    sweep_of_classes(runs, [f"class {number}" for number in range(classes)])
    palette = Palette(runs.stored().result("run1").labels)
    colors = np.array([palette.void, *palette.classes.values()])
    truth, pred = (np.array(Image.open(runs.folder / each / "a.png")) for each in ("truth", "run1"))
    verdicts = np.where((truth == pred)[..., None], palette.right, palette.wrong)
    expected = colors[truth], colors[pred], verdicts * (truth > 0)[..., None]
    assert np.array_equal(list(pictures_in(report(runs, run="run1")).values()), expected)


def test_a_poorly_compressed_file_does_not_swell_the_page(runs, dataset, monkeypatch):
    for path, frame in zip(dataset.pred_paths, dataset.frames, strict=True):
        Image.fromarray(frame.pred).save(path, compress_level=0)
    runs.sweep(dataset.pred)
    kept = report(runs)
    monkeypatch.setattr(page_pictures, "_LARGEST_KEPT_PNG", dataset.frames[0].pred.size)
    encoded = report(runs)
    assert len(encoded) < len(kept) - 2 * dataset.frames[0].pred.size
    assert_pictures_show(kept, dataset)
    assert_pictures_show(encoded, dataset)


def test_a_single_pair_of_files_is_pictured(dataset, tmp_path):
    files, page = (dataset.label_paths[0], dataset.pred_paths[0]), tmp_path / "page.html"
    assert cseval("pixel", *files, "--report", page).status == 0
    prediction = pictures_in(page.read_text("utf-8"))[f"Prediction of {dataset.names[0]}"]
    assert np.array_equal(prediction, COLOR_OF[dataset.frames[0].pred])


def test_resized_runs_and_subsets_are_marked(runs, dataset):
    dataset.resave(lambda path, ids: save(path, ids[::2, ::2]))
    part = runs.make("part", quality=1)
    (part / f"{dataset.names[0]}.png").unlink()
    runs.sweep(dataset.pred, part, resize=True, subset=True)
    page = report(runs, run="results")
    assert "results: 3 of the predictions resized" in page and "part: a subset, with 1" in page
    assert page.count("other frames") == 1
    assert_pictures_show(page, dataset, factor=2)


def test_subsets_without_a_common_frame(runs, dataset):
    for name, path in zip("ab", dataset.pred_paths, strict=False):
        save(runs.folder / name / path.name, dataset.frames[0].pred)
    runs.sweep(runs.folder / "a", runs.folder / "b", subset=True)
    assert "2 frames of 128x64" in report(runs)


def test_changed_and_missing_images_are_not_shown(runs, dataset):
    runs.sweep(dataset.pred)
    dataset.pred_paths[0].unlink()
    save(dataset.pred_paths[1], dataset.frames[2].pred)
    page = report(runs)
    assert "the prediction is gone" in page and "no longer give the stored counts" in page
    assert {alt.split()[-1] for alt in pictures_in(page)} == {dataset.names[2]}
    save(dataset.label_paths[2], dataset.frames[2].labels[::2])
    assert not pictures_in(report(runs))
    shutil.rmtree(dataset.root)
    bare = report(runs)
    assert bare.count("the ground truth is gone") == 3 and str(dataset.root) not in bare
    assert bare.partition('id="frames"')[0] == page.partition('id="frames"')[0]


def test_the_worst_frames_are_the_best_runs_worst_first(runs):
    runs.sweep(runs.make("a", 0.2), runs.make("b", 0.8))
    page = report(runs)
    frames = sorted(runs.stored().result("b").per_frame, key=lambda frame: frame.iou_class)
    assert "Worst frames of b" in page
    assert re.findall(r'alt="Truth of (\w+)"', page) == [frame.frame for frame in frames]


def test_the_gap_has_the_interval_of_compare(runs):
    runs.sweep(runs.make("a", 0.9), runs.make("b", 0.2))
    gap = runs.stored().compare(a="a", b="b", samples=2000).scores["iou_class"]
    assert f"{100 * gap.low:.2f} to {100 * gap.high:.2f}" in report(runs)


def test_only_the_leading_matrices_are_kept_when_they_are_large(runs, monkeypatch):
    monkeypatch.setattr(page_confusion, "MAX_CELLS", 1)
    runs.sweep(runs.make("a", 0.9), runs.make("b", 0.5), runs.make("c", 0.1))
    page = report(runs, run="c")
    assert re.findall(r"<option[^>]*>(\w+)", page) == ["a", "c"] and "matrices of 2 runs" in page


def test_the_command(runs, tmp_path):
    runs.sweep(runs.make("a", 0.9), runs.make("b", 0.1), instances=False)
    assert cseval("report", runs.out) == (0, f"Wrote {runs.out / 'report.html'}\n", "")
    assert cseval("report", runs.out, "--out", tmp_path / "b.html", "--run", "b").status == 0
    page = (tmp_path / "b.html").read_text(encoding="utf-8")
    assert "Worst frames of b" in page and "No iIoU" in page and "Class iIoU" not in page
    assert "has no run 'c'" in cseval("report", runs.out, "--run", "c").err
    assert "has no sweep.json" in cseval("report", runs.folder).err
    shutil.rmtree(runs.out / "runs")
    assert "has no scored run" in report(runs)


class Browser:
    """A tab that shows a report, and records its script errors and all that it loads."""

    def __init__(self, page):
        self.page = page
        self._errors = []
        self._requested = []
        page.on("pageerror", lambda error: self._errors.append(error))
        page.on("request", lambda request: self._requested.append(request.url))

    def open(self, runs, width=1280):
        write_report(runs.out)
        self._address = (runs.out / "report.html").as_uri()
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto(self._address)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def press(self, selector, key="Enter"):
        self.page.locator(selector).press(key)

    def assert_sound(self):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert self.page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert not self._errors
        assert [each for each in self._requested if not each.startswith("data:")] == [self._address]


@pytest.fixture(scope="module")
def chromium():
    """The system's Chromium, so that Playwright need not download one. It reaches no network."""
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=offline) as process,
    ):
        yield process


@pytest.fixture
def browser(chromium):
    with chromium.new_page() as page:
        yield Browser(page)


def test_a_page_without_a_confusion_matrix_works(tmp_path, browser):
    project = Project(tmp_path, "box3d").write_truth()
    project.write_run("a", 0)
    project.write_run("b", 3)
    table = project.sweep("a", "b")
    browser.open(project)
    assert browser.texts("h2") == ["Ranking", "Detection score by class"]
    means = [f"{100 * row['detection_score']:.1f}" for row in table]
    assert browser.texts("#classes tbody td:first-of-type") == means
    browser.assert_sound()


def test_the_keyboard_sorts(runs, browser):
    table = runs.sweep(runs.make("r10", 0.9), runs.make("r1", 0.5), runs.make("r9", 0.1))
    browser.open(runs)
    assert browser.texts("#ranking tbody th") == ["r10", "r1", "r9"]
    for key, order in (("Enter", ["r1", "r9", "r10"]), ("Space", ["r10", "r9", "r1"])):
        browser.press("#ranking .run button", key)
        assert browser.texts("#ranking tbody th") == order
        assert browser.texts("#ranking [aria-sort]") == ["Run"]
    for place, label in enumerate(CITYSCAPES.evaluated, 3):
        scores = {row["run"]: row[f"iou_{label.name}"] for row in table}
        for sign in (-1, 1):
            browser.press(f"#classes th:nth-child({place}) button")
            keys = {name: 2 if isnan(score) else sign * score for name, score in scores.items()}
            assert browser.texts("#classes tbody th") == sorted(keys, key=keys.get)
    browser.assert_sound()


def test_the_heat_map_and_any_runs_matrix(runs, browser):
    best, worst = runs.sweep(runs.make("a", 0.9), runs.make("b", 0.1))
    browser.open(runs, width=380)
    road = "#classes tr:last-child td:nth-of-type(2)"
    assert browser.texts(road) == [f"{100 * worst['iou_road']:.1f}"]
    browser.press("#show-gaps", "Space")
    assert browser.texts(road) == [f"{100 * (worst['iou_road'] - best['iou_road']):+.1f}"]
    browser.press("#confusion-run", "b")
    titles = browser.page.locator("#matrix td").evaluate_all("cells => cells.map(e => e.title)")
    pixels = [int(title.split()[-2].replace(",", "")) if title else 0 for title in titles]
    expected = np.array(runs.stored().result("b").confusion_matrix)[np.ix_(EVALUATED, EVALUATED)]
    assert np.array_equal(np.reshape(pixels, (19, 20))[:, :-1], expected)
    browser.assert_sound()


def test_run_names_stay_text(runs, browser):
    # With its parent folder, which tells it from its twin, one run is called </script>.
    names = [*ODD_NAMES, "</script>", "x/script>"]
    runs.sweep(*map(runs.make, names))
    browser.open(runs)
    for place in ("#ranking tbody th", "#classes tbody th", "option"):
        assert sorted(browser.texts(place)) == sorted(names)
    assert not browser.texts("b, img:not(figure img)") and len(browser.texts("script")) == 2
    browser.assert_sound()


@pytest.mark.parametrize("more", [0, 300])
def test_class_names_stay_text_in_tables_of_any_size(runs, browser, more):
    names = [*ODD_NAMES, "</script>", "class", *map(str, range(more))]
    sweep_of_classes(runs, names)
    browser.open(runs, width=380)
    assert browser.texts("#classes thead button")[2:] == names
    assert browser.texts(".legend li")[: len(names)] == names
    assert browser.texts("#matrix tbody th") == names[: page_confusion.MAX_CLASSES]
    assert not browser.texts("b, img:not(figure img)") and len(browser.texts("script")) == 2
    picture = pictures_in(report(runs))["Truth of a"]
    assert len(np.unique(picture[:, 0], axis=0)) == len(names) + 1
    browser.assert_sound()


def test_one_perfect_run(runs, browser):
    runs.sweep(runs.make("only", quality=1))
    browser.open(runs)
    assert browser.texts("#ranking .lead") == ["100.00 100.00 to 100.00"]
    assert not browser.texts("#mistakes li")
    browser.assert_sound()


def ablation(runs):
    """Two methods with two seeds and two steps each. One method's name is not harmless in HTML."""
    paths = [
        runs.make(f"{method}/seed{seed}/iter_{step}", quality + step / 1000 + seed / 20)
        for method, quality in (("<b>'", 0.1), ("wide", 0.6))
        for seed in (0, 1)
        for step in (90, 200)
    ]
    runs.sweep(*paths, fields="{method}/seed{seed}/iter_{step}")


def test_settings_and_their_curves(runs, browser):
    ablation(runs)
    browser.open(runs, width=380)
    best = runs.stored().table(over="seed", last="step")[0]
    mean = f"{100 * best['iou_class']:.2f} ± {100 * best['iou_class_std']:.2f}"
    assert browser.texts("#settings tbody th") == browser.texts("#curves li") == ["wide", "<b>'"]
    assert browser.texts("#settings tbody tr:first-child td")[:3] == ["200", "2", mean]
    assert browser.texts("#curves g:first-of-type title")[-1] == f"wide: {mean.split()[0]}"
    assert not browser.texts("b")
    browser.assert_sound()


def test_a_number_that_counts_no_checkpoints_keeps_all_its_rows(runs, browser):
    runs.sweep(runs.make("lr1e-4", 0.8), runs.make("lr5e-5", 0.2), fields="lr{lr}")
    browser.open(runs)
    assert browser.texts("#settings td:first-of-type") == ["1e-4", "5e-5"]
    assert browser.texts("#curves text")[-2:] == ["5e-5", "1e-4"]
    browser.assert_sound()


def test_the_filter(runs, browser):
    ablation(runs)
    browser.open(runs)

    def shown():
        places = ("#ranking tbody tr", "#classes tbody tr", "#settings tbody tr", "#curves li")
        return [browser.page.locator(f"{place}:visible").count() for place in places]

    assert shown() == [8, 8, 2, 2]
    browser.press("#filter [value='200']")
    assert shown() == [4, 4, 2, 2]
    browser.page.fill("#filter input", "WIDE")
    assert shown() == [2, 2, 1, 1]
    browser.press("#filter [value='200']")
    assert shown() == [4, 4, 1, 1]
    browser.assert_sound()


def test_a_class_shows_its_own_worst_frames_over_the_photograph(runs, dataset, browser):
    dataset.resave(
        lambda path, ids: save(path, dataset.frames[dataset.pred_paths.index(path)].labels)
    )
    truth, name = dataset.frames[1].labels, dataset.names[1]
    save(dataset.pred_paths[1], np.where(truth == 17, 11, truth).astype(np.uint8))
    folder = dataset.root / "leftImg8bit" / "val" / name.partition("_")[0]
    save(folder / f"{name}_leftImg8bit.png", COLOR_OF[truth])
    runs.sweep(dataset.pred)
    browser.open(runs)
    assert browser.texts("#frame-classes button") == ["mean of classes", "building", "pole"]
    browser.page.click("#frame-classes :text('pole')")
    assert browser.texts("#frames article:visible h3") == [name]
    browser.page.click(f"[alt='Errors of {name}']")
    picture = browser.page.locator("#viewer img")
    width = picture.bounding_box()["width"]
    picture.click()
    assert picture.bounding_box()["width"] == pytest.approx(2 * width, rel=0.05)
    style = "getComputedStyle(document.querySelector('#viewer figure')).backgroundImage"
    assert "data:image/jpeg" in browser.page.evaluate(style)
    browser.page.click("#viewer :text('Truth')")
    assert browser.texts("#viewer h3") == [f"Truth of {name}"]
    browser.assert_sound()
