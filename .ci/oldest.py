"""Prints the oldest versions that pyproject.toml claims. Needs Python 3.11, for tomllib.

`oldest.py python` prints that of Python, and `oldest.py packages` a constraints file for pip.
"""

import re
import sys
from itertools import chain
from pathlib import Path

import tomllib

settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
project = settings["project"]

if sys.argv[1:] == ["python"]:
    print(project["requires-python"].removeprefix(">="))
elif sys.argv[1:] == ["packages"]:
    for requirement in chain(
        settings["build-system"]["requires"],
        project["dependencies"],
        *project["optional-dependencies"].values(),
    ):
        if bound := re.match(r"([\w.-]+)[^;]*>=\s*([\w.]+)", requirement):
            print(f"{bound[1]}=={bound[2]}")
else:
    sys.exit(__doc__)
