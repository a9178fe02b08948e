"""cityscapesscripts.evaluation.instance"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from cseval_fast.compat.instance_matches import REGION_KEYS
from cseval_fast.tasks.instance.distances import NO_DISTANCE
from cseval_fast.tasks.instance.truth import label_of

__all__ = ["Instance"]


class Instance:
    instID = labelID = pixelCount = 0
    medDist, distConf = NO_DISTANCE

    def __init__(self, imgNp: Any, instID: int) -> None:
        # An id of -1 asks for an empty instance, which fromJSON can fill.
        if instID != -1:
            self.instID = int(instID)
            self.labelID = int(self.getLabelID(self.instID))
            self.pixelCount = int(self.getInstancePixels(imgNp, self.instID))

    def getLabelID(self, instID: int) -> int:
        return label_of(instID)

    def getInstancePixels(self, imgNp: Any, instLabel: int) -> int:
        return int(np.count_nonzero(imgNp == instLabel))

    def toDict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in REGION_KEYS}

    def toJSON(self) -> str:
        return json.dumps(vars(self), sort_keys=True, indent=4)

    def fromJSON(self, data: Mapping[str, Any]) -> None:
        vars(self).update({key: int(data[key]) for key in REGION_KEYS[:3]})
        if "medDist" in data:
            vars(self).update({key: float(data[key]) for key in REGION_KEYS[3:]})

    def __str__(self) -> str:
        return f"({self.instID})"
