"""The exception for input that cannot be scored, and the warning for input that is doubtful.

A message says what was found, what was expected and what to do. It names an option in Python's
spelling and in backticks, as in `subset=True`; the command line turns that into its own flag.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

Value = TypeVar("Value")


class Problem(NamedTuple):
    """One fault in the input.

    Attributes:
        file: the path of the faulty file, or None if no single file is at fault.
        message: what is wrong and what to do. It continues a sentence that starts with `file`.
        frame: the name of the frame that is affected, if it is known.
    """

    file: str | None
    message: str
    frame: str | None = None

    def __str__(self) -> str:
        text = f"{self.file} {self.message}" if self.file else self.message
        return printable(f"{self.frame}: {text}" if self.frame else text)


class InputError(ValueError):
    """The input cannot be scored.

    The message groups similar problems into one line.

    Attributes:
        problems: every `Problem` that was found, sorted by frame.
    """

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(problems, key=lambda problem: problem.frame or ""))
        super().__init__(self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return str(self.problems[0])
        return "\n  ".join([f"{len(self.problems):,} problems:", *_summary(self.problems)])


class InputWarning(RuntimeWarning):
    """The input was scored, but it is probably not what you meant to score."""


_MOST_LISTED = 3


def _summary(problems: Iterable[Problem]) -> Iterator[str]:
    """Yield a line for each problem. Many that differ only in numbers and paths share one line."""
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
    """Return an InputError with a single problem, for the caller to raise."""
    return InputError([Problem(file, message)])


class Problems(list[Problem]):
    """Gathers problems, so that all of them are reported at once."""

    def absorb(self, error: InputError, frame: str | None = None) -> None:
        """Add the problems of `error`. Those that name no frame are assigned to `frame`."""
        self.extend(problem._replace(frame=problem.frame or frame) for problem in error.problems)

    def attempt(self, frame: str | None, work: Callable[..., Value], *args: object) -> Value | None:
        """Return `work(*args)`. If it raises InputError, record the problems and return None."""
        try:
            return work(*args)
        except InputError as error:
            self.absorb(error, frame)
            return None

    def raise_if_any(self) -> None:
        """Raise InputError with the distinct problems, unless there are none."""
        if self:
            raise InputError(dict.fromkeys(self))


def listing(items: Iterable[object], most: int = 6) -> str:
    """Name the first few of `items`, for a message."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def printable(text: str) -> str:
    """Escape control characters, so that a user's name cannot move the cursor or break a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def missing_extra(purpose: str, package: str, extra: str) -> str:
    """Return the message that tells how to install a missing optional package."""
    command = f'pip install ".[{extra}]" in the folder of cseval-fast, or pip install {package}'
    return f"{purpose} needs {package}, from the '{extra}' extra; run {command}"
