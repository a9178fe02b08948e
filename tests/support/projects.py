"""A small project of any task: its truth, and runs that differ by a seed."""

import json
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from cseval_fast import sweep
from cseval_fast.synthetic.files import frame_name, save_prediction, write_frame
from cseval_fast.synthetic.prediction import make_prediction
from cseval_fast.synthetic.scene import make_scene
from cseval_fast.tasks.box3d.synthetic import make_boxes, write_boxes
from cseval_fast.tasks.instance.synthetic import make_detections, write_detections
from cseval_fast.tasks.panoptic.synthetic import write_panoptic_predictions

TASKS = ("pixel", "instance", "panoptic", "box3d")
SIZE = {"width": 256, "height": 128}
FRAMES = 2


class Project:
    def __init__(self, root, task):
        self.root, self.task = Path(root), task

    @property
    def gt(self):
        return self.root / "truth"

    @property
    def out(self):
        return self.root / "sweep"

    def run(self, name):
        return self.root / "runs" / name

    def write_truth(self):
        for index in range(FRAMES):
            if self.task == "box3d":
                write_boxes(self.gt, index)
            else:
                write_frame(self.gt, index, **SIZE)
        shutil.rmtree(self.gt / "results")
        return self

    def write_run(self, name, seed):
        folder = self.run(name)
        folder.mkdir(parents=True, exist_ok=True)
        frames = []
        for index in range(FRAMES):
            frame, scene = frame_name(index), make_scene(index, **SIZE)
            if self.task == "box3d":
                objects = make_boxes(index)[1]["objects"]
                del objects[seed :: seed + 2]
                (folder / f"{frame}.json").write_text(json.dumps({"objects": objects}))
            elif self.task == "instance":
                write_detections(folder, frame, make_detections(scene, seed, count=30))
            else:
                save_prediction(folder / f"{frame}.png", make_prediction(scene, 10 * seed + index))
                instances = next(self.gt.rglob(f"{frame}*instanceIds.png"))
                frames.append((frame, instances, folder / f"{frame}.png"))
        if self.task == "panoptic":
            write_panoptic_predictions(folder / "panoptic.json", frames)
            for _, _, labels in frames:
                labels.unlink()
        return folder

    def sweep(self, *names, **options):
        runs = [self.run(name) for name in names]
        return sweep(gt=self.gt, runs=runs, out=self.out, task=self.task, **options)


def files_in(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def arrays_of(project, name):
    """Each frame's name, and the arguments of a scorer's `update` for a run's files."""
    for path in sorted(project.gt.rglob("*instanceIds.png")):
        frame, run = path.name.partition("_gtFine")[0], project.run(name)
        instances = np.array(Image.open(path))
        if project.task == "pixel":
            gt = np.array(Image.open(str(path).replace("instanceIds", "labelIds")))
            arrays = {
                "gt": gt,
                "pred": np.array(Image.open(run / f"{frame}.png")),
                "instances": instances,
            }
        elif project.task == "instance":
            lines = [
                line.split() for line in next(run.glob(f"{frame}*.txt")).read_text().splitlines()
            ]
            paths, classes, scores = zip(*lines, strict=True)
            masks = [np.array(Image.open(run / each)) for each in paths]
            arrays = {"gt": instances, "masks": masks, "labels": classes, "scores": scores}
        else:
            entries = json.loads((run / "panoptic.json").read_text())["annotations"]
            segments = next(each["segments_info"] for each in entries if each["image_id"] == frame)
            pred = np.array(Image.open(run / "panoptic" / f"{frame}.png")) @ [1, 256, 65536]
            arrays = {"gt": instances, "pred": pred, "pred_segments": segments}
        yield frame, arrays
