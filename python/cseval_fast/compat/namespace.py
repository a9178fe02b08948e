"""What the stand-in modules share: exported names, default paths, labels and argument parsing."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from cseval_fast.base.errors import InputError, Problems, listing, refusal
from cseval_fast.compat.helpers import printError
from cseval_fast.compat.names import HELPERS, ORIGINAL_FILE, ORIGINAL_NAMES
from cseval_fast.labels import IGNORE_VALUE, Label, LabelTable


def imported(module: Mapping[str, Any], name: str, source: str | None = None) -> Any:
    """Return what the original imports under `name` from `source`, or from its label tables.

    `module` is the stand-in's `globals()`. It has the name if a copy's own imports have run.
    """
    if name in module:
        return module[name]
    if source is None:
        helpers = f"{HELPERS}.csHelpers"
        source = helpers if helpers in sys.modules else f"{HELPERS}.labels"
    return getattr(importlib.import_module(source), name)


def should_call_main(module: Mapping[str, Any]) -> bool:
    """Whether a stand-in runs as a script. Where a copy's own lines run, they call `main`."""
    return module["__name__"] == "__main__" and ORIGINAL_NAMES not in module


def with_star_names(
    module: dict[str, Any], own: Sequence[str], lazy: Mapping[str, str]
) -> Callable[[str], Any]:
    """Return a module `__getattr__` that supplies the other names of the reference's module.

    The reference star-imports csHelpers, so scripts expect names such as np and Image. These load
    on first use, because importing them takes half as long as scoring. `__all__` lists them with
    the module's own definitions, and hides the names that only this package uses.

    Args:
        module: the module's `globals()`.
        own: further names in `module` that a star import should deliver.
        lazy: modules to import on first use, by the name that scripts know them under.
    """

    def attribute(name: str) -> Any:
        if name in lazy:
            return importlib.import_module(lazy[name])
        if name == "__all__" and ORIGINAL_NAMES in module:
            return [each for each in module[ORIGINAL_NAMES] if each[0] != "_" and each in module]
        if ORIGINAL_NAMES not in module and (name == "__all__" or not name.startswith("_")):
            helpers = vars(importlib.import_module(f"{HELPERS}.csHelpers"))
            if name in helpers:
                return helpers[name]
            if name == "__all__":
                home = module["__name__"]
                defined = [k for k, v in module.items() if getattr(v, "__module__", None) == home]
                return [each for each in (*helpers, *defined, *own, *lazy) if each[0] != "_"]
        raise AttributeError(f"module {module['__name__']!r} has no attribute {name!r}")

    return attribute


def original_folder(module: Mapping[str, Any]) -> str:
    """Return the folder of the file that a stand-in replaces. Default paths are relative to it.

    If the original is not installed, the path lies under the current folder.
    """
    absent = os.path.join("cityscapesscripts", "evaluation", "module.py")
    return os.path.dirname(os.path.realpath(str(module.get(ORIGINAL_FILE, absent))))


def dataset_folder(module: Mapping[str, Any]) -> str:
    if (folder := os.environ.get("CITYSCAPES_DATASET")) is not None:
        return folder
    has_original = ORIGINAL_FILE in module
    return os.path.join(original_folder(module), "..", "..") if has_original else os.getcwd()


def results_folder(module: Mapping[str, Any]) -> str:
    return os.environ.get("CITYSCAPES_RESULTS", os.path.join(dataset_folder(module), "results"))


def owners_of_ids(labels: Iterable[Any], id2label: Mapping[int, Any]) -> dict[int, Any]:
    """Return the label for each id. Where several share an id, `id2label` says which one has it."""
    owners: dict[int, Any] = {}
    for entry in labels:
        chosen = id2label.get(entry.id, entry)
        if entry.id >= 0 and (entry.id not in owners or entry.name == chosen.name):
            owners[entry.id] = entry
    return owners


def label_table(module: Mapping[str, Any], sizes: Mapping[str, float] | None = None) -> LabelTable:
    """Build a `LabelTable` from the current `labels`, `id2label` and `category2labels`.

    Scripts may edit some of the three and not the others, so each is read separately. `sizes` has
    the average instance size of each class.
    """

    def converted(entry: Any) -> Label:
        return Label(
            entry.name,
            entry.id,
            entry.trainId if 0 <= entry.trainId != IGNORE_VALUE else None,
            entry.category,
            bool(entry.hasInstances),
            bool(entry.ignoreInEval),
            tuple(entry.color),
            (sizes or {}).get(entry.name),
        )

    owners = owners_of_ids(module["labels"], module["id2label"])
    labels = [
        converted(module["id2label"][entry.id])._replace(
            has_instances=bool(entry.hasInstances and not entry.ignoreInEval)
        )
        for entry in owners.values()
    ]
    # A label whose id belongs to another one is left out of its category too.
    owner_names = {each.name for each in owners.values()}
    without_id = {entry.name for entry in module["labels"]} - owner_names
    categories = {
        name: [converted(e) for e in members if e.id in owners and e.name not in without_id]
        for name, members in module["category2labels"].items()
    }
    return LabelTable(labels, categories)


def with_numpy_floats(value: Any) -> Any:
    """Convert scores to NumPy floats, which print as the reference's do. NaN stays plain."""
    import numpy as np

    if isinstance(value, dict):
        return {key: with_numpy_floats(item) for key, item in value.items()}
    return np.float64(value) if isinstance(value, float) and value == value else value


class ImageCounter:
    """Prints the reference's progress text for every frame, in batches of 16 or more."""

    def __init__(self) -> None:
        self._shown = 0

    def __call__(self, done: int, total: int) -> None:
        if done - self._shown >= 16 or done == total:
            counts = range(self._shown + 1, done + 1)
            print("".join(f"\rImages Processed: {n} " for n in counts), end="", flush=True)
            self._shown = done


@contextmanager
def exiting_on_error() -> Iterator[None]:
    """Print an InputError and exit, as the reference's commands do on bad input."""
    try:
        yield
    except InputError as error:
        printError(error)


def check_lists(predictions: Sequence[str], truths: Sequence[str]) -> None:
    """Raise InputError unless the lists have the same length and are not empty."""
    if len(predictions) != len(truths) or len(truths) == 0:
        counts = f"{len(predictions)} predictions and {len(truths)} ground-truth files"
        raise refusal(None, f"the lists hold {counts}; they need one of each for every frame")


def files_to_score(
    argv: Sequence[str] | None, search: str, prediction_of: Callable[[str], str]
) -> tuple[list[str], list[str]]:
    """Return the predictions and the ground-truth files for a `main` to score.

    Without arguments on the command line, the truth is all that matches the glob pattern `search`.
    """
    import glob

    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments:
        return _listed_files(arguments)
    truths = sorted(glob.glob(search))
    if not truths:
        raise refusal(search, "matches no ground truth; set CITYSCAPES_DATASET")
    problems = Problems()
    predictions = [problems.attempt(None, prediction_of, truth) or "" for truth in truths]
    problems.raise_if_any()
    return predictions, truths


def _listed_files(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Return the predictions and the ground-truth files that the arguments name."""
    import argparse

    parser = argparse.ArgumentParser(
        description="Without arguments, scores $CITYSCAPES_RESULTS against $CITYSCAPES_DATASET."
    )
    parser.add_argument(
        "--gt", nargs="+", default=[], metavar="FILE", help="the ground-truth files"
    )
    parser.add_argument(
        "--pred",
        nargs="+",
        default=[],
        metavar="FILE",
        help="the predictions, in the order of --gt",
    )
    parser.add_argument(
        "files",
        nargs="*",
        help="ground-truth files with 'gt' in their paths, and predictions with 'pred' in theirs",
    )
    given = parser.parse_args(arguments)
    truths = [path for path in given.files if "gt" in path or "groundtruth" in path]
    predictions = [path for path in given.files if "pred" in path and path not in truths]
    if len(truths) != len(predictions) or 2 * len(truths) != len(given.files):
        message = f"cannot tell predictions from ground truth among {listing(given.files)}"
        raise refusal(None, f"{message}; name them with --gt FILE... --pred FILE...")
    return given.pred + predictions, given.gt + truths
