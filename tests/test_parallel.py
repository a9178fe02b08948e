import platform
import subprocess
import sys
import threading

import pytest

from cseval_fast.base.parallel import map_in_threads
from support.command import PATIENCE_SECONDS


@pytest.mark.parametrize("threads", [None, 1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 100])
def test_results_keep_their_order_and_no_thread_stays(threads, count):
    before = threading.active_count()
    assert map_in_threads(str, range(count), threads) == list(map(str, range(count)))
    assert threading.active_count() == before


def test_items_are_worked_on_side_by_side():
    meeting = threading.Barrier(3, timeout=60)
    assert sorted(map_in_threads(lambda _: meeting.wait(), range(3), 3)) == [0, 1, 2]


def test_a_failure_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_in_threads(lambda number: 1 / (number - 50), range(100), 7)


def test_work_goes_on_where_the_system_allows_no_more_threads(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert map_in_threads(str, range(3), 7) == ["0", "1", "2"]


SCORE_WITHOUT_THREADS = """
import ctypes
import numpy as np
from cseval_fast import PixelScorer

# No thread can be given a stack of this size.
libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(256)
assert libc.pthread_attr_init(attributes) == 0
assert libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(1 << 60)) == 0
assert libc.pthread_setattr_default_np(attributes) == 0

gt, logits = np.zeros((1024, 2048), np.uint8), np.zeros((19, 256, 512), np.float32)
gt[768:] = 1
for pred in (np.zeros_like(gt), logits):
    scorer = PixelScorer(gt_ids="train", pred_ids="train", upsample="bilinear", threads=2)
    scorer.update(gt=gt, pred=pred)
    print(scorer.compute().per_class["road"].iou)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_the_kernels_go_on_without_threads_too():
    printed = subprocess.check_output([sys.executable, "-c", SCORE_WITHOUT_THREADS], text=True)
    assert printed.split() == ["0.75", "0.75"]


def test_zero_threads_is_a_mistake():
    with pytest.raises(ValueError, match="at least 1"):
        map_in_threads(str, range(3), 0)


SCORE_UNTIL_THE_EXIT = """
import functools, sys, threading, time, types
import deflate, numpy as np
from cseval_fast import PixelScorer, evaluate_pixel

root, pred, inside = sys.argv[1:]
ids = np.random.default_rng(0).integers(0, 19, (2048, 2048), np.int64)
scorer, has_begun = PixelScorer(gt_ids="train", pred_ids="train", threads=1), threading.Event()
if inside == "a kernel":
    score = functools.partial(scorer.update, gt=ids, pred=ids)
else:
    score = functools.partial(evaluate_pixel, gt=root, pred=pred, threads=1)

def score_for_ever():
    score()
    deflate.deflate_decompress = lambda *_: time.sleep(0.1)
    has_begun.set()
    while True:
        score()

# Python deletes this while it shuts down, which gives the thread time to ask for the GIL.
class SlowToDelete:
    __del__ = staticmethod(functools.partial(time.sleep, 0.3))

sys.modules["slow"] = types.SimpleNamespace(to_delete=SlowToDelete())
threading.Thread(target=score_for_ever, daemon=True).start()
has_begun.wait()
time.sleep(0.05)
"""


@pytest.mark.parametrize("inside", ["a kernel", "inflating"])
def test_a_program_may_end_while_a_daemon_thread_is_scoring(dataset, inside):
    command = [sys.executable, "-c", SCORE_UNTIL_THE_EXIT, dataset.root, dataset.pred, inside]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert (done.returncode, done.stderr) == (0, "")
