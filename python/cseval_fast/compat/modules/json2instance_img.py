"""cityscapesscripts.preparation.json2instanceImg"""

from collections.abc import Sequence
from typing import Any

from cseval_fast.compat import namespace, preparing

name2label = namespace.imported(globals(), "name2label")
_painter = preparing.Painter(globals(), has_instances=True)
__getattr__ = preparing.with_annotation(namespace.with_star_names(globals(), [], {}))


def json2instanceImg(inJson: str, outImg: str, encoding: str = "ids") -> None:
    _painter.convert(inJson, outImg, encoding)


def createInstanceImage(annotation: Any, encoding: str) -> Any:
    return _painter.image_of(annotation, encoding)


def main(argv: Sequence[str] | None = None) -> None:
    _painter.main(argv, json2instanceImg)


if namespace.should_call_main(globals()):
    main()
