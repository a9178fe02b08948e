"""The outline of a source file: a digest for each definition, and one for the rest.

The digests are those of syntax trees. So comments, docstrings, formatting and line ends do not
change them, and nor does the version of Python.
"""

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cseval_fast.compat.digests import digest

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CONSTANTS = ("OFFSET", "VOID", "MATCHING_AMODAL", "MATCHING_MODAL", "CsFile", "Point")
"""These are part of the reference's algorithms, so they count as definitions."""
_SKIPPED = ("kind", "is_lazy")
"""Fields that change no result: the u before a string, and Python 3.15's mark of a lazy import."""


class SourceOutline(NamedTuple):
    definitions: dict[str, str]
    """For each function, class and constant, the digest of all the statements that make it."""
    settings: str
    """The digest of the other statements: imports, `args.*`, tables and the call of `main`."""
    variables: set[str]
    """The names that those statements assign to."""
    head: list[ast.stmt]
    tail: list[ast.stmt]
    """The file's statements. The tail starts at the first one that uses the file's functions."""

    @property
    def imports(self) -> dict[str, ast.stmt]:
        """The statement that imports each name. Star imports and `__future__` are left out."""
        return {
            alias.asname or alias.name.partition(".")[0]: statement
            for statement in self.head
            if isinstance(statement, ast.Import | ast.ImportFrom)
            for alias in statement.names
            if alias.name != "*" and getattr(statement, "module", "") != "__future__"
        }


def outline(source: bytes, path: str, helpers: Collection[str] = ()) -> SourceOutline:
    """`helpers` names functions that the file may import. Assigning to one is a definition too."""
    statements = ast.parse(source, path).body
    own = {each.name for each in statements if isinstance(each, _DEFINITIONS)}
    parts: dict[str, list[ast.stmt]] = {}
    settings, variables, tail_start = [], set(), len(statements)
    for place, statement in enumerate(statements):
        if isinstance(statement, _DEFINITIONS):
            parts.setdefault(statement.name, []).append(statement)
            continue
        nodes = list(ast.walk(statement))
        assigned = set(_assigned_names(nodes))
        defined = assigned & {*own, *helpers, *_CONSTANTS}
        defined |= {node.name for node in nodes if isinstance(node, _DEFINITIONS)}
        if any(isinstance(node, ast.Lambda) for node in nodes):
            defined.add("a lambda")
        for name in defined:
            parts.setdefault(name, []).append(statement)
        if not defined:
            settings.append(statement)
            variables |= assigned
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        if used & (own - {"CArgs"}):
            tail_start = min(tail_start, place)
    definitions = {name: _digest_of(part) for name, part in parts.items()}
    head, tail = statements[:tail_start], statements[tail_start:]
    return SourceOutline(definitions, _digest_of(settings), variables, head, tail)


def _assigned_names(nodes: list[ast.AST]) -> Iterator[str]:
    """Assigning to an attribute or an item of a name counts as assigning to the name."""
    for node in nodes:
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            root = node
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            if isinstance(root, ast.Name):
                yield root.id


def _digest_of(statements: list[ast.stmt]) -> str:
    return digest(ascii(_plain(statements)).encode())


def _plain(node: object) -> object:
    """Empty fields are left out, because each version of Python adds some."""
    if isinstance(node, list):
        return [_plain(each) for each in node if not _is_docstring(each)]
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if name not in _SKIPPED)
        return type(node).__name__, [(n, _plain(v)) for n, v in fields if v not in (None, [])]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
