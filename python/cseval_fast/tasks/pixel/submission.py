"""Semantic predictions as 8-bit images of label ids."""

from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problems
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images.decoding import read_ids
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import GT, checked_overlap
from cseval_fast.labels import CITYSCAPES
from cseval_fast.labels.numberings import title_of
from cseval_fast.tasks.pixel.image_values import (
    CountedImage,
    joined_names,
    label_ids_by_form,
    refuse_photograph,
)
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.predicted_ids import PredictionReader
from cseval_fast.tasks.pixel.writer import label_files
from cseval_fast.tasks.server_frames import at_server_size, files_to_submit
from cseval_fast.tasks.submitting import (
    SubmissionReceipt,
    SubmissionRequest,
    write_archive,
)
from cseval_fast.tasks.work import Work


def submit(request: SubmissionRequest) -> SubmissionReceipt:
    problems = Problems()
    files = files_to_submit(request, problems)
    resized = set()

    def read(file: File) -> Image:
        image = read_ids(file)
        runs = at_server_size(image.runs, file.path, request.resize)
        if runs is not image.runs:
            resized.add(file.path)
        return image._replace(runs=runs)

    def count(frame: str) -> CountedImage:
        image, path = read(files[frame]), files[frame].path
        table = checked_overlap(path, image.runs)
        refuse_photograph(image.form, table, GT, path)
        return CountedImage(frame, path, image.form, table)

    # The numbering depends on the whole set, so each file is read for that and again to convert.
    frames, work = list(files), Work(problems)
    counted = map_in_threads(lambda f: problems.attempt(f, count, f), frames, request.threads)
    options = PixelOptions(
        pred_ids=request.pred_ids,
        ignore_value=request.ignore_value,
        nearest_color=request.nearest_color,
    ).for_labels(CITYSCAPES)
    # There is no truth to check the numbering against, and the values are in the first column.
    reader = PredictionReader(
        [each for each in counted if each], CITYSCAPES, (), options, column=GT
    )
    chosen = reader.settle(work)
    label_ids = label_ids_by_form(chosen)

    def files_of(frame: str) -> list[NamedBytes]:
        image = read(files[frame])
        return label_files(frame, image.runs, label_ids[image.form])

    size = write_archive(request, frames, files_of)
    return SubmissionReceipt(frames, size, title_of(joined_names(chosen.values())), len(resized))
