"""Where the replacement holds, and what it leaves alone."""

import os
import shutil
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

from support.clones import MODULE, PIXEL

IS_FAST = f"import {MODULE} as E; print('cseval_fast' in E.__file__)"


def test_the_original_is_untouched_outside(bench):
    assert bench.original("-c", IS_FAST).stdout == b"False\n"


@pytest.mark.parametrize("method", ["spawn", "fork", "forkserver"])
def test_multiprocessing_children(bench, method):
    source = f"""
        import multiprocessing, {MODULE} as E

        def check(args):
            return "cseval_fast" in E.__file__, type(args) is E.CArgs

        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                print(pool.apply(check, [E.args]))
    """
    assert bench.printed(source) == "(True, True)"


def test_a_child_with_its_own_pythonpath(bench):
    child = bench.script(IS_FAST)
    assert bench.fast("sh", "-c", f"PYTHONPATH=. '{sys.executable}' '{child}'").stdout == b"True\n"


def test_a_closed_pipe_ends_a_program_as_in_a_shell(bench):
    assert bench.fast("sh", "-c", "kill -PIPE $$; echo survived").stdout == b""


def test_the_program_runs_as_python_would_run_it(bench):
    source = "import gc, sys; print(__name__, sys.argv, sys.path, gc.isenabled()); sys.exit(3)"
    arguments = bench.script(source), "--help", "-m", "--", "x y"
    assert bench.fast(*arguments) == bench.original(*arguments)
    assert bench.fast("no-such-program").status == 127


@pytest.mark.parametrize("has_original", [True, False])
def test_detectron2_prefix_gives_the_same_modules(bench, has_original):
    source = f"""
        import deeplearning.projects.cityscapesApi.{MODULE} as prefixed
        from deeplearning.projects.cityscapesApi.cityscapesscripts.helpers.labels import labels
        import {MODULE} as plain
        print(prefixed is plain, labels is plain.labels, plain.__name__)
    """
    assert bench.printed(source, has_original) == f"True True {MODULE}"


def test_install_is_lazy_and_reads_the_environment_on_import(bench):
    source = f"""
        import os, sys
        import cseval_fast.compat
        cseval_fast.compat.install()
        cseval_fast.compat.install()
        print([name for name in sys.modules if name.startswith(("cityscapes", "numpy"))])
        os.environ["CITYSCAPES_DATASET"] = "late"
        {IS_FAST}
        print(E.args.cityscapesPath, "numpy" in sys.modules)
    """
    assert bench.original(bench.script(source)).stdout == b"[]\nTrue\nlate False\n"


def test_a_late_install_says_so(bench):
    late = f"{IS_FAST}; import cseval_fast.compat as c; c.install(); {IS_FAST}"
    outcome = bench.original("-c", late)
    assert outcome.stdout == b"False\nTrue\n"
    assert "imported before install()" in outcome.stderr


def test_the_rest_of_the_original_keeps_working(bench):
    source = """
        from cityscapesscripts.download import downloader
        from cityscapesscripts.helpers import annotation, csHelpers, labels
        print(["cseval_fast" in m.__file__ for m in (downloader, annotation, csHelpers, labels)])
    """
    assert bench.printed(source) == str([False] * 4)
    assert (
        "pip install cityscapesscripts"
        in bench.fast(bench.script(source), has_original=False).stderr
    )


def test_no_console_script_of_the_original_is_claimed():
    from importlib.metadata import entry_points

    ours = [
        each.name for each in entry_points(group="console_scripts") if "cseval_fast" in each.value
    ]
    assert set(ours) <= {"cseval"}
    script = os.path.join(os.path.dirname(sys.executable), "csEvalPixelLevelSemanticLabeling")
    with open(script) as file:
        assert "cseval_fast" not in file.read()


def test_another_environment_is_reported_once(clone):
    other = clone.bench.scratch / "other"
    venv.create(other)
    # It sees our site-packages as a plain folder, so the hooks there do not run.
    [packages] = other.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(str(Path(np.__file__).parents[1]))
    child = f"subprocess.run([sys.executable, '-c', 'import {MODULE}'], check=True)"
    for arguments in ([clone.root / PIXEL], ["-c", f"import subprocess, sys, {MODULE}; {child}"]):
        found = clone.bench.fast(other / "bin/python", *arguments)
        [line] = found.stderr.splitlines()
        assert found.status == 0 and "started without cseval-fast, so the reference runs" in line


def test_what_cannot_be_replaced_is_reported(clone):
    archive = shutil.make_archive(clone.bench.scratch / "packed", "zip", clone.root.parent)
    clone.put_on_path(archive)
    clone.bench.environment["TMPDIR"] = str(clone.bench.cwd)  # A report must leave no file behind.
    [line] = clone.same("-m", MODULE)
    assert "is not a plain source file" in line


def test_the_start_file_names_the_hook(bench):
    """Python 3.15 and later call the entry point in it, and ignore the .pth file."""
    source = """
        import os, pkgutil, sys, sysconfig
        os.environ["CSEVAL_RUN"] = sys.executable
        with open(os.path.join(sysconfig.get_path("purelib"), "cseval_fast_run.start")) as file:
            pkgutil.resolve_name(file.read().strip())()
        import cityscapesscripts.evaluation.instance as module
        print("cseval_fast" in module.__file__)
    """
    assert bench.original(bench.script(source)).stdout == b"True\n"


def test_what_the_reference_imports_can_be_taken_from_it(bench):
    source = """
        from cityscapesscripts.preparation.createTrainIdLabelImgs import *
        print(os.sep, glob.glob.__name__)
        from cityscapesscripts.evaluation.evalPanopticSemanticLabeling import defaultdict
        from cityscapesscripts.evaluation.evalObjectDetection3d import *
        print(defaultdict, Camera, Quaternion, Box3dEvaluator.__name__)
        os.path.exists("eval.log") and os.remove("eval.log")
    """
    bench.assert_same(source, without_original=False)


def test_other_programs_are_not_disturbed(bench):
    bench.script("VALUE = 1", "plain.py")
    bench.script("def broken(:", "faulty.py")
    source = """
        import sys, unittest.mock
        with unittest.mock.patch("builtins.open", unittest.mock.mock_open(read_data="text")):
            import plain
        print(sys.path, plain.VALUE)
        import faulty
    """
    expected, found = bench.original(bench.script(source)), bench.fast(bench.script(source))
    if sys.version_info < (3, 11):  # It cannot take the hook's frame out of a traceback.
        assert found.stderr.splitlines()[-4:] == expected.stderr.splitlines()[-4:]
        found = found._replace(stderr=expected.stderr)
    assert found == expected and b"] 1" in found.stdout
