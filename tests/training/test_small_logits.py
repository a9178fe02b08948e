"""`best_class_runs` against the rule of bilinear upsampling, in plain NumPy and in torch."""

import numpy as np
import pytest

from cseval_fast import InputError, vector_backend
from cseval_fast.images.logits import best_class_runs

INF = np.inf
# Each pair is the height and width of the logits, and then those of the labels.
SHAPES = [
    ((17, 33), (129, 257)),
    ((16, 32), (64, 128)),
    ((13, 7), (50, 61)),
    ((30, 40), (31, 41)),
    ((9, 20), (9, 77)),
    ((9, 20), (40, 20)),
    ((1, 1), (40, 9)),
    ((1, 5), (1, 23)),
    ((5, 1), (90, 1)),
    ((2, 2), (70, 70)),
    ((12, 21), (12, 21)),
]

both_corner_rules = pytest.mark.parametrize("align_corners", [False, True])


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def kernel_labels(planes, shape, align_corners=False, threads=1):
    runs = best_class_runs(planes, shape[::-1], align_corners, threads)
    assert runs.size == shape[::-1]
    return np.frombuffer(runs.expand(), np.uint32).reshape(shape)


@pytest.fixture(params=["kernel", "device"])
def labels_of(request):
    """The kernel, and the function for a GPU, which works on the host's tensors too."""
    if request.param == "kernel":
        return kernel_labels
    torch = pytest.importorskip("torch")
    from cseval_fast.images.devices import upsampled_classes

    def device_labels(planes, shape, align_corners=False):
        return upsampled_classes(torch.from_numpy(planes), shape[::-1], align_corners).numpy()

    return device_labels


def axis_rule(logits, pixels, align_corners):
    index = np.arange(pixels, dtype=np.float32)
    if align_corners:
        place = index * np.float32((logits - 1) / max(pixels - 1, 1))
    else:
        place = np.maximum(0, np.float32(logits / pixels) * (index + 0.5) - 0.5)
    before = np.minimum(place.astype(int), logits - 1)
    return before, np.minimum(before + 1, logits - 1), place - before


def enlarged(planes, shape, align_corners):
    """The large tensor, in float64."""
    left, right, weight = axis_rule(planes.shape[2], shape[1], align_corners)
    wide = planes[:, :, left] * (1 - weight) + planes[:, :, right] * weight
    above, below, weight = axis_rule(planes.shape[1], shape[0], align_corners)
    return wide[:, above] * (1 - weight[:, None]) + wide[:, below] * weight[:, None]


def assert_best(labels, scores):
    chosen = np.take_along_axis(scores, labels[None].astype(int), 0)[0]
    assert (scores.max(0) - chosen).max() <= 1e-4
    assert np.count_nonzero(labels != scores.argmax(0)) <= 1 + labels.size // 1000


def noise(shape, classes=19):
    return np.random.default_rng(0).standard_normal((classes, *shape), np.float32)


def regions(shape, classes=19):
    coarse = noise((shape[0] // 6 + 1, shape[1] // 6 + 1), classes)
    return (4 * enlarged(coarse, shape, False) + 0.1 * noise(shape, classes)).astype(np.float32)


@both_corner_rules
@pytest.mark.parametrize("content", [regions, noise])
def test_labels_follow_the_rule(labels_of, content, align_corners):
    for small, large in SHAPES:
        planes = content(small)
        assert_best(labels_of(planes, large, align_corners), enlarged(planes, large, align_corners))


@both_corner_rules
@pytest.mark.parametrize("content", [regions, noise])
def test_labels_are_those_of_torch(torch, backend, content, align_corners):
    for small, large in SHAPES:
        planes = torch.from_numpy(content(small))
        scores = torch.nn.functional.interpolate(
            planes[None], large, mode="bilinear", align_corners=align_corners
        )
        assert_best(kernel_labels(planes, large, align_corners), scores[0].numpy())


def test_rows_longer_than_a_piece(backend):
    small, large = (2, 2100), (3, 4300)
    planes = regions(small)
    assert_best(kernel_labels(planes, large), enlarged(planes, large, False))


def test_the_corner_rules_differ(labels_of):
    planes = np.float32([[[1, 0]], [[0, 3]]])
    assert labels_of(planes, (1, 8), False).tolist() == [[0, 0, 0, 1, 1, 1, 1, 1]]
    assert labels_of(planes, (1, 8), True).tolist() == [[0, 0, 1, 1, 1, 1, 1, 1]]


@pytest.mark.parametrize(("large", "align_corners"), [((72, 136), False), ((33, 65), True)])
def test_the_first_class_wins_a_tie(backend, labels_of, large, align_corners):
    # Small integers and weights in sixteenths blend without rounding, so every tie is exact.
    planes = np.round(regions((9, 17)) / 3)
    expected = enlarged(planes, large, align_corners).argmax(0)
    assert np.array_equal(labels_of(planes, large, align_corners), expected)


@pytest.mark.parametrize("infinities", [[-INF], [INF], [-INF, INF]])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
def test_infinity_counts_as_a_huge_number(backend, labels_of, infinities, share):
    random = np.random.default_rng(1)
    planes = np.round(regions((9, 17)))
    is_infinite = random.random(planes.shape) < share
    planes[is_infinite] = random.choice(infinities, is_infinite.sum())
    planes[:, 4, 4] = -INF
    expected = enlarged(planes.clip(-(2**30), 2**30), (33, 65), True).argmax(0)
    assert np.array_equal(labels_of(planes, (33, 65), True), expected)


@both_corner_rules
@pytest.mark.parametrize("mask", [-INF, np.finfo(np.float32).min])
def test_masked_classes_change_nothing_else(labels_of, mask, align_corners):
    planes = regions((13, 7))
    expected = labels_of(planes[3:], (50, 61), align_corners) + 3
    planes[:3] = mask
    assert np.array_equal(labels_of(planes, (50, 61), align_corners), expected)


@both_corner_rules
@pytest.mark.parametrize("large", [(4, 5), (4, 6), (15, 22)])
def test_nan_is_refused_wherever_it_is(labels_of, large, align_corners):
    for place in np.ndindex(3, 4, 5):
        planes = regions((4, 5), 3)
        planes[2, :, ::2] = -INF if place[1] % 2 else 0
        planes[place] = np.nan
        with pytest.raises(InputError, match="pred holds NaN, so it has no best class"):
            labels_of(planes, large, align_corners)


LAYOUTS = {
    "planes": lambda a: a,
    "channels last": lambda a: a.transpose(1, 2, 0).copy().transpose(2, 0, 1),
    "by column": np.asfortranarray,
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "sliced": lambda a: a.repeat(2, 1).repeat(2, 2)[:, ::2, 1::2],
    "other byte order": lambda a: a.astype(a.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_types_and_layouts(backend, dtype, layout):
    # The small scale reaches the subnormal numbers of float16.
    for scale, large in [(1, (50, 61)), (2e-5, (50, 61)), (1, (13, 17))]:
        planes = (scale * regions((13, 17))).astype(dtype)
        planes[2, 3:6], planes[7, 9, 9] = -INF, INF
        expected = kernel_labels(planes.astype(np.float32), large)
        assert np.array_equal(kernel_labels(LAYOUTS[layout](planes), large), expected)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_tensors(torch, dtype):
    from cseval_fast.images.devices import upsampled_classes

    planes = torch.from_numpy(regions((13, 17))).to(getattr(torch, dtype))
    scores = enlarged(planes.double().numpy(), (52, 68), False)
    for tensor in planes, planes.permute(1, 2, 0).contiguous().permute(2, 0, 1):
        tensor.requires_grad_()
        assert_best(kernel_labels(tensor, (52, 68)), scores)
        assert_best(upsampled_classes(tensor, (68, 52), False).numpy(), scores)


@pytest.mark.parametrize("classes", [1, 2, 8, 9, 256, 300])
def test_numbers_of_classes(labels_of, classes):
    planes = noise((9, 12), classes)
    planes[-1, 2, 2] = 9
    for large in (9, 12), (30, 41):
        assert_best(labels_of(planes, large), enlarged(planes, large, False))


@pytest.mark.parametrize("large", [(129, 257), (301, 700)])
def test_threads_and_back_ends_change_no_pixel(backend, large):
    planes = regions((129, 257), 40)
    planes[:, 50:80] = noise((30, 257), 40)
    results = [kernel_labels(planes, large, threads=threads) for threads in (1, 2, 3, 64)]
    vector_backend("scalar")
    expected = kernel_labels(planes, large)
    assert all(np.array_equal(labels, expected) for labels in results)
    planes[5, -1, -1] = np.nan
    with pytest.raises(InputError, match="holds NaN"):
        kernel_labels(planes, large, threads=3)


@pytest.mark.parametrize(
    ("shape", "reason"),
    [((3, 9, 4), "is larger"), ((3, 0, 4), "has no pixels"), ((0, 4, 4), "has 0 classes")],
)
def test_impossible_shapes_are_refused(shape, reason):
    with pytest.raises(InputError, match=reason):
        kernel_labels(np.zeros(shape, np.float32), (8, 8))
