"""Writes python/cseval_fast/compat/releases.py: the digests by which the reference is recognised.

Usage: python tools/make_releases.py PANOPTICAPI

PANOPTICAPI is a checkout of github.com/cocodataset/panopticapi, which has no release on PyPI.
Before you add a release, run tests/compat with it first on PYTHONPATH, to show that its results
equal ours.
"""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from cseval_fast.compat.digests import digest
from cseval_fast.compat.names import BOX3D_MODULES, CHECKED
from cseval_fast.compat.outlines import outline

# Earlier releases write a result file even with JSONOutput off, or need an obsolete Pillow.
WITHOUT_3D = "1.3.1 1.4.0 1.5.0 2.0.0 2.0.1 2.1.0 2.1.1 2.1.2 2.1.3 2.1.4 2.1.5 2.1.6"
# Before 2.1.7, the 3D evaluation measured depth along other axes, which gives other scores.
WITH_3D = "2.1.7 2.2.0 2.2.1 2.2.2 2.2.3 2.2.4 2.3.0"

TARGET = Path(__file__).parents[1] / "python/cseval_fast/compat/releases.py"
HEADER = '''"""Digests of the reference's releases. tools/make_releases.py writes this file.

FILES has the module for the digest of each whole file. OUTLINES has each form that a module has
had: the digest of its settings, and those of its definitions.
"""
'''


def file_of(module: str) -> str:
    return module.replace(".", "/") + ".py"


def released_sources(version: str, folder: Path) -> Iterator[tuple[str, bytes]]:
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
    pip = [sys.executable, "-m", "pip", "download", *options]
    subprocess.run([*pip, f"cityscapesscripts=={version}"], check=True)
    with zipfile.ZipFile(next(folder.glob(f"*-{version}-*.whl"))) as wheel:
        for module in CHECKED:
            is_equal_to_ours = module not in BOX3D_MODULES or version in WITH_3D.split()
            if is_equal_to_ours and file_of(module) in wheel.namelist():
                yield module, wheel.read(file_of(module))


def main(panopticapi: str) -> None:
    sources = [
        (module, Path(panopticapi, file_of(module)).read_bytes())
        for module in CHECKED
        if module.startswith("panopticapi.")
    ]
    with tempfile.TemporaryDirectory() as folder:
        for version in f"{WITHOUT_3D} {WITH_3D}".split():
            sources += released_sources(version, Path(folder))
    files = {digest(source): module for module, source in sources}
    outlines: dict[str, list[tuple[str, dict[str, str]]]] = {module: [] for module in CHECKED}
    for module, source in dict.fromkeys(sources):
        found = outline(source, module)
        if (form := (found.settings, found.definitions)) not in outlines[module]:
            outlines[module].append(form)
    TARGET.write_text(f"{HEADER}\nFILES = {files}\n\nOUTLINES = {outlines}\n", "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", str(TARGET)], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
