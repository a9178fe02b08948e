import importlib
import json
import warnings
from unittest import mock

import numpy as np
import pytest

from cseval_fast import InputError, evaluate_box3d
from cseval_fast.synthetic.files import frame_name
from cseval_fast.tasks.box3d.settings import OFFICIAL
from cseval_fast.tasks.box3d.synthetic import make_boxes
from support.equality import assert_same


@pytest.fixture(scope="session")
def original():
    """The reference's module, without the log file and handlers that its import sets up."""
    with mock.patch("logging.basicConfig"), mock.patch("coloredlogs.install"):
        return importlib.import_module("cityscapesscripts.evaluation.evalObjectDetection3d")


class BoxSet:
    """Frames as dicts that a test may change; they are written out before each use."""

    def __init__(self, root, original):
        self.root, self._original = root, original
        self.gt, self.pred = root / "gtBbox3d" / "val", root / "results"
        self.truths, self.predictions = [], []

    def streets(self, frames=3, seed=0, **counts):
        for index in range(frames):
            truth, prediction = make_boxes(100 * seed + index, **counts)
            self.truths.append(truth)
            self.predictions.append(prediction)
        return self

    @property
    def sensor(self):
        pose = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -1]]
        return {"fx": 2000, "fy": 2000, "u0": 1024, "v0": 512, "sensor_T_ISO_8855": pose}

    def projected(self, center, size, rotation, sensor=None):
        """The reference's amodal box."""
        transform = self._original.Box3dImageTransform(
            self._original.Camera(**sensor or self.sensor)
        )
        with np.errstate(divide="ignore"):  # it also projects corners that it then cuts off
            transform.initialize_box(size, rotation, center)
        left, top, right, bottom = transform.get_amodal_box_2d()
        return [left, top, right - left, bottom - top]

    def box(self, x, y=0, *, score=1.0, label="car", size=(4, 2, 1.5), yaw=0, **boxes_2d):
        center, rotation = [x, y, 0.75], [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]
        return {
            "label": label,
            "score": score,
            "2d": {"amodal": self.projected(center, size, rotation), **boxes_2d},
            "3d": {"center": center, "dimensions": list(size), "rotation": rotation},
        }

    def add(self, true, predicted, ignore=()):
        regions = [{"2d": box} for box in ignore]
        self.truths.append({"sensor": self.sensor, "objects": true, "ignore": regions})
        self.predictions.append({"objects": predicted})
        return self

    def paths(self, index):
        frame = frame_name(index)
        return self.gt / "city" / f"{frame}_gtBbox3d.json", self.pred / f"{frame}_pred.json"

    def write(self):
        for index, contents in enumerate(zip(self.truths, self.predictions, strict=True)):
            for path, content in zip(self.paths(index), contents, strict=True):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(content))
        return self

    def score(self, **options):
        """Of the files as they are."""
        return evaluate_box3d(**{"gt": self.root, "pred": self.pred} | options)

    def refusal(self, **options):
        with pytest.raises(InputError) as caught:
            self.score(**options)
        return [str(problem) for problem in caught.value.problems]

    def agreed(self, **options):
        """The result, which must be the reference's."""
        result, settings = self.write().score(**options), OFFICIAL._replace(**options)
        evaluator = self._original.Box3dEvaluator(self._original.EvaluationParameters(*settings))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            evaluator.checkCw()
            evaluator.loadGT(self.gt)
            evaluator.loadPredictions(self.pred)
            evaluator.evaluate()
        assert_same(result.to_dict(), _within_rounding(evaluator.results))
        return result


def _within_rounding(value):
    """The last bits of angles and products depend on the processor and on BLAS."""
    if isinstance(value, dict):
        return {key: _within_rounding(each) for key, each in value.items()}
    return pytest.approx(value, abs=1e-12, nan_ok=True) if isinstance(value, float) else value


@pytest.fixture
def boxes(tmp_path, original):
    return BoxSet(tmp_path / "cityscapes", original)
