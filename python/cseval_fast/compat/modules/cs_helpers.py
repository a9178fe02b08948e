"""cityscapesscripts.helpers.csHelpers

The unused imports are needed, because scripts receive them through a star import.
"""

# ruff: noqa: F401
import getopt
import glob
import json
import logging
import math
import os
import sys
import traceback
from collections import namedtuple

import numpy as np
from cityscapesscripts.helpers.labels import (
    category2labels,
    id2label,
    labels,
    name2label,
    trainId2label,
)
from PIL import Image, ImageDraw

from cseval_fast.base import errors as _errors
from cseval_fast.compat.helpers import colors, ensurePath, getColorEntry, printError, writeDict2JSON

CsFile = namedtuple("CsFile", "city sequenceNb frameNb type type2 ext")
CsFile.__name__ = "csFile"  # The reference prints it under this name.


def getCsFileInfo(fileName: str) -> CsFile:
    parts = os.path.basename(fileName).split("_")
    *fields, extension = parts[:-1] + parts[-1].split(".")
    if len(fields) not in (4, 5):
        raise _errors.refusal(fileName, "is not named city_sequence_frame_type[_type2].ext")
    if len(fields) == 4:
        fields.append("")  # The name has no type2.
    return CsFile._make([*fields, extension])


def getCoreImageFileName(filename: str) -> str:
    return "_".join(getCsFileInfo(filename)[:3])


def getDirectory(fileName: str) -> str:
    return os.path.basename(os.path.dirname(fileName))
