"""panopticapi.utils"""

import json
from typing import Any

import numpy as np

from cseval_fast.base.output import write_text
from cseval_fast.compat.panoptic_names import Categories, get_traceback, rgb2id
from cseval_fast.labels.table import unpack_color

__all__ = ["IdGenerator", "get_traceback", "id2rgb", "json", "np", "rgb2id", "save_json"]

_SPREAD = 30


def id2rgb(id_map: Any) -> Any:
    if not isinstance(id_map, np.ndarray):
        return list(unpack_color(id_map))
    return np.ascontiguousarray(id_map.astype("<u4", order="C")[..., None].view(np.uint8)[..., :3])


def save_json(d: object, file: str) -> None:
    write_text(file, json.dumps(d))


class IdGenerator:
    """Gives segments their colours, and so their ids.

    Stuff gets its category's colour. Each thing gets an unused colour close to its category's.
    """

    def __init__(self, categories: Categories) -> None:
        self.categories = categories
        stuff = (each for each in categories.values() if not each["isthing"])
        self.taken_colors = {(0, 0, 0), *(tuple(each["color"]) for each in stuff)}

    def get_color(self, cat_id: int) -> Any:
        own = self.categories[cat_id]["color"]
        if not self.categories[cat_id]["isthing"]:
            return own
        color = tuple(own)
        while color in self.taken_colors:
            color = tuple(np.clip(own + np.random.randint(-_SPREAD, _SPREAD + 1, 3), 0, 255))
        self.taken_colors.add(color)
        return color

    def get_id(self, cat_id: int) -> Any:
        return self.get_id_and_color(cat_id)[0]

    def get_id_and_color(self, cat_id: int) -> tuple[Any, Any]:
        color = self.get_color(cat_id)
        return rgb2id(color), color
