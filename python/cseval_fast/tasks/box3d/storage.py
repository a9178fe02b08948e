"""Stores the 3D task's matches as arrays, and restores them. docs/box3d.md lists the arrays."""

import numpy as np

from cseval_fast.tasks.box3d.matching import BoxMatches
from cseval_fast.tasks.box3d.reading import Box3dReading
from cseval_fast.tasks.box3d.result import Box3dResult
from cseval_fast.tasks.box3d.settings import checked_settings
from cseval_fast.tasks.storing import StoredCounts


def store(result: Box3dResult) -> StoredCounts:
    return StoredCounts(
        {"frame": np.array(result.frame_names), **result.matches._asdict()},
        {"settings": result.settings._asdict(), "reading": result.reading._asdict()},
    )


def restore(stored: StoredCounts) -> Box3dResult:
    arrays, details, _ = stored
    return Box3dResult(
        arrays["frame"].tolist(),
        BoxMatches(*(arrays[name] for name in BoxMatches._fields)),
        checked_settings(**details["settings"]),
        Box3dReading(**details["reading"]),
    )
