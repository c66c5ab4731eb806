import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Hypothesis also draws on constants from whichever modules are loaded, so its examples would follow the order of tests.
providers._get_local_constants = providers.Constants
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """No test reads or writes the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVIDENCE_GEN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder that holds `lard` and `cmapss`, which are not part of the project."""
    folder = os.environ.get("EVIDENCE_GEN_DATA")
    if not folder:
        pytest.skip("EVIDENCE_GEN_DATA is not set")
    return Path(folder)
