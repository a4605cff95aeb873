import pytest
from tests.releases.release import RELEASES, install

from aspectmodels.batches import collect_garbage_seldom

# The longest start first, so that the last to end is short.
FIRST = ("tests/e2e/web", "tests/faults", "tests/e2e/test_upgrade", "tests/e2e", "tests/releases", "tests")


def pytest_sessionstart():
    collect_garbage_seldom()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a worker or a model run in one process: a file's, and all of the dashboard's."""
    items.sort(key=lambda item: next(n for n, start in enumerate(FIRST) if item.nodeid.startswith(start)))
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(FIRST[0] if file.startswith(FIRST[0]) else file))


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    """Each released commit, installed. pytest's cache keeps it for the next run. A test may name fewer."""
    return install(request.param, request.config.cache.mkdir(f"release-{request.param}"))
