"""An operator's day, on an installation that these tests may harm. The last one kills a worker."""

import re

import msgspec
import pytest
from playwright.sync_api import expect
from tests.e2e.web.site import LISTINGS, api, card, status, visit

from aspectmodels.core.domains import MAX_DOMAIN_CHARS
from aspectmodels.core.records import MAX_ID_CHARS
from aspectstream.state.control import Replay
from aspectstream.web.feed import PAGE_LISTINGS

pytestmark = pytest.mark.programs

DOMAIN, LONG_ID = "W" * MAX_DOMAIN_CHARS, "W" * MAX_ID_CHARS


def listing(id, text, domain=DOMAIN):
    return {"id": id, "domain": domain, "text": text}


@pytest.fixture(scope="module")
def shop(module_cluster):
    def settled():
        now = status(workers[0])
        is_shared = all(worker["partitions"] for worker in now["workers"]) and len(now["workers"]) == 2
        return is_shared and not now["lag"] and now["domains"].get(DOMAIN, {}).get("listings") == 31

    flags = ("--max-domains", 2, "--domain-overflow", "refuse", "--session-timeout", 6, "--partitions", 2)
    workers = [module_cluster.start_worker(*flags, wait=False) for _ in range(2)]
    for worker in workers:
        worker.wait_ready()
    earlier = [each | {"domain": DOMAIN} for each in LISTINGS if each["domain"] == "realestate"][:30]
    module_cluster.produce("listings", [*earlier, listing(LONG_ID, "A flat with a large garden.")])
    module_cluster.wait(settled, "both workers to have counted")
    api(workers[0], "induce", {})
    return module_cluster


@pytest.fixture
def worker(shop):
    return shop.workers[0]


def test_the_feed_and_a_look_up_follow_a_listing_through_its_life(page, shop, worker):
    def look_up():
        lookup.get_by_role("button", name="Look up").click()

    flat = 1049283746550192001
    visit(page, worker, "feed")
    rows, row = page.locator(".feed .row"), page.locator(f"[data-id='{flat}']")
    expect(rows.first).to_be_visible()
    shop.produce("listings", [listing(flat, "Two bedroom flat. No parking.")])
    expect(row.locator(".negated")).to_have_attribute("data-tag", "NO PARKING")
    expect(row.locator(".facet-chip", has_text="bedroom").first.locator("b")).to_have_text("2")
    lookup = page.context.new_page()
    outage = {"reason": "kafka_unavailable", "error": "Kafka did not answer."}
    lookup.route("**/api/listing?*", lambda route: route.fulfill(status=503, json=outage), times=1)
    lookup.goto(f"{worker.url}/{row.get_by_role('link').first.get_attribute('href')}")
    expect(lookup.locator(".listing")).to_have_text("Two bedroom flat. No parking.")

    shop.produce("listings", [listing(flat, "Three bedroom flat.")])
    expect(row.locator(".listing")).to_have_text(["Three bedroom flat."])
    look_up()
    expect(lookup.locator(".listing")).to_have_text("Three bedroom flat.")

    order = "rows => rows.map((row) => row.dataset.id + row.querySelector('.end').textContent)"
    before = rows.evaluate_all(order)
    api(worker, "replay", {})
    version = shop.wait(lambda: status(worker)["replay"]["versions"], "the replay's model")[DOMAIN]
    expect(rows.filter(has_text=f"model v{version}")).to_have_count(len(before))
    assert rows.evaluate_all(order) == before
    page.reload()
    expect(rows).to_have_count(PAGE_LISTINGS)
    assert rows.evaluate_all(order) == before[:PAGE_LISTINGS]

    shop.produce("listings", [(str(flat), None)])
    expect(row).to_have_count(0)
    expect(rows).to_have_count(PAGE_LISTINGS - 1)
    look_up()
    expect(lookup.locator(".empty")).to_contain_text("No live listing has this id")


def test_dead_letters_are_paged_found_by_id_and_resubmitted(page, shop, worker):
    shop.produce("listings", [listing("second", "A steel frame.", "bikes")])
    shop.wait(lambda: all("bikes" in status(each)["domains"] for each in shop.workers), "the last domain")
    third = [(None, listing(id, "A leather sofa.", "sofas")) for id in ("sofa", "other")]
    shop.produce("listings", [*third, *({"id": f"mute{n}"} for n in range(60))])
    visit(page, worker, "dead-letters", reason="no_text")
    records = card(page, "Original records")
    expect(records).to_contain_text(re.compile(r"1.50 of 60"))
    first = records.locator("pre").all_text_contents()
    page.get_by_role("button", name="Older").click()
    expect(records).to_contain_text(re.compile(r"51.60 of 60"))
    page.reload()
    expect(records.locator("pre")).to_have_count(10)
    assert len({*first, *records.locator("pre").all_text_contents()}) == 60
    page.get_by_role("button", name="Resubmit").click()
    expect(page.locator("#toasts")).to_contain_text("60 records that would be refused again")
    page.get_by_label("Record id").fill("mute7")
    page.keyboard.press("Enter")
    expect(records.locator("pre")).to_have_text(['{"id": "mute7"}'])

    shop.produce("listings", [("second", None)])
    shop.wait(lambda: not status(worker)["domains"].get("bikes", {}).get("listings"), "room for a domain")
    visit(page, worker, "feed", id="sofa")
    page.get_by_role("link", name="See the dead letter").click()
    expect(records.locator(".badge")).to_have_text(["too_many_domains"])
    page.get_by_role("button", name="Resubmit").click()
    page.get_by_role("dialog", name="Resubmit 1 record?").get_by_role("button", name="Resubmit").click()
    expect(page.locator("#toasts")).to_contain_text("Resubmitted 1 record.")
    shop.wait(lambda: "sofa" in shop.latest("aspects"), "its event")
    again = api(worker, "resubmit", {"reason": "too_many_domains", "dry_run": True})
    assert again == {"sent": 1, "superseded": 1, "refused": 0, "incomplete": 0}

    with page.expect_response("**/api/dead-letters?*") as letters:
        visit(page, worker, "feed", id="sofa")
    assert letters.value.json()["matching"] == 1
    expect(page.locator("main .notice", has_text=re.compile("refused", re.IGNORECASE))).to_have_count(0)
    shop.produce("listings", [{"id": "sofa"}])
    shop.wait(lambda: api(worker, "dead-letters", id="sofa")["matching"] == 2, "its letter")
    page.reload()
    expect(page.locator("main .notice").first).to_contain_text("Its latest update was refused")


def test_the_longest_domain_and_id_push_no_page_sideways(page, shop, worker):
    def fits():
        for width in (1280, 800, 360):
            page.set_viewport_size({"width": width, "height": 740})
            assert page.evaluate("document.documentElement.scrollWidth") == width, page.url

    shop.produce("listings", [{"id": LONG_ID}])
    visit(page, worker, "overview")
    for address in page.locator("nav a").evaluate_all("links => links.map((link) => link.dataset.view)"):
        for domain in (DOMAIN, DOMAIN.lower()):
            visit(page, worker, address, domain=domain)
            expect(page.locator(f"nav [data-view={address}][aria-current][href$='{domain}']")).to_be_visible()
            expect(page.get_by_role("progressbar", name="Loading")).to_have_count(0)
            fits()
    for view, shown in (("dead-letters", "pre"), ("feed", ".listing")):
        visit(page, worker, view, id=LONG_ID)
        expect(page.locator(shown).first).to_be_visible()
        fits()
    visit(page, worker, "models", domain=DOMAIN)
    page.get_by_role("button", name="Replay").click()
    assert page.get_by_role("dialog").evaluate("dialog => dialog.scrollWidth === dialog.clientWidth")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_failed_replay_shows_on_both_pages_until_it_is_dismissed(page, shop, worker):
    shop.wait(lambda: not (status(worker)["replay"] or {}).get("running"), "any replay to end")
    failed = Replay("failed", 1.0, DOMAIN, phase="failed", error="An input topic was made again.")
    shop.produce("aspectstream-control", [("Replay/latest", msgspec.json.encode(failed))])
    notice = page.locator("main .notice", has_text="An input topic was made again.")
    for view in ("models", "overview"):
        visit(page, worker, view)
        expect(page.get_by_role("heading", level=1)).to_have_text(view.title())
        expect(notice).to_have_count(1)
    notice.get_by_role("button", name="Dismiss").click()
    expect(notice).to_have_count(0)
    shop.wait(lambda: status(shop.workers[1])["replay"]["dismissed"], "the other worker to agree")


def test_a_running_replay_can_be_cancelled_and_no_other_is_offered(page, shop, worker):
    visit(page, worker, "models", domain=DOMAIN)
    replay = page.get_by_role("button", name="Replay", exact=True)
    replay.click()
    page.get_by_role("button", name="Start replay").click()
    page.get_by_role("button", name="Cancel replay").click()
    expect(page.locator("main .notice", has_text="The replay of")).to_contain_text("was cancelled.")
    expect(replay).to_be_visible()
    shop.wait(lambda: status(shop.workers[1])["replay"]["cancelled"], "the other worker to agree")

    # A real replay does not stay at one figure, so this one is played.
    overview = api(worker, "overview")
    overview["status"]["replay"] |= {"running": True, "phase": "counts", "done": 161, "total": 609}
    page.route("**/api/overview", lambda route: route.fulfill(json=overview))
    expect(card(page, "Replaying")).to_contain_text(re.compile("26% of this step.*all 609 input records"))
    expect(replay).to_be_hidden()
    page.get_by_role("button", name="Cancel replay").click()
    expect(page.locator("#toasts")).to_contain_text("No replay is running, so there is none to cancel.")


def test_a_killed_worker_is_said_to_be_lost(page, shop, worker):
    visit(page, worker, "overview")
    workers = card(page, "Workers")
    expect(workers.get_by_text("running")).to_have_count(2)
    shop.workers[1].kill()
    notice = page.locator("main .notice", has_text=re.compile(f"-{shop.workers[1].process.pid}-.* was lost"))
    expect(notice).to_be_visible()
    expect(workers.get_by_text("lost at")).to_be_visible()
    expect(page.locator(".tile", has_text="Workers")).to_contain_text("1 running, 1 lost")
    expect(page.locator("#health")).to_contain_text("problem")
    assert "was lost" in shop.run("status").stdout
    notice.get_by_role("button", name="Dismiss").click()
    expect(workers.locator("tbody tr")).to_have_count(1)
