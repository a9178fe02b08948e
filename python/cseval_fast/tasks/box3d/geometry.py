"""Projects 3D boxes into the image, and measures how 2D boxes overlap.

Matrices are multiplied with `@`, in the same shapes as in the reference, because BLAS rounds
differently from sums that are written out. The last bit matters: it decides which of two detections
with the same outline is matched, such as a box and its copy that faces the other way.
"""

from itertools import combinations, product

import numpy as np

from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.tasks.box3d.boxes import Cameras

LAST_PIXEL = np.array([2047.0, 1023.0])
"""The largest x and y. The benchmark clamps to these, whatever image size the files state."""

# Boxes are cut this many metres ahead of the camera.
_NEAR_PLANE = 0.01
_BOXES_AT_ONCE = 2048
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
# An edge joins two corners that differ along one axis, so their indices differ in one bit.
_EDGES = np.array([(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1])

# A product with a quaternion q can be written as a 4×4 matrix, whose cells are components of q.
# These tables give each cell's component, and its sign with q on the left or on the right.
_COMPONENTS = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_LEFT_SIGNS = np.array([[1.0, -1, -1, -1], [1, 1, -1, 1], [1, 1, 1, -1], [1, -1, 1, 1]])
_RIGHT_SIGNS = np.array([[1.0, -1, -1, -1], [1, 1, 1, -1], [1, -1, 1, 1], [1, 1, -1, 1]])


def _transposed(matrices: Floats) -> Floats:
    return matrices.transpose(0, 2, 1)


def _normalized(quaternions: Floats) -> Floats:
    """Scale to length 1. Like the reference, leave those alone that are within rounding of it."""
    squares = (quaternions[:, None, :] @ quaternions[:, :, None])[:, 0]
    return np.where(abs(1 - squares) < 1e-14, quaternions, quaternions / np.sqrt(squares))


def angles(quaternions: Floats) -> Floats:
    """Return three rows: yaw, pitch and roll. The reference's unusual signs are kept."""
    w, x, y, z = _normalized(quaternions).T
    yaw = np.arctan2(2 * (w * z - x * y), 1 - 2 * (y * y + z * z))
    pitch = np.arcsin(np.clip(2 * (w * y + x * z), -1, 1))
    roll = np.arctan2(2 * (w * x - y * z), 1 - 2 * (x * x + y * y))
    return np.stack([yaw, pitch, roll])


def ground_distance(vectors: Floats) -> Floats:
    """Return the length of each vector without its height."""
    distances: Floats = np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)
    return distances


def _corners_in_camera(center: Floats, size: Floats, rotation: Floats, pose: Floats) -> Floats:
    """Return the corners in camera coordinates, as boxes × axes (right, down, ahead) × 8."""
    parts = _normalized(rotation).take(_COMPONENTS, axis=1)
    turn = ((parts * _LEFT_SIGNS) @ _transposed(parts * _RIGHT_SIGNS))[:, 1:, 1:]
    in_vehicle = np.ones((len(center), 4, 8))
    in_vehicle[:, :3] = turn @ _transposed(size[:, None, :] * _CORNERS) + center[:, :, None]
    # The pose gives the axes ahead, left and up. The image needs right, down and ahead.
    to_camera = pose[:, [1, 2, 0]] * np.array([[-1.0], [-1], [1]])
    in_camera: Floats = np.ascontiguousarray(to_camera) @ in_vehicle
    return in_camera


def _cut_at_near_plane(corners: Floats) -> Floats:
    """Cut off the part of each box that lies behind the near plane.

    Returns 20 points for each box: its 8 corners, and the points where its 12 edges cross the
    plane.
    """
    first, second = corners[:, :, _EDGES[:, 0]], corners[:, :, _EDGES[:, 1]]
    is_first_ahead = first[:, 2:] > _NEAR_PLANE
    is_cut = is_first_ahead != (second[:, 2:] > _NEAR_PLANE)
    behind = np.where(is_first_ahead, second, first)
    along = behind - np.where(is_first_ahead, first, second)
    cuts = behind + (_NEAR_PLANE - behind[:, 2:]) / np.where(is_cut, along[:, 2:], 1) * along
    is_kept = np.concatenate([corners[:, 2:] > _NEAR_PLANE, is_cut], axis=2)
    # Every box needs the same number of points. So corners behind the plane and edges that do not
    # cross it are replaced by the farthest corner, which leaves the bounds unchanged.
    farthest = np.take_along_axis(corners, corners[:, 2:].argmax(axis=2, keepdims=True), axis=2)
    return np.ascontiguousarray(np.where(is_kept, np.concatenate([corners, cuts], 2), farthest))


def _bounds(points: Floats, intrinsics: Floats) -> Floats:
    """Project each box's points, and return their bounds as x, y, width, height."""
    # The points become the first axis, because NumPy is slow to reduce along a short last axis.
    projected = np.ascontiguousarray((intrinsics @ points).transpose(2, 1, 0))
    pixels = projected[:, :2] / projected[:, 2:]
    low, high = (np.clip(each.T, 0, LAST_PIXEL) for each in (pixels.min(0), pixels.max(0)))
    return np.concatenate([low, high - low], axis=1)


def project(
    center: Floats, size: Floats, rotation: Floats, frame: Ints, cameras: Cameras
) -> Floats:
    """Return each box's bounds in the image as x, y, width, height.

    A box that lies wholly behind the camera gets zeros.
    """
    intrinsics = np.zeros((len(cameras.fx), 3, 3))
    intrinsics[:, [0, 1, 0, 1], [0, 1, 2, 2]] = np.stack(cameras[:4], axis=1)
    intrinsics[:, 2, 2] = 1
    bounds = np.zeros((len(center), 4))
    for start in range(0, len(center), _BOXES_AT_ONCE):
        batch = slice(start, start + _BOXES_AT_ONCE)
        frames = frame[batch]
        pose = cameras.from_vehicle[frames]
        corners = _corners_in_camera(center[batch], size[batch], rotation[batch], pose)
        ahead = np.count_nonzero(corners[:, 2] > _NEAR_PLANE, axis=1)
        is_whole, is_cut = ahead == 8, (ahead > 0) & (ahead < 8)
        bounds[batch][is_whole] = _bounds(corners[is_whole], intrinsics[frames[is_whole]])
        bounds[batch][is_cut] = _bounds(
            _cut_at_near_plane(corners[is_cut]), intrinsics[frames[is_cut]]
        )
    return bounds


def sides(boxes: Floats) -> Floats:
    """Convert boxes of x, y, width, height to four rows: left, top, right and bottom."""
    x, y, width, height = boxes.T
    return np.stack([x, y, x + width, y + height])


# As in the reference, an extent includes both its end pixels (+ 1), and a tiny term (+ 1e-10) keeps
# denominators from being zero.


def _area(box: Floats) -> Floats:
    areas: Floats = (box[2] - box[0] + 1) * (box[3] - box[1] + 1)
    return areas


def _shared_area(one: Floats, other: Floats) -> Floats:
    extents = np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]) + 1, 0)
    areas: Floats = extents[0] * extents[1]
    return areas


def iou(one: Floats, other: Floats) -> Floats:
    """Return the IoU of each pair of boxes. Both arguments have the form that `sides` returns."""
    shared = _shared_area(one, other)
    return shared / (_area(one) + _area(other) - shared + 1e-10)


def covered_share(region: Floats, box: Floats) -> Floats:
    """Return the share of each box that its region covers. Both have the form of `sides`."""
    return _shared_area(region, box) / (_area(box) + 1e-10)
