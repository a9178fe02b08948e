"""Choosing measures beyond the benchmark's. What each one counts is in its own task's folder."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from cseval_fast.base.errors import refusal
from cseval_fast.labels.numberings import check_choice

if TYPE_CHECKING:
    import argparse

CITYSCAPES_RATIO = 0.005
"""The width of a band, as a share of the diagonal, that its authors use for Cityscapes."""


class MeasureChoice(NamedTuple):
    """The measures that were asked for.

    Attributes:
        names: sorted, and each once.
        boundary_ratio: the width of a boundary's band, as a share of the frame's diagonal.
    """

    names: Sequence[str] = ()
    boundary_ratio: float = CITYSCAPES_RATIO


NO_MEASURES = MeasureChoice()


class _HasMeasures(Protocol):
    @property
    def measures(self) -> Sequence[str]: ...
    @property
    def boundary_ratio(self) -> float | None: ...
    @property
    def _replace(self) -> Callable[..., Any]: ...


TaskOptions = TypeVar("TaskOptions", bound=_HasMeasures)


def stored_measures(details: Mapping[str, Any]) -> MeasureChoice:
    """Return the measures in a stored run's details. A run without any lacks the key."""
    names, ratio = details.get("measures", NO_MEASURES)
    return MeasureChoice(tuple(names), ratio)


def checked_measures(
    measures: str | Iterable[str] | None, boundary_ratio: float | None, known: Sequence[str]
) -> MeasureChoice:
    """Raises ValueError for an unknown name or an impossible ratio."""
    given = measures.split(",") if isinstance(measures, str) else measures or ()
    names = sorted({name.strip() for name in given})
    for name in names:
        check_choice(name, known, "measures")
    if boundary_ratio is None:
        return MeasureChoice(tuple(names))
    if not 0 < boundary_ratio < 1:
        raise ValueError(f"boundary_ratio must lie between 0 and 1, not {boundary_ratio}")
    if not names:
        raise refusal(None, "`boundary_ratio=` has no effect without `measures=`; add that")
    return MeasureChoice(tuple(names), float(boundary_ratio))


def with_checked_measures(options: TaskOptions, known: Sequence[str]) -> TaskOptions:
    """Check a task's `measures` and `boundary_ratio`, and give equal choices the same form."""
    names, ratio = checked_measures(options.measures, options.boundary_ratio, known)
    # A tuple would not equal the list that a sweep reads from JSON.
    checked: TaskOptions = options._replace(
        measures=list(names), boundary_ratio=ratio if names else None
    )
    return checked


def measure_choice(options: _HasMeasures) -> MeasureChoice:
    """Return the choice in options that `with_checked_measures` has returned."""
    return MeasureChoice(tuple(options.measures), options.boundary_ratio or CITYSCAPES_RATIO)


def band_width(ratio: float, size: tuple[int, int]) -> int:
    """Return a band's width in pixels, for a frame of `size`. Halves round to the even number."""
    return max(1, round(ratio * math.sqrt(size[0] ** 2 + size[1] ** 2)))


def add_measure_options(parser: "argparse.ArgumentParser", known: Sequence[str]) -> None:
    from argparse import ArgumentTypeError

    def names(text: str) -> Sequence[str]:
        try:
            return checked_measures(text, None, known).names
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from None

    def ratio(text: str) -> float:
        if not 0 < float(text) < 1:
            raise ArgumentTypeError(f"expected a number between 0 and 1, not {text!r}")
        return float(text)

    parser.add_argument(
        "--measures",
        type=names,
        action="extend",
        metavar="NAMES",
        help=f"further measures, with commas between them: {', '.join(known)}",
    )
    parser.add_argument(
        "--boundary-ratio",
        type=ratio,
        metavar="R",
        help=f"the width of a boundary as a share of the diagonal; default: {CITYSCAPES_RATIO}",
    )


def measure_line(
    title: str, form: str, choice: MeasureChoice, sizes: Iterable[tuple[int, int]]
) -> str:
    """A sentence for the terminal that names a measure's form and parameters."""
    widths = sorted({band_width(choice.boundary_ratio, size) for size in sizes}) or [0]
    pixels = f"{widths[0]} to {widths[-1]}" if widths[1:] else widths[0]
    band = f"{choice.boundary_ratio:g} of the diagonal ({pixels} px)"
    return f"{title} is not the benchmark's. It takes {form}, at {band}."
