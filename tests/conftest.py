import functools
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]
os.environ.setdefault("CWS_CACHE", str(ROOT / ".pytest_cache/kernels"))
os.environ.pop("CWS_MODEL", None)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The real corpora; corpora/README.md gives the folder's layout."""
    if not os.environ.get("CWS_DATA"):
        pytest.skip("CWS_DATA is not set")
    return Path(os.environ["CWS_DATA"])


@pytest.fixture(scope="session")
def trained():
    """Return a model of any kind, trained on the sample corpus."""
    import cws

    @functools.cache
    def train(kind="crf", **options):
        return cws.train(ROOT / "corpora/sample.pd", kind, **options)

    return train


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
