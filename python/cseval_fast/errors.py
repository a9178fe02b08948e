"""The one exception for input that cannot be scored."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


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
        return "\n  ".join([f"{len(self.problems)} problems:", *map(str, self.problems)])


def refusal(file: str | None, message: str) -> InputError:
    return InputError([Problem(file, message)])


class Problems(list[Problem]):
    """Gathers problems, so that all of them are reported at once."""

    def absorb(self, error: InputError, frame: str | None = None) -> None:
        self.extend(problem._replace(frame=problem.frame or frame) for problem in error.problems)

    def attempt(
        self, frame: str | None, work: Callable[..., Result], *args: object
    ) -> Result | None:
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
