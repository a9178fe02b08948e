"""Packs a small sweep of each task, with its generated truth and runs, for test_formats.py.

Run it from tests/ with the release that writes the format: python -m sweeps.stored.make FOLDER ZIP
FOLDER must not exist. Its path is recorded in the sweeps, so choose one that says nothing.
"""

import shutil
import sys
from pathlib import Path

from support.projects import TASKS, Project

if __name__ == "__main__":
    folder, archive = map(Path, sys.argv[1:])
    folder.mkdir()
    for task in TASKS:
        project = Project(folder / task, task).write_truth()
        for seed in (0, 1):
            project.write_run(f"base_seed{seed}", seed)
        project.sweep("base_seed0", "base_seed1")
    shutil.make_archive(archive.with_suffix(""), "zip", folder)
    shutil.rmtree(folder)
