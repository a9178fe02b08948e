"""The raw values of a set of label images, as ids or as colours.

The values stay in the overlap tables, so settling their meaning touches a few hundred rows of each
frame, and no pixel.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from cseval_fast._core import NO_COLOR, OverlapTable, sum_pairs, sum_values
from cseval_fast.base.errors import Problem, listing, refusal
from cseval_fast.base.findings import DEVIATION, Finding, Findings
from cseval_fast.base.terminal import plural
from cseval_fast.images.image import COLORS
from cseval_fast.images.overlaps import GT, relabel_column
from cseval_fast.labels.colors import Colors, color_text, with_red_and_blue_swapped
from cseval_fast.labels.evident import ValueReader, mixed_frame_message
from cseval_fast.labels.numberings import Numbering
from cseval_fast.tasks.pixel.options import PixelOptions

_MAX_COLORS = 5000


def refuse_photograph(
    form: str, table: OverlapTable, column: int, path: str, whose: str = "has"
) -> None:
    """This is done frame by frame, because the tables of many photographs would fill memory."""
    if form == COLORS and len(sum_values([table], column)) > _MAX_COLORS:
        message = f"{whose} over {_MAX_COLORS:,} colours, like a photograph or an overlay"
        raise refusal(path, f"{message}; pass the label images")


class CountedImage:
    """One image, and a table that has its values in some column."""

    __slots__ = ("form", "frame", "path", "table")

    def __init__(self, frame: str | None, path: str, form: str, table: OverlapTable) -> None:
        self.frame, self.path, self.form, self.table = frame, path, form, table


class ImageGroup:
    """Those images of a set that share a numbering: all that hold colours, or all that hold ids.

    Attributes:
        pairs: the true label id, this column's id or colour, and the pixels that have both. For
            the truth's own column the first is 0.
        amounts: the pixels of each id or colour.
    """

    def __init__(self, column: int, are_colors: bool, hint: str | None) -> None:
        self.column, self.are_colors, self.hint = column, are_colors, hint
        self.images: list[CountedImage] = []
        self.codes: dict[str, dict[int, int]] = {}
        self.pairs: list[tuple[int, int, int]] = []
        self.amounts: dict[int, int] = {}

    def amounts_in(self, image: CountedImage) -> Counter[int]:
        amounts: Counter[int] = Counter()
        for raw, pixels in sum_values([image.table], self.column).items():
            amounts[self.codes[image.form][raw]] += pixels
        return amounts

    def outsiders(self, numbering: Numbering, advice: Callable[[], str]) -> list[Problem]:
        """A problem for each image with values that `numbering` does not have."""
        is_possible = self.are_colors or numbering.name != "color"
        known = numbering.label_ids.keys() if is_possible else set[int]()
        if self.amounts.keys() <= known:
            return []
        remedy, problems = advice(), []
        for image in self.images:
            if values := sorted(self.amounts_in(image).keys() - known):
                found = f"holds values that are not {numbering.title}: {listing(values)}"
                if self.are_colors:
                    found = (
                        f"has colours that belong to no label: {listing(map(color_text, values))}"
                    )
                problems.append(Problem(image.path, f"{found}; {remedy}", image.frame))
        return problems

    def mixed_frames(self, reader: ValueReader, argument: str) -> list[Problem]:
        """For a group that is read as label ids: a problem for each frame that looks otherwise."""
        if not reader.may_be_mixed(self.amounts):
            return []
        problems = []
        amounts = list(map(self.amounts_in, self.images))
        for place, rival in reader.odd_frames(amounts).items():
            image = self.images[place]
            # A frame whose truth has only low label ids is rightly predicted with only those.
            truth = sum_values([image.table], GT).keys()
            if self.column == GT or not truth <= reader.train.label_ids.keys():
                other = self.images[reader.first_in_label_ids(amounts)].path
                message = mixed_frame_message(rival, argument, other)
                problems.append(Problem(image.path, message, image.frame))
        return problems

    def label_ids(self, numbering: Numbering) -> dict[str, dict[int, int]]:
        """By the images' form and raw value."""
        return {
            form: {raw: numbering.label_ids[code] for raw, code in codes.items()}
            for form, codes in self.codes.items()
        }


def group_images(
    images: Sequence[CountedImage], column: int, colors: Colors, stated: str | None
) -> list[ImageGroup]:
    by_form: dict[str, list[CountedImage]] = {}
    for image in images:
        by_form.setdefault(image.form, []).append(image)
    groups: dict[tuple[bool, str | None], ImageGroup] = {}
    for form, members in by_form.items():
        tables = [image.table for image in members]
        if column == GT:
            pairs = [(0, raw, pixels) for raw, pixels in sum_values(tables, GT).items()]
        else:
            pairs = sum_pairs(tables)
        by_raw, are_colors, hint = colors.unwrap(form, {raw for _, raw, _ in pairs}, stated)
        group = groups.setdefault((are_colors, hint), ImageGroup(column, are_colors, hint))
        group.images += members
        group.codes[form] = by_raw
        pairs = [(true, by_raw[raw], pixels) for true, raw, pixels in pairs]
        group.pairs += pairs
        for _, code, pixels in pairs:
            group.amounts[code] = group.amounts.get(code, 0) + pixels
    return list(groups.values())


def relabelled(
    tables: list[OverlapTable],
    forms: Sequence[str],
    column: int,
    numberings: Mapping[ImageGroup, Numbering],
) -> list[OverlapTable]:
    """Return the tables with label ids in `column`. `forms` has the form of each one's image."""
    by_form = {}
    for form, label_ids in label_ids_by_form(numberings).items():
        members = [table for table, own in zip(tables, forms, strict=True) if own == form]
        by_form[form] = iter(relabel_column(members, column, label_ids))
    return [next(by_form[form]) for form in forms]


def label_ids_by_form(numberings: Mapping[ImageGroup, Numbering]) -> dict[str, dict[int, int]]:
    """The label id of each raw value that the groups hold, by the form of their images."""
    return {
        form: label_ids
        for group, numbering in numberings.items()
        for form, label_ids in group.label_ids(numbering).items()
    }


def joined_names(numberings: Iterable[Numbering]) -> str:
    return "+".join(sorted({each.name for each in numberings}))


def color_numbering(
    group: ImageGroup, colors: Colors, options: PixelOptions, findings: Findings, whose: str
) -> Numbering:
    exact = colors.numbering
    if not (options.nearest_color and group.are_colors):
        return exact
    if pixels := sum(n for color, n in group.amounts.items() if color not in exact.label_ids):
        text = f"{plural(pixels, 'pixel')} of the {whose} read as the nearest label's colour"
        findings.add(Finding(DEVIATION, text, f"nearestColorPixelsIn{whose.title()}", pixels))
    return colors.nearest(group.amounts)


def color_advice(group: ImageGroup, colors: Colors, fits: Callable[[Numbering], bool]) -> str:
    """`fits` tells whether a reading passes the check."""
    unknown = group.amounts.keys() - colors.numbering.label_ids.keys()
    if set(map(with_red_and_blue_swapped, unknown)) <= colors.of_labels:
        return "red and blue are swapped, as OpenCV saves RGB arrays; save ids instead"
    remedy = "save ids, or colours without blending or smoothing"
    if colors.of_labels and NO_COLOR not in unknown and fits(colors.nearest(unknown)):
        return f"{remedy}, or pass `nearest_color=True`"
    return remedy
