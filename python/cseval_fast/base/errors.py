"""The exception for input that cannot be scored, and the warning for input that is doubtful.

A message says what was found, what was expected and what to do. It names an option in Python's
spelling and in backticks, as in `subset=True`; the command line turns that into its own flag.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")


class Problem(NamedTuple):
    """One fault in the input. `message` reads on from the file's name and ends with the remedy."""

    file: str | None
    message: str
    frame: str | None = None

    def __str__(self) -> str:
        text = f"{self.file} {self.message}" if self.file else self.message
        return printable(f"{self.frame}: {text}" if self.frame else text)


class InputError(ValueError):
    """The input cannot be scored; `problems` lists everything that is wrong with it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(problems, key=lambda problem: problem.frame or ""))
        super().__init__(self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return str(self.problems[0])
        return "\n  ".join([f"{len(self.problems):,} problems:", *_summary(self.problems)])


class InputWarning(RuntimeWarning):
    """The input was scored, but is likely not what was meant."""


_MOST_LISTED = 3


def _summary(problems: Iterable[Problem]) -> Iterator[str]:
    """One line for each problem, but only one for many that differ just in numbers and paths."""
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(re.sub(r"(\S*[\d/\\]\S*\s*)+", "#", problem.message), []).append(problem)
    for group in groups.values():
        frames = list(dict.fromkeys(printable(each.frame) for each in group if each.frame))
        if len(group) <= _MOST_LISTED:
            yield from map(str, group)
        elif len(frames) > 1:
            example = group[0]._replace(frame=None)
            yield f"{len(frames):,} frames ({listing(frames, _MOST_LISTED)}); the first: {example}"
        else:
            yield f"{group[0]} (and {len(group) - 1:,} more like it)"


def refusal(file: str | None, message: str) -> InputError:
    return InputError([Problem(file, message)])


class Problems(list[Problem]):
    """Gathers problems, so that all of them are reported at once."""

    def absorb(self, error: InputError, frame: str | None = None) -> None:
        self.extend(problem._replace(frame=problem.frame or frame) for problem in error.problems)

    def attempt(self, frame: str | None, work: Callable[..., Value], *args: object) -> Value | None:
        """The result of `work`, or None if it raises InputError."""
        try:
            return work(*args)
        except InputError as error:
            self.absorb(error, frame)
            return None

    def raise_if_any(self) -> None:
        if self:
            raise InputError(dict.fromkeys(self))


def listing(items: Iterable[object], most: int = 6) -> str:
    """Name the first few of `items`, for a message."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def printable(text: str) -> str:
    """Escape control characters, so that a user's name cannot move the cursor or break a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def missing_extra(purpose: str, package: str, extra: str) -> str:
    """The message for an optional package that is not installed."""
    command = f'pip install ".[{extra}]" in the folder of cseval-fast, or pip install {package}'
    return f"{purpose} needs {package}, from the '{extra}' extra; run {command}"
