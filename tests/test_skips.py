"""The option `--allow-skips`, which CI relies on to notice tests that did not run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

IN_A_TEST = "def test_it(): pytest.skip({!r})"
WHOLE_FILE = "pytest.importorskip('absent_framework')"


@pytest.mark.parametrize(
    ("source", "options", "passes"),
    [
        (IN_A_TEST.format("no browser"), [], True),
        (IN_A_TEST.format("no browser"), ["--allow-skips=gpu,data,frameworks"], False),
        (IN_A_TEST.format("no browser"), ["--allow-skips=gpu", "-n1"], False),
        (IN_A_TEST.format("no GPU"), ["--allow-skips=gpu"], True),
        (WHOLE_FILE, ["--allow-skips=frameworks"], True),
        (WHOLE_FILE, ["--allow-skips=gpu,data"], False),
        (WHOLE_FILE, ["--allow-skips=gpu,data", "-n1"], False),
    ],
)
def test_only_the_allowed_skips_pass(tmp_path, source, options, passes):
    (tmp_path / "test_skipped.py").write_text(f"import pytest\n{source}")
    (tmp_path / "test_passing.py").write_text("def test_it(): pass")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "support.skips", *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent), "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == (0 if passes else 1), done.stdout + done.stderr
    assert ("must run here" not in done.stdout) == passes
