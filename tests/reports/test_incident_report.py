"""The report's table, map and timeline of incidents, in Chromium at a desktop's and a phone's width."""

import pytest
from support.browser import (
    MARKUP,
    PHONE_VIEWPORT,
    get_listed_triggers,
    get_texts,
    open_report,
    wait_for_frame,
)
from support.factories import ARREST, ATTACK
from support.incident_outputs import (
    INCIDENTS,
    build_document,
    build_participants,
    build_place,
    write_fake_incident_output,
    write_incident_output,
)

from rolecall.reports import extraction

INCIDENT_IDS = {incident["summary"]: incident_id for incident_id, incident in INCIDENTS.items()}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return write_fake_incident_output(tmp_path_factory.mktemp("incidents"))


@pytest.fixture(params=["desktop", "phone"])
def report(request, page, output_directory):
    """The page with its overview expanded. It must make no request, log nothing and not scroll sideways."""
    if request.param == "phone":
        page.set_viewport_size(PHONE_VIEWPORT)
    requests, messages = open_report(page, output_directory)
    if request.param == "phone":
        page.get_by_text("Overview").click()
    wait_for_frame(page)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert [url for url in requests if not url.startswith(("data:", output_directory.as_uri()))] == []
    assert messages == []


def get_listed_ids(page):
    return [INCIDENT_IDS[summary] for summary in get_texts(page, ".incident .open")]


def get_labels(page, selector):
    wait_for_frame(page)
    return page.locator(selector).evaluate_all("elements => elements.map(element => element.ariaLabel)")


def write_generated_output(directory, incidents):
    documents = [
        build_document(f"article-{index}", ("They attacked.", str(index), ATTACK, "attacked", {}))
        for index in range(len(incidents))
    ]
    columns = {str(index): {"summary": "An attack.", **incident} for index, incident in enumerate(incidents)}
    return write_incident_output(documents, columns, directory / "out")


def test_table_sorts_by_each_column_and_keeps_other_statuses_last(report):
    assert get_listed_ids(report) == ["farm", "convoy", "guards", "men", "mill"]
    assert get_texts(report.locator(".incident").nth(1), "td") == [
        *(
            "2024-03-04",
            ATTACK,
            INCIDENTS["convoy"]["summary"],
            "Goma Congo - Kinshasa",
            "12 (9–12)",
            "",
            "2",
            "0.90",
        )
    ]
    assert get_texts(report, "#status, #uncounted button") == ["5 incidents", "1 negated"]
    report.get_by_label("Status").select_option("All")
    for column, expected_ids in [
        ("Date", "men convoy guards farm mill"),
        ("Deaths", "convoy guards farm men mill"),
        ("Deaths", "farm guards convoy men mill"),
        ("Place", "convoy guards men farm mill"),
        ("Score", "men convoy farm guards mill"),
        ("What happened", "mill guards men convoy farm"),
    ]:
        report.get_by_role("button", name=column, exact=True).click()
        assert get_listed_ids(report) == [*expected_ids.split(), "clinic"], column
    assert get_texts(report, "[aria-sort=ascending], .incident .badge") == ["What happened", "negated"]
    report.go_back()
    report.reload()
    assert get_texts(report, "[aria-sort=descending]") == ["Score"]


def test_map_draws_places_in_their_countries_and_zooms_into_a_cluster(report):
    assert get_labels(report, ".marker") == [
        "Goma, North Kivu, Congo - Kinshasa and 1 other place: 3 incidents",
        "Kenya: 1 incident",
    ]
    assert get_texts(report, "#map h2 .note, .marker.approximate") == ["not shown: 1 without a place", "1"]
    coordinates = report.locator(".marker.approximate").evaluate(
        """marker => {
          const [rect, path] = [marker.getBoundingClientRect(), document.querySelector("#map path")];
          const center = new DOMPoint(rect.x + rect.width / 2, rect.y + rect.height / 2);
          const point = center.matrixTransform(path.getScreenCTM().inverse());
          const isLand = (longitude, latitude) => path.isPointInFill({ x: longitude, y: -latitude });
          return [point.x, -point.y, isLand(38, 1), isLand(45, -3), isLand(0, 67), isLand(-175, 66.5)];
        }"""
    )
    assert coordinates == [pytest.approx(38, abs=0.1), pytest.approx(1, abs=0.1), True, False, False, True]
    report.locator(".marker").first.click()
    assert get_listed_ids(report) == ["farm", "convoy", "guards"]
    report.get_by_role("button", name="Sake, North Kivu").click()
    assert get_listed_ids(report) == ["farm"]
    report.get_by_role("button", name="Clear filters").click()
    assert len(get_listed_ids(report)) == 5


def test_timeline_has_labelled_axes_and_filters_by_the_incident_date(report):
    assert get_labels(report, ".periods > *") == [
        "2024-03-04: 2 incidents",
        None,
        None,
        None,
        "2024-03-08: 1 incident",
    ]
    assert get_texts(report, ".y-title, .y-ticks span") == ["incidents", "2", "1", "0"]
    assert get_texts(report, ".x-ticks :not(.minor), .x-title") == [
        *("2024-03-04", "2024-03-06", "2024-03-08", "Date of the incident, by day")
    ]
    assert get_texts(report, "#timeline .note") == ["not shown: 1 undated, 1 without a day"]
    report.get_by_role("button", name="2024-03-04").click()
    assert get_listed_ids(report) == ["convoy", "guards"]


def test_incident_shows_all_its_sentences_and_photos_and_leads_to_their_documents(report):
    report.get_by_role("link", name=INCIDENTS["convoy"]["summary"]).click()
    report.reload()
    assert get_texts(report, "#incident-details .sentence") == [
        "The Ridge Front attacked a convoy in Goma on Monday.",
        "Nine guards were killed.",
        "Twelve died in Monday’s ambush in Goma.",
    ]
    fields = dict(zip(get_texts(report, ".fields dt"), get_texts(report, ".fields dd"), strict=True))
    assert [fields[name] for name in ("When", "Attacker", "Deaths", "Led to")] == [
        *("2024-03-04 from “Monday”", "Ridge Front", "12 (9–12)", "Nine guards died.")
    ]
    assert report.locator(".photo img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    report.get_by_role("link", name="daily").click()
    assert get_texts(report, ".trigger.current") == ["ambush"]
    report.get_by_role("button", name="Back to the incident").click()
    report.get_by_role("link", name="Nine guards died.").click()
    assert get_texts(report, "#incident-details h2") == ["Nine guards died."]
    report.keyboard.press("Escape")
    assert len(get_listed_ids(report)) == 5


def test_overview_ranks_names_and_towns_and_filters_apply_to_every_view(page, output_directory):
    open_report(page, output_directory)
    assert get_texts(page, ":is(#by-name, #by-place, #by-country) button") == [
        *("Ridge Front 2", "Goma 2", "Sake 1", "Congo - Kinshasa 3", "Kenya 1")
    ]
    for query, expected_ids in {"monday's ambush": ["convoy"], "kivu farm": ["farm"], "wire": []}.items():
        page.get_by_label("Search").fill(query)
        assert get_listed_ids(page) == expected_ids
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Found in").select_option("Photo")
    assert get_listed_ids(page) == ["convoy"]
    page.go_back()
    page.get_by_role("button", name="Ridge Front 2").click()
    assert get_listed_ids(page) == ["farm", "convoy"]
    page.get_by_role("button", name="Goma 1").click()
    page.get_by_role("link", name="Events").click()
    assert get_listed_triggers(page) == ["attacked", "photo", "ambush"]
    page.get_by_role("link", name="its incident").last.click()
    assert get_texts(page, "#incident-details h2") == [INCIDENTS["convoy"]["summary"]]


def test_a_url_without_a_view_opens_the_events_view(page, output_directory):
    open_report(page, output_directory, f"#type={ARREST}")
    assert get_listed_triggers(page) == ["arrested"]
    open_report(page, output_directory, "#document=1&event=2")
    assert get_texts(page, ".trigger.current") == ["raided"]


def test_timeline_narrows_from_years_to_days_and_states_its_outliers(page, tmp_path):
    dates = ["1914", *(f"{year}-{month:02}-1{month % 2}" for year in (2010, 2024) for month in range(1, 7))]
    open_report(page, write_generated_output(tmp_path, [{"event_date": date} for date in dates]))
    assert get_texts(page, "#timeline .note") == ["not shown: 1 earlier or later"]
    for label, expected_unit in {"2010: 6 incidents": "month", "2010-03: 1 incident": "day"}.items():
        page.get_by_role("button", name=label).click()
        assert get_texts(page, ".x-title") == [f"Date of the incident, by {expected_unit}"]
    assert not page.locator("#map").count()


def test_page_holds_only_the_incidents_of_its_events_and_prints_them_all(page, tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "MAX_EVENTS", 45)
    open_report(page, write_generated_output(tmp_path, [{"cause_incident_id": "59"}] * 59 + [{}]))
    assert (get_texts(page, "#status"), page.locator(".incident").count()) == (["45 incidents"], 40)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".incident").count() == 45


def test_markup_in_an_incident_stays_text(page, tmp_path):
    markup = f"</script>{MARKUP}"
    incident = build_place(markup, markup, markup, 10.0, 20.0) | {
        **dict.fromkeys(("summary", "event_date", "date_text"), markup),
        "participants": build_participants(**{markup: markup}),
    }
    _, messages = open_report(page, write_generated_output(tmp_path, [incident]))
    page.locator(".marker").click()
    assert get_texts(page, ".incident .open, #by-place bdi") == [markup, markup]
    page.locator(".incident .open").click()
    assert get_texts(page, "#incident-details h2") == [markup]
    assert (page.locator("b, [onerror]").count(), page.locator("script").count()) == (0, 2)
    assert (page.title(), messages) == ("Rolecall: Incidents in 1 document", [])
