"""Real frameworks, unedited. They come with the `frameworks` extra."""

from importlib.util import find_spec

import pytest


def needs(package):
    return pytest.mark.skipif(not find_spec(package), reason="needs the frameworks extra")


@needs("mmseg")
def test_mmsegmentation(bench):
    source = """
        import glob, os
        import numpy as np, torch
        from PIL import Image
        from cityscapesscripts.helpers.labels import id2label
        from mmengine.logging import MMLogger
        from mmseg.evaluation.metrics import CityscapesMetric

        MMLogger.get_instance("quiet", log_level="ERROR")
        root = os.environ["CITYSCAPES_DATASET"]
        train_ids = np.array([id2label[i].trainId for i in range(34)])
        metric = CityscapesMetric(output_dir="out", keep_results=True)
        truths = sorted(glob.glob(root + "/gtFine/val/*/*_labelIds.png"))
        for truth in truths:
            name = os.path.basename(truth).replace("gtFine_labelIds", "leftImg8bit")
            pred = torch.from_numpy(train_ids[np.array(Image.open(f"{root}/results/{name}"))])
            sample = {
                "pred_sem_seg": {"data": pred[None]},
                "img_path": name,
                "seg_map_path": truth.replace("labelIds", "labelTrainIds"),
            }
            metric.process({}, [sample])
        print(metric.evaluate(len(truths)))
    """
    assert b"averageScoreInstCategories" in bench.assert_same(source).stdout


@needs("torch")
def test_torchrun_workers(bench):
    worker = bench.script("""
        import os, cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling as E
        open(os.environ["RANK"], "w").write(str("cseval_fast" in E.__file__))
    """)
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    outcome = bench.fast("-m", "torch.distributed.run", *local, "--nproc-per-node=2", worker)
    assert outcome.files == {"0": b"True", "1": b"True"}, outcome.stderr
