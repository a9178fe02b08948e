"""Where the time of `cseval pixel GT PRED` goes, on one thread.

python bench/breakdown.py GT PRED
"""

import collections
import sys
import time

import deflate

from cseval_fast import evaluate_pixel
from cseval_fast.base.terminal import text_table
from cseval_fast.images import batches
from cseval_fast.tasks.pixel import counting, predicted_ids, task
from racing import cseval

ROUNDS = 7
spent = collections.Counter()


def watch(owner, name, step):
    function = getattr(owner, name)

    def timed(*arguments, **options):
        start = time.perf_counter()
        answer = function(*arguments, **options)
        spent[step] += time.perf_counter() - start
        return answer

    setattr(owner, name, timed)


def main(gt, pred):
    watch(deflate, "deflate_decompress", "inflate")
    watch(batches, "count_plain_pngs", "batches")
    watch(counting, "map_in_batches", "frames")
    for step in ("label_truth", "PredictionReader", "pixel_result"):
        watch(task, step, "result")
    watch(predicted_ids.PredictionReader, "settle", "result")
    rounds = []
    for _ in range(ROUNDS):
        spent.clear()
        start = time.perf_counter()
        frames = evaluate_pixel(gt=gt, pred=pred, threads=1).frames
        spent["call"] = time.perf_counter() - start
        best = spent.copy()
        cseval("pixel", gt, pred, "--threads", 1)
        best["command"] = time.perf_counter() - start - best["call"]
        rounds.append(best)
    best = {step: min(each[step] for each in rounds) for step in rounds[0]}
    steps = {
        "start Python, import, print, exit (serial)": best["command"] - best["call"],
        "list and pair files (serial)": best["call"] - best["frames"] - best["result"],
        "numberings and reductions (serial)": best["result"],
        "Python for each frame (holds the GIL)": best["frames"] - best["batches"],
        "inflate": best["inflate"],
        "read, check, turn into runs and count": best["batches"] - best["inflate"],
    }
    rows = [
        [step, f"{1000 * each:.0f}", f"{100 * each / best['command']:.0f}%"]
        for step, each in steps.items()
    ]
    print(text_table([[f"{frames} frames", "ms", "share"], *rows]))


if __name__ == "__main__":
    main(*sys.argv[1:])
