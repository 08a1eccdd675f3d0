"""The report's search, filter form, history, box labels, narrow layout and printing, in Chromium."""

from itertools import combinations

import pypdfium2
import pytest
from PIL import Image
from support.browser import PHONE_VIEWPORT, get_listed_triggers, get_texts, open_events_view, wait_for_frame
from support.factories import ARREST, ATTACK, build_text_event, write_fake_news_output, write_fake_output


@pytest.fixture(scope="module")
def news_directory(tmp_path_factory):
    return write_fake_news_output(tmp_path_factory.mktemp("news"))


def open_document_report(page, directory, **fields):
    write_fake_output([{"id": "article", **fields}], directory / "out")
    open_events_view(page, directory / "out")


def test_search_treats_straight_and_curly_apostrophes_alike(page, tmp_path):
    text = "Rebels attacked the mayor’s car.\nThey shelled O'Hara Street."
    events = [build_text_event(text, ATTACK, trigger) for trigger in ("attacked", "shelled")]
    open_document_report(page, tmp_path, text=text, events=events)
    for query, expected_trigger in {"mayor's": "attacked", "o’hara": "shelled"}.items():
        page.get_by_label("Search").fill(query)
        assert get_listed_triggers(page) == [expected_trigger]
        assert page.evaluate("CSS.highlights.get('found').size") == 1


def test_a_title_or_id_matches_its_document_but_not_its_events(page, news_directory):
    open_events_view(page, news_directory)
    for query, expected_document in {"trouble": "Trouble at the port", "town": "town"}.items():
        page.get_by_role("link", name="Events").click()
        page.get_by_label("Search").fill(query)
        assert get_listed_triggers(page) == []
        page.get_by_role("link", name="Documents").click()
        assert get_texts(page, ".document a") == [expected_document]


def test_box_labels_neither_overlap_nor_leave_the_photo(page, tmp_path):
    Image.new("RGB", (400, 300)).save(tmp_path / "crowd.png")
    boxes = [*([10 + index, 10 + index, 390, 290] for index in range(5)), *([[390, 292, 400, 300]] * 3)]
    event = {"type": ATTACK, "arguments": [{"role": "Attacker", "box": box} for box in boxes]}
    open_document_report(page, tmp_path, text="A crowd.", images=[{"path": "crowd.png", "event": event}])
    for viewport in (page.viewport_size, PHONE_VIEWPORT):
        page.set_viewport_size(viewport)
        wait_for_frame(page)
        photo, *labels = page.locator(".photo, .box > span").evaluate_all(
            "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
        )
        assert len(labels) == len(boxes)
        for start, end in (("left", "right"), ("top", "bottom")):
            assert all(photo[start] - 1 <= label[start] < label[end] <= photo[end] + 1 for label in labels)
        for first, second in combinations(labels, 2):
            width = min(first["right"], second["right"]) - max(first["left"], second["left"])
            height = min(first["bottom"], second["bottom"]) - max(first["top"], second["top"])
            assert min(width, height) < 0.1


def test_the_panel_does_not_cover_its_sentence_on_a_phone(page, tmp_path):
    filler = "Nothing else was reported that day.\n" * 30
    sentence = f"Rebels attacked a convoy, {'which had left the depot at dawn, ' * 11}near Kestria, he said."
    text = f"{filler}{sentence}\n{filler}"
    event = build_text_event(text, ATTACK, "attacked", Attacker="Rebels", Target="convoy", Place="Kestria")
    page.set_viewport_size(PHONE_VIEWPORT)
    open_document_report(page, tmp_path, text=text, events=[event])
    page.locator(".open").click()
    first_mark, last_mark = (page.locator("mark.current").nth(index).bounding_box() for index in (0, -1))
    panel = page.locator("aside").bounding_box()
    assert 0 <= first_mark["y"] < last_mark["y"] + last_mark["height"] <= panel["y"]
    assert panel["y"] + panel["height"] <= PHONE_VIEWPORT["height"] + 1


def test_printing_includes_every_matching_event(page, tmp_path):
    text = "".join(f"Rebels attacked post{index}x.\n" for index in range(55))
    events = [build_text_event(text, ATTACK, f"post{index}x") for index in range(55)]
    open_document_report(page, tmp_path, text=text, events=events)
    printed_text = "".join(
        sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())
    )
    assert [index for index in range(55) if f"post{index}x" not in printed_text] == []
    assert len(get_listed_triggers(page)) == 40 and page.locator("#more").is_visible()


def test_back_undoes_one_edit_of_the_filter_form(page, news_directory):
    open_events_view(page, news_directory)
    page.get_by_label("Type").select_option(ARREST)
    page.get_by_label("Type").select_option(ATTACK)
    page.get_by_label("Search").press_sequentially("rebels")
    page.get_by_label("Score at least").fill("0.95")
    for expected_values in ([ATTACK, "rebels", "0"], [ATTACK, "", "0"], [ARREST, "", "0"], ["", "", "0"]):
        page.go_back()
        assert [page.input_value(f"#{name}") for name in ("type", "search", "score")] == expected_values
    assert len(get_listed_triggers(page)) == 5


def test_the_score_filter_compares_the_displayed_score(page, tmp_path):
    text = "Rebels attacked.\nThey shelled it."
    events = [build_text_event(text, ATTACK, *values) for values in (("attacked", 0.796), ("shelled", 0.794))]
    open_document_report(page, tmp_path, text=text, events=events)
    assert get_texts(page, "h3 .score") == ["0.80", "0.79"]
    page.get_by_label("Score at least").fill("0.8")
    assert get_listed_triggers(page) == ["attacked"]


def test_the_role_filter_offers_only_the_roles_of_the_selected_type(page, news_directory):
    open_events_view(page, news_directory)
    page.get_by_label("Role").select_option("Attacker")
    page.get_by_label("Type").select_option(ARREST)
    assert get_texts(page, "#role option") == ["Any", "Agent", "Person", "Place"]
    assert (page.input_value("#role"), get_listed_triggers(page)) == ("", ["arrested"])
    page.get_by_label("Role").select_option("Place")
    page.get_by_label("Type").select_option("All")
    assert get_texts(page, "#role option") == ["Any", "Agent", "Attacker", "Person", "Place", "Target"]
    assert page.input_value("#role") == "Place"
