import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

LONGEST = {"test_workflow", "test_release", "test_api", "test_report"}


def pytest_collection_modifyitems(items):
    """The longest files go first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.stem not in LONGEST)


@pytest.fixture
def rng():
    return np.random.default_rng(20210)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("WTHETA_TEST_DATA", "/nonexistent"))
    if not folder.is_dir():
        pytest.skip("set WTHETA_TEST_DATA to the folder of public test data")
    return folder.resolve()
