import pytest

from support.sweeps import Runs


@pytest.fixture
def runs(dataset, tmp_path):
    return Runs(dataset, tmp_path)
