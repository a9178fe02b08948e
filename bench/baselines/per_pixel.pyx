# cython: language_level=3, boundscheck=False, wraparound=False
"""The classic way to speed this job up: rebuild every pixel, then count in a compiled loop."""

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport abs


cdef inline int paeth(int left, int up, int corner) noexcept nogil:
    cdef int to_left = abs(up - corner), to_up = abs(left - corner)
    cdef int to_corner = abs(left + up - 2 * corner)
    if to_left <= to_up and to_left <= to_corner:
        return left
    return up if to_up <= to_corner else corner


cdef inline void unfilter_row(
    int kind, uint8_t *row, const uint8_t *above, Py_ssize_t size, Py_ssize_t step
) noexcept nogil:
    cdef Py_ssize_t i
    if kind == 1:
        for i in range(step, size):
            row[i] += row[i - step]
    elif kind == 2:
        for i in range(size):
            row[i] += above[i]
    elif kind == 3:
        for i in range(size):
            row[i] += ((row[i - step] if i >= step else 0) + above[i]) >> 1
    elif kind == 4:
        for i in range(step):
            row[i] += above[i]
        for i in range(step, size):
            row[i] += paeth(row[i - step], above[i], above[i - step])


def unfilter(uint8_t[::1] lines, Py_ssize_t width, Py_ssize_t height):
    """In place, for 8- and 16-bit grey."""
    cdef Py_ssize_t stride = lines.shape[0] // height, y
    cdef uint8_t[::1] zeros = bytearray(stride)
    cdef const uint8_t *above = &zeros[0]
    cdef uint8_t *row
    with nogil:
        for y in range(height):
            row = &lines[y * stride + 1]
            if stride - 1 == width:
                unfilter_row(row[-1], row, above, width, 1)
            else:
                unfilter_row(row[-1], row, above, 2 * width, 2)
            above = row


def count(
    uint8_t[::1] gt, uint8_t[::1] pred, uint8_t[::1] instances, Py_ssize_t width,
    int64_t[:, ::1] matrix, int64_t[:, ::1] by_instance,
):
    """Adds to the confusion matrix, and to each instance's misses and hits unless there is none."""
    cdef Py_ssize_t x, y
    cdef int instance
    cdef const uint8_t *gt_row
    cdef const uint8_t *pred_row
    cdef const uint8_t *instance_row
    cdef bint has_instances = instances is not None
    with nogil:
        for y in range(gt.shape[0] // (width + 1)):
            gt_row = &gt[y * (width + 1) + 1]
            pred_row = &pred[y * (width + 1) + 1]
            for x in range(width):
                matrix[gt_row[x], pred_row[x]] += 1
            if has_instances:
                instance_row = &instances[y * (2 * width + 1) + 1]
                for x in range(width):
                    instance = instance_row[2 * x] << 8 | instance_row[2 * x + 1]
                    if instance > 1000:
                        by_instance[instance, <int>(pred_row[x] == gt_row[x])] += 1
