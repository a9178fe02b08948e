"""The reference as pip installs it, through its own commands."""

import json
import pathlib
import sys

from racing import run, script


def pixel_command(workload, scratch):
    folders = {
        "CITYSCAPES_DATASET": workload.root,
        "CITYSCAPES_RESULTS": workload.pred,
        "CITYSCAPES_EXPORT_DIR": scratch,
    }

    def score():
        run(script("csEvalPixelLevelSemanticLabeling"), env=folders)
        return json.loads((scratch / "resultPixelLevelSemanticLabeling.json").read_text())

    return score


def floor_command(paths, scratch):
    listing = scratch / "floor.txt"
    listing.write_text("\n".join(map(str, paths)), encoding="utf-8")
    return lambda: run(sys.executable, pathlib.Path(__file__).with_name("floor.py"), listing)
