import os
import shutil
import subprocess
import sys
import textwrap
from typing import NamedTuple

import pytest

from cseval_fast import synthetic
from support.clones import Clone

CSEVAL_RUN = [sys.executable, "-m", "cseval_fast", "run"]

# Stands in for a machine without the original: the path finder never sees it.
HIDE_ORIGINAL = """
import sys
from importlib.machinery import PathFinder

class WithoutOriginal(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name == "cityscapesscripts" else PathFinder.find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutOriginal
"""


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    files: dict
    stderr: str


class Bench:
    """A dataset, and a folder to run programs in that is emptied before each run."""

    def __init__(self, dataset, scratch):
        self.dataset = dataset
        self.scratch = scratch
        self.cwd = scratch / "cwd"
        self.environment = {
            "CITYSCAPES_DATASET": str(dataset),
            "CITYSCAPES_EXPORT_DIR": str(self.cwd),
        }

    def script(self, source, name="script.py"):
        (self.scratch / name).write_text(textwrap.dedent(source))
        return str(self.scratch / name)

    def run(self, command, has_original=True):
        shutil.rmtree(self.cwd, ignore_errors=True)
        self.cwd.mkdir()
        environment = os.environ | self.environment
        if not has_original:
            (self.scratch / "hidden").mkdir(exist_ok=True)
            (self.scratch / "hidden" / "sitecustomize.py").write_text(HIDE_ORIGINAL)
            environment["PYTHONPATH"] = str(self.scratch / "hidden")
        done = subprocess.run(command, cwd=self.cwd, env=environment, capture_output=True)
        written = (path for path in self.cwd.rglob("*") if path.is_file())
        files = {str(path.relative_to(self.cwd)): path.read_bytes() for path in written}
        return Outcome(done.returncode, done.stdout, files, done.stderr.decode())

    def original(self, *arguments):
        return self.run([sys.executable, *arguments])

    def fast(self, *arguments, has_original=True):
        return self.run([*CSEVAL_RUN, *arguments], has_original)

    def printed(self, source, has_original=True):
        """What a script that must succeed prints under `cseval run`."""
        outcome = self.fast(self.script(source), has_original=has_original)
        assert outcome.status == 0, outcome.stderr
        return outcome.stdout.decode().strip()

    def assert_same(self, source, *arguments, without_original=True):
        script = self.script(source)
        expected = self.original(script, *arguments)
        assert expected.status == 0, expected.stderr
        assert expected.stdout
        for has_original in (True, False) if without_original else (True,):
            found = self.fast(script, *arguments, has_original=has_original)
            assert found.status == 0, found.stderr
            assert found.stdout.decode() == expected.stdout.decode()
            assert found.files == expected.files
        return expected


@pytest.fixture(scope="session")
def streets(tmp_path_factory):
    root = tmp_path_factory.mktemp("streets")
    for index in range(20):
        synthetic.write_frame(root, index, width=256, height=128, encoding="palette")
    return root


@pytest.fixture
def bench(streets, tmp_path):
    return Bench(shutil.copytree(streets, tmp_path / "dataset"), tmp_path)


@pytest.fixture
def clone(bench):
    return Clone(bench)
