import json

import pytest
from playwright.sync_api import expect
from tests.e2e.web.site import EMOJI, MARKUP, TOKEN, api, card, status, visit

pytestmark = pytest.mark.programs

VIEWS = {
    "explore": ".exhibit",
    "overview": ".chart svg",
    "feed": ".feed .aspect",
    "try": "textarea",
    "vocabulary": ".bars",
    "review": ".question .facet-chip",
    "terms": ".question",
    "models": "table",
    "dead-letters": "pre",
}


def test_the_overview_charts_the_cluster(page, worker):
    visit(page, worker, "overview")
    expect(card(page, "Workers").locator("tbody tr")).to_have_count(2)
    expect(card(page, "Domains")).to_contain_text(MARKUP)
    expect(page.locator(".tile", has_text="Dead letters").locator("b")).to_have_text("4")
    expect(card(page, "Latency").locator(".induction").first).to_be_attached()
    card(page, "Records a second").locator(".chart").press("ArrowLeft")
    expect(page.locator(".tip:visible")).to_contain_text("listings")


def test_highlights_are_right_after_emoji_and_markup_stays_text(page, worker):
    visit(page, worker, "feed")
    page.get_by_label("Listing id").fill(EMOJI["id"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text(EMOJI["id"])
    listing = page.locator(".listing")
    assert listing.text_content() == EMOJI["text"]
    outer = listing.locator("[data-label=PROPERTY]")
    expect(outer).to_have_text("Victorian two bedroom mid terrace property")
    expect(outer.locator("> .head")).to_have_text("property")
    expect(outer.locator("[data-label=BEDROOM] .quantifier")).to_have_text("two")
    expect(listing.locator(".negated .head")).to_have_text("parking")
    expect(page.locator("main script, main img")).to_have_count(0)

    look = "e => ['fontWeight', 'fontStyle', 'textDecorationLine'].map(p => getComputedStyle(e)[p]).join()"
    looks = {outer.locator(role).first.evaluate(look) for role in (".head", ".qualifier", ".quantifier")}
    assert len(looks | {listing.evaluate(look)}) == 4


def test_marks_that_cross_keep_the_text_whole(page, worker):
    visit(page, worker, "try")
    marks = [
        {"start": a, "end": b, "depth": 0, "selector": "b"} for a, b in [(2, 5), (4, 7), (0, 1), (6, 99)]
    ]
    script = """async (marks) => {
        const node = (await import("./static/lib/highlight.js")).marked("😀 a b c", marks);
        return [node.textContent, [...node.children].map((child) => child.textContent)];
    }"""
    assert page.evaluate(script, marks) == ["😀 a b c", ["😀", "a b", " c"]]


def test_formatting_and_commands_are_shown_as_what_they_mean(page, worker):
    visit(page, worker, "try")
    script = """async (text) => {
        const words = (await import("./static/lib/highlight.js")).marked(text, []);
        const { notice, searchBox } = await import("./static/lib/ui.js");
        const [told, search] = [notice("ok", "Run `aspectstream status`."), searchBox("")];
        document.body.append(words);
        const finds = (typed, name) => ((search.element.firstChild.value = typed), search.matches(name));
        const found = [finds("tires", "TIRE"), finds("cafe", "café"), finds("glass", "glaze")];
        return [words.innerText, words.textContent, told.querySelector("code").textContent, found];
    }"""
    text = "A <b>flat</b><br />in town"
    assert page.evaluate(script, text) == ["A flatin town", text, "aspectstream status", [True, True, False]]
    expect(page.locator(".markup").last).to_have_attribute("data-as", "\n")


def test_the_feed_filters_and_pauses(page, site, worker):
    visit(page, worker, "feed")
    page.get_by_label("Domain").select_option("realestate")
    page.get_by_role("searchbox", name="Label").fill("gardens")
    page.keyboard.press("Enter")
    rows = page.locator(".feed .row")
    expect(rows.first.locator(".match").first).to_have_attribute("data-label", "GARDEN")
    expect(rows.filter(has_not=page.locator(".match"))).to_have_count(0)

    page.get_by_role("button", name="Pause").click()
    site.produce(
        "listings", [{"id": "late", "domain": "realestate", "text": "A large garden and a small café"}]
    )
    site.wait(lambda: "late" in site.latest("aspects"))
    # Two of the shell's polls span several of the feed's.
    for _ in range(2):
        page.wait_for_event("response", lambda response: response.url.endswith("/api/overview"))
    expect(page.locator("[data-id=late]")).to_have_count(0)
    shown = rows.all_text_contents()
    rows.last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    rows.last.get_by_role("link").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Listing")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(rows).to_have_text(shown)
        site.wait(lambda: page.evaluate("scrollY") == place > 0, "the place")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("[data-id=late]")).to_contain_text("A large garden")
    page.get_by_role("searchbox", name="Label").fill("cafes")
    page.keyboard.press("Enter")
    expect(rows.locator(".match")).to_have_text(["small café"])


def test_dead_letters_show_the_original_record_as_text(page, worker):
    visit(page, worker, "dead-letters")
    expect(page.locator("pre")).to_have_count(4)
    page.get_by_role("option", name="All reasons").press("ArrowDown")
    expect(page.locator("pre")).to_have_count(2)
    expect(page.locator("article", has_text="k1").locator("pre")).to_have_text(MARKUP)


def test_pin_and_replay(page, site, worker):
    visit(page, worker, "models", domain="bikes")
    oldest = page.locator("tbody tr").last
    oldest.get_by_role("button", name="Pin").click()
    expect(oldest).to_contain_text("pinned")
    assert site.status()["domains"]["bikes"]["pinned"]
    pinned = status(worker)["domains"]["bikes"]["model"]
    page.get_by_role("button", name="Induce").click()
    expect(page.locator("#toasts")).to_contain_text(
        f"bikes is pinned to version {pinned}, which goes on serving"
    )
    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_role("dialog")).to_contain_text(
        f"pinned to version {pinned}, which will go on serving"
    )
    page.get_by_role("button", name="Cancel").click()
    oldest.get_by_role("button", name="Unpin").click()
    expect(page.locator("tbody tr").first).to_contain_text("serving")

    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_role("dialog")).to_contain_text("250 listings")
    assert status(worker)["replay"] is None
    page.get_by_role("button", name="Start replay").click()
    expect(page.get_by_role("progressbar", name="Replay")).to_be_visible()
    expect(page.locator("main")).to_be_focused()
    expect(page.locator("main")).to_contain_text("is complete")
    site.wait(lambda: api(worker, "overview")["history"][-1]["reread"], "the replay's throughput")


def test_every_view_fits_a_phone_and_needs_no_other_host(page, worker):
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.set_viewport_size({"width": 360, "height": 740})
    for view, content in VIEWS.items():
        visit(page, worker, view, domain="realestate")
        expect(page.locator(content).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    assert hosts == {f"127.0.0.1:{worker.port}"}


def test_the_theme_follows_the_system_until_it_is_switched(page, worker):
    def dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return sum(json.loads(f"[{colour[4:-1]}]")) < 384

    page.emulate_media(color_scheme="dark")
    visit(page, worker, "try")
    assert dark()
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    assert not dark()


def test_a_browser_signs_in_with_the_token(browser, site):
    with browser.new_context(http_credentials={"username": "anyone", "password": TOKEN}) as context:
        page = context.new_page()
        visit(page, site.workers[1], "try")
        page.get_by_role("button", name="Analyse").click()
        expect(page.locator(".tree").first).to_be_visible()


def test_loading_empty_and_disconnected_states(page, cluster):
    worker = cluster.start_worker()
    held = []
    page.route("**/api/overview", lambda route: held.append(route), times=1)
    visit(page, worker, "overview")
    expect(page.get_by_role("progressbar", name="Loading")).to_be_visible()
    # Playwright delivers its events only during a call.
    cluster.wait(lambda: page.title() and held)[0].continue_()
    expect(page.locator("#health")).to_have_text("Healthy")
    for view in ("overview", "feed", "vocabulary", "terms", "models"):
        visit(page, worker, view)
        expect(page.locator(".empty")).to_contain_text("No listings yet")
        command = f"aspectstream publish listings.csv --broker {cluster.broker} --prefix {cluster.prefix}"
        expect(page.locator(".empty code")).to_have_text(command)
    visit(page, worker, "dead-letters")
    expect(page.locator(".empty")).to_contain_text("No dead letters")

    visit(page, worker, "overview")
    cluster.produce("listings", [b"not JSON"])
    expect(page.locator("main .notice")).to_contain_text("100% of the last minute's records were refused")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("Disconnected")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_be_hidden()
    assert worker.stop() == 0
    expect(page.get_by_role("alert")).to_contain_text("Disconnected")
