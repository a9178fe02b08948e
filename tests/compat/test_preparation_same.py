"""The preparation modules write the originals' pixels, JSON and text."""

import pytest

from support.polygons import write_polygons

PRELUDE = """
import glob, hashlib, os, shutil, sys
import PIL.Image

shutil.copytree(os.environ["CITYSCAPES_DATASET"], "data", ignore=shutil.ignore_patterns("results"))
os.environ["CITYSCAPES_DATASET"] = "data"
polygons = sorted(glob.glob("data/gtFine/*/*/*.json"))[0]

def show(image):
    print(image.mode, image.size, hashlib.sha256(image.tobytes()).hexdigest())

def show_images():
    # Their pixels must be equal, but not their compression.
    for path in sorted(glob.glob("**/*.png", recursive=True)):
        print(path, end=" ")
        show(PIL.Image.open(path))
        os.remove(path)
"""


@pytest.fixture
def bench(bench):
    write_polygons(bench.dataset, 3, 256, 128)
    write_polygons(bench.dataset, 1, 64, 32, "gtCoarse")
    return bench


def test_the_converters(bench):
    source = f"""{PRELUDE}
from cityscapesscripts.preparation import createPanopticImgs, json2instanceImg, json2labelImg
from cityscapesscripts.preparation import createTrainIdInstanceImgs, createTrainIdLabelImgs
createTrainIdLabelImgs.main()
createTrainIdInstanceImgs.main()
createPanopticImgs.convert2panoptic(setNames=["val"])
sys.argv[1:] = "--dataset-folder", "data/gtFine", "--output-folder", ".", "--use-train-id"
sys.argv += "--set-names", "val"
createPanopticImgs.main()
for encoding in ("ids", "trainIds", "color"):
    json2labelImg.json2labelImg(polygons, f"{{encoding}}.png", encoding)
json2labelImg.main(["-t", polygons, "labels.bmp"])
json2instanceImg.main([polygons, "instances.png"])

labels = json2labelImg.name2label
labels["parking"] = labels["parking"]._replace(trainId=19)
labels["car"] = labels["car"]._replace(trainId=1)
json2instanceImg.json2instanceImg(polygons, "edited.png", "trainIds")
show_images()
"""
    assert "cityscapes_panoptic_val_trainId.json" in bench.assert_same(source).files


def test_images_of_the_originals_annotations(bench):
    source = f"""{PRELUDE}
from cityscapesscripts.preparation.json2instanceImg import createInstanceImage
from cityscapesscripts.preparation.json2labelImg import Annotation, createLabelImage
annotation = Annotation()
annotation.fromJsonFile(polygons)
show(createLabelImage(annotation, "color", outline="red"))
show(createLabelImage(annotation, "trainIds"))
show(createInstanceImage(annotation, "ids"))
"""
    bench.assert_same(source, without_original=False)


def test_the_commands_without_the_original(bench):
    commands = "csCreateTrainIdLabelImgs && csCreateTrainIdInstanceImgs && csCreatePanopticImgs"
    outcome = bench.fast("sh", "-c", commands, has_original=False)
    assert len(list(bench.dataset.rglob("*TrainIds.png"))) == 8
    # There is neither a train nor a test split, and both are named before anything is converted.
    assert outcome.status == 255
    assert b"has no train/" in outcome.stdout
    assert b"has no test/" in outcome.stdout
    assert not list(bench.dataset.rglob("*panoptic*"))


def test_an_unknown_encoding_is_refused(bench):
    call = "json2labelImg('a.json', 'a.png', 'trainids')"
    source = f"from cityscapesscripts.preparation.json2labelImg import *; {call}"
    assert "InputError: `encoding` must be one of" in bench.fast("-c", source).stderr
