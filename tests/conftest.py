from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cseval_fast import _core, vector_backend

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.skips"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Other projects' files, which are kept beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(params=_core.backends())
def backend(request):
    """Runs the test on each vector back end that the processor has."""
    default = vector_backend()
    yield vector_backend(request.param)
    vector_backend(default)


@pytest.fixture
def dataset(tmp_path):
    """Three small street frames and their predictions, which the test may change."""
    from support.datasets import street_frames, write_dataset

    return write_dataset(tmp_path / "cityscapes", street_frames())


@pytest.fixture(scope="session")
def expected(tmp_path_factory):
    """The reference's pixel-level result for an unchanged `dataset`."""
    from support.datasets import street_frames, write_dataset
    from support.reference import reference_pixel

    dataset = write_dataset(tmp_path_factory.mktemp("expected"), street_frames())
    return reference_pixel(dataset.label_paths, dataset.pred_paths)
