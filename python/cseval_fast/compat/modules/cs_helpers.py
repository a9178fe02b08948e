"""cityscapesscripts.helpers.csHelpers. Scripts get its imports too, through a star import."""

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
CsFile.__name__ = "csFile"  # as the reference prints it


def getCsFileInfo(fileName: str) -> CsFile:
    *first, last = os.path.basename(fileName).split("_")
    *fields, extension = *first, *last.split(".")
    if len(fields) not in (4, 5):
        raise _errors.refusal(fileName, "is not named city_sequence_frame_type[_type2].ext")
    return CsFile._make([*[*fields, ""][:5], extension])


def getCoreImageFileName(filename: str) -> str:
    return "_".join(getCsFileInfo(filename)[:3])


def getDirectory(fileName: str) -> str:
    return os.path.basename(os.path.dirname(fileName))
