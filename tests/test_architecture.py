"""Imports point one way, as docs/architecture.md describes."""

import re
from pathlib import Path

import cseval_fast

ROOMS = [
    {"cli", "__main__", "__init__"},
    {"compat", "torchmetrics"},
    {"report"},
    {"sweeps", "submission", "synthetic"},
    {"preparation"},
    {"pixel", "instance", "panoptic", "box3d"},
    {"inputs"},
    {"labels"},
]
"""From the top. Every other module is plumbing, below them all."""


def level(room):
    return next((index for index, rooms in enumerate(ROOMS) if room in rooms), len(ROOMS))


def test_imports_point_down():
    package = Path(cseval_fast.__file__).parent
    edges = {
        (path.relative_to(package).parts[0].removesuffix(".py"), imported)
        for path in package.rglob("*.py")
        for imported in re.findall(r"from cseval_fast\.(\w+)", path.read_text("utf-8"))
    }
    assert ("pixel", "inputs") in edges
    assert not {
        (room, imported)
        for room, imported in edges - {("__main__", "cli")}
        if room != imported and level(imported) <= level(room) and level(imported) < len(ROOMS)
    }
