"""cityscapesscripts.helpers.labels"""

from collections import namedtuple

from cseval_fast import labels as _ours

Label = namedtuple("Label", "name id trainId category categoryId hasInstances ignoreInEval color")
_CATEGORIES = list(_ours.CITYSCAPES.categories)

labels = [
    Label(
        label.name,
        label.id,
        _ours.IGNORE_VALUE if label.train_id is None else label.train_id,
        label.category,
        _CATEGORIES.index(str(label.category)),
        label.has_instances,
        label.ignored,
        label.color,
    )
    for label in _ours.CITYSCAPES
]
# License plates are annotated as polygons, but are never drawn into an image.
labels.append(Label("license plate", -1, -1, "vehicle", 7, False, True, (0, 0, 142)))

name2label = {label.name: label for label in labels}
id2label = {label.id: label for label in labels}
# The order is reversed so that the first label with each train id wins.
trainId2label = {label.trainId: label for label in labels[::-1]}
category2labels = {
    name: [label for label in labels if label.category == name] for name in _CATEGORIES
}


def assureSingleInstanceName(name: str) -> str | None:
    """Return "car" for "car" or "cargroup", and so on. Return None for an unknown name."""
    if name in name2label:
        return name
    single = name2label.get(name.removesuffix("group"))
    return str(single.name) if single and single.hasInstances else None
