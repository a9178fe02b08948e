from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Final, type_check_only

from typing_extensions import Buffer

CURVE_LANES: int
INTERIOR: Final[int]
MAX_PIXELS: Final[int]
MAX_PLAIN_FILE_BYTES: Final[int]
NO_COLOR: Final[int]

@type_check_only
class _Pybind11Type(type): ...

class LabelMap(metaclass=_Pybind11Type):
    def __init__(self, array: Any) -> None: ...
    @staticmethod
    def from_colors(pixels: Any, width: int, height: int) -> LabelMap: ...
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def run_count(self) -> int: ...
    def set_palette(self, colors: Buffer) -> None: ...
    def resized(self, width: int, height: int) -> LabelMap: ...
    def scanlines(self, values: Mapping[int, int], pixel_bytes: int) -> bytearray: ...
    def sparse_scanlines(
        self, values: Mapping[int, int], pixel_bytes: int, piece: int
    ) -> list[tuple[int, memoryview]]:
        """Return the scanlines in parts, each a number of zeros and the bytes that follow them."""
    def combined_with(self, instances: LabelMap) -> LabelMap | None: ...
    def regions(self) -> list[tuple[int, int, int, int, int, int]]:
        """By rising value: value, pixels, left, top, and one past the right and the bottom."""

    def shrink(self) -> None: ...
    def expand(self) -> bytearray: ...

class Png(metaclass=_Pybind11Type):
    def __init__(self, file: Buffer, crc32: Callable[[memoryview], int]) -> None: ...
    @property
    def bit_depth(self) -> int: ...
    @property
    def animated(self) -> bool: ...
    @property
    def stream(self) -> bytes: ...
    @property
    def transparency(self) -> bytes: ...
    @property
    def scanline_bytes(self) -> int: ...

def decode_common_png(
    file: Buffer, crc32: Callable[[memoryview], int], inflate: Callable[[memoryview, int], Buffer]
) -> tuple[LabelMap, int, int, bytes] | None: ...

_Source = LabelMap | bytes | str | None

def count_plain_pngs(
    frames: Iterable[tuple[_Source, _Source, _Source]],
    crc32: Callable[[memoryview], int],
    inflate: Callable[[memoryview, int], Buffer],
    counts_masks: bool,
) -> list[tuple[OverlapTable, tuple[int, int], int, int] | None]:
    """For each frame: its table, its size, and the colour types of its first two files."""

def decode_run_lengths(
    counts: str | bytes | Sequence[int], width: int, height: int
) -> LabelMap: ...
def renumbered(runs: LabelMap, values: Mapping[int, int]) -> LabelMap: ...
def bands(runs: LabelMap, distance: int, closed: bool, kept_whole: int | None = None) -> LabelMap:
    """Each value stays in its band, and interiors become INTERIOR. `kept_whole` has no interior."""

class ClassFrame(metaclass=_Pybind11Type):
    """The counts are unsigned 32-bit numbers, class by class. src/class_frame.hpp lists them."""

    def __init__(
        self,
        gt: LabelMap,
        gt_classes: Mapping[int, int],
        pred: LabelMap,
        pred_classes: Mapping[int, int],
        classes: int,
    ) -> None: ...
    @property
    def size(self) -> tuple[int, int]: ...
    def band_counts(self, distance: int, closed: bool, removes_void: bool) -> bytes: ...
    def zone_counts(self, distance: int) -> bytes: ...
    def contour_counts(self, radii: Sequence[int]) -> bytes: ...

class ResampledCurves(metaclass=_Pybind11Type):
    """Precision-recall curves, which src/resampled_curves.hpp describes."""

    def __init__(self, frames: int) -> None: ...
    def add(self, scores: Any, frames: Any, is_true: Any) -> None:
        """Add a curve, from arrays of float64, uint32 and bool with the highest score first."""
    def areas(self, weights: Any) -> bytes:
        """Take int32 as samples × frames, and return float64 as samples × curves."""

class OverlapTable(metaclass=_Pybind11Type):
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __init__(self, packed: Buffer) -> None: ...
    def rows(self) -> list[tuple[int, int, int, int]]: ...
    def pack(self) -> bytes: ...
    def __eq__(self, other: object, /) -> bool: ...

def overlap(
    gt: LabelMap, pred: LabelMap | None = None, instances: LabelMap | None = None
) -> OverlapTable: ...
def mask_overlap(truth: LabelMap, mask: LabelMap) -> OverlapTable:
    """Like `overlap`, but without the pixels where a mask that has no palette is zero."""

def overlap_arrays(
    gt: Any, pred: Any, instances: Any, float_format: int, threads: int
) -> OverlapTable: ...
def upsampled_runs(
    planes: Any, float_format: int, width: int, height: int, align_corners: bool, threads: int
) -> LabelMap: ...
def sum_pairs(tables: Iterable[OverlapTable]) -> list[tuple[int, int, int]]: ...
def sum_values(tables: Iterable[OverlapTable], column: int) -> dict[int, int]: ...
def tally_groups(
    tables: Iterable[OverlapTable],
    group_of_label: Sequence[int],
    is_evaluated: Sequence[int],
    average_sizes: Sequence[float],
    start: Sequence[Sequence[float]],
    by_frame: bool,
    drops_predicted_void: bool = False,
) -> bytes: ...
def relabel(
    tables: Iterable[OverlapTable],
    gt: Mapping[int, int],
    pred: Mapping[int, int],
    instance: Mapping[int, int],
) -> list[OverlapTable]: ...
def backend() -> str: ...
def backends() -> list[str]: ...
def select_backend(name: str) -> None: ...
