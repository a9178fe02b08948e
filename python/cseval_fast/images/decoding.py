"""The bytes of a file to runs."""

import deflate

from cseval_fast._core import Png, decode_common_png, renumbered
from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.base.memory import keep_freed_buffers
from cseval_fast.images.image import COLORS, COPY_AGAIN, NUMBERS, PALETTE, PNG_FORMS, Image
from cseval_fast.images.overlaps import value_counts

_RGBA = 6
_DEPTH_AND_TYPE = slice(24, 26)  # These bytes of a PNG file.


def read_image(file: File) -> Image:
    """Decode any supported form, judged by content and not by name. Raises InputError."""
    return decode_image(file.read(), file.path)


def read_ids(file: File) -> Image:
    """As `read_image`, for an image whose exact values matter."""
    image = read_image(file)
    if image.bits < 8:
        message = f"is {image.bits}-bit grey, whose values readers scale in different ways"
        raise refusal(file.path, f"{message}; save the ids as an 8-bit PNG file")
    return image


def read_instance_image(file: File) -> Image:
    image = read_image(file)
    if image.form != NUMBERS or image.bits < 16:
        message = "is not 16-bit grey, so it cannot hold instance ids such as 26001"
        raise refusal(file.path, f"{message}; use the dataset's own file")
    return image


def decode_image(data: bytes, path: str) -> Image:
    keep_freed_buffers()
    try:
        if data.startswith(b"\x89PNG"):
            return _decode_png(data)
        if not data:
            raise ValueError("is empty; write it again")
        from cseval_fast.images.rare_forms import decode_other

        return decode_other(data)
    except ValueError as error:
        raise refusal(path, str(error)) from None


def _decode_png(data: bytes) -> Image:
    try:
        if decoded := decode_common_png(data, deflate.crc32, deflate.deflate_decompress):
            runs, color_type, bits, transparency = decoded
            form = PNG_FORMS[color_type]
            bits = 8 if form == PALETTE else bits  # indices are never scaled
            return Image(runs, form, bits, color_type == _RGBA, transparency)
        # A rare form, or a damaged file. Pillow overlooks some damage, so look for it first.
        png = Png(data, deflate.crc32)
        if png.animated:
            raise ValueError("is an animation; save one image to a file")
        if len(deflate.zlib_decompress(png.stream, png.scanline_bytes)) != png.scanline_bytes:
            raise ValueError(f"is cut short: it has too few rows; {COPY_AGAIN}")
    except deflate.DeflateError:
        message = "is damaged: its image data or their checksum are wrong"
        raise ValueError(f"{message}; {COPY_AGAIN}") from None
    from cseval_fast.images.rare_forms import decode_with_pillow

    return decode_with_pillow(data, png.bit_depth)._replace(transparency=png.transparency)


def read_first_channel(file: File) -> Image:
    """As `read_ids`, but of a colour image only the red channel is taken, as SYNTHIA needs."""
    data = file.read()
    if data.startswith(b"\x89PNG") and data[_DEPTH_AND_TYPE] == bytes([16, 2]):
        from cseval_fast.images.rare_forms import decode_deep_red

        try:
            png = Png(data, deflate.crc32)
            deflate.zlib_decompress(png.stream, png.scanline_bytes)  # Pillow overlooks some damage.
            return decode_deep_red(data, png.stream)
        except (ValueError, deflate.DeflateError):
            pass  # The general reader has the words for whatever is wrong.
    image = decode_image(data, file.path)
    if image.form != COLORS:
        return image
    red = {raw: raw & 255 for raw in value_counts(image.runs, file.path)}
    return Image(renumbered(image.runs, red), NUMBERS)
