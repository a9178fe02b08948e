"""Panoptic ground truth: a converted JSON file, or the dataset's own instance images."""

from cseval_fast.base.errors import Problems, listing, refusal
from cseval_fast.base.files import File
from cseval_fast.base.sources import Files
from cseval_fast.datasets.names import is_cityscapes_frame
from cseval_fast.datasets.records import CITYSCAPES_DATASET, OTHER_DATASET
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles, find_truth, found_truth
from cseval_fast.images.decoding import read_instance_image
from cseval_fast.images.overlaps import value_counts
from cseval_fast.labels import Label
from cseval_fast.labels.instance_ids import (
    refuse_instances_of_class_zero,
    renumbering,
)
from cseval_fast.tasks.conditions import condition_in, conditions_of
from cseval_fast.tasks.panoptic.documents import (
    AnnotationEntry,
    Document,
    listed_categories,
    only_annotation,
    read_document,
)
from cseval_fast.tasks.panoptic.files import is_converted
from cseval_fast.tasks.panoptic.images import SegmentImage, read_segment_image
from cseval_fast.tasks.panoptic.options import PanopticOptions
from cseval_fast.tasks.panoptic.segments import Category, categories_of, implied_segments
from cseval_fast.tasks.truth import Truth


class PanopticTruth(Truth[SegmentImage]):
    categories: dict[int, Category]

    def _compacted(self, decoded: SegmentImage) -> SegmentImage:
        decoded.runs.shrink()
        return decoded

    def conditions(self) -> dict[str, str]:
        """Return the condition of each frame that has one, by the frame's name."""
        return conditions_of(self.frames)


class ConvertedTruth(PanopticTruth):
    """A JSON file in COCO's panoptic format, with its images."""

    def __init__(self, document: Document) -> None:
        self.categories = listed_categories(document.categories, document.path)
        self._document = document
        self._entries: dict[str, list[AnnotationEntry]] = {}
        for image_id, entry in document.entries:
            self._entries.setdefault(image_id, []).append(entry)
        if not self._entries:
            raise refusal(document.path, "lists no image; there is nothing to score")
        frames = [FrameFiles(name, None, None) for name in self._entries]
        is_cityscapes = all(map(is_cityscapes_frame, self._entries))
        dataset = CITYSCAPES_DATASET if is_cityscapes else OTHER_DATASET
        super().__init__(found_truth([File(document.path)], frames, dataset, None))

    def conditions(self) -> dict[str, str]:
        return {
            frame: condition
            for frame, entries in self._entries.items()
            if (condition := condition_in(f"{self.path}/{entries[0].get('file_name')}"))
        }

    def _decode(self, frame: FrameFiles, problems: Problems) -> SegmentImage:
        # The annotation is checked here, so that this overlaps with other threads' decoding.
        annotation = only_annotation(self._document, self._entries[frame.frame], True)
        if unknown := set(annotation.segments.categories.values()) - self.categories.keys():
            message = 'has segments of categories that are not in its "categories"'
            raise refusal(self.path, f"{message}: {listing(sorted(unknown))}; add them")
        return read_segment_image(annotation)


class InstanceImageTruth(PanopticTruth):
    """The dataset's instance images, read as `prepare` would convert them."""

    def __init__(self, found: FoundTruth) -> None:
        super().__init__(found)
        if not any(frame.instances for frame in self.frames):
            message = "has no instance images (*_instanceIds.png)"
            raise refusal(self.path, f"{message}; pass gtFine, or a panoptic JSON file")
        self.categories = categories_of(self.labels)

    def _decode(self, frame: FrameFiles, problems: Problems) -> SegmentImage:
        if not frame.instances:
            raise refusal(
                None, "has no instanceIds image like those of the other frames; restore it"
            )
        file, numbering = frame.instances
        runs = read_instance_image(file).runs
        ids = renumbering(value_counts(runs, file.path), numbering, self.labels)
        void = {self.labels.void_id: Label("void", self.labels.void_id, ignored=True)}
        known = void | self.labels.by_id
        refuse_instances_of_class_zero(set(ids.values()) - void.keys(), known.get(0), file.path)
        return SegmentImage(runs, implied_segments(set(ids.values()), known, file.path), ids)


def open_panoptic_truth(gt: Files, options: PanopticOptions, problems: Problems) -> PanopticTruth:
    if isinstance(gt, list) or not is_converted(gt):
        return InstanceImageTruth(find_truth(gt, options, problems))
    if options.split or options.dataset:
        option = "`split=`" if options.split else "`dataset=`"
        raise refusal(None, f"{option} is for a dataset's folder; a JSON file is scored whole")
    truth = ConvertedTruth(read_document(gt))
    if options.labels and set(categories_of(options.labels).values()) != set(
        truth.categories.values()
    ):
        message = 'has other "categories" than `labels=`, and its own are the ones that count'
        raise refusal(truth.path, f"{message}; leave the option out, or pass the instance images")
    return truth
