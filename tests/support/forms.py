"""The usual ways to save a prediction, by name. Each is given a path and label ids."""

from support.datasets import save
from support.reference import COLOR_OF, TRAIN_ID_OF

USUAL_FORMS = {
    "label ids": save,
    "train ids": lambda path, ids: save(path, TRAIN_ID_OF[ids]),
    "colours": lambda path, ids: save(path, COLOR_OF[ids]),
    "palette": lambda path, ids: save(path, ids, COLOR_OF),
}
