"""Tests for mistakes in the Python bindings, which the C++ tests do not include."""

import struct

import pytest

from cseval_fast import _core


def fresh_tables():
    return (_core.OverlapTable(struct.pack("4I", i, i, 1001, 1)) for i in range(3))


def test_tables_from_a_generator_outlive_the_call():
    assert _core.sum_pairs(fresh_tables()) == [(0, 0, 1), (1, 1, 1), (2, 2, 1)]
    assert _core.sum_values(fresh_tables(), 2) == {1001: 3}
    tallies = _core.tally_groups(fresh_tables(), [0, 0, -1], [1, 1, 1], [], [(0, 0, 0)], False)
    assert struct.unpack("3d", tallies) == (2, 0, 0)
    assert _core.relabel(fresh_tables(), {}, {}, {}) == list(fresh_tables())


@pytest.mark.parametrize("not_a_table", [None, 7])
def test_only_tables_are_summed(not_a_table):
    with pytest.raises(TypeError, match="expected tables"):
        _core.sum_pairs([not_a_table])
