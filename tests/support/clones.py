"""A project's own copy of the reference, which a test can edit."""

import os
import shutil
from pathlib import Path

import cityscapesscripts

INSTALLED = Path(cityscapesscripts.__path__[0])
PIXEL = "evaluation/evalPixelLevelSemanticLabeling.py"
INSTANCE = "evaluation/evalInstanceLevelSemanticLabeling.py"
MODULE = "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling"

# Only the fast evaluators load the kernels. They say so last, and on standard error.
SHOW_SPEED = """
import atexit, glob, sys
KERNELS = {"cseval_fast._core", "cseval_fast.tasks.box3d.counting"}
atexit.register(lambda: KERNELS & sys.modules.keys() and print("fast", file=sys.stderr))
usual_glob = glob.glob
glob.glob = lambda pattern: sorted(usual_glob(pattern))
"""


class Clone:
    def __init__(self, bench, place="clone/cityscapesscripts"):
        self.bench, self.root = bench, bench.scratch / place
        shutil.copytree(INSTALLED, self.root, ignore=shutil.ignore_patterns("viewer", "*.pyc"))
        bench.script(SHOW_SPEED, "sitecustomize.py")
        self.put_on_path(self.root.parent)

    def put_on_path(self, *folders):
        paths = map(str, (self.bench.scratch, *folders))
        self.bench.environment |= {"PYTHONPATH": os.pathsep.join(paths), "PYTHONWARNINGS": "ignore"}

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def same(self, *arguments, through=()):
        """The lines of standard error under `cseval run`. All else must be as without it."""
        expected = self.bench.original(*map(str, arguments))
        found = self.bench.fast(*through, *map(str, arguments))
        assert (expected.status, found.status) == (0, 0), expected.stderr + found.stderr
        assert expected.stdout and found.stdout.decode() == expected.stdout.decode()
        assert found.files == expected.files
        return found.stderr.splitlines()
