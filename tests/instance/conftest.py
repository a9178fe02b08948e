import pytest

from support.instances import MaskSet, street_frames


@pytest.fixture
def streets(tmp_path):
    """Three generated frames and their masks, which the test may change."""
    return MaskSet(tmp_path / "cityscapes", street_frames())


@pytest.fixture(scope="session")
def official(tmp_path_factory):
    """The reference's result for unchanged `streets`."""
    return MaskSet(tmp_path_factory.mktemp("official"), street_frames()).reference()
