"""Boxes in space and in the image.

Products of matrices are `@` on stacks of the reference's shapes, because BLAS rounds otherwise than
written-out sums do. The last bit decides between detections of one shape, such as a box and its
twin that faces the other way.
"""

from itertools import combinations, product

import numpy as np

from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.tasks.box3d.boxes import Cameras

LAST_PIXEL = np.array([2047.0, 1023.0])
"""The benchmark's, whatever size the files state."""

_NEAR_PLANE = 0.01
_BOXES_AT_ONCE = 2048
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_EDGES = np.array([(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1])

# The 4×4 matrices that multiply a quaternion by another from the left, and from the right.
_PARTS = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_LEFT_SIGNS = np.array([[1.0, -1, -1, -1], [1, 1, -1, 1], [1, 1, 1, -1], [1, -1, 1, 1]])
_RIGHT_SIGNS = np.array([[1.0, -1, -1, -1], [1, 1, 1, -1], [1, -1, 1, 1], [1, 1, -1, 1]])


def _transposed(matrices: Floats) -> Floats:
    return matrices.transpose(0, 2, 1)


def _unit(quaternions: Floats) -> Floats:
    squares = (quaternions[:, None, :] @ quaternions[:, :, None])[:, 0]
    return np.where(abs(1 - squares) < 1e-14, quaternions, quaternions / np.sqrt(squares))


def angles(quaternions: Floats) -> Floats:
    """Rows of yaw, pitch and roll, with the reference's unusual signs."""
    w, x, y, z = _unit(quaternions).T
    yaw = np.arctan2(2 * (w * z - x * y), 1 - 2 * (y * y + z * z))
    pitch = np.arcsin(np.clip(2 * (w * y + x * z), -1, 1))
    roll = np.arctan2(2 * (w * x - y * z), 1 - 2 * (x * x + y * y))
    return np.stack([yaw, pitch, roll])


def ground_distance(vectors: Floats) -> Floats:
    distances: Floats = np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)
    return distances


def _corners_in_camera(center: Floats, size: Floats, rotation: Floats, pose: Floats) -> Floats:
    """By box, axis (right, down, ahead) and corner."""
    parts = _unit(rotation).take(_PARTS, axis=1)
    turn = ((parts * _LEFT_SIGNS) @ _transposed(parts * _RIGHT_SIGNS))[:, 1:, 1:]
    in_vehicle = np.ones((len(center), 4, 8))
    in_vehicle[:, :3] = turn @ _transposed(size[:, None, :] * _CORNERS) + center[:, :, None]
    to_camera = pose[:, [1, 2, 0]] * np.array([[-1.0], [-1], [1]])
    in_camera: Floats = np.ascontiguousarray(to_camera) @ in_vehicle
    return in_camera


def _cut_at_near_plane(corners: Floats) -> Floats:
    """Points with the outline of the part ahead, for boxes that reach behind the camera."""
    first, second = corners[:, :, _EDGES[:, 0]], corners[:, :, _EDGES[:, 1]]
    is_first_ahead = first[:, 2:] > _NEAR_PLANE
    is_cut = is_first_ahead != (second[:, 2:] > _NEAR_PLANE)
    behind = np.where(is_first_ahead, second, first)
    along = behind - np.where(is_first_ahead, first, second)
    cuts = behind + (_NEAR_PLANE - behind[:, 2:]) / np.where(is_cut, along[:, 2:], 1) * along
    is_kept = np.concatenate([corners[:, 2:] > _NEAR_PLANE, is_cut], axis=2)
    # The other points are replaced by a copy of a corner that is ahead.
    farthest = np.take_along_axis(corners, corners[:, 2:].argmax(axis=2, keepdims=True), axis=2)
    return np.ascontiguousarray(np.where(is_kept, np.concatenate([corners, cuts], 2), farthest))


def _bounds(points: Floats, lenses: Floats) -> Floats:
    # Points first: NumPy is slow to reduce along a short last axis.
    projected = np.ascontiguousarray((lenses @ points).transpose(2, 1, 0))
    pixels = projected[:, :2] / projected[:, 2:]
    low, high = (np.clip(each.T, 0, LAST_PIXEL) for each in (pixels.min(0), pixels.max(0)))
    return np.concatenate([low, high - low], axis=1)


def project(
    center: Floats, size: Floats, rotation: Floats, frame: Ints, cameras: Cameras
) -> Floats:
    """Each box's bounds in the image as x, y, width, height; zeros if it is all behind."""
    lenses = np.zeros((len(cameras.fx), 3, 3))
    lenses[:, [0, 1, 0, 1], [0, 1, 2, 2]] = np.stack(cameras[:4], axis=1)
    lenses[:, 2, 2] = 1
    bounds = np.zeros((len(center), 4))
    for start in range(0, len(center), _BOXES_AT_ONCE):
        some = slice(start, start + _BOXES_AT_ONCE)
        frames = frame[some]
        pose = cameras.from_vehicle[frames]
        corners = _corners_in_camera(center[some], size[some], rotation[some], pose)
        ahead = np.count_nonzero(corners[:, 2] > _NEAR_PLANE, axis=1)
        is_whole, is_cut = ahead == 8, (ahead > 0) & (ahead < 8)
        bounds[some][is_whole] = _bounds(corners[is_whole], lenses[frames[is_whole]])
        bounds[some][is_cut] = _bounds(_cut_at_near_plane(corners[is_cut]), lenses[frames[is_cut]])
    return bounds


def sides(boxes: Floats) -> Floats:
    """From x, y, width, height for each box to rows of left, top, right and bottom."""
    x, y, width, height = boxes.T
    return np.stack([x, y, x + width, y + height])


# Both ends of an extent count, and no denominator is zero: the reference's +1 and +1e-10.


def _area(box: Floats) -> Floats:
    areas: Floats = (box[2] - box[0] + 1) * (box[3] - box[1] + 1)
    return areas


def _shared_area(one: Floats, other: Floats) -> Floats:
    extents = np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]) + 1, 0)
    areas: Floats = extents[0] * extents[1]
    return areas


def iou(one: Floats, other: Floats) -> Floats:
    """Of boxes given as `sides`."""
    shared = _shared_area(one, other)
    return shared / (_area(one) + _area(other) - shared + 1e-10)


def covered_share(region: Floats, box: Floats) -> Floats:
    return _shared_area(region, box) / (_area(box) + 1e-10)
