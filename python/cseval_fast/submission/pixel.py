"""Semantic predictions as 8-bit images of label ids."""

from cseval_fast._core import overlap
from cseval_fast.errors import Problems, refusal
from cseval_fast.inputs.decoding import read_ids
from cseval_fast.inputs.files import File
from cseval_fast.inputs.image import Image
from cseval_fast.inputs.interpreting import GT, Sample, Side, interpret, refuse_photograph
from cseval_fast.inputs.sizes import fitted
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE
from cseval_fast.labels.schemes import Schemes
from cseval_fast.parallel import map_in_threads
from cseval_fast.png_writing import encode_png
from cseval_fast.submission.archive import Entry, Receipt, Request, write_archive
from cseval_fast.submission.frames import SIZE, files_to_submit


def submit(request: Request) -> Receipt:
    problems = Problems()
    files = files_to_submit(request, problems)
    resized = set()

    def read(file: File) -> Image:
        image = read_ids(file)
        runs = fitted(image.runs, SIZE, file.path, request.resize)
        if runs is not image.runs:
            resized.add(file.path)
        return image._replace(runs=runs)

    def sample(frame: str) -> Sample:
        image, path = read(files[frame]), files[frame].path
        try:
            table = overlap(image.runs)
        except ValueError as error:
            raise refusal(path, str(error)) from None
        refuse_photograph(image, table, GT, path)
        return Sample(frame, path, image.form, table)

    # The scheme depends on the whole set, so each file is read once for that and once to convert.
    frames = list(files)
    samples = map_in_threads(lambda f: problems.attempt(f, sample, f), frames, request.threads)
    side = Side(GT, Schemes(CITYSCAPES, {IGNORE_VALUE}), "--pred-ids", request.pred_ids)
    reading = interpret([each for each in samples if each], side, problems)
    problems.raise_if_any()
    assert reading

    def entries_of(frame: str) -> list[Entry]:
        image = read(files[frame])
        return [(f"{frame}.png", encode_png(image.runs, reading.label_ids[image.form]))]

    write_archive(request, frames, entries_of)
    return Receipt(frames, reading.scheme, len(resized))
