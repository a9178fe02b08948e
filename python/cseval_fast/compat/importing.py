"""The hooks that put our modules in place of the reference's.

The reference is recognised by its content, under whatever name it is imported or run. A module is
looked at only when a program loads it, and no installed file is changed.
"""

import importlib
import io
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from cseval_fast.compat import names
from cseval_fast.compat.names import DETECTRON2_PREFIX, REPLACED, SUPPLIED
from cseval_fast.compat.startup.cseval_fast_notice import say_once

TYPE_CHECKING = False  # Every process under `cseval run` loads this module, so it imports little.
if TYPE_CHECKING:
    from collections.abc import Sequence

_PACKAGES = {
    name.rsplit(".", depth)[0]
    for name in (*REPLACED, *SUPPLIED, DETECTRON2_PREFIX)
    for depth in range(1, name.count(".") + 1)
}
_ONLY_IN_THE_ORIGINAL = {
    f"cityscapesscripts.{part}"
    for part in ("annotation", "download", "viewer", "helpers.annotation")
}
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

_usual_get_code = SourceFileLoader.get_code
_main_globals = vars(sys.modules["__main__"])


def _may_be_a_copy(path: str, name: str) -> bool:
    """This test must be quick, since every module that a program loads goes through it."""
    stem = os.path.basename(path).removesuffix(".py")
    is_named_so = name in REPLACED or stem in names.DISTINCTIVE_STEMS
    # Installed libraries have thousands of modules. Read only those named like the reference's.
    is_installed = f"-packages{os.sep}" in path or path.startswith(_STANDARD_LIBRARY)
    if is_installed and not is_named_so and stem not in ("evaluation", "instance"):
        return False
    if names.is_ours(path) or not os.path.isfile(path):  # A program's loader may make paths up.
        return False
    with io.open_code(path) as file:  # A program's tests may have replaced `open` with a mock.
        source = file.read()
    return is_named_so or any(mark in source for mark in names.MARKS)


def _code_for_copy(path: str, name: str) -> CodeType | None:
    """The code that loads the file through `loading.load`, or None if it is no copy."""
    if not _may_be_a_copy(path, name):
        return None
    from cseval_fast.compat.copies import recognise

    copy = recognise(path, name)
    if copy is None or copy.module not in REPLACED:
        return None
    call = f"__import__({__name__!r}, fromlist=['*']).load_copy(globals(), {path!r}, {name!r})"
    return compile(call, "<cseval-fast>", "exec")


def load_copy(module: dict[str, object], path: str, name: str) -> None:
    from cseval_fast.compat import copies, loading

    if isinstance(module.get("__loader__"), _Script):
        _set_up_as_a_script(module, path)
    if names.ORIGINAL_FILE in module:  # It is being reloaded, and must import its tables afresh.
        for each in [key for key in module if not key.startswith("__")]:
            del module[each]
    copy = copies.recognise(path, name)
    assert copy
    loading.load(module, copy)


def _get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
    try:
        return _code_for_copy(os.fspath(self.path), fullname) or _usual_get_code(self, fullname)
    except SyntaxError as error:
        # Leave this frame out, so that the traceback of a program's own mistake is the usual one.
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        raise


class _Script(SourceFileLoader):
    """Finds and loads a copy that is run as a script.

    Python and `runpy.run_path` first offer a script's path to `sys.path_hooks`, in case it is a
    folder or an archive. If a hook accepts it, they run the `__main__` that it finds.
    """

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, origin=self.path) if name == "__main__" else None


def _script_hook(path: str) -> _Script:
    path = os.fsdecode(path)  # Python 3.10's runpy hands a Path on as it is.
    if path.endswith(".py") and _code_for_copy(path, "__main__"):
        return _Script("__main__", path)
    raise ImportError("not a copy of the reference")


def python_adds_a_folder() -> bool:
    """Whether Python starts `sys.path` with the script's folder, as it does without -P and -I."""
    return not getattr(sys.flags, "safe_path", sys.flags.isolated)


def _set_up_as_a_script(module: dict[str, object], path: str) -> None:
    """Python took the script for a folder, and put it on `sys.path`. Undo that."""
    del sys.path[0]
    module["__spec__"] = None
    if module is _main_globals:  # Otherwise runpy runs it, and adds no folder to the path.
        module["__package__"] = None
        if python_adds_a_folder():
            sys.path.insert(0, os.path.dirname(os.path.realpath(path)))


def replacement_spec(name: str) -> ModuleSpec:
    """Our stand-in is loaded under the reference's name, so that pickles and `python -m` work."""
    file = names.stand_in_file(name)
    spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
    spec.has_location = True
    return spec


class _Alias:
    """A loader that resolves a name with detectron2's prefix to the module without the prefix."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        sys.modules[name] = importlib.import_module(name.removeprefix(DETECTRON2_PREFIX))


class _FirstFinder:
    """Resolves detectron2's prefix, and reports an original whose source we cannot read."""

    @staticmethod
    def find_spec(
        name: str, path: "Sequence[str] | None" = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "__main__" and sys.path and isinstance(sys.path[0], os.PathLike):
            # `runpy.run_path` was given a Path, which Python's own finder would skip.
            finders = sys.path_importer_cache
            finder = finders.get(sys.path[0]) or finders.get(os.fspath(sys.path[0]))
            return finder.find_spec(name) if isinstance(finder, _Script) else None
        if name in REPLACED:
            spec = PathFinder.find_spec(name, path)
            if spec and spec.origin and not isinstance(spec.loader, SourceFileLoader):
                package = name.partition(".")[0]
                outcome = "so the reference runs as it is, at its own speed"
                say_once(package, f"{spec.origin} is not a plain source file, {outcome}")
        elif name.startswith(f"{DETECTRON2_PREFIX}cityscapesscripts"):
            from importlib.util import find_spec

            has_own_copy = bool(sys.modules[DETECTRON2_PREFIX[:-1]].__path__)
            if not has_own_copy and find_spec(name.removeprefix(DETECTRON2_PREFIX)):
                return ModuleSpec(name, _Alias())  # type: ignore[arg-type]
        return None


class _LastFinder:
    """Supplies the reference's modules where no other finder has them."""

    @staticmethod
    def find_spec(
        name: str, path: "Sequence[str] | None" = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in REPLACED or name in SUPPLIED:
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
    `cseval run` reaches other child processes too. Calling it again does nothing. A copy keeps its
    edited settings and tables, and one with edited functions runs as it is.

    Warns:
        RuntimeWarning: if one of the modules was already imported. Code that holds it keeps the
            original.
    """
    if _FirstFinder in sys.meta_path:
        return
    sys.meta_path.insert(0, _FirstFinder)
    sys.meta_path.append(_LastFinder)
    sys.path_hooks.insert(0, _script_hook)
    # Imports, `python -m` and modules that are loaded by their paths all pass through this method,
    # while a finder would see only the first two.
    SourceFileLoader.get_code = _get_code  # type: ignore[method-assign, assignment]
    for name in REPLACED.keys() & sys.modules.keys():
        import warnings

        del sys.modules[name]
        package, _, attribute = name.rpartition(".")
        vars(sys.modules[package]).pop(attribute, None)
        message = f"{name} was imported before install(); code that holds it keeps the original"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
