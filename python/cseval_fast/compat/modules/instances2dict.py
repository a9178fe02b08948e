"""cityscapesscripts.evaluation.instances2dict"""

import os
import sys
from collections.abc import Sequence
from typing import Any

from cseval_fast.compat import namespace
from cseval_fast.compat.instance_matches import instances_by_file
from cseval_fast.compat.instance_scoring import table_of
from cseval_fast.compat.names import EVALUATION

labels = namespace.imported(globals(), "labels")
id2label = namespace.imported(globals(), "id2label")
Instance = namespace.imported(globals(), "Instance", f"{EVALUATION}.instance")
__getattr__ = namespace.with_star_names(globals(), ["Instance"], {})


def instances2dict(imageFileList: Any, verbose: bool = False) -> dict[str, Any]:
    paths: Any = [imageFileList] if isinstance(imageFileList, str | os.PathLike) else imageFileList
    names = [label.name for label in labels]
    return instances_by_file(paths, names, table_of(globals()), None, verbose)


def main(argv: Sequence[str]) -> None:
    with namespace.exiting_on_error():
        instances2dict([argument for argument in argv if "png" in argument], True)


if namespace.should_call_main(globals()):
    main(sys.argv[1:])
