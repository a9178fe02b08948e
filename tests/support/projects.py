"""A small project of any task: its truth, and runs that differ by a seed."""

import json
import shutil
from pathlib import Path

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
