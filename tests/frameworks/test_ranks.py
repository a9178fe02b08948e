"""The evaluators of mmengine and detectron2, in two processes that share no folder."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch")
pytest.importorskip("mmengine")


from support.evaluators import (
    EVALUATORS,
    OURS,
    assert_equal,
    assert_equal_in_detectron2,
    segment_lists,
)

RANK = """
import os, pickle, sys
import torch
from mmengine.dataset import DefaultSampler
from mmengine.evaluator import Evaluator
from support.frameworks import META, detectron2_evaluators, detectron2_pair

rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", f"file://{os.getcwd()}/store", rank=rank, world_size=2)
with open("jobs", "rb") as file:
    jobs, metadata = pickle.load(file)
os.mkdir(f"disk{rank}")
os.chdir(f"disk{rank}")
detectron2 = detectron2_evaluators()
detectron2.MetadataCatalog["val"] = metadata
found = []
for config, name, samples in jobs:
    own = [samples[index] for index in DefaultSampler(samples, shuffle=False)]
    assert len(own) == 2
    if rank and "pred_sem_seg" in own[1]:  # On a GPU, a repeated frame may come out otherwise.
        own[1]["pred_sem_seg"]["data"][:, :8] = 3
    evaluator = Evaluator(config)
    evaluator.dataset_meta = META
    evaluator.process(own)
    found.append(evaluator.evaluate(len(samples)))
    evaluator = getattr(detectron2, name)("val")
    evaluator.reset()
    evaluator.process(*zip(*map(detectron2_pair, own)))
    found.append(evaluator.evaluate())
with open("found", "wb") as file:
    pickle.dump(found, file)
torch.distributed.destroy_process_group()
"""


def test_two_ranks_with_a_padding_sampler(world, monkeypatch):
    jobs = []
    for kind, evaluator in EVALUATORS.items():
        path = f"{OURS[kind].__module__}.{OURS[kind].__name__}"
        writes = {"keep_results": True, "outfile_prefix": "a"} if kind == "panoptic" else {}
        config = {"type": path, **world.arguments[kind], **writes}
        jobs.append((config, evaluator.__name__, world.samples[kind]))
    Path("jobs").write_bytes(pickle.dumps((jobs, world.metadata)))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=":")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    ranks = [subprocess.Popen([sys.executable, "-c", RANK, rank]) for rank in "01"]
    try:
        assert [each.wait(120) for each in ranks] == [0, 0]
    finally:
        for each in ranks:
            each.kill()
    main, other = (pickle.loads(Path(f"disk{rank}/found").read_bytes()) for rank in "01")
    assert other[::2] == main[::2] and other[1::2] == [None] * 3
    for kind, by_mmengine, by_detectron2 in zip(EVALUATORS, main[::2], main[1::2], strict=True):
        assert_equal(by_mmengine, world.expected(kind))
        assert_equal_in_detectron2(by_detectron2, world, kind)
    assert len(segment_lists(Path("disk0/a.panoptic.json"))) == 3
