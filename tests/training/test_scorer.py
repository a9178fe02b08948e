import array
import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cseval_fast import CITYSCAPES, Label, LabelTable, PixelScorer
from support.datasets import problems_of, street_frames
from support.equality import assert_same
from support.reference import LABEL_ID_OF, TRAIN_ID_OF

INTEGERS = [f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)] + [">i4"]


def scorer_of(ids="label", **options):
    return PixelScorer(gt_ids=ids, pred_ids=ids, **options)


def matrix_of(gt, pred, ids="label", **options):
    scorer = scorer_of(ids, **options)
    scorer.update(gt=gt, pred=pred)
    return scorer.compute().confusion_matrix


def counted(gt, pred):
    pairs = np.asarray(gt, np.int64).ravel() * 34 + np.asarray(pred, np.int64).ravel()
    return np.bincount(pairs, minlength=34 * 34).reshape(34, 34).tolist()


def add(scorer, dataset, order):
    for index in order:
        labels, instances, pred = dataset.frames[index]
        scorer.update(gt=labels, pred=pred, instances=instances, frame=dataset.names[index])
    return scorer


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 1, 0, 2)])
def test_named_frames_equal_the_files_in_any_order(dataset, expected, order):
    result = add(scorer_of(), dataset, order).compute()
    assert_same(result.to_dict(), expected)
    assert [frame.frame for frame in result.per_frame] == dataset.names


def test_merging_and_pickling(dataset, expected):
    first, second = add(scorer_of(), dataset, [2, 0]), add(scorer_of(), dataset, [1, 2])
    first.merge(pickle.loads(pickle.dumps(second)))
    first.merge(first)
    assert (len(first), len(second)) == (3, 2)
    assert_same(first.compute().to_dict(), expected)
    first.reset()
    assert np.isnan(first.compute().iou_class)
    with pytest.raises(ValueError, match="cannot be merged"):
        first.merge(scorer_of("train"))


def test_a_name_with_other_counts_is_an_error_that_changes_nothing(dataset):
    scorer, other = add(scorer_of(), dataset, [0]), add(scorer_of(), dataset, [1])
    labels, instances, _ = dataset.frames[0]
    other.update(gt=labels, pred=labels, instances=instances, frame=dataset.names[0])
    assert problems_of(scorer.merge, other)[0].frame == dataset.names[0]
    assert len(scorer) == 1
    batch = np.stack([labels, labels[::-1] * 0])
    assert problems_of(scorer_of().update, gt=batch, pred=batch, frame=["a", "a"])[0].frame == "a"


def test_updates_from_several_threads():
    labels, _, pred = street_frames()[0]
    scorer = scorer_of()
    with ThreadPoolExecutor(7) as pool:
        list(pool.map(lambda i: scorer.update(gt=labels, pred=pred, frame=i % 150), range(300)))
        list(pool.map(lambda _: scorer.update(gt=labels, pred=pred), range(50)))
    assert scorer.compute().confusion_matrix == (200 * np.array(counted(labels, pred))).tolist()


VIEWS = {
    "packed": lambda a: a,
    "by column": np.asfortranarray,
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "spaced": lambda a: a.repeat(3, axis=1)[:, ::3],
    "cropped": lambda a: np.pad(a, 5)[5:-5, 5:-5],
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@given(
    st.integers(0, 999),
    st.sampled_from([(1, 1), (3, 67), (70, 2), (300, 301), (2, 40_000)]),
    st.tuples(*[st.sampled_from(INTEGERS)] * 2),
    st.tuples(*[st.sampled_from(list(VIEWS))] * 2),
    st.tuples(*[st.sampled_from([1, 5, 100])] * 2),
)
@pytest.mark.filterwarnings("ignore::cseval_fast.InputWarning")
def test_every_type_and_stride(backend, seed, shape, kinds, views, run_lengths):
    random = np.random.default_rng(seed)
    gt, pred = (
        VIEWS[view](np.resize(random.integers(34, size=9973).repeat(run), shape).astype(kind))
        for kind, view, run in zip(kinds, views, run_lengths, strict=True)
    )
    assert matrix_of(gt, pred) == counted(gt, pred)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_a_large_frame_on_several_threads(threads):
    labels, _, pred = street_frames(1, 2047, 1023)[0]
    assert matrix_of(labels, pred.astype(int), threads=threads) == counted(labels, pred)


@pytest.mark.parametrize("index", [np.s_[:], np.s_[:, None], np.s_[..., None]])
def test_batches_with_and_without_a_channel_axis(dataset, expected, index):
    labels, instances, pred = map(np.stack, zip(*dataset.frames, strict=True))
    scorer = scorer_of()
    scorer.update(gt=labels[index], pred=pred, instances=instances[index], frame=dataset.names)
    scorer.update(gt=labels[index][0], pred=pred[0], instances=instances[0], frame=dataset.names[0])
    assert_same(scorer.compute().to_dict(), expected)


class OnlyDlpack:
    def __init__(self, values):
        self._values = values

    def __dlpack__(self, **options):
        return self._values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._values.__dlpack_device__()


def test_dlpack_and_the_buffer_protocol():
    gt = np.array([[7, 8, 26], [7, 7, 26]])
    pred = memoryview(array.array("h", [7, 7, 26, 7, 8, 26])).cast("B").cast("h", (2, 3))
    assert matrix_of(OnlyDlpack(gt), pred) == counted(gt, pred)


def test_contiguous_input_is_not_copied():
    gt, logits = np.zeros((512, 512), np.int64), np.zeros((19, 512, 512), np.float32)
    scorer = scorer_of("train")
    scorer.update(gt=gt, pred=logits)
    tracemalloc.start()
    scorer.update(gt=gt, pred=logits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000
    assert len(pickle.dumps(scorer.counts())) < 500


@pytest.mark.parametrize("void", [255, -1, -100, 19])
def test_ignore_index_is_void_in_the_truth_and_a_miss_in_the_prediction(void):
    matrix = matrix_of([[0, 0, void]], [[0, void, 13]], "train", ignore_index=void)
    assert matrix == counted([7, 7, 0], [7, 0, 26])


@pytest.mark.parametrize("value", [19, 256 + 7, -1, -256, 2**32, 2**32 + 7, -(2**31), -(2**63)])
@pytest.mark.parametrize("name", ["gt", "pred"])
@pytest.mark.parametrize("is_noise", [False, True])
def test_values_out_of_range_are_never_wrapped(value, name, is_noise):
    good = np.random.default_rng(0).integers(19 if is_noise else 1, size=(2, 40, 50))
    bad = good.copy()
    bad[1, 20, 30] = value
    scorer = scorer_of("train")
    (problem,) = problems_of(scorer.update, **{"gt": good, "pred": good, name: bad})
    assert problem.message.startswith(name) and str(value) in problem.message
    assert len(scorer) == 0


def test_the_largest_unsigned_value_is_not_minus_one():
    gt = np.full((2, 2), 2**32 - 1, np.uint32)
    assert problems_of(scorer_of("train", ignore_index=-1).update, gt=gt, pred=gt * 0)


ONES = np.ones((4, 6), np.int32)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pred": ONES.T}, "bring it to the size"),
        ({"pred": ONES[None].repeat(2, 0)}, "bring it to the size"),
        ({"gt": ONES * 1.0}, "must be integers"),
        ({"pred": ONES * 1.0}, "logits are"),
        ({"pred": np.ones((34, 4, 6))}, "logits for 34 classes"),
        ({"gt": ONES[0]}, "label images are"),
        ({"gt": ONES[:0], "pred": ONES[:0]}, "no pixels"),
        ({"gt": ONES.astype(complex)}, "complex"),
        ({"gt": np.ma.array(ONES)}, "masked"),
        ({"instances": ONES.astype(np.uint8)}, "8 bits"),
        ({"instances": ONES * 11_001}, "11001"),
        ({"instances": ONES}, "all frames or for none"),
        ({"frame": ["a", "b"]}, "2 names for 1"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    scorer = scorer_of("train")
    scorer.update(gt=ONES, pred=ONES)
    assert cause in str(problems_of(scorer.update, **{"gt": ONES, "pred": ONES} | arguments)[0])
    assert len(scorer) == 1


@given(
    st.integers(0, 999),
    st.sampled_from([2, 7, 8, 16, 19, 33, 34, 40, 150, 300]),
    st.sampled_from(["f2", "f4", "f8"]),
    st.sampled_from(["first", "last", "last, seen as first", "spaced"]),
)
def test_logits_follow_numpy(backend, seed, classes, kind, layout):
    random = np.random.default_rng(seed)
    tiny = np.finfo(kind).smallest_subnormal
    few = [-np.inf, -2, -1, -tiny, -0.0, 0.0, tiny, 1, np.inf][: random.integers(1, 10)]
    shape = (classes, 5, 411)
    logits = (random.choice(few, shape) if seed % 3 else random.normal(size=shape)).astype(kind)
    last = np.ascontiguousarray(logits.transpose(1, 2, 0))
    forms = {"first": logits, "last": last, "last, seen as first": last.transpose(2, 0, 1)}
    pred = forms.get(layout, logits.repeat(2, axis=2)[..., ::2])
    scorer = scorer_of(LabelTable(Label(f"class {i}", i) for i in range(classes)), ignore_index=-1)
    scorer.update(gt=logits.argmax(axis=0), pred=pred)
    assert scorer.compute().pixel_accuracy == 1
    pred[tuple(random.integers(pred.shape))] = np.copysign(np.nan, seed % 2 - 0.5)
    assert "NaN" in problems_of(scorer.update, gt=logits.argmax(axis=0), pred=pred)[0].message


def test_logits_whose_shape_does_not_tell_need_the_axis():
    logits = np.random.default_rng(0).normal(size=(19, 19, 19))
    gt = logits.argmax(axis=-1)
    assert "channel_axis" in problems_of(scorer_of("train").update, gt=gt, pred=logits)[0].message
    expected = counted(LABEL_ID_OF[gt], LABEL_ID_OF[gt])
    assert matrix_of(gt, logits, "train", channel_axis=-1) == expected
    assert matrix_of(gt[None], logits[None], "train", channel_axis=3) == expected


@pytest.mark.parametrize(
    "table", [["car", 7, None], {0: 26, 1: "road", 2: 255}, np.array([26, 7, -1])]
)
def test_a_custom_table(table):
    assert matrix_of([[0, 1, 2]], [[1, 1, 0]], table) == counted([26, 7, 0], [7, 7, 26])


def test_the_schemes_are_required_and_checked():
    with pytest.raises(TypeError):
        PixelScorer(gt_ids="label")
    for scheme in ("labels", ["lorry"], []):
        with pytest.raises(ValueError, match="gt_ids"):
            PixelScorer(gt_ids=scheme, pred_ids="label", labels=CITYSCAPES)


def test_train_ids_given_as_label_ids_are_pointed_out():
    labels, _, pred = street_frames()[0]
    with pytest.warns(RuntimeWarning, match="these look like train ids"):
        matrix_of(labels, TRAIN_ID_OF[pred])


@pytest.mark.filterwarnings("ignore:the ground truth has no")
def test_torch_is_not_imported_for_numpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert matrix_of(ONES, ONES) == counted(ONES, ONES)


def test_a_colour_image_is_no_batch_of_rows():
    image = np.full((8, 16, 3), 7, np.uint8)
    assert "one channel" in problems_of(scorer_of().update, gt=image, pred=image)[0].message


def test_a_list_of_several_sizes_is_refused():
    images = [np.full((8, width), 7) for width in (8, 16)]
    assert "several shapes" in problems_of(scorer_of().update, gt=images, pred=images)[0].message


@pytest.mark.parametrize("void", [np.uint8(255), np.int32(-100)])
def test_ignore_index_as_a_numpy_number(void):
    matrix = matrix_of(np.array([[7, int(void)]]), np.array([[7, 8]]), ignore_index=void)
    assert matrix == counted([7, 0], [7, 8])
