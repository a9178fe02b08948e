"""Where the replacement holds, and what it leaves alone."""

import os
import sys

import pytest

MODULE = "cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling"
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
