"""The label and instance images of a ground truth."""

import os
from typing import NamedTuple

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.files import File, below
from cseval_fast.base.sources import Files
from cseval_fast.datasets.pairing import Pairing
from cseval_fast.datasets.searching import TRUTH_FOLDERS
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles
from cseval_fast.images.batches import NO_LAYERS, Layers
from cseval_fast.images.image import Image
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.truth import Truth
from cseval_fast.tasks.work import Work


class TruthImages(NamedTuple):
    labels: Image
    instances: LabelMap | None

    def compacted(self) -> "TruthImages":
        """For many predictions: half the memory, and two images to walk in place of three."""
        if self.instances and (both := self.labels.runs.combined_with(self.instances)):
            return TruthImages(self.labels._replace(runs=both), None)
        for runs in filter(None, (self.labels.runs, self.instances)):
            runs.shrink()
        return self


def why_no_instances(labels: LabelTable) -> str | None:
    has_sizes = any(label.average_size for label in labels.instance_classes)
    return None if has_sizes else "the label table gives no average instance sizes"


class PixelTruth(Truth[TruthImages]):
    """`no_instances` says why there will be no iIoU, if there will be none."""

    follows_dataset_rules = True

    def __init__(self, found: FoundTruth, options: PixelOptions) -> None:
        frames = found.frames
        self.has_known_classes = found.has_known_classes
        if not any(frame.labels for frame in frames) and frames[0].instances:
            message = "is an instance image; the pixel task needs the *_labelIds.png files"
            raise refusal(frames[0].instances.file.path, message)
        self.no_instances = why_no_instances(found.labels)
        if not options.instances:
            self.no_instances = "the instance images were skipped"
        elif not self.no_instances and not any(frame.instances for frame in frames):
            self.no_instances = "the ground truth has no instance images (*_instanceIds.png)"
        if self.no_instances:
            frames = [FrameFiles(name, labels, None) for name, labels, _ in frames]
        super().__init__(found._replace(frames=frames))

    def _decode(self, frame: FrameFiles, problems: Problems) -> TruthImages | None:
        # Plain files are counted in batches, so most runs never need these modules.
        from cseval_fast.images.decoding import read_first_channel, read_ids, read_instance_image
        from cseval_fast.images.sizes import fitted

        if not frame.labels:
            raise refusal(None, "has no label image like those of the other frames; restore it")
        read = read_first_channel if self.dataset.has_class_in_first_channel else read_ids
        labels = problems.attempt(frame.frame, read, frame.labels.file)
        if self.no_instances:
            return labels and TruthImages(labels, None)
        if not frame.instances:
            message = "has no instanceIds image beside it; restore it, or pass `instances=False`"
            raise refusal(frame.labels.file.path, message)
        file = frame.instances.file
        instances = read_instance_image(file).runs
        return labels and TruthImages(labels, fitted(instances, labels.runs.size, file.path, None))

    def layers_with(self, pred: File, frame: FrameFiles) -> Layers:
        """Return what `count_plain` needs to count `pred` against this frame."""
        if self.has_room:
            self.read(frame, Problems())  # Faults are reported when the frame is read again.
        if held := self.held(frame):
            return held.labels.runs, pred, held.instances
        _, labels, instances = frame
        is_complete = instances or self.no_instances
        if not (labels and is_complete) or self.dataset.has_class_in_first_channel:
            return NO_LAYERS
        return labels.file, pred, instances and instances.file

    def pair_with_itself(self, pred: Files, work: Work) -> Pairing | None:
        """Pair each label image with itself, if a folder of them was named twice on purpose."""
        root = self.found.search and self.found.search.root
        if not root or isinstance(pred, list) or pred.identity() != root.identity():
            return None
        pairs = [(frame, frame.labels.file) for frame in self.frames if frame.labels]
        parents = below(root.path, pairs[0][1].path).split(os.sep)[:-1]
        if not set(TRUTH_FOLDERS).isdisjoint(parents):
            return None  # It is a whole dataset, in which the user expected to find predictions.
        work.findings.note("the truth was scored against itself")
        self.account(len(pairs), unused=(), subset=False, work=work)
        return Pairing(pairs)

    def _compacted(self, decoded: TruthImages) -> TruthImages:
        return decoded.compacted()
