"""The values of instance images, in the numbering of Cityscapes."""

from collections.abc import Collection, Mapping

from cseval_fast.base.errors import listing, refusal
from cseval_fast.labels import IDS_PER_CLASS, Label, LabelTable

_NO_SUCH_CLASS = 1 << 20


def renumbering(values: Collection[int], ids: str | None, labels: LabelTable) -> dict[int, int]:
    """Label id × 1000 + n, or the bare label id, for each value of a file numbered as `ids`.

    An instance of an unknown class gets a value that `check_instance_values` refuses.
    """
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
            else label_ids.get(value // IDS_PER_CLASS, _NO_SUCH_CLASS) * IDS_PER_CLASS
            + value % IDS_PER_CLASS
            for value in values
        }
    return {value: value for value in values}


def split_instance_id(value: int) -> tuple[int, int | None]:
    """The class, and the instance's number; None for stuff and groups."""
    return divmod(value, IDS_PER_CLASS) if value >= IDS_PER_CLASS else (value, None)


def classes_with_numbers(labels: LabelTable) -> set[int]:
    """The ids that may have numbered instances. Ignored labels may, since they are never scored."""
    return {label.id for label in labels if label.has_instances or label.ignored}


def refuse_instances_of_class_zero(
    values: Collection[int], class_zero: Label | None, name: str, other_remedy: str = ""
) -> None:
    """Packed as 0 × 1000 + n, an instance of class 0 cannot be told from the bare class n."""
    if class_zero is None or class_zero.ignored or not class_zero.has_instances:
        return
    if small := sorted(value for value in values if 0 <= value < IDS_PER_CLASS):
        found = f"holds {listing(small)}, which could be bare classes"
        rival = f"or instances of '{class_zero.name}', since its class 0 is a thing"
        remedy = "number the classes from 1" + (f", or {other_remedy}" if other_remedy else "")
        raise refusal(name, f"{found} {rival}; {remedy}")


def check_instance_values(
    values: Mapping[int, int],
    path: str,
    *,
    numbered: Collection[int],
    bare: Collection[int] | None,
) -> None:
    """Refuse an instance image that holds impossible values.

    Args:
        values: class × 1000 + n or the bare class, for each value as it is in the image.
        numbered: the classes that may have numbered instances.
        bare: the classes that may appear bare; None allows any, for a task that never reads them.
    """

    def is_possible(value: int) -> bool:
        class_id, number = split_instance_id(value)
        return class_id in numbered if number is not None else bare is None or class_id in bare

    if impossible := sorted(raw for raw, value in values.items() if not is_possible(value)):
        found = f"holds values that are no label or instance: {listing(impossible)}"
        expected = f"expected a class's id, or id × {IDS_PER_CLASS} + n if it has instances"
        raise refusal(path, f"{found}; {expected}, so check the image's numbering and the labels")
