"""Runs a copy of the reference: fast if its functions are a release's, or else as it is."""

import os
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from cseval_fast.compat.copies import Copy, Edit, edit_in_imports, outline_of, siblings, source_of
from cseval_fast.compat.names import ORIGINAL_FILE, ORIGINAL_NAMES, stand_in_file
from cseval_fast.compat.startup.cseval_fast_notice import say_once

_SETTABLE = {"args", "labels", "id2label", "name2label", "category2labels", "csLabels"}
_SETTABLE |= {"CSUPPORT", "izip", "logger", "os", "sys", "np"}
"""A copy may assign to these, although its stand-in has them too."""

_running_as_they_are: list[Copy] = []
"""While an edited copy loads, the modules that it imports are not replaced either."""


def load(module: dict[str, Any], copy: Copy) -> None:
    """Fill `module`, which is the globals of the module or script that Python is running."""
    _supply_package_from(copy)
    package = [copy, *siblings(copy)]
    edit = next((each.edit for each in package if each.edit), None)
    imported_name = getattr(module.get("__spec__"), "name", None)
    if edit or _running_as_they_are:
        _run_as_it_is(module, copy, edit)
    elif imported_name == copy.module and not any(each.is_configured for each in package):
        # No setting was edited, so the stand-in's defaults are right. Skipping the copy's own lines
        # saves their imports, which take about half as long as scoring.
        _run_stand_in(module, copy)
        _offer_imports_of(copy, module)
    elif obstacle := _obstacle_in_settings(copy):
        _run_as_it_is(module, copy, Edit(copy.path, obstacle))
    else:
        _run_with_own_settings(module, copy)


def _offer_imports_of(copy: Copy, module: dict[str, Any]) -> None:
    """Scripts take names such as `np` from the reference. Run its import when one is asked for."""
    usual = module.get("__getattr__")

    def imported(wanted: str | None = None) -> dict[str, Any]:
        """Run the statement that imports `wanted`, or all of them. Their packages may be absent."""
        found: dict[str, Any] = {}
        for name, statement in outline_of(source_of(copy.path), copy.path).imports.items():
            if wanted in (None, name):
                with suppress(ImportError):
                    _execute([statement], copy, found)
        return found

    def attribute(name: str) -> Any:
        if name == "__all__":
            names = [*module]
            with suppress(AttributeError):
                names = usual(name) if usual else names
            return [each for each in (*names, *imported()) if each[0] != "_"]
        if usual:
            with suppress(AttributeError):
                return usual(name)
        if not name.startswith("_") and name in (found := imported(name)):
            return found[name]
        raise AttributeError(f"module {copy.module!r} has no attribute {name!r}")

    module["__getattr__"] = attribute


def _obstacle_in_settings(copy: Copy) -> str | None:
    """Why the copy's own lines cannot share a module with our functions, if they cannot."""
    found = outline_of(source_of(copy.path), copy.path)
    if clashes := (found.variables - _SETTABLE).intersection(_stand_in_code(copy).co_names):
        return f"assigns to {min(clashes)}, a name that the fast module needs"
    if any(hasattr(statement, "name") for statement in found.tail):
        return "uses its functions before it has defined them all"
    return None


def _run_as_it_is(module: dict[str, Any], copy: Copy, edit: Edit | None) -> None:
    if edit:
        _report(edit)
    _running_as_they_are.append(copy)
    try:
        exec(compile(source_of(copy.path), copy.path, "exec", dont_inherit=True), module)
    finally:
        _running_as_they_are.remove(copy)


def _run_with_own_settings(module: dict[str, Any], copy: Copy) -> None:
    """Run the copy's imports and settings, put our functions over its own, and run the rest."""
    found = outline_of(source_of(copy.path), copy.path)
    _execute(found.head, copy, module)
    if edit := edit_in_imports(module):
        _report(edit)
    else:
        args, docstring = module.get("args"), module.get("__doc__")
        module[ORIGINAL_NAMES] = [*module, *found.variables]
        _run_stand_in(module, copy)
        module["__doc__"] = docstring
        if "CArgs" in module:
            # The stand-in has made a new `args`, of its own class. Give it the copy's settings.
            module["args"].__dict__ = vars(args)
    file, module["__file__"] = module["__file__"], copy.path
    _execute(found.tail, copy, module)
    module["__file__"] = file


def _execute(statements: list[Any], copy: Copy, module: dict[str, Any]) -> None:
    import ast

    exec(compile(ast.Module(statements, []), copy.path, "exec", dont_inherit=True), module)


def _run_stand_in(module: dict[str, Any], copy: Copy) -> None:
    module.update({ORIGINAL_FILE: copy.path, "__file__": stand_in_file(copy.module)})
    exec(_stand_in_code(copy), module)


def _stand_in_code(copy: Copy) -> CodeType:
    code = SourceFileLoader(copy.module, stand_in_file(copy.module)).get_code(copy.module)
    assert code
    return code


def _report(edit: Edit) -> None:
    outcome = "so this copy of the reference runs as it is, at its own speed"
    say_once(edit.path, f"{edit.path} {edit.reason}, {outcome}")


def _supply_package_from(copy: Copy) -> None:
    """Make a clone that is not installed import its own helpers and labels.py, not our defaults."""
    root = os.path.dirname(os.path.dirname(os.path.abspath(copy.path)))
    name = "cityscapesscripts"
    if name not in sys.modules and os.path.basename(root) == name:
        from importlib.util import find_spec, module_from_spec

        spec = find_spec(name)
        if spec and not spec.submodule_search_locations:
            spec.submodule_search_locations = [root]
            sys.modules[name] = module_from_spec(spec)
