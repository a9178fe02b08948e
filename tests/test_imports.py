"""A run is so short that imports would be much of it."""

import pytest

import cseval_fast
from support.command import cseval_process
from support.forms import USUAL_FORMS

HEAVY = {"numpy", "PIL", "tqdm", "json", "zipfile", "csv", "concurrent", "gettext", "signal"}
LIST_NEW_MODULES = """
import atexit, sys
before = set(sys.modules)
atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr))
"""


def heavy_imports(*arguments):
    status, _, err = cseval_process(*arguments, prelude=LIST_NEW_MODULES)
    assert status == 0
    assert "cseval_fast.cli" in err.split()
    return HEAVY.intersection(err.split())


@pytest.mark.parametrize("write", USUAL_FORMS.values(), ids=USUAL_FORMS)
def test_a_plain_run_imports_nothing_heavy(dataset, write):
    assert not heavy_imports("pixel", dataset.root, dataset.resave(write).pred)


def test_help_imports_nothing_heavy():
    assert not heavy_imports("pixel", "--help")


NOTE_COMPILED_TYPES = """
import builtins, sys
original = builtins.compile
def compile(source, filename, mode, *arguments, **options):
    if mode == "eval" and "cseval_fast" in sys.modules and "numpy" not in sys.modules:
        print("compiled", source, file=sys.stderr)
    return original(source, filename, mode, *arguments, **options)
builtins.compile = compile
"""


@pytest.mark.parametrize("task", ["pixel", "panoptic"])
def test_no_quoted_type_is_compiled(task):
    """The first one costs as much as ten modules. NumPy pays that cost anyway."""
    status, _, err = cseval_process(task, "--help", prelude=NOTE_COMPILED_TYPES)
    assert (status, err) == (0, "")


def test_every_public_name_loads():
    assert all(getattr(cseval_fast, name) is not None for name in cseval_fast.__all__)
    assert not hasattr(cseval_fast, "evaluate_nothing")
