"""Other ways to the confusion matrix of a set of files. All of them use every core."""

import functools
import pathlib
import tempfile

import numpy as np
import pyximport
from PIL import Image

from baselines.floor import inflate
from cseval_fast.base.parallel import map_in_threads, thread_count

IDS = 34


@functools.cache
def _compiled():
    pyximport.install(build_dir=pathlib.Path(tempfile.gettempdir()) / "cseval-bench-cython")
    from baselines import per_pixel

    return per_pixel


def cython_loop(workload, instances=True):
    per_pixel = _compiled()
    frames = list(zip(workload.labels, workload.predictions, workload.instances, strict=True))

    def count(paths):
        images = [inflate(path) for path in paths[: 3 if instances else 2]]
        for image in images:
            per_pixel.unfilter(*image)
        matrix = np.zeros((256, 256), np.int64)
        instance_lines = images[2][0] if instances else None
        by_instance = np.zeros((1 << 16, 2), np.int64)
        per_pixel.count(
            images[0][0], images[1][0], instance_lines, images[0][1], matrix, by_instance
        )
        return matrix[:IDS, :IDS].copy()

    return lambda: sum(map_in_threads(count, frames)).tolist()


def pillow_bincount(workload):
    frames = list(zip(workload.labels, workload.predictions, strict=True))

    def count(paths):
        gt, pred = (np.asarray(Image.open(path)).ravel() for path in paths)
        return np.bincount(gt.astype(np.uint16) * IDS + pred, minlength=IDS * IDS)

    return lambda: sum(map_in_threads(count, frames)).reshape(IDS, IDS).tolist()


def hotcoco_folders(workload, scratch):
    from hotcoco import semantic

    # It pairs equal names in two flat folders.
    folders = scratch / "hotcoco-gt", scratch / "hotcoco-pred"
    for folder, paths in zip(folders, (workload.labels, workload.predictions), strict=True):
        folder.mkdir()
        for index, path in enumerate(paths):
            (folder / f"{index}.png").symlink_to(path)

    def run():
        evaluation = semantic.SemanticEval(IDS)
        evaluation.update_folders(*folders)
        return evaluation.confusion().tolist()

    return run


def vernier_pngs(workload, threads=None):
    from vernier import semantic

    gt, pred = dict(enumerate(workload.labels)), dict(enumerate(workload.predictions))

    def run():
        summary = semantic.Evaluator().evaluate_from_pngs(
            gt, pred, n_classes=IDS, num_threads=thread_count(threads)
        )
        return summary.confusion_matrix.counts().tolist()

    return run
