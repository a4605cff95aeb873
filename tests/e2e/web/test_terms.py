import json
import re

import pytest
from playwright.sync_api import expect
from tests.e2e.web.site import api, card, request, status, visit

pytestmark = pytest.mark.programs


def last_published(site):
    """By time, since the tests' producer and the worker's put one key in different partitions."""
    message = max(site.read("labels"), key=lambda message: message.timestamp()[1])
    return message.key().decode(), message.value() and json.loads(message.value())


def weights(reasons):
    shown = reasons.locator(".weight:visible").all_text_contents()
    return [round(float(weight.replace("\N{MINUS SIGN}", "-")) * 100) for weight in shown]


def test_try_it_by_keyboard_alone(page, worker):
    visit(page, worker, "overview", domain="realestate")
    for _ in range(6):
        page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Try it")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Domain")).to_contain_text("realestate")
    page.keyboard.press("Tab")
    page.keyboard.type("Spacious two bedroom flat")
    page.keyboard.press("Tab")
    page.keyboard.type("real")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".tree")).to_contain_text(re.compile("FLAT.*BEDROOM.*two= 2.*pattern <"))
    expect(page.locator(".facet", has_text="bedroom").first.locator("b")).to_have_text("2")
    expect(card(page, "realestate")).to_be_visible()
    expect(page.locator(".judgement", has_text="flat").first).to_contain_text("taken for a noun")


def test_try_it_ties_verdicts_to_words_and_keeps_its_state(page, worker):
    text = "🏡 A garden, close to a station. No parking. You can garden a garden."
    visit(page, worker, "try", domain="realestate")
    page.get_by_label("Listing text").fill(text)
    page.get_by_role("button", name="Analyse").click()
    judged = api(worker, "analyse", {"domain": "realestate", "text": text})["validations"]
    marks, rows = page.locator(".verdicts mark"), page.locator(".judgement")
    expect(marks).to_have_text([each["text"] for each in judged])
    expect(marks).to_have_class([each["verdict"] for each in judged])
    assert {each["verdict"] for each in judged if each["term"] == "garden"} == {"term", "non_term"}
    marks.last.click()
    expect(rows.last).to_be_focused()
    expect(rows.last.locator(".index")).to_have_text(marks.last.get_attribute("data-index"))
    expect(page.locator(".facet", has_text="parking").locator("b")).to_have_text("no")
    expect(page.locator(".tree", has_text="PARKING")).to_contain_text("absentthe item lacks it")

    page.get_by_label("Language").select_option("fr")
    page.get_by_label("Language").select_option("en")
    page.get_by_role("link", name="Models").click()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.get_by_label("Listing text")).to_have_value(text)
        expect(card(page, "realestate")).to_contain_text(text)

    page.get_by_label("Listing text").fill(" \n")
    expect(card(page, "realestate")).to_have_count(0)
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("main .notice")).to_have_text("The text is blank. Paste or type a listing.")
    page.get_by_label("Language").select_option("fr")
    page.set_viewport_size({"width": 360, "height": 740})
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("fr")
    visit(page, worker, "try", domain="d" * 100)
    expect(page.get_by_label("Domain")).to_have_value("d" * 100)
    expect(page.locator("main .notice").first).to_contain_text("There is no domain")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_weights_on_show_add_up_to_the_verdict(page, worker):
    def with_many_reasons(route):
        answer = route.fetch().json()
        first = answer["validations"][0]
        reason = first["hypotheses"][0]
        first["hypotheses"] = [reason | {"weight": weight} for weight in (3, -1.5, -1.1, -0.3, -0.2, 0.05)]
        route.fulfill(json=answer | {"validations": [first] * 201})

    page.route("**/api/analyse", with_many_reasons)
    visit(page, worker, "try", domain="realestate")
    page.get_by_role("button", name="Analyse").click()
    expect(card(page, "Term verdicts")).to_contain_text("The first 200 of 201")
    reasons = page.locator(".reasons").first
    assert weights(reasons) == [300, -150, -110, -45, -5]
    reasons.locator("summary").click()
    assert weights(reasons) == [300, -150, -110, -30, -20, 5, -5]


def test_the_list_of_candidates_is_safe_to_move_and_type_in(page, worker):
    asked = []
    page.on("request", lambda request: asked.append((request.method, request.url)))
    visit(page, worker, "terms", domain="realestate", term="nosuch")
    expect(page.locator("main")).to_contain_text("There is no candidate “nosuch”")
    expect(page.locator(".question")).to_be_hidden()

    page.get_by_role("option", name="All candidates").focus()
    hold = """() => {
        const down = () => new KeyboardEvent("keydown", {key: "ArrowDown", bubbles: true});
        for (let n = 0; n < 20; n++) document.activeElement.dispatchEvent(down());
    }"""
    page.evaluate(hold)
    chosen = page.locator("[role=option][aria-selected=true]").get_attribute("data-key")
    expect(page.locator(".question")).to_contain_text(f"Is “{chosen}” a term")
    assert sum("/api/review" in url for _, url in asked) == 2

    page.keyboard.type("balcony")
    expect(page.get_by_label("Find a candidate")).to_have_value("balcony")
    assert {method for method, _ in asked} == {"GET"}

    listed = {each["term"] for each in api(worker, "terms", domain="realestate")["candidates"]}
    queue = api(worker, "review", domain="realestate")
    assert set(queue["terms"]) <= listed and queue["items"][0]["role"] == "aspect"
    long = next(term for term in queue["terms"] if " " in term)
    busy = {"reason": "busy", "error": "Try again shortly."}
    page.route("**/api/review?*", lambda route: route.fulfill(status=429, json=busy), times=1)
    page.get_by_label("Find a candidate").fill(long)
    page.keyboard.press("Enter")
    expect(card(page, "Review queue")).to_contain_text(busy["error"])
    expect(page.locator(".question")).to_have_count(0)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".question")).to_contain_text(f"Is “{long}” a term")


def test_a_label_counts_once_kafka_has_it_and_answers_keep_their_order(page, site, worker):
    held = []
    page.route("**/api/labels", lambda route: held.append(route))
    page.route("**/api/label-effect", lambda route: route.fulfill(json={"learned": False}))

    def sent(count):
        # Playwright delivers its events only during a call.
        site.wait(lambda: page.title() and len(held) >= count)
        assert len(held) == count
        return held[-1].request.post_data_json

    visit(page, worker, "terms", domain="bikes", term="saddle")
    question, effects = page.locator(".question .listing"), card(page, "Your labels")
    text = question.text_content()
    page.keyboard.type("nyr")
    expect(card(page, "Review queue")).to_contain_text("Publishing your label")
    first = sent(1)
    expect(effects).to_have_count(0)
    held[0].fulfill(status=503, json={"reason": "kafka_unavailable", "error": "Kafka did not answer."})
    expect(card(page, "Review queue")).to_contain_text("The label was not published. Kafka did not answer.")
    expect(question).to_have_text(text)
    expect(effects).to_have_count(0)

    page.keyboard.type("nr")
    assert sent(2) == first and first["label"] is False
    held[1].fulfill(json={"id": first["id"], "since": 1})
    assert sent(3) == first | {"label": True}
    expect(effects).not_to_contain_text("you said term")
    held[2].fulfill(json={"id": first["id"], "since": 1})
    expect(effects).to_contain_text(
        re.compile("1 label published.*you said term.*Waiting for the next model")
    )
    expect(question).not_to_have_text(text)


def test_no_click_or_key_answers_a_question_that_was_not_seen(page, worker):
    sent = []

    def publish(route):
        sent.append(route.request.post_data_json["id"])
        route.fulfill(json={"id": sent[-1], "since": 1})

    def published(count):
        expect(card(page, "Your labels")).to_contain_text(f"{count} label")
        page.clock.fast_forward(1000)
        assert len(sent) == count

    page.clock.install()
    page.route("**/api/labels", publish)
    page.route("**/api/label-effect", lambda route: route.fulfill(json={"learned": False}))
    visit(page, worker, "terms", domain="realestate")
    chooser = page.get_by_label("Domain")
    chooser.press("ArrowUp")
    stepped = chooser.input_value()
    page.keyboard.press("r")
    assert chooser.input_value() == stepped != "realestate"
    chooser.click()
    chooser.select_option("bikes")
    expect(page.locator("main")).to_be_focused()
    term = page.get_by_role("button", name="Term Y")
    term.click()
    published(1)
    term.dispatch_event("click", {"detail": 2})
    term.focus()
    page.keyboard.down("Enter")
    published(2)
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.set_viewport_size({"width": 360, "height": 500})
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("y")
    expect(page.locator(".question .listing")).to_be_in_viewport()
    published(2)
    page.keyboard.press("y")
    published(3)


def test_one_key_publishes_a_label_and_its_effect_is_counted(page, site, worker, unlabelled):
    visit(page, worker, "terms", domain="bikes", term="saddle")
    expect(page.locator(".question")).to_contain_text("It is an aspect here")
    text = page.locator(".question .listing").text_content()
    page.keyboard.press("n")
    effects = card(page, "Your labels")
    counted = re.compile(r"This changed ([1-9]\d*) verdicts? and ([1-9]\d*) aspects? in \d+ sampled listings")
    expect(effects.locator(".outcome")).to_contain_text(counted)
    expect(effects.locator(".change").first).to_contain_text("→no aspect")
    expect(effects.locator(".change").last).to_contain_text("→✕ not a term")
    _, label = last_published(site)
    assert (label["text"], label["term"], label["label"]) == (text, "saddle", False)
    assert text[label["start"] : label["end"]].lower().startswith("saddle")
    expect(card(page, "What the model knows")).to_contain_text("Its labels call it a term 0 times")
    expect(card(page, "What the model knows")).to_contain_text('"saddle" labelled in')
    expect(card(page, "What the model knows").locator(".foot").last).to_contain_text(
        '"saddle" taken for a noun'
    )
    queue = api(site.workers[1], "review", domain="bikes", term="saddle")["items"]
    assert [item["id"] for item in queue if item["labelled"]] == [label["id"]]

    told = effects.text_content()
    page.get_by_role("option", name="battery").first.click()
    expect(page.locator(".question")).to_contain_text("Is “battery")
    assert effects.text_content() == told

    serving = status(worker)["domains"]["bikes"]["model"]
    api(worker, "pin", {"domain": "bikes", "version": serving})
    expect(page.locator("main .notice")).to_contain_text(f"Model v{serving} is pinned and goes on serving")
    page.get_by_role("button", name="Reverse last").click()
    expect(effects.locator(".outcome")).to_contain_text("This would change")
    assert last_published(site) == (label["id"], label | {"label": True})


def test_labels_are_found_changed_and_withdrawn(page, site, worker, unlabelled):
    text = "\N{MATHEMATICAL BOLD CAPITAL A} light rack <b>for</b> bags"
    base = {"domain": "bikes", "text": text, "start": 8, "end": 12, "document": "d"}
    yes, no = base | {"id": "y" * 500, "label": True}, base | {"id": 2**60 + 1, "label": False}
    spans = [{"start": 4, "end": 7}, {"start": 8, "end": 13}]
    whole = {"id": "whole", "domain": "bikes", "text": "Two new tyres", "terms": spans}
    site.produce("labels", [yes, no, whole])
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, worker, "labels", domain="bikes")
    rows, clashes = card(page, "All labels").locator(".stored"), card(page, "Contradictions")
    expect(rows).to_have_count(3)
    expect(clashes.locator(".stored mark")).to_have_text(["rack", "rack"])
    expect(clashes.locator(".listing")).to_have_text([text, text])
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    clashes.get_by_role("button", name="Change to term").click()
    expect(clashes).to_have_count(0)
    id, changed = last_published(site)
    assert id == str(no["id"]) and changed | {"id": no["id"]} == no | {
        "label": True,
        "lang": "en",
        "term": None,
    }

    page.get_by_label("Find a label").fill("TYRES")
    page.reload()
    expect(rows.locator("mark")).to_have_text(["new", "tyres"])
    rows.locator("summary").click()
    # Both before the row is drawn again.
    rows.get_by_role("button", name="Change to").evaluate_all("all => all.forEach((each) => each.click())")
    expect(rows.locator("mark")).to_have_class(["non_term", "non_term"])
    rows.get_by_role("button", name="Withdraw").click()
    page.get_by_role("dialog").get_by_role("button", name="Withdraw").click()
    expect(card(page, "All labels")).to_contain_text("No label matches")
    expect(card(page, "Your labels")).to_contain_text(
        re.compile(r"withdrawnTwo new tyres.*changed \d+ verdict")
    )
    assert last_published(site) == ("whole", None)
    assert page.evaluate("document.querySelector('main').contains(document.activeElement)")
    assert request(worker, "/api/change-label", whole)[0] == 404
    code, _, body = request(site.workers[1], "/api/withdraw-label", {"id": "whole"})
    assert (code, json.loads(body)["reason"]) == (404, "not_found")
