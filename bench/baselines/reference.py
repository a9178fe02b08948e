"""The reference as pip installs it, through its own commands."""

import importlib.util
import json
import pathlib
import sys
from importlib.machinery import PathFinder

from cseval_fast.compat.importing import replacement_spec
from racing import run, script


def both_modules(name):
    """The original module and its replacement, side by side in this process."""
    package = importlib.import_module(name.rpartition(".")[0])
    specs = PathFinder.find_spec(name, package.__path__), replacement_spec(name)
    modules = [importlib.util.module_from_spec(spec) for spec in specs]
    for spec, module in zip(specs, modules, strict=True):
        spec.loader.exec_module(module)
    return modules


def folders(workload, scratch):
    return {
        "CITYSCAPES_DATASET": workload.root,
        "CITYSCAPES_RESULTS": workload.pred,
        "CITYSCAPES_EXPORT_DIR": scratch,
    }


def pixel_command(workload, scratch):
    def score():
        run(script("csEvalPixelLevelSemanticLabeling"), env=folders(workload, scratch))
        return json.loads((scratch / "resultPixelLevelSemanticLabeling.json").read_text())

    return score


def floor_command(paths, scratch):
    listing = scratch / "floor.txt"
    listing.write_text("\n".join(map(str, paths)), encoding="utf-8")
    return lambda: run(sys.executable, pathlib.Path(__file__).with_name("floor.py"), listing)
