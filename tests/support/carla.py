"""The frames of CarlaScapes, read from `shared_data`."""

from functools import cache

import numpy as np
from PIL import Image

from support.datasets import Frame
from support.reference import LABEL_ID_OF


@cache
def carla_frames(shared_data):
    return tuple(map(_carla_frame, sorted(shared_data.glob("carlascapes/*_labelIds.png"))))


def _carla_frame(labels_path):
    """CARLA's tags 1 to 19 are train ids plus one. The instance image's tags differ a little."""
    label_id_of_tag = np.zeros(256, np.uint8)
    label_id_of_tag[1:20] = LABEL_ID_OF
    labels = label_id_of_tag[np.asarray(Image.open(labels_path))]
    name = labels_path.name.replace("labelIds", "instance")
    objects = np.asarray(Image.open(labels_path.with_name(name))).astype(np.uint16)
    pred = label_id_of_tag[objects[..., 0]]
    instances = labels.astype(np.uint16)
    things = labels >= 24
    _, numbers = np.unique(objects[things][:, 1] << 8 | objects[things][:, 2], return_inverse=True)
    instances[things] = instances[things] * 1000 + numbers
    return Frame(labels, instances, pred)
