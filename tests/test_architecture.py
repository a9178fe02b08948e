"""The structure that docs/architecture.md describes."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import cseval_fast
from cseval_fast.tasks import SUMMARIES

PACKAGE = Path(cseval_fast.__file__).parent
SOURCES = {path.relative_to(PACKAGE): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
LAYERS = [
    {"__main__", "__init__"},
    {"cli"},
    {"compat", "frameworks", "torchmetrics"},
    {"report"},
    {"sweeps", "preparation"},
    {"tasks"},
    {"datasets", "synthetic"},
    {"labels"},
    {"images"},
    {"base"},
    {"_core", "_version"},
]
"""From the top."""


def level(name):
    return next(index for index, names in enumerate(LAYERS) if name in names)


def test_imports_point_down():
    edges = {
        (path.parts[0].removesuffix(".py"), imported)
        for path, text in SOURCES.items()
        for imported in re.findall(r"from cseval_fast\.(\w+)", text)
    }
    assert ("tasks", "datasets") in edges
    assert not {(a, b) for a, b in edges if a != b and level(b) <= level(a)}


def test_a_task_is_reached_only_through_the_registry():
    users = {
        ("/".join(path.parent.parts[:2]), task)
        for path, text in SOURCES.items()
        for task in re.findall(rf"from cseval_fast\.tasks\.({'|'.join(SUMMARIES)})\b", text)
        # The fronts for other people's names, and preparation, are each made for certain tasks.
        if path.name != "__init__.py"
        and path.parts[0] not in ("compat", "frameworks", "torchmetrics.py", "preparation")
    }
    assert users == {(f"tasks/{task}", task) for task in SUMMARIES}


def test_no_two_types_share_a_name():
    names = Counter()
    for path, text in SOURCES.items():
        if path.parts[:2] != ("compat", "modules"):  # These have the reference's names.
            for node in ast.parse(text).body:
                assigned = [ast.unparse(each) for each in getattr(node, "targets", ())]
                own = [node.name] if isinstance(node, ast.ClassDef) else assigned
                names.update(name for name in own if re.fullmatch(r"_?[A-Z][a-z]\w*", name))
    assert names["PixelResult"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_importing_changes_nothing_in_the_process():
    code = """
import gc, os, signal, sys, threading, tracemalloc, warnings
import jinja2, numpy, PIL.Image
def state():
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    filters, threads = warnings.filters[:], threading.active_count()
    return gc.get_threshold(), dict(os.environ), handlers, filters, threads
before = state()
tracemalloc.start()
from cseval_fast import *
assert state() == before
now, peak = tracemalloc.get_traced_memory()
assert peak - now < 8 << 20, "freeing a large block changes how malloc behaves"
"""
    subprocess.run([sys.executable, "-c", code], check=True)
