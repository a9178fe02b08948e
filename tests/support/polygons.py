"""Polygon files beside a dataset's images."""

import json

from cseval_fast.synthetic.files import frame_name
from cseval_fast.synthetic.polygons import polygons_document
from cseval_fast.synthetic.scene import make_scene


def write_polygons(root, frames, width, height, annotations="gtFine"):
    """Those of the scenes with the seeds from 0, in the order of the frames' names."""
    paths = []
    for seed, name in enumerate(sorted(map(frame_name, range(frames)))):
        objects = make_scene(seed, width=width, height=height).objects
        path = (
            root / annotations / "val" / name.split("_")[0] / f"{name}_{annotations}_polygons.json"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(polygons_document(objects, width, height)))
        paths.append(path)
    return paths
