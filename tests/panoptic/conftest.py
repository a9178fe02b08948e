import pytest

from support.panoptic import convert_dataset


@pytest.fixture
def pair(dataset):
    return convert_dataset(dataset)
