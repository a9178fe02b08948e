"""Turns the raw values of a set's overlap tables into label ids, on the whole set's evidence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cseval_fast._core import NO_COLOR, OverlapTable, sum_values
from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.images.image import COLORS, NUMBERS, PALETTE, Image
from cseval_fast.images.overlaps import GT, relabel_column
from cseval_fast.labels.colors import Codes, unwrap
from cseval_fast.labels.schemes import SCHEME_NAMES, Schemes
from cseval_fast.labels.table import unpack_color

_MAX_COLORS = 5000


class CountedImage(NamedTuple):
    """One image, and a table that has its values in some column."""

    frame: str | None
    path: str
    form: str
    table: OverlapTable


class ImageSet(NamedTuple):
    """What is known of a set of images before their values are seen."""

    column: int
    schemes: Schemes
    option: str
    """The option that settles the scheme, for messages."""
    asked: str | None = None
    assumed: str | None = None
    """The scheme to take where the evidence is not decisive, in place of refusing."""
    has_truth: bool = False
    """Whether the tables hold true label ids in their first column."""


class Interpretation(NamedTuple):
    tables: list[OverlapTable]
    scheme: str
    """"label", "train" or "color"; two joined by "+" where files of different forms differ."""
    label_ids: dict[str, dict[int, int]]
    """By form and raw value."""


def interpret(
    samples: Sequence[CountedImage], side: ImageSet, problems: Problems
) -> Interpretation | None:
    """Relabel the samples' tables, or add to `problems` why that cannot be done."""
    by_form: dict[str, list[CountedImage]] = {}
    for sample in samples:
        by_form.setdefault(sample.form, []).append(sample)
    raws = {form: _pixels(group, side.column) for form, group in by_form.items()}
    codes = {form: unwrap(form, raws[form], side.schemes, side.asked) for form in by_form}

    for hint in dict.fromkeys(each.hint for each in codes.values() if each.scheme is None):
        unnamed = [form for form, each in codes.items() if not each.scheme and each.hint == hint]
        pixels: Counter[int] = Counter()
        for form in unnamed:
            pixels += _by_code(raws[form], codes[form])
        with_ids = [sample for sample in samples if sample.form in unnamed]
        hinted = side._replace(assumed=hint or side.assumed)
        scheme = side.asked or _decide(with_ids, pixels, codes, hinted, problems)
        if scheme is None:
            return None
        codes |= {form: codes[form]._replace(scheme=scheme) for form in unnamed}

    label_ids = {}
    known = len(problems)
    for form, (by_raw, form_scheme, _) in codes.items():
        # Plain numbers are never colours, whatever was asked.
        is_possible = form != NUMBERS or form_scheme != "color"
        ids = side.schemes.of(str(form_scheme)) if is_possible else {}
        label_ids[form] = {raw: ids[code] for raw, code in by_raw.items() if code in ids}
        if len(label_ids[form]) < len(by_raw):
            problems.extend(_outsiders(by_form[form], codes[form], label_ids[form], side))
    if len(problems) > known:
        return None
    tables = {
        form: iter(relabel_column([sample.table for sample in group], side.column, label_ids[form]))
        for form, group in by_form.items()
    }
    scheme = "+".join(sorted({str(form_codes.scheme) for form_codes in codes.values()}))
    return Interpretation([next(tables[sample.form]) for sample in samples], scheme, label_ids)


def refuse_photograph(
    image: Image, table: OverlapTable, column: int, path: str, whose: str = "has"
) -> None:
    """Frame by frame, and not with the set's other values: their tables would fill memory."""
    if image.form == COLORS and len(sum_values([table], column)) > _MAX_COLORS:
        message = f"{whose} over {_MAX_COLORS:,} colours, like a photograph or an overlay"
        raise refusal(path, f"{message}; pass the label images")


def _pixels(samples: Iterable[CountedImage], column: int) -> dict[int, int]:
    return sum_values([sample.table for sample in samples], column)


def _by_code(pixels: dict[int, int], codes: Codes) -> Counter[int]:
    counts: Counter[int] = Counter()
    for raw, count in pixels.items():
        counts[codes.by_raw[raw]] += count
    return counts


def _decide(
    samples: list[CountedImage],
    pixels: Counter[int],
    codes: dict[str, Codes],
    side: ImageSet,
    problems: Problems,
) -> str | None:
    schemes = side.schemes
    if not schemes.differ:
        return side.assumed or "label"

    def look_like_train_ids(
        some: list[CountedImage], their_pixels: Counter[int], usual: set[int] | None = None
    ) -> bool:
        if schemes.proves_train_ids.intersection(their_pixels):
            return schemes.proves_label_ids.isdisjoint(their_pixels)
        truth = _pixels(some, GT) if side.has_truth else None
        return schemes.looks_like_train_ids(their_pixels, truth, usual)

    ask = f'say which with `{side.option}="label"` or `{side.option}="train"`'
    if schemes.proves_label_ids.isdisjoint(pixels):
        if look_like_train_ids(samples, pixels):
            return "train"
        if not side.assumed:
            others = " and the other files hold" if samples[1:] else " holds"
            values = listing(sorted(pixels), 20)
            message = f"{others} only {values}, which could be label ids or train ids; {ask}"
            problems.append(Problem(None, samples[0].path + message))
        return side.assumed
    if schemes.suspects_in(pixels) < 2 and schemes.proves_train_ids.isdisjoint(pixels):
        return "label"

    each = [_by_code(_pixels([one], side.column), codes[one.form]) for one in samples]
    witness, proof = next(
        (sample, max(found))
        for sample, counts in zip(samples, each, strict=True)
        if (found := schemes.proves_label_ids.intersection(counts))
    )
    usual = {
        v for counts in each if not schemes.proves_label_ids.isdisjoint(counts) for v in counts
    }
    known = len(problems)
    for sample, counts in zip(samples, each, strict=True):
        if look_like_train_ids([sample], counts, usual):
            message = f"looks like train ids, but {witness.path} holds {proof}, which is none"
            remedy = f"save all files in one scheme, or {ask}"
            problems.append(Problem(sample.path, f"{message}; {remedy}", sample.frame))
    return "label" if len(problems) == known else None


def _outsiders(
    samples: list[CountedImage], codes: Codes, accepted: dict[int, int], side: ImageSet
) -> Iterable[Problem]:
    for sample in samples:
        raws = _pixels([sample], side.column).keys() - accepted.keys()
        values = sorted({codes.by_raw[raw] for raw in raws})
        if not values:
            continue
        if codes.scheme == "color" and sample.form != NUMBERS:
            message = _unknown_colors(values, sample.form, side)
        else:
            name = SCHEME_NAMES[str(codes.scheme)]
            remedy = f"map them to {name}, or check `{side.option}=` and `labels=`"
            if 0 in values and codes.scheme == "label" and 0 in side.schemes.train:
                remedy = f'if they count the classes from 0, pass `{side.option}="train"`'
            message = f"holds values that are not {name}: {listing(values)}; {remedy}"
        yield Problem(sample.path, message, sample.frame)


def _unknown_colors(colors: list[int], form: str, side: ImageSet) -> str:
    names = listing("none" if color == NO_COLOR else unpack_color(color) for color in colors)
    swapped = {color >> 16 | color & 0xFF00 | (color & 255) << 16 for color in colors}
    if swapped <= side.schemes.label_colors:
        remedy = "red and blue are swapped, as OpenCV saves RGB arrays; save ids instead"
    elif form == PALETTE:
        remedy = f"save ids, or if its indices are the ids, say which kind with `{side.option}=`"
    else:
        remedy = "save ids, or colours without blending or smoothing"
    return f"has colours that belong to no label: {names}; {remedy}"
