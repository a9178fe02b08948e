"""cityscapesscripts.preparation.json2labelImg"""

from collections.abc import Sequence
from typing import Any

from cseval_fast.compat import namespace, preparing

name2label = namespace.imported(globals(), "name2label")
_painter = preparing.Painter(globals(), has_instances=False)
__getattr__ = preparing.with_annotation(namespace.with_star_names(globals(), [], {}))


def createLabelImage(annotation: Any, encoding: str, outline: Any = None) -> Any:
    return _painter.image_of(annotation, encoding, outline)


def json2labelImg(inJson: str, outImg: str, encoding: str = "ids") -> None:
    _painter.convert(inJson, outImg, encoding)


def main(argv: Sequence[str] | None = None) -> None:
    _painter.main(argv, json2labelImg)


if namespace.should_call_main(globals()):
    main()
