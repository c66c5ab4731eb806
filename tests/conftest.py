import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Hypothesis also draws on constants from whichever modules are loaded, so its examples would follow the order of tests.
# It has no public switch for that. Measured with 6.179: importing the project model changed 38 of a test's 40 seeded
# examples, and none with this line.
providers._get_local_constants = providers.Constants
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# What `make quick` leaves out: they render dossiers, start a browser or a cluster, decode images, or run many
# commands or simulations.
SLOW = (
    "browser",
    "checks/test_draws.py",
    "checks/test_false_passes.py",
    "checks/test_high_dimensional.py",
    "checks/test_rates.py",
    "cli",
    "cluster",
    "data/test_properties.py",
    "examples",
    "expressions/test_projects.py",
    "images",
    "planning",
    "project/test_effects.py",
    "rendering",
    "results",
    "review",
    "scan/test_cache.py",
    "scan/test_properties.py",
    "starter",
    "stored",
    "test_docs.py",
    "test_inputs.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow = [Path(__file__).parent / name for name in SLOW]
    for item in items:
        if "public_data" in item.fixturenames or any(map(item.path.is_relative_to, slow)):
            item.add_marker(pytest.mark.slow)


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
