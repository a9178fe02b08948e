"""Equal to the reference, to the last bit."""

from math import inf, isnan

import numpy as np
import pytest

from support.equality import assert_same
from support.instances import MaskFrame, MaskSet, strip

CAR = (26000, 0, 200)
HIT = (26, 0, 200, 0.5)
LATER_HIT = (26, 0, 200, 0.1)

# The truth's regions, the masks, and the cars' AP.
CASES = {
    "IoU of exactly 0.5": ([CAR], [(26, 0, 100, 1)], 0),
    "IoU of exactly 0.6": ([CAR], [(26, 0, 120, 1)], 0.2),
    "IoU of exactly 0.75": ([CAR], [(26, 0, 150, 1)], 0.5),
    "IoU of exactly 0.95": ([CAR], [(26, 0, 190, 1)], 0.9),
    "void stays in the union": ([CAR, (0, 200, 400)], [(26, 0, 400, 1)], 0),
    "a mask on void": ([CAR, (4, 500, 600)], [HIT, (26, 500, 600, 1)], 1),
    "a mask exactly half on void": ([CAR, (4, 500, 550)], [HIT, (26, 500, 600, 1)], 0.25),
    "a mask on a group of caravans": ([CAR, (29, 500, 600)], [HIT, (26, 500, 600, 1)], 1),
    "a mask on one caravan": ([CAR, (29000, 500, 600)], [HIT, (26, 500, 600, 1)], 0.25),
    "a mask in its class's group": ([CAR, (26, 500, 900)], [HIT, (26, 500, 600, 1)], 1),
    "a mask in another's group": ([CAR, (24, 500, 900)], [HIT, (26, 500, 600, 1)], 0.25),
    "a small group counts twice": ([CAR, (26, 500, 530)], [HIT, (26, 500, 600, 1)], 0.4),
    "a small instance counts once": ([CAR, (26001, 500, 530)], [HIT, (26, 500, 600, 1)], 0.25),
    "a hit on 99 pixels": ([CAR, (26001, 500, 599)], [HIT, (26, 500, 599, 1)], 1),
    "a miss of 99 pixels": ([CAR, (26001, 500, 599)], [HIT], 1),
    "a miss of 100 pixels": ([CAR, (26001, 500, 600)], [HIT], 0.5),
    "a double": ([CAR], [LATER_HIT, HIT], 1),
    "a double that ties": ([CAR], [HIT, HIT], 0.75),
    "an empty mask": ([CAR], [HIT, (26, 0, 0, 1)], 1),
    "one false pixel, lower": ([CAR], [HIT, (26, 500, 501, -7)], 1),
    "one false pixel, equal": ([CAR], [HIT, (26, 500, 501, 0.5)], 0.75),
    "one false pixel, higher": ([CAR], [HIT, (26, 500, 501, inf)], 0.25),
    "no mask of the class": ([CAR], [(24, 0, 200, 1)], 0),
    "no mask at all": ([CAR], [], 0),
    "masks of other classes": ([CAR], [HIT, (29, 0, 200, 1), (11, 0, 9, 1), (-1, 0, 9, 1)], 1),
}


@pytest.mark.parametrize(("regions", "masks", "ap"), CASES.values(), ids=CASES)
def test_rules(tmp_path, regions, masks, ap):
    files = MaskSet(tmp_path, [strip(regions, masks), strip([], [])])
    result = files.score()
    assert result.per_class["car"].ap == result.ap == pytest.approx(ap)
    assert isnan(result.per_class["person"].ap)
    assert_same(result.to_dict(), files.reference())


def test_no_instance_anywhere(tmp_path):
    files = MaskSet(tmp_path, [strip([(26, 0, 500)], [(26, 900, 999, 1)])])
    assert isnan(files.score().ap)
    assert_same(files.score().to_dict(), files.reference())


def test_every_mask_dropped_scores_zero(tmp_path):
    files = MaskSet(tmp_path, [strip([CAR, (0, 500, 600)], [(26, 500, 600, 1)])])
    assert files.score().ap == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_streets(streets, official, threads):
    result = streets.score(threads=threads)
    assert 0.1 < result.ap < result.ap50 < 1
    assert_same(result.to_dict(), official)


def crowded_frame(random, shape=(60, 120)):
    def box():
        top, left = random.integers(0, shape) // 5 * 5
        height, width = random.integers(1, 10, 2) * 5
        return np.s_[top : top + height, left : left + width]

    instances = np.full(shape, 7, np.uint16)
    values = [0, 4, 24, 26, 29, 29000, *range(24000, 24003), *range(26000, 26005), 33000]
    for value in random.choice(values, 14):
        instances[box()] = value
    detections = []
    for value in random.choice(np.unique(instances), 14):
        mask = np.roll(instances == value, random.choice([0, 0, 1, 5]), axis=1)
        mask[box()] = random.random() < 0.3
        own = value // 1000 if value >= 1000 and random.random() < 0.8 else None
        label = int(own or random.choice([24, 26, 33]))
        detections.append((mask.astype(np.uint8), label, round(random.random(), 1)))
    return MaskFrame(instances, detections)


@pytest.mark.parametrize("seed", range(8))
def test_crowded_scenes_with_distances(tmp_path, seed):
    random = np.random.default_rng(seed)
    files = MaskSet(tmp_path, [crowded_frame(random) for _ in range(6)])
    assert_same(files.score().to_dict(), files.reference())

    disparities = []
    for instances, _ in files.frames:
        stored = random.integers(0, 300, instances.shape)
        for value in np.unique(instances):
            stored[instances == value] += random.choice([700, 900, 1900, 5000])
            is_lost = (instances == value) & (random.random(stored.shape) < random.random() * 1.1)
            stored[is_lost] = random.integers(2)
        disparities.append(stored)

    def measure(frame, value):
        stored = disparities[frame][files.frames[frame].instances == value]
        metres = 400 / ((stored[stored > 1] - 1) / 256)
        return (np.median(metres), len(metres) / len(stored)) if len(metres) else (-1, 0)

    result = files.score(**files.write_stereo(disparities))
    assert_same(result.to_dict(), files.reference(measure))
    for frame, counts in enumerate(result.counts):
        for region in (region for region in counts.regions if region.label in (24, 26, 33)):
            assert region[3:] == measure(frame, region.value)


def test_limits_of_distance(tmp_path):
    cars = [(26000 + n, 1000 * n, 1000 * n + 1000) for n in range(4)]
    files = MaskSet(tmp_path, [strip(cars, [(26, 0, 1000, 1)])])
    stored = np.repeat([[2049, 2048, 1024, 2049]], 1000, axis=1)  # 50 m, just over 50 and 100
    stored[0, :500] = stored[0, 3499:] = 0
    result = files.score(**files.write_stereo([stored]))
    assert (result.ap, result.ap_100m, result.ap_50m, result.ap50_50m) == (0.25, 0.5, 1, 1)
