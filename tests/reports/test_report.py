"""The report, as Chromium shows it."""

import html
import shutil

import pytest
from PIL import Image
from support.browser import MARKUP, get_listed_triggers, get_texts, open_events_view
from support.factories import (
    ARREST,
    ATTACK,
    NEWS,
    PORT,
    build_text_event,
    write_fake_news_output,
    write_fake_output,
    write_fake_siege_output,
)
from support.results import read_tables

from rolecall.cli.demo import get_demo_photo
from rolecall.config.ontology import Ontology
from rolecall.core.documents import Problem
from rolecall.outputs import thumbnails
from rolecall.reports import extraction


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    return write_fake_news_output(tmp_path_factory.mktemp("news"))


def test_an_event_is_its_filled_template_beside_its_sentence_and_photo(page, news):
    open_events_view(page, news)
    assert get_listed_triggers(page) == ["attacked", "arrested", "photo", "shelled", "bombed"]
    told_card, photo_card = page.locator(".event").nth(0), page.locator(".event").nth(2)
    assert get_texts(told_card, ".template") == ["Rebels Attacker attacked convoy Target at Kestria Place."]
    assert get_texts(photo_card, ".template") == ["Truck 1 Target was attacked."]
    for card in (told_card, photo_card):
        assert get_texts(card, ".sentence") == ["😀 Rebels attacked a convoy in Kestria."]
        assert get_texts(card, "mark") == ["Rebels", "attacked", "convoy", "Kestria"]
        assert get_texts(card, ".box") == ["1 Target"]
        assert get_texts(card, "figcaption li") == ["Target truck 0.80A burnt lorry."]
    page.get_by_role("link", name="Problems 1").click()
    assert page.locator("#problems dl").inner_text().split("\n") == ["scan.pdf", "It has no text."]


def test_first_view_counts_only_events_that_happened(page, tmp_path):
    _, errors = open_events_view(page, write_fake_siege_output(tmp_path))
    assert (get_listed_triggers(page), get_texts(page, "#status, #event-count")) == (
        ["attacked", "killed"],
        ["2", "2 events"],
    )
    assert get_texts(page, "#by-type button") == [f"{ATTACK} 1", "Life:Die 1"]
    assert get_texts(page, "#uncounted button") == ["1 negated", "1 planned"]
    assert not page.locator(".badge, .warning").count()
    page.get_by_label("Search").fill("mayor")
    assert (get_listed_triggers(page), get_texts(page, "#uncounted button")) == ([], ["1 negated"])
    page.get_by_role("button", name="1 negated").click()
    assert (get_listed_triggers(page), get_texts(page, "#status, .badge")) == (
        ["arrest"],
        ["1 negated event", "negated"],
    )
    assert get_texts(page, ".template") == ["Did not happen: Arrest-Jail (Police Agent; Ada Roe Person)."]
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Status").select_option("All")
    assert get_listed_triggers(page) == ["arrest", "attacked", "bomb", "killed"]
    page.get_by_role("link", name="Documents").click()
    assert "2 events, 2 not counted as happened" in page.locator(".document h3").text_content()
    page.locator(".document a").click()
    page.locator("mark.uncounted", has_text="bomb").click()
    assert page.locator(".trigger.current").get_attribute("data-labels").endswith("Attack (planned)")
    assert (get_texts(page, "aside .badge"), errors) == (["planned"], [])


def test_cards_rankings_and_search_use_names(page, tmp_path):
    open_events_view(page, write_fake_siege_output(tmp_path))
    assert get_texts(page, ".template") == [
        "Tom Vale Attacker attacked a convoy Target at Kestria Place.",
        "Two guards and a driver Victim died.",
    ]
    assert "Tom Vale (“He”): score 0.80" in page.locator(".slot").first.get_attribute("title")
    assert get_texts(page, "#by-who button") == ["Tom Vale 1", "a convoy 1", "Two guards 1", "a driver 1"]
    page.get_by_role("button", name="Tom Vale").click()
    assert (get_listed_triggers(page), get_texts(page, "#by-with button")) == (["attacked"], ["a convoy 1"])
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Status").select_option("All")
    assert get_texts(page, "#by-who button")[:3] == ["Ada Roe 1", "Tom Vale 1", "Police 1"]
    page.get_by_label("Search").fill("ada roe")
    assert get_listed_triggers(page) == ["arrest"]


def test_filters_and_search_narrow_the_list_together(page, news):
    _, complaints = open_events_view(page, news)
    page.get_by_label("Type").select_option(ATTACK)
    assert get_listed_triggers(page) == ["attacked", "photo", "shelled", "bombed"]
    page.get_by_label("Found in").select_option("Photo")
    assert get_listed_triggers(page) == ["photo"]
    page.get_by_label("Found in").select_option("Text")
    page.get_by_label("Score at least").fill("0.95")
    assert (get_listed_triggers(page), get_texts(page, "#status")) == (
        ["attacked", "bombed"],
        ["2 of 5 events"],
    )
    page.get_by_label("Search").fill("convoy")
    page.reload()
    assert (get_listed_triggers(page), page.get_by_label("Type").input_value()) == (["attacked"], ATTACK)
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Role").select_option("Person")
    assert get_listed_triggers(page) == ["arrested"]
    page.get_by_label("Role").select_option("Any")
    for words, found in {
        "REBELS police": ["arrested", "bombed"],
        '"bombed police"': ["bombed"],
        "sao bras": ["bombed"],
        "lorry": ["photo"],
        "shell": ["shelled"],
        "voy": [],
        "(.*": [],
        "cafe": [],
    }.items():
        page.get_by_label("Search").fill(words)
        assert get_listed_triggers(page) == found, words
    page.get_by_role("link", name="Documents").click()
    assert get_texts(page, ".document a") == ["Trouble at the port"]
    page.locator(".document a").click()
    found = (
        "[...CSS.highlights.get('found')].map(r => r.startContainer.data.slice(r.startOffset, r.endOffset))"
    )
    assert (page.evaluate(found), complaints) == (["Café"], [])


def test_the_overview_counts_what_matches_and_each_bar_filters(page, news):
    open_events_view(page, news)
    assert get_texts(page, "#by-type button") == [f"{ATTACK} 4", f"{ARREST} 1"]
    assert get_texts(page, "#by-who button") == ["Rebels 3", "Police 2", "convoy 1", "school 1"]
    assert get_texts(page, "#by-where button") == ["Kestria 2", "Valdoria 1", "São Brás 1"]
    assert page.locator(".periods > *").evaluate_all("all => all.map(period => period.ariaLabel)") == [
        *("2024-03: 3 events", None, None, None, "2024-07: 2 events")
    ]
    page.get_by_label("Order").select_option("Highest score")
    assert get_listed_triggers(page) == ["bombed", "attacked", "shelled", "arrested", "photo"]
    page.get_by_label("Order").select_option("Newest")
    assert get_listed_triggers(page) == ["shelled", "bombed", "attacked", "arrested", "photo"]
    page.get_by_label("Role").select_option("Attacker")
    page.get_by_role("button", name="Rebels 2").click()
    assert (get_listed_triggers(page), get_texts(page, "#by-with button")) == (
        ["bombed", "attacked"],
        ["police 1", "convoy 1"],
    )
    for bar, left in {"convoy 1": "attacked", "São Brás 1": "bombed", "2024-03": "attacked"}.items():
        page.get_by_role("button", name=bar).click()
        assert get_listed_triggers(page) == [left]
        page.go_back()
        assert get_listed_triggers(page) == ["bombed", "attacked"]


def test_an_event_and_its_source_lead_to_each_other(page, news):
    open_events_view(page, news)
    page.locator(".event .open").nth(1).click()
    assert get_texts(page, ".text") == [PORT]
    assert get_texts(page, ".current") == ["Police", "arrested", "rebels", "Kestria"]
    page.locator(".text mark", has_text="convoy").click()
    assert get_texts(page, "aside .slot bdi") == ["Rebels", "convoy", "Kestria"]
    page.locator("aside").get_by_role("link", name="photo").click()
    assert get_texts(page, "figure.current .box") == ["1 Target"]
    page.locator("aside").get_by_role("link", name="sentence").click()
    assert get_texts(page, ".trigger.current") == ["attacked"]
    page.locator("#reader figcaption a").click()
    assert get_texts(page, "aside .slot bdi") == ["Truck 1"]


def test_the_keyboard_alone_searches_filters_and_reads(page, news):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.textContent")

    open_events_view(page, news)
    assert press("Tab", "Enter") == "Trouble at the port"
    assert press("j", "j", "j", "j", "k") == "town"
    press("Enter")
    assert get_texts(page, ".trigger.current") == ["shelled"]
    press("j")
    assert get_texts(page, ".trigger.current") == ["bombed"]
    assert press("Escape") == "town"
    press("/", *"kes")
    assert get_listed_triggers(page) == ["attacked", "arrested"]
    assert press(*8 * ["Tab"], "Space") == f"{ARREST} 1"
    assert get_listed_triggers(page) == ["arrested"]
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"


def test_a_long_list_comes_in_pages_and_the_limits_are_stated(page, tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "MAX_EVENTS", 50)
    monkeypatch.setattr(thumbnails, "MAX_PHOTOS", 0)
    Image.new("RGB", (80, 60)).save(tmp_path / "port.png")
    write_fake_output(
        [NEWS[2], NEWS[0], *({**NEWS[1], "id": str(number)} for number in range(30))], tmp_path / "out"
    )
    open_events_view(page, tmp_path / "out")
    notices = " ".join(get_texts(page, "body > .warning"))
    assert "25 documents, those with events first" in notices and "0 photos of 1" in notices
    assert (len(get_listed_triggers(page)), get_texts(page, "#status")) == (40, ["51 events"])
    page.get_by_role("button", name="Show more").click()
    assert len(get_listed_triggers(page)) == 51 and page.locator("#more").is_hidden()


def test_a_long_text_is_whole_and_opens_at_the_chosen_event(page, tmp_path):
    text = "".join(f"Rebels attacked post{number}x at dawn.\n" for number in range(300))
    events = [build_text_event(text, ATTACK, f"post{number}x", Attacker="Rebels") for number in range(300)]
    write_fake_output([{"id": "long", "text": text, "events": events}], tmp_path / "out")
    open_events_view(page, tmp_path / "out")
    assert not page.locator("#timeline").count()
    page.get_by_label("Search").fill("post290x")
    page.locator(".open").click()
    assert get_texts(page, ".text") == [text]
    assert 0 < page.locator(".trigger.current").bounding_box()["y"] < page.viewport_size["height"]


def test_markup_stays_text_wherever_it_comes_from(page, tmp_path):
    kind, role = f"type {MARKUP}", f"role {MARKUP}"
    ontology = Ontology(events={kind: {"template": f"[{role}] fled </script>{MARKUP}"}})
    text = f"</div></script><script>document.title='ran'</script>\nThen {MARKUP} fled."
    Image.new("RGB", (80, 60)).save(tmp_path / f"{MARKUP}.png")
    box = {"role": role, "box": [1, 1, 70, 50], "label": MARKUP, "description": f"</script>{MARKUP}"}
    image = {"path": f"{MARKUP}.png", "caption": f'">{MARKUP}', "event": {"type": kind, "arguments": [box]}}
    event = build_text_event(text, kind, "fled", **{role: MARKUP})
    document = {"id": MARKUP, "title": f"title {MARKUP}", "text": text, "events": [event], "images": [image]}
    write_fake_output(
        [{**document, "date": MARKUP}], tmp_path / "out", ontology, [Problem(f"{MARKUP}.pdf", MARKUP)]
    )
    _, complaints = open_events_view(page, tmp_path / "out")
    page.get_by_label("Role").select_option(role)
    assert get_texts(page, ".template")[0] == f"{MARKUP} {role} fled </script>{MARKUP}"
    assert get_texts(page, "#overview button") == [f"{kind} 2", f"{MARKUP} 1"]
    page.locator("#by-who button").click()
    page.locator(".open").first.click()
    assert (get_texts(page, "#reader h2"), get_texts(page, ".text")) == ([f"title {MARKUP}"], [text])
    assert get_texts(page, "#reader .description") == [f"</script>{MARKUP}"]
    assert get_texts(page, "#reader figcaption p") == [f'">{MARKUP}', f"{MARKUP}.png: 2 {kind}"]
    assert get_texts(page, "#problems dl > *") == [f"{MARKUP}.pdf", MARKUP]
    assert (page.locator("b, [onerror]").count(), page.locator("script").count()) == (0, 3)
    assert (page.title(), complaints) == ("Rolecall: Incidents in 1 document", [])


def test_it_works_in_a_sandboxed_frame_as_in_a_notebook(page, news):
    report = html.escape((news / "report.html").read_text())
    page.set_content(f'<iframe sandbox="allow-scripts" srcdoc="{report}"></iframe>')
    frame = page.frame_locator("iframe")
    frame.get_by_label("Search").fill("school")
    frame.locator(".incident .open").click()
    frame.locator("#incident-details .open").click()
    assert get_texts(frame, ".trigger.current") == ["shelled"]


def test_the_demos_texts_are_whole_and_marked_by_more_than_colour(page, demo):
    def style(locator, name, part=""):
        return locator.evaluate(f"element => getComputedStyle(element, '{part}').{name}")

    open_events_view(page, demo.out)
    tables = read_tables(demo.out)
    assert get_listed_triggers(page) == list(
        tables["events"].query("status == 'happened'").text.fillna("photo")
    )
    page.get_by_role("link", name="Documents").click()
    for at, text in enumerate(tables["documents"].text):
        page.locator(".document a").nth(at).click()
        assert get_texts(page, ".text") == [text]
        page.get_by_role("button", name="Back to the list").click()
    page.get_by_role("link", name="harbour-protest").or_(
        page.get_by_role("link", name="Harbour dispute")
    ).click()
    police, arrested = (page.locator(".text mark", has_text=word) for word in ("Police", "arrested"))
    assert "Agent" in style(police, "content", "::after") and "Arrest-Jail" in style(
        arrested, "content", "::after"
    )
    assert style(page.locator("body"), "backgroundColor") == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert style(page.locator("body"), "backgroundColor") == "rgb(22, 25, 28)"


def test_boxes_lie_on_their_objects_on_a_desk_and_on_a_phone(page, demo, tmp_path):
    shutil.copy(demo.out / "report.html", tmp_path)
    requests, complaints = open_events_view(page, tmp_path)
    page.get_by_label("Found in").select_option("Photo")
    boxes = read_tables(demo.out)["arguments"].query("image.notna()")
    expected = [(f"{number} {at.role}", *at.box) for number, at in enumerate(boxes.itertuples(), 1)]
    with Image.open(get_demo_photo()) as photo:
        full_width = photo.width
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 900})
        shown = page.locator(".photo img").bounding_box()
        scale, drawn = full_width / shown["width"], []
        for box in page.locator(".box").all():
            at = box.bounding_box()
            left, top = at["x"] - shown["x"], at["y"] - shown["y"]
            corners = (left, top, left + at["width"], top + at["height"])
            drawn.append((box.text_content(), *(scale * corner for corner in corners)))
        assert drawn == [pytest.approx(box, abs=2) for box in expected] != []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".photo img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "report.html").as_uri()]
    assert complaints == []
