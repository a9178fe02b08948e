"""The flags that several tasks offer. One that is not given is None, so its default holds."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import Any

from cseval_fast.datasets.records import DATASETS, OTHER_DATASET

_SWITCH = {"action": "store_true", "default": None}
_SHARED: dict[str, dict[str, Any]] = {
    "split": {"metavar": "NAME", "help": "where GT holds several; default: val"},
    "dataset": {
        "metavar": "NAME",
        "choices": [*DATASETS, OTHER_DATASET.name],
        "help": "default: told from the layout; %(choices)s",
    },
    "labels": {"metavar": "FILE", "help": "other classes, as CSV, JSON or a list of names"},
    "ignore-value": {"type": int, "metavar": "N", "help": "another value for void, such as 19"},
    "nearest-color": _SWITCH | {"help": "read each colour as the label's that is nearest"},
    "match": {"metavar": "TEXT", "help": "use only predictions with TEXT in their path"},
    "resize": _SWITCH | {"help": "scale predictions of another size (nearest)"},
    "subset": _SWITCH | {"help": "score only the frames that have a prediction"},
}


def add_shared_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **_SHARED[name])


def add_ids(
    parser: argparse.ArgumentParser, flag: str, numberings: Sequence[str], meaning: str
) -> None:
    def ids(text: str) -> str | list[str]:
        if "," in text:
            return [name.strip() for name in text.split(",")]
        if text not in numberings:
            raise argparse.ArgumentTypeError(f"expected {choices}, not {text!r}")
        return text

    choices = f"{', '.join(numberings)}, or each value's class, as in road,car,void"
    parser.add_argument(flag, type=ids, metavar="IDS", help=f"{meaning}: {choices}")


def add_pred_ids(parser: argparse.ArgumentParser, numberings: Sequence[str]) -> None:
    add_ids(
        parser,
        "--pred-ids",
        numberings,
        "how the predictions number the classes, if they do not show it",
    )


def add_subset_options(parser: argparse.ArgumentParser) -> None:
    option = partial(
        parser.add_mutually_exclusive_group().add_argument,
        metavar="CLASSES",
        action="append",
        type=lambda text: [name.strip() for name in text.split(",")],
    )
    option(
        "--mean-over",
        help="average over these classes: synthia16, synthia13 or a,b,c; may be repeated",
    )
    option(
        "--void-except", help="like --mean-over, but treat all other classes as void in the truth"
    )


def is_subset_mean(column: str) -> bool:
    return "_mean_over_" in column or "_void_except_" in column
