"""The semantic boundary measures, written out pixel by pixel with SciPy.

The images hold train ids. Each function returns the two terms of one class's score in one frame.
"""

import numpy as np
from scipy import ndimage

VOID = 255


def band(mask, distance, closed):
    inner = ndimage.minimum_filter(mask, 2 * distance + 1, mode="constant", cval=not closed)
    return mask & ~inner


def zone(mask, distance):
    return band(mask, distance, closed=False) | band(~mask, distance, closed=False)


def boundary_iou(gt, pred, train_id, distance):
    true = band(gt == train_id, distance, closed=True)
    predicted = band((pred == train_id) & (gt != VOID), distance, closed=True)
    return (true & predicted).sum(), (true | predicted).sum()


def open_boundary_iou(gt, pred, train_id, distance):
    true = band(gt == train_id, distance, closed=False)
    predicted = band(pred == train_id, distance, closed=False) & (gt != VOID)
    return (true & predicted).sum(), (true | predicted).sum()


def trimap_iou(gt, pred, train_id, distance):
    true, predicted = gt == train_id, pred == train_id
    counted = zone(true, distance) & (gt != VOID)
    return (true & predicted & counted).sum(), ((true | predicted) & counted).sum()


def errors_near_boundary(gt, pred, train_id):
    errors = ((gt == train_id) != (pred == train_id)) & (gt != VOID)
    return (errors & zone(gt == train_id, 3)).sum(), errors.sum()


def contour(mask):
    padded = np.pad(mask, ((0, 1), (0, 1)), mode="edge")
    return (mask != padded[:-1, 1:]) | (mask != padded[1:, :-1]) | (mask != padded[1:, 1:])


def boundary_f_present(gt, pred, train_id, radius):
    true, predicted = contour(gt == train_id), contour((pred == train_id) & (gt != VOID))
    if not (true.any() and predicted.any()):
        return 0, int(true.any() or predicted.any())
    recall = (ndimage.distance_transform_edt(~predicted)[true] <= radius).mean()
    precision = (ndimage.distance_transform_edt(~true)[predicted] <= radius).mean()
    return 2 * precision * recall / (precision + recall) if recall else 0, 1


def boundary_f(gt, pred, train_id, radius):
    score, is_present = boundary_f_present(gt, pred, train_id, radius)
    return score if is_present else 1, 1
