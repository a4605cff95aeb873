"""One installation of two workers for all these tests, and one Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.e2e.cluster import DEADLINE, installation
from tests.e2e.web.site import BAD_RECORDS, LISTINGS, TOKEN, api, request, status
from tests.programs import program

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="package")
def site(broker, tmp_path_factory):
    """The first worker is open and the second wants the token. Each domain has a model."""
    with installation(broker, tmp_path_factory.mktemp("site")) as cluster:
        first = cluster.start_worker(wait=False)
        second = cluster.start_worker("--log-format", "json", env={"ASPECTSTREAM_TOKEN": TOKEN}, wait=False)
        first.wait_ready()
        second.wait_ready()

        def shared():
            if request(first, "/api/overview")[0] == 200:
                workers = status(first)["workers"]
                return [w["state"] == "running" and bool(w["partitions"]) for w in workers] == [True, True]
            return False

        def counted():
            now = status(first)
            return not now["lag"] and sum(d["listings"] for d in now["domains"].values()) == len(LISTINGS)

        cluster.wait(shared, "both workers to own partitions")
        cluster.produce("listings", [*BAD_RECORDS, *LISTINGS])
        cluster.wait(counted, "the listings to be counted")
        api(first, "induce", {})
        cluster.wait(lambda: all(d["model"] for d in status(second)["domains"].values()), "the models")
        yield cluster


@pytest.fixture
def worker(site):
    return site.workers[0]


@pytest.fixture
def unlabelled(site, worker):
    """The bikes have no labels and no pin before the test and after it."""
    yield
    api(worker, "unpin", {"domain": "bikes"})
    site.produce("labels", [(label["id"], None) for label in api(worker, "labels", domain="bikes")["labels"]])
    site.wait(lambda: api(worker, "labels", domain="bikes")["total"] == 0, "the labels to go")
    site.wait(lambda: api(worker, "models", domain="bikes")["versions"][-1]["labels"] == 0, "their model")


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=DEADLINE * 500)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page whose test fails on a script error, a breach of the security policy, or markup that ran."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page = context.new_page()
    page.set_default_timeout(DEADLINE * 500)
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    ran = page.evaluate("window.ran")
    context.close()
    assert not faults and not ran
