"""The counts of Boundary AP: the bands of true regions and of masks, and what they share."""

from collections.abc import Iterable

from cseval_fast._core import bands, overlap, renumbered
from cseval_fast.images.image import NUMBERS, Image
from cseval_fast.images.overlaps import value_counts
from cseval_fast.images.sizes import fitted
from cseval_fast.tasks.instance.masks import inside_values
from cseval_fast.tasks.instance.truth import OTHER, RegionImage
from cseval_fast.tasks.measures import band_width

_OUTSIDE, _INSIDE = 0, 1


class TrueBands:
    """The closed bands of one frame's regions.

    Attributes:
        sizes: the value of each region that masks can match, and the pixels of its band.
    """

    def __init__(self, truth: RegionImage, ratio: float) -> None:
        self._width = band_width(ratio, truth.runs.size)
        self._runs = bands(truth.runs, self._width, True, OTHER)
        pixels = value_counts(self._runs, "the ground truth")
        self.sizes = [(r.value, pixels[r.value]) for r in truth.regions if r.value in pixels]

    def against(
        self, image: Image, path: str, regions: Iterable[int]
    ) -> tuple[int, tuple[int, ...]]:
        """The pixels of a mask's band, and those of them on the band of each of `regions`."""
        mask = fitted(image.runs, self._runs.size, path, True)
        values = value_counts(mask, path).keys()
        inside = inside_values(image, values, path)
        if len(inside) == 1 and values - inside <= {_OUTSIDE} and image.form == NUMBERS:
            (own,) = inside
        else:
            mask, own = renumbered(mask, {each: int(each in inside) for each in values}), _INSIDE
        rows = overlap(self._runs, bands(mask, self._width, True, _OUTSIDE)).rows()
        shared = {region: pixels for region, value, _, pixels in rows if value == own}
        return sum(shared.values()), tuple(shared.get(region, 0) for region in regions)
