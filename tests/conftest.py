import pytest
from tests.releases.release import RELEASES, install


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    """Each released commit, installed. pytest's cache keeps it for the next run. A test may name fewer."""
    return install(request.param, request.config.cache.mkdir(f"release-{request.param}"))
