"""Generates 3D boxes of vehicles on a street, and imitates a detector's output for them."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.files import StrPath
from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.synthetic.files import frame_name
from cseval_fast.tasks.box3d.boxes import Cameras
from cseval_fast.tasks.box3d.files import PREDICTION_FOLDER, TRUTH_FOLDER
from cseval_fast.tasks.box3d.geometry import project
from cseval_fast.tasks.box3d.settings import VEHICLES

# These give each class in VEHICLES its frequency, and its length, width and height in metres.
_SHARES = (0.7, 0.05, 0.04, 0.02, 0.05, 0.14)
_SIZES = np.array(
    [(4.3, 1.8, 1.5), (7, 2.4, 3), (12, 2.5, 3.1), (20, 2.5, 3.5), (2.1, 0.8, 1.2), (1.8, 0.6, 1.1)]
)


class _Vehicles(NamedTuple):
    label: Ints
    center: Floats
    size: Floats
    rotation: Floats


def _random_vehicles(random: np.random.Generator, count: int) -> _Vehicles:
    label = random.choice(len(VEHICLES), count, p=_SHARES)
    size = _SIZES[label] * random.uniform(0.85, 1.15, (count, 3))
    ahead = 3 + random.gamma(2.2, 16, count)
    aside = random.uniform(-1, 1, count) * np.minimum(0.42 * ahead, 18)
    yaw = random.choice([0, np.pi, np.pi / 2], count) + random.normal(0, 0.15, count)
    tilt = random.normal(0, 0.01, (2, count))
    rotation = np.stack([np.cos(yaw / 2), *tilt, np.sin(yaw / 2)], axis=1)
    return _Vehicles(label, np.stack([ahead, aside, size[:, 2] / 2], axis=1), size, rotation)


def _detections(
    random: np.random.Generator, truth: _Vehicles, count: int
) -> tuple[_Vehicles, Floats]:
    """Return `count` detections and their scores.

    Most vehicles are detected closely, some get a worse duplicate, and the rest are false alarms.
    """
    found = np.flatnonzero(random.random(len(truth.label)) < 0.9)[:count]
    duplicated = random.choice(found, (count - len(found)) // 2) if len(found) else found
    seen = _Vehicles._make(each[np.concatenate([found, duplicated])] for each in truth)
    error = np.concatenate(
        [random.uniform(0.2, 1.2, len(found)), random.uniform(1, 3, len(duplicated))]
    )
    noise = error[:, None] * random.normal(size=(len(error), 10))
    guesses = _Vehicles(
        seen.label,
        seen.center + noise[:, :3] * (0.03, 0.003, 0.002) * seen.center[:, :1],
        seen.size * np.exp(0.05 * noise[:, 3:6]),
        seen.rotation + noise[:, 6:] * (0.06, 0.01, 0.01, 0.06),
    )
    false_alarms = _random_vehicles(random, count - len(error))
    quality = np.concatenate([1.05 - 0.35 * error, np.full(len(false_alarms.label), 0.2)])
    scores = np.clip(quality + random.normal(0, 0.15, count), 0.01, 0.999)
    return _Vehicles._make(map(np.concatenate, zip(guesses, false_alarms, strict=True))), scores


def _objects(vehicles: _Vehicles, scores: Floats, camera: Cameras) -> list[dict[str, Any]]:
    """Return the vehicles as entries for the "objects" list of a JSON file."""
    label, center, size, rotation = vehicles
    rotation = rotation / np.linalg.norm(rotation, axis=1, keepdims=True)
    amodal = project(center, size, rotation, np.zeros(len(label), np.intp), camera)
    modal = amodal * (1, 1, 0.9, 0.95)
    return [
        {
            "2d": {"modal": modal[row].tolist(), "amodal": amodal[row].tolist()},
            "3d": {
                "center": center[row].tolist(),
                "dimensions": size[row].tolist(),
                "rotation": rotation[row].tolist(),
            },
            "label": VEHICLES[label[row]],
            "score": float(scores[row]),
        }
        for row in range(len(label))
    ]


def make_boxes(
    seed: int, *, vehicles: int = 12, detections: int = 25
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the content of one frame's ground-truth file and of its prediction file.

    The number of true vehicles is random, with `vehicles` as its mean.
    """
    random = np.random.default_rng(seed)
    pitch = random.uniform(0.03, 0.05)
    cos, sin = np.cos(pitch), np.sin(pitch)
    pose = np.array([[cos, 0, -sin, -1.65], [0, 1, 0, -0.1], [sin, 0, cos, -1.3]])
    fx, fy, u0, v0 = random.normal((2260, 2260, 1070, 515), 8)[:, None]
    camera = Cameras(fx, fy, u0, v0, pose[None])
    lens = {"fx": fx[0], "fy": fy[0], "u0": u0[0], "v0": v0[0]}

    traffic = _random_vehicles(random, random.poisson(vehicles))
    objects = _objects(traffic, np.ones(len(traffic.label)), camera)
    # Real annotations have rounded numbers and a few more keys.
    for number, entry in enumerate(objects):
        entry["2d"] = {key: [round(each) for each in box] for key, box in entry["2d"].items()}
        for key in ("center", "dimensions"):
            entry["3d"][key] = [round(each, 2) for each in entry["3d"][key]]
        entry["3d"] |= {"type": entry["label"], "format": "CRS_ISO8855"}
        entry |= {"occlusion": 0.1, "truncation": 0.0, "instanceId": 26000 + number}
    regions = random.integers((0, 380, 40, 40), (1800, 460, 250, 160), (random.poisson(3), 4))
    truth = {
        "imgWidth": 2048,
        "imgHeight": 1024,
        "sensor": {"sensor_T_ISO_8855": pose.tolist(), **lens},
        "objects": objects,
        "ignore": [{"2d": box, "label": "car"} for box in regions.tolist()],
    }
    return truth, {"objects": _objects(*_detections(random, traffic, detections), camera)}


def write_boxes(
    root: StrPath, index: int, *, indent: int | None = 4, **counts: int
) -> tuple[Path, Path]:
    """Write a frame of `make_boxes` in the dataset's layout, and return the two paths.

    The truth is indented like the dataset's own files, and the prediction by `indent`.
    """
    frame = frame_name(index)
    city = frame.partition("_")[0]
    paths = (
        Path(root, TRUTH_FOLDER, "val", city, f"{frame}_{TRUTH_FOLDER}.json"),
        Path(root, "results", PREDICTION_FOLDER, f"{frame}_{PREDICTION_FOLDER}.json"),
    )
    for path, content, spaces in zip(paths, make_boxes(index, **counts), (4, indent), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content, indent=spaces))
    return paths
