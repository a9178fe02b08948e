"""Recognises a copy of one of the reference's modules, and finds what was edited in it."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from cseval_fast.compat.digests import digest
from cseval_fast.compat.names import BOX3D_MODULES, CHECKED, DISTINCTIVE_STEMS, is_ours
from cseval_fast.compat.releases import FILES, OUTLINES

if TYPE_CHECKING:
    from cseval_fast.compat.outlines import SourceOutline

DEFINED_NAMES = {name for forms in OUTLINES.values() for _, each in forms for name in each}
"""Every function, class and constant of the reference's modules."""


class Edit(NamedTuple):
    path: str
    reason: str
    """The rest of a sentence that starts with the path, such as "cannot be parsed"."""


class Copy(NamedTuple):
    """A file that holds the reference's module `module`."""

    path: str
    module: str
    edit: Edit | None = None
    """What differs in its functions."""
    is_configured: bool = False
    """Whether its settings or imports differ."""


def source_of(path: str) -> bytes:
    with io.open_code(path) as file:
        return file.read()


@cache
def outline_of(source: bytes, path: str) -> "SourceOutline":
    # An unchanged file is recognised by its bytes, so most programs never load the parser.
    from cseval_fast.compat.outlines import outline

    return outline(source, path, DEFINED_NAMES)


def recognise(path: str, name: str = "") -> Copy | None:
    """None if the file is no copy. `name` is the name under which it is being imported."""
    source = source_of(path)
    if module := FILES.get(digest(source)):
        return Copy(path, module)
    if name in CHECKED:
        return _compared(path, name)
    try:
        found = outline_of(source, path).definitions
    except (SyntaxError, ValueError):
        return None  # Python reports that when it loads the file.

    def likeness(module: str) -> float:
        """The share of a release's definitions that the file has."""
        stem = module.rpartition(".")[2]
        # A file with one of the reference's own names is a copy however much its functions differ.
        is_namesake = stem in DISTINCTIVE_STEMS and f"{stem}.py" == os.path.basename(path)
        shares = []
        for _, known in OUTLINES[module]:
            common = known.keys() & found.keys() if is_namesake else known.items() & found.items()
            shares.append(len(common) / len(known))
        return max(shares)

    module = max(CHECKED, key=likeness)
    return _compared(path, module) if likeness(module) >= 1 / 2 else None


def _compared(path: str, module: str) -> Copy:
    source = source_of(path)
    if FILES.get(digest(source)) == module:
        return Copy(path, module)
    try:
        found = outline_of(source, path)
    except (SyntaxError, ValueError):
        return Copy(path, module, Edit(path, "cannot be parsed"))
    forms = OUTLINES[module]
    if settings := [each for each, definitions in forms if definitions == found.definitions]:
        return Copy(path, module, is_configured=found.settings not in settings)
    differences = min((set(each.items() ^ found.definitions.items()) for _, each in forms), key=len)
    names = sorted({name for name, _ in differences})
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    return Copy(path, module, Edit(path, f"differs from every known release in {listed}"))


def siblings(copy: Copy) -> Iterator[Copy]:
    """The other modules of the package that the copy lies in, if it lies in one."""
    package, *place = copy.module.split(".")
    parts = os.path.abspath(copy.path).removesuffix(".py").split(os.sep)
    if parts[-2:] != copy.module.split(".")[-2:]:
        return
    for module in CHECKED:
        # The 3D modules changed from release to release while the others did not, and the others
        # never use them. So they are judged only for their own sake.
        is_apart = module in BOX3D_MODULES and copy.module not in BOX3D_MODULES
        if module.startswith(f"{package}.") and module != copy.module and not is_apart:
            file = os.sep.join([*parts[: -len(place)], *module.split(".")[1:]]) + ".py"
            if os.path.isfile(file):
                yield _compared(file, module)


def edit_in_imports(names: Mapping[str, Any]) -> Edit | None:
    """Find an edit in the modules that a copy, whose globals are `names`, takes functions from."""
    waiting, seen = [names], {names["__name__"]}
    while waiting:
        names = waiting.pop()
        for name in sorted(DEFINED_NAMES & names.keys()):
            home = getattr(names[name], "__module__", names["__name__"])
            if home in seen:
                continue
            seen.add(home)
            path = getattr(sys.modules.get(home), "__file__", None) or ""
            if is_ours(path):
                continue
            copy = recognise(path, home) if path.endswith(".py") else None
            if copy is None:
                return Edit(names["__file__"], f"takes {name} from {path or home}")
            if copy.edit:
                return copy.edit
            waiting.append(vars(sys.modules[home]))
    return None
