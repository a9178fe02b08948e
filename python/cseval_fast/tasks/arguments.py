"""The flags that several tasks offer. One that is not given is None, so its default holds."""

import argparse
from collections.abc import Sequence
from typing import Any

_SWITCH = {"action": "store_true", "default": None}
_SHARED: dict[str, dict[str, Any]] = {
    "split": {"metavar": "NAME", "help": "where GT holds several; default: val"},
    "labels": {"metavar": "FILE", "help": "another dataset's classes, as CSV or JSON"},
    "match": {"metavar": "TEXT", "help": "use only predictions with TEXT in their path"},
    "resize": _SWITCH | {"help": "scale predictions of another size (nearest)"},
    "subset": _SWITCH | {"help": "score only the frames that have a prediction"},
}


def add_shared_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **_SHARED[name])


def add_pred_ids(parser: argparse.ArgumentParser, numberings: Sequence[str]) -> None:
    meaning = "how the predictions number the classes; default: told from them"
    parser.add_argument("--pred-ids", choices=numberings, help=meaning)
