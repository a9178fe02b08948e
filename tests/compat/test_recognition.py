"""Which files count as copies of the reference, and which changes count as edits."""

import ast
import os

import pytest

from cseval_fast.compat.copies import recognise
from cseval_fast.compat.names import CHECKED, MARKS, REPLACED
from support.clones import INSTALLED, MODULE, PIXEL

OWN_MODULES = [name for name in CHECKED if name.startswith("cityscapesscripts.")]


def installed_file(module):
    return INSTALLED.parent / f"{module.replace('.', '/')}.py"


@pytest.mark.parametrize("module", OWN_MODULES)
def test_form_and_name_do_not_matter(tmp_path, module):
    source = installed_file(module).read_text()
    (tmp_path / "mine.py").write_text(
        f'"""Mine."""\n{ast.unparse(ast.parse(source))}', newline="\r\n"
    )
    assert recognise(str(tmp_path / "mine.py"))[1:] == (module, None, False)
    assert module not in REPLACED or any(mark in source.encode() for mark in MARKS)


@pytest.mark.parametrize(
    ("addition", "name"),
    [
        ("def mine(): pass", "mine"),
        ("if True:\n def getPrior(a, b): return 0", "getPrior"),
        ("getPrior = getScoreAverage", "getPrior"),
        ("getCsFileInfo = str", "getCsFileInfo"),
        ("CArgs.quiet = True", "CArgs"),
        ("Image.open = lambda path: None", "a lambda"),
    ],
)
def test_every_way_to_change_a_function_is_an_edit(tmp_path, addition, name):
    (tmp_path / "mine.py").write_text(f"{(INSTALLED / PIXEL).read_text()}\n{addition}")
    assert recognise(str(tmp_path / "mine.py")).edit.reason.endswith(f"release in {name}")


def test_a_wrapper_or_a_namesake_is_no_copy(tmp_path):
    for name in (os.path.basename(PIXEL), "instance.py"):
        (tmp_path / name).write_text(f"import {MODULE}\ndef evaluateImgLists(): pass")
        assert recognise(str(tmp_path / name)) is None
