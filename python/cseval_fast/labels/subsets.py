"""Subsets of a table's classes, as users name them."""

from collections.abc import Iterable
from typing import Any

from cseval_fast.base.errors import listing, refusal
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import SYNTHIA_SUBSETS

Classes = str | Iterable[str] | Iterable[Iterable[str]]
"""A preset's name, class names (as a list or a string with commas), or a list of such subsets."""


def class_subsets(classes: Classes, labels: LabelTable) -> dict[str, list[str]]:
    """The classes of each subset that is asked for, by a name for its columns."""
    known = [label.name for label in labels.evaluated]
    items: list[Any] = [classes] if isinstance(classes, str) else list(classes)
    is_one_list = not isinstance(classes, str) and all(
        isinstance(item, str)
        and (item in known or not ("," in item or item.lower() in SYNTHIA_SUBSETS))
        for item in items
    )
    subsets: dict[str, list[str]] = {}
    for item in [items] if is_one_list else items:
        wanted = [name.strip() for name in item.split(",")] if isinstance(item, str) else list(item)
        name, members = _subset(wanted, known)
        if subsets.setdefault(name, members) != members:  # Its size gave another subset this name.
            subsets["_".join(members)] = members
    return subsets


def _subset(wanted: list[str], known: list[str]) -> tuple[str, list[str]]:
    if len(wanted) == 1 and (left_out := SYNTHIA_SUBSETS.get(preset := wanted[0].lower())):
        if not set(left_out) <= set(known):
            raise refusal(None, f"{preset} is a subset of the classes of Cityscapes, not of these")
        return preset, [name for name in known if name not in left_out]
    if unknown := [name for name in wanted if name not in known]:
        choices = f"{' or '.join(SYNTHIA_SUBSETS)}, or some of {listing(known, 19)}"
        raise refusal(None, f"there is no class {listing(map(repr, unknown))}; name {choices}")
    return f"{len(set(wanted))}_classes", [name for name in known if name in wanted]
