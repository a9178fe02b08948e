"""The files that the benchmarks score. Each set is generated once and kept."""

import hashlib
import pathlib
import shutil
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

import cseval_fast
from cseval_fast import synthetic
from cseval_fast.base.parallel import map_in_threads

CARLA = pathlib.Path(__file__).resolve().parents[2] / "shared" / "data" / "carlascapes"
EVALUATED_IDS = np.array([label.id for label in cseval_fast.CITYSCAPES.evaluated], np.uint8)


def frame_of(path):
    return "_".join(path.stem.split("_")[:3])


def pixels(path):
    return np.array(Image.open(path))


class Workload(NamedTuple):
    root: pathlib.Path
    pred: pathlib.Path

    @property
    def labels(self):
        return sorted(self.root.glob("gtFine/val/*/*_labelIds.png"), key=frame_of)

    @property
    def instances(self):
        return [
            path.with_name(path.name.replace("labelIds", "instanceIds")) for path in self.labels
        ]

    @property
    def predictions(self):
        by_frame = {frame_of(path): path for path in self.pred.rglob("*.png")}
        return [by_frame[frame_of(path)] for path in self.labels]


class Workloads:
    def __init__(self, folder, frames, own_gt=None, own_pred=None):
        sources = sorted(pathlib.Path(synthetic.__file__).parent.glob("*.py"))
        recipe = b"".join(path.read_bytes() for path in sources) + f"{own_gt}{own_pred}".encode()
        self.folder = folder / hashlib.sha256(recipe).hexdigest()[:12]
        self.frames = frames
        self._own = own_gt and Workload(*(pathlib.Path(p).resolve() for p in (own_gt, own_pred)))

    def made(self, name, make):
        """The folder `name`, filled by `make` unless an earlier run finished it."""
        folder = self.folder / name
        if not (folder / ".finished").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            (folder / ".finished").touch()
        return folder

    def streets(self, encoding="pillow"):
        if self._own:
            return self._own
        generated = self.generated(self.frames)
        if encoding == "pillow":
            return generated
        return self.resaved(
            generated, encoding, lambda path, ids: synthetic.save_prediction(path, ids, encoding)
        )

    def generated(self, frames, width=2048, height=1024):
        def make(folder):
            size = {"width": width, "height": height}
            map_in_threads(lambda i: synthetic.write_frame(folder, i, **size), range(frames))

        root = self.made(f"streets-{frames}-{width}x{height}", make)
        return Workload(root, root / "results")

    def resaved(self, workload, name, save, suffix=".png"):
        """The same truth, with each prediction's ids passed to `save(path, ids)`."""

        def make(folder):
            def convert(path):
                save(str(folder / (path.stem + suffix)), pixels(path))

            map_in_threads(convert, workload.predictions)

        return Workload(workload.root, self.made(f"{workload.root.name}-{name}", make))

    def repeated(self, workload, frames):
        """`frames` frames that go round those of `workload`, as copies under new names."""

        def make(folder):
            city = folder / "gtFine" / "val" / "city"
            city.mkdir(parents=True)
            (folder / "results").mkdir()
            files = list(
                zip(workload.labels, workload.instances, workload.predictions, strict=True)
            )
            for index in range(frames):
                labels, instances, prediction = files[index % len(files)]
                frame = f"city_000000_{index:06d}"
                shutil.copy(labels, city / f"{frame}_gtFine_labelIds.png")
                shutil.copy(instances, city / f"{frame}_gtFine_instanceIds.png")
                shutil.copy(prediction, folder / "results" / f"{frame}.png")

        root = self.made(f"{workload.root.name}-{workload.pred.name}-x{frames}", make)
        return Workload(root, root / "results")

    def noise(self, encoding, frames=20):
        def save(path, ids):
            random = np.random.default_rng(int(ids.sum()))
            synthetic.save_prediction(path, random.choice(EVALUATED_IDS, ids.shape), encoding)

        return self.resaved(self.repeated(self.streets(), frames), f"noise-{encoding}", save)

    def carla(self):
        """Simulator frames with four times the runs of real ones, in Cityscapes' ids."""
        if not CARLA.is_dir():
            pytest.skip("../shared/data/carlascapes is absent")
        label_of_tag = np.zeros(256, np.uint8)
        label_of_tag[1:20] = EVALUATED_IDS

        def make(folder):
            city = folder / "gtFine" / "val" / "town"
            city.mkdir(parents=True)
            (folder / "results").mkdir()
            for index, path in enumerate(sorted(CARLA.glob("*_labelIds.png"))):
                labels = label_of_tag[pixels(path)]
                objects = pixels(str(path).replace("labelIds", "instance")).astype(np.int32)
                numbers = np.unique(objects[..., 1] * 256 + objects[..., 2], return_inverse=True)[1]
                numbered = labels.astype(np.int32) * 1000 + numbers.reshape(labels.shape)
                instances = np.where(labels >= 24, numbered, labels).astype(np.uint16)
                frame = f"town_000000_{index:06d}"
                Image.fromarray(labels).save(city / f"{frame}_gtFine_labelIds.png")
                Image.fromarray(instances).save(city / f"{frame}_gtFine_instanceIds.png")
                prediction = label_of_tag[objects[..., 0]]
                Image.fromarray(prediction).save(folder / "results" / f"{frame}.png")

        root = self.made("carla", make)
        return Workload(root, root / "results")
