"""The frames that the evaluators score, and a clean place for each test."""

import copy
from functools import cache

import pytest
from cityscapesscripts.evaluation import (
    evalInstanceLevelSemanticLabeling,
    evalPixelLevelSemanticLabeling,
)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    # This needs torch and mmengine, so the tests that lack them must have been skipped first.
    from support.evaluators import detectron2, make_world, original, run

    world = make_world(tmp_path_factory.mktemp("world"))
    world.expected = cache(
        lambda kind: run(original(kind)(**world.arguments[kind]), world.samples[kind])
    )
    detectron2.MetadataCatalog["val"] = world.metadata
    return world


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture(autouse=True)
def with_own_reference_settings(monkeypatch):
    """The originals change the reference's global settings, which other tests rely on."""
    for module in (evalInstanceLevelSemanticLabeling, evalPixelLevelSemanticLabeling):
        monkeypatch.setattr(module, "args", copy.deepcopy(module.args))
