"""The reference's small helpers, which scripts also import from its evaluation modules."""

import math
import os
import sys
from typing import Any, NoReturn

from cseval_fast.base.output import write_text


class colors:
    RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = (f"\033[{code};1m" for code in range(31, 37))
    BOLD, UNDERLINE, ENDC = (f"\033[{code}m" for code in (1, 4, 0))


def getColorEntry(val: object, args: Any) -> str:
    if not args.colorized:
        return ""
    if not isinstance(val, float) or math.isnan(val):
        return colors.ENDC
    bands = ((0.2, colors.RED), (0.4, colors.YELLOW), (0.6, colors.BLUE), (0.8, colors.CYAN))
    return next((color for top, color in bands if val < top), colors.GREEN)


def printError(message: object) -> NoReturn:
    print(f"ERROR: {message}")
    sys.exit(-1)


def ensurePath(path: str) -> None:
    if path:
        os.makedirs(path, exist_ok=True)


def writeDict2JSON(dictName: object, fileName: str) -> None:
    import json

    write_text(fileName, json.dumps(dictName, default=vars, sort_keys=True, indent=4))
