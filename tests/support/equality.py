"""Exact comparison of results."""

from math import isnan


def assert_same(actual, expected, where="result"):
    """Nested dicts, lists and numbers are equal to the last bit, with NaN equal to NaN."""
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys(), where
        for key in expected:
            assert_same(actual[key], expected[key], f"{where}[{key!r}]")
    elif isinstance(expected, list | tuple):
        assert len(actual) == len(expected), where
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    elif isinstance(expected, float) and isnan(expected):
        assert isnan(actual), where
    else:
        assert actual == expected, where


def assert_same_iou(result, expected):
    """For forms that merge the ignored labels, and so change the matrix but no IoU."""
    keys = ("classScores", "categoryScores", "averageScoreClasses", "averageScoreCategories")
    actual = result.to_dict()
    assert_same({key: actual[key] for key in keys}, {key: expected[key] for key in keys})
