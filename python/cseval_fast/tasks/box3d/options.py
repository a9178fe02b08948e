"""Everything that affects the 3D scores."""

from typing import NamedTuple

from cseval_fast.tasks.box3d.settings import OFFICIAL, Box3dSettings


class Box3dOptions(NamedTuple):
    """The options of `evaluate_box3d`, which describes them and the fields of `settings`."""

    settings: Box3dSettings = OFFICIAL
    split: str | None = None
    match: str | None = None
    subset: bool = False
