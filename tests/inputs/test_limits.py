"""Outsized input is refused before memory is spent on it."""

import io
import os
import struct
import sys
import zipfile
import zlib

import numpy as np
import pytest

from cseval_fast.base.archives import MAX_LISTING_BYTES
from cseval_fast.base.files import MAX_FILE_BYTES
from support import png
from support.command import cseval_process, resource_limit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a working RLIMIT_AS")

MEGABYTE = 1 << 20


def refusal_under_a_cap(*arguments, megabytes=60):
    """The cap is on top of what the bare interpreter takes, which depends on its build."""
    in_use = "int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()"
    caps = [
        resource_limit("RLIMIT_AS", f"{in_use} + {megabytes * MEGABYTE}"),
        resource_limit("RLIMIT_CPU", 60),
    ]
    status, out, err = cseval_process(
        "pixel",
        *arguments,
        "--threads=1",
        prelude="\n".join(caps),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert (status, out) == (1, "")
    # When a bytearray cannot be allocated, CPython may first print a SystemError of its own.
    message = err.removeprefix("SystemError: deallocated bytearray object has exported buffers\n")
    assert message.startswith("cseval: ") and "Traceback" not in err
    return err


def zeros_png(width, height, scanline_bytes):
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    parts = [compressor.compress(bytes(MEGABYTE)) for _ in range(scanline_bytes // MEGABYTE)]
    parts += [compressor.compress(bytes(scanline_bytes % MEGABYTE)), compressor.flush()]
    return png.join_chunks([png.header(width, height), (b"IDAT", b"".join(parts)), (b"IEND", b"")])


@pytest.mark.parametrize(
    ("width", "height", "scanline_bytes", "cause"),
    [
        (100_000, 100_000, 100, "limit"),
        (1 << 30, 1, 100, "limit"),
        (8192, 8192, 100, "is cut short"),
        (128, 64, 130 * MEGABYTE, "is damaged"),
        (8192, 8192, 8193 * 8192, "out of memory"),
    ],
)
def test_png_files(dataset, width, height, scanline_bytes, cause):
    dataset.pred_paths[0].write_bytes(zeros_png(width, height, scanline_bytes))
    assert cause in refusal_under_a_cap(dataset.root, dataset.pred)


def bmp_header(side):
    return struct.pack("<2sI4xIIiiHH24x", b"BM", 54, 54, 40, side, side, 1, 24)


def npy_header(side):
    file = io.BytesIO()
    fields = {"descr": "|u1", "fortran_order": False, "shape": (side, side)}
    np.lib.format.write_array_header_1_0(file, fields)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [(bmp_header(9000), "limit"), (bmp_header(99_000), "limit"), (npy_header(99_000), "damaged")],
    ids=["BMP", "vast BMP", "npy"],
)
def test_other_formats(dataset, data, cause):
    dataset.pred_paths[0].write_bytes(data)
    assert cause in refusal_under_a_cap(dataset.root, dataset.pred, megabytes=500)


def test_a_vast_file(dataset):
    os.truncate(dataset.pred_paths[0], MAX_FILE_BYTES + 1)
    assert "past the limit" in refusal_under_a_cap(dataset.root, dataset.pred)


@pytest.mark.parametrize("name", ["labels.json", "labels.csv"])
def test_a_vast_label_table(dataset, tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(200 * MEGABYTE)
    assert "past the limit" in refusal_under_a_cap(
        dataset.root, dataset.pred, "--labels", file.name
    )


@pytest.mark.parametrize(
    ("stated_size", "cause"), [(MAX_FILE_BYTES + 1, "past the limit"), (1000, "is damaged")]
)
def test_an_archive_member_that_unpacks_to_too_much(dataset, tmp_path, stated_size, cause):
    path = tmp_path / "results.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(dataset.pred_paths[0].name, "w") as member:
            for _ in range(130):
                member.write(bytes(MEGABYTE))
        archive.infolist()[0].file_size = stated_size
    assert cause in refusal_under_a_cap(dataset.root, path, "--subset")


def test_an_archive_with_a_vast_listing(dataset, tmp_path):
    size = 3 * MAX_LISTING_BYTES
    with (tmp_path / "results.zip").open("wb") as file:
        file.seek(size)
        file.write(struct.pack("<4s4xHHIIH", b"PK\5\6", 1, 1, size, 0, 0))
    assert "listing is past the limit" in refusal_under_a_cap(dataset.root, file.name)
