"""Reading fields, such as a method, a seed and a step, from the paths of runs.

The `parse` library has the same syntax, but its fields span slashes and it takes the first match.
"""

import re
from collections.abc import Container, Mapping
from pathlib import PurePath
from string import Formatter

from cseval_fast.base.errors import refusal
from cseval_fast.base.table_layout import natural_key
from cseval_fast.base.tables import SPREAD

FieldValues = dict[str, str | int]

EXAMPLE = "'{method}/seed{seed}/iter_{step}'"
_OWN_COLUMNS = ("run", "runs", "slice", "deviations")


class FieldText(str):
    """A field's value, which is shown as it was written. "5e-5" sorts before "1e-4"."""

    __slots__ = ()

    def __lt__(self, other: object) -> bool:
        return natural_key(self) < natural_key(other)

    def __gt__(self, other: object) -> bool:
        return natural_key(self) > natural_key(other)

    def __le__(self, other: object) -> bool:
        return not self > other

    def __ge__(self, other: object) -> bool:
        return not self < other


class FieldPattern:
    """A pattern such as "{method}/seed{seed}". `names` lists its fields."""

    def __init__(self, text: str) -> None:
        def invalid(reason: str) -> Exception:
            return refusal(None, f"the pattern '{text}' {reason}; give one such as {EXAMPLE}")

        try:
            pieces = list(Formatter().parse(text.removeprefix("./").rstrip("/")))
        except ValueError:
            raise invalid("has an unmatched brace") from None
        self.text = text
        self.names: list[str] = []
        expression = ""
        for literal, name, form, conversion in pieces:
            expression += re.escape(literal)
            if name is None:
                continue
            if not name.isidentifier() or form or conversion:
                raise invalid("has braces that hold something other than a plain name")
            if name in _OWN_COLUMNS or name.endswith(SPREAD):
                raise invalid(f"has the field '{name}', a name that tables use themselves")
            if name in self.names:
                expression += f"(?P={name})"
            else:
                expression += f"(?P<{name}>[^/]+)"
                self.names.append(name)
        if not self.names:
            raise invalid("has no field")
        # The greedy start finds the deepest folder in which a match can begin.
        self._expression = re.compile(f"(?:.*/)?[^/]*?{expression}", re.DOTALL)

    def values(self, paths: Mapping[str, str]) -> dict[str, FieldValues]:
        """Return the fields of each run, given its path. A run that does not match has none.

        A field holds integers if all its values are whole numbers, and otherwise text.
        """
        found = {}
        for run, path in paths.items():
            match = self._expression.match(re.sub(r"(?i)\.zip$", "", PurePath(path).as_posix()))
            found[run] = match.groupdict() if match else {}
        is_whole = {
            name: all(each[name].isdecimal() for each in found.values() if each)
            for name in self.names
        }
        return {
            run: {k: int(v) if is_whole[k] else FieldText(v) for k, v in texts.items()}
            for run, texts in found.items()
        }

    def require_scores_differ(self, scores: Container[str]) -> None:
        """Raise InputError if a field has the name of one of `scores`."""
        for name in self.names:
            if name in scores:
                raise refusal(None, f"the field '{name}' has the name of a score; rename it")

    def require_match(self, paths: Mapping[str, str]) -> None:
        """Raise InputError if there are paths and the pattern matches none of them."""
        if paths and not any(self.values(paths).values()):
            found = f"'{self.text}' matches no run's path, such as {next(iter(paths.values()))}"
            raise refusal(None, f"{found}; correct `fields=`")
