"""The import hooks that put our modules in place of the reference's.

A module is loaded only when a program imports it, and no installed file is changed.
"""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from cseval_fast.compat.names import DETECTRON2_PREFIX, REPLACED, SUPPLIED

_PACKAGES = {
    name.rsplit(".", depth)[0]
    for name in (*REPLACED, *SUPPLIED, DETECTRON2_PREFIX)
    for depth in range(1, name.count(".") + 1)
}
_ONLY_IN_THE_ORIGINAL = {
    f"cityscapesscripts.{part}"
    for part in ("annotation", "download", "viewer", "helpers.annotation")
}


def replacement_spec(name: str) -> ModuleSpec:
    """Return the spec that loads our stand-in for the reference's module `name`."""
    file = (REPLACED | SUPPLIED)[name]
    # The file is loaded under the reference's name, so that pickles and `python -m` keep working.
    path = os.path.join(os.path.dirname(__file__), "modules", f"{file}.py")
    spec = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
    spec.has_location = True
    return spec


class _Alias:
    """A loader that resolves a name with detectron2's prefix to the module without the prefix."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        sys.modules[name] = importlib.import_module(name.removeprefix(DETECTRON2_PREFIX))


class _Replacer:
    """The first finder on `sys.meta_path`, so that it wins over an installed original."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in REPLACED:
            return replacement_spec(name)
        if name.startswith(f"{DETECTRON2_PREFIX}cityscapesscripts"):
            from importlib.util import find_spec

            if find_spec(name.removeprefix(DETECTRON2_PREFIX)):
                return ModuleSpec(name, _Alias())  # type: ignore[arg-type]
        return None


class _Supplier:
    """The last finder on `sys.meta_path`, so that it supplies only what is not installed."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in SUPPLIED:
            return replacement_spec(name)
        if name in _PACKAGES:
            return ModuleSpec(name, None, is_package=True)
        if name in _ONLY_IN_THE_ORIGINAL:
            message = f"cseval-fast does not supply {name}; pip install cityscapesscripts for it"
            raise ModuleNotFoundError(message, name=name)
        return None


def install() -> None:
    """Make later imports of cityscapesscripts' and panopticapi's modules load the fast ones.

    Call it before importing a framework that uses them. It affects this process and its forks;
    `cseval run` reaches other child processes too. Calling it again does nothing.

    Warns:
        RuntimeWarning: if one of the modules was already imported. Code that holds it keeps the
            original.
    """
    if _Replacer in sys.meta_path:
        return
    sys.meta_path.insert(0, _Replacer)
    sys.meta_path.append(_Supplier)
    for name in REPLACED.keys() & sys.modules.keys():
        import warnings

        del sys.modules[name]
        package, _, attribute = name.rpartition(".")
        vars(sys.modules[package]).pop(attribute, None)
        message = f"{name} was imported before install(); code that holds it keeps the original"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
