"""The values of instance images, in the numbering of Cityscapes."""

from collections.abc import Collection, Sequence

from cseval_fast._core import OverlapTable, sum_values
from cseval_fast.errors import Problem, Problems, listing, refusal
from cseval_fast.inputs.decoding import read_image
from cseval_fast.inputs.files import File
from cseval_fast.inputs.image import NUMBERS, Image
from cseval_fast.inputs.interpreting import Sample, relabel_column
from cseval_fast.labels import IDS_PER_CLASS, LabelTable


def read_instance_image(file: File) -> Image:
    image = read_image(file)
    if image.form != NUMBERS or image.bits < 16:
        message = "is not 16-bit grey, so it cannot hold instance ids such as 26001"
        raise refusal(file.path, f"{message}; use the dataset's own file")
    return image


def renumbering(values: Collection[int], ids: str | None, labels: LabelTable) -> dict[int, int]:
    """Label id × 1000 + n, or the bare label id, for each value of a file in the `ids` scheme."""
    if ids == "kitti":  # label id × 256 + n, where 0 is no instance; stuff can be numbered too
        things = {label.id for label in labels if label.has_instances}
        return {
            value: (value >> 8) * IDS_PER_CLASS + value % 256
            if (value % 256 and value >> 8 in things) or value >> 8 not in labels.by_id
            else value >> 8
            for value in values
        }
    if ids == "train":
        label_ids = labels.ids_by_train_id()
        return {
            value: label_ids.get(value, labels.void_id)
            if value < IDS_PER_CLASS
            else label_ids.get(value // IDS_PER_CLASS, 1 << 20) * IDS_PER_CLASS
            + value % IDS_PER_CLASS
            for value in values
        }
    return {value: value for value in values}


def impossible_instances(values: Collection[int], labels: LabelTable) -> list[int]:
    """Those that number an unknown class, or an evaluated one that has no instances."""
    possible = {label.id for label in labels if label.has_instances or label.ignored}
    # Exactly 1000 is no instance to the reference.
    return sorted(v for v in values if v > IDS_PER_CLASS and v // IDS_PER_CLASS not in possible)


def interpret_instances(
    samples: Sequence[Sample], column: int, ids: str | None, labels: LabelTable, problems: Problems
) -> list[OverlapTable]:
    tables = [sample.table for sample in samples]
    new_values = renumbering(sum_values(tables, column), ids, labels)
    impossible = set(impossible_instances(set(new_values.values()), labels))
    for sample in samples if impossible else ():
        values = [v for v in sum_values([sample.table], column) if new_values[v] in impossible]
        if values:
            message = f"holds values that are no instance of a class: {listing(sorted(values))}"
            factor = 256 if ids == "kitti" else IDS_PER_CLASS
            remedy = f"instances are label id × {factor} + n, for classes that have them"
            problems.append(Problem(sample.path, f"{message}; {remedy}", sample.frame))
    return relabel_column(tables, column, new_values)
