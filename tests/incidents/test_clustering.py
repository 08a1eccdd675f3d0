"""The rules of clustering, on rows that no model made."""

import random
import re
from collections import Counter

import numpy as np
import pytest

from rolecall.config.ontology import EventType, Ontology, load_ontology
from rolecall.evaluation.coreference import compute_conll_f1
from rolecall.incidents.clustering import IncidentClusterer
from rolecall.incidents.cues import is_total
from rolecall.incidents.linkage import CANNOT_LINK, WINDOW_SIZE, cluster_by_average_linkage
from rolecall.outputs.incident_table import REPORT_INDEX_COLUMN

NEWS = load_ontology()
ATTACK, DIE, INJURE, ARREST = "Conflict:Attack", "Life:Die", "Life:Injure", "Justice:Arrest-Jail"
KANO = {"place_name": "Kano", "geonames_id": 1, "geo_precision": "town", "country_code": "NG"}
JOS = KANO | {"place_name": "Jos", "geonames_id": 2}
NIGERIA = {"place_name": "Nigeria", "geo_precision": "country", "country_code": "NG"}
MONDAY, TUESDAY = {"event_date": "2024-03-04"}, {"event_date": "2024-03-05"}
RAID_TEXT = "Gunmen attacked the central market and killed traders."


def build_event(trigger, event_type, columns=None, **roles):
    """A role's value is its text or its (text, count). A text of several capitalized words is a name."""
    return {"text": trigger, "event_type": event_type, "status": "happened", **(columns or {})}, roles


def build_article(doc_id, text, *events, date="2024-03-05"):
    """Return the tables of one article. `events` are in the order of their triggers in `text`."""
    tables = {
        "documents": [{"doc_id": doc_id, "text": text, "date": date}],
        "events": [],
        "arguments": [],
        "links": [],
    }
    end = 0
    for index, (columns, roles) in enumerate(events):
        start, event_id = text.index(columns["text"], end), f"{doc_id}#{index}"
        end = start + len(columns["text"])
        sentence_span = next(
            match.span() for match in re.finditer(r"[^. ][^.]*\.", text) if match.end() > start
        )
        tables["events"].append(
            {
                "doc_id": doc_id,
                "event_id": event_id,
                "modality": "text",
                "score": 0.9,
                "start": start,
                "end": end,
            }
            | {
                "sentence_span": sentence_span,
                "trigger_signature": random.Random(columns["text"]).randbytes(96),
            }
            | columns
        )
        for role, value in roles.items():
            label, count = value if isinstance(value, tuple) else (value, None)
            name = label if " " in label and label.istitle() else None
            tables["arguments"].append(
                {
                    "event_id": event_id,
                    "role": role,
                    "text": label,
                    "phrase": label,
                    "name": name,
                    "count": count,
                }
            )
    return tables


def build_raid(doc_id, columns, death_count=None, date="2024-03-05"):
    attack = build_event("attacked", ATTACK, columns, Attacker="Gunmen", Target="the central market")
    deaths = [build_event("killed", DIE, Victim=("traders", death_count))] if death_count else []
    return build_article(doc_id, RAID_TEXT, attack, *deaths, date=date)


def cluster_articles(*articles, ontology=NEWS):
    """Return each event's incident by event id. Each article is one batch."""
    clusterer = IncidentClusterer(ontology)
    for tables in articles:
        clusterer.add_batch(tables)
    clusterer.merge_reports()
    incidents = {row["incident_id"]: row for row in clusterer.iterate_rows()}
    return {
        event["event_id"]: incidents[clusterer.get_incident_id(event[REPORT_INDEX_COLUMN])]
        for tables in articles
        for event in tables["events"]
    }


@pytest.mark.parametrize(
    ("other_columns", "is_merged"),
    [
        (KANO | MONDAY, True),
        (NIGERIA | {"event_date": "2024-03"}, True),
        ({}, True),
        (KANO | TUESDAY, False),
        (KANO | {"event_date": "2023"}, False),
        (JOS | MONDAY, False),
        (NIGERIA | MONDAY | {"country_code": "NE"}, False),
        (KANO | MONDAY | {"status": "negated"}, False),
    ],
)
def test_equal_texts_merge_unless_day_place_or_status_differ(other_columns, is_merged):
    incidents = cluster_articles(build_raid("a", KANO | MONDAY), build_raid("b", other_columns))
    assert (incidents["a#0"] is incidents["b#0"]) == is_merged
    assert (incidents["a#0"]["event_date"], incidents["a#0"]["place_name"]) == ("2024-03-04", "Kano")


@pytest.mark.parametrize("other_columns", [KANO | TUESDAY, JOS | MONDAY])
def test_a_vague_report_does_not_connect_conflicting_ones(other_columns):
    incidents = cluster_articles(
        build_raid("a", KANO | MONDAY), build_raid("b", NIGERIA), build_raid("c", other_columns)
    )
    assert incidents["a#0"] is not incidents["c#0"]
    assert incidents["b#0"]["document_count"] == 2


def test_undated_reports_that_are_published_weeks_apart_stay_separate():
    incidents = cluster_articles(build_raid("a", KANO), build_raid("b", KANO, date="2024-04-20"))
    assert incidents["a#0"] is not incidents["b#0"]


def test_arrests_of_different_people_on_one_day_in_one_town_stay_separate():
    articles = [
        build_article(
            name,
            f"Police arrested {name} for {crime}.",
            build_event("arrested", ARREST, KANO | MONDAY, Agent="Police", Person=name),
        )
        for name, crime in (("Tom Vale", "tax fraud"), ("Ada Obi", "burning a school"))
    ]
    assert [incident["document_count"] for incident in cluster_articles(*articles).values()] == [1, 1]


def test_a_total_and_its_part_stay_separate_through_a_third_report():
    text = "Gunmen killed 12 traders. Gunmen killed 3 traders."
    events = [build_event("killed", DIE, KANO | MONDAY, Victim=("traders", count)) for count in (12, 3)]
    vague_event = build_event("killed", DIE, KANO | MONDAY, Victim="traders")
    incidents = cluster_articles(
        build_article("a", text, *events), build_article("b", "Gunmen killed traders.", vague_event)
    )
    assert [incidents[event_id]["death_count"] for event_id in ("a#0", "a#1")] == [12, 3]


def test_a_running_total_is_not_the_toll_of_one_attack():
    total_event = build_event("killed", DIE, Victim=("traders", 400))
    total = build_article("b", "Gunmen killed traders at the central market since January.", total_event)
    incidents = cluster_articles(build_raid("a", KANO | MONDAY, 12), total)
    assert (incidents["a#0"]["death_count_max"], incidents["b#0"]["cause_incident_id"]) == (12, None)


@pytest.mark.parametrize(
    ("days_and_counts", "expected_count"),
    [([(5, 12), (5, 12), (5, 12)], 12), ([(5, 12), (5, 12), (5, 20)], 12), ([(5, 20), (5, 20), (6, 15)], 15)],
)
def test_a_count_is_the_latest_then_the_best_supported_figure(days_and_counts, expected_count):
    incidents = cluster_articles(
        *(
            build_raid(str(index), KANO | MONDAY, count, f"2024-03-0{day}")
            for index, (day, count) in enumerate(days_and_counts)
        )
    )
    attack, deaths, counts = incidents["0#0"], incidents["0#1"], [count for _, count in days_and_counts]
    for incident in (attack, deaths):
        assert (incident["death_count"], incident["doc_ids"]) == (expected_count, ["0", "1", "2"])
        assert (incident["death_count_min"], incident["death_count_max"]) == (min(counts), max(counts))
    assert deaths["cause_incident_id"] == attack["incident_id"]
    assert deaths["participants"] == [{"role": "Victim", "name": "traders", "count": expected_count}]


def test_later_mentions_and_casualties_take_the_date_and_place_of_their_incident():
    article = build_article(
        "a",
        "Gunmen attacked a market. The attack wounded six traders. Another attack failed to draw notice.",
        build_event("attacked", ATTACK, KANO | MONDAY, Attacker="Gunmen", Target="a market"),
        build_event("attack", ATTACK),
        build_event("wounded", INJURE, Victim=("six traders", 6)),
        build_event("attack", ATTACK),
    )
    attack = cluster_articles(article)["a#0"]
    assert [(event.get("event_date"), event.get("place_name")) for event in article["events"]] == [
        *[("2024-03-04", "Kano")] * 3,
        (None, None),
    ]
    assert (attack["event_count"], attack["injury_count"], attack.get("death_count")) == (2, 6, None)
    assert attack["summary"] == "Gunmen attacked a market."


@pytest.mark.parametrize(("photo_columns", "expected_event_count"), [({}, 2), (MONDAY, 2), (TUESDAY, 1)])
def test_a_photo_joins_through_its_link_unless_its_date_differs(photo_columns, expected_event_count):
    article = build_raid("a", KANO | MONDAY)
    photo = {"doc_id": "a", "modality": "image", "event_type": ATTACK, "status": "happened", "score": 0.5}
    article["events"] += [photo | {"event_id": "linked"} | photo_columns, photo | {"event_id": "unlinked"}]
    article["links"].append({"doc_id": "a", "text_event_id": "a#0", "image_event_id": "linked", "score": 0.8})
    incidents = cluster_articles(article)
    assert (incidents["linked"]["event_count"], incidents["unlinked"]["event_count"]) == (
        expected_event_count,
        1,
    )


def test_the_ontology_declares_casualties_and_causes():
    flood = EventType(template="[Area] was flooded.", causes_casualties=True)
    drowning = EventType(template="[Person] drowned.", death_role="Person")
    events = build_event("flood", "Flood"), build_event("drowned", "Drowning", Person=("nine people", 9))
    article = build_article("a", "In the flood nine people drowned.", *events)
    incidents = cluster_articles(article, ontology=Ontology(events={"Flood": flood, "Drowning": drowning}))
    assert incidents["a#0"]["death_count"] == 9


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"death_role": "Victim"}, "is not in the template"),
        ({"death_role": "Person", "injury_role": "Person"}, "at most one"),
    ],
)
def test_invalid_casualty_roles_are_rejected(fields, message):
    with pytest.raises(ValueError, match=message):
        EventType(template="[Person] drowned.", **fields)


def test_blocks_larger_than_a_window_give_the_same_incidents_in_any_order():
    def cluster_shuffled(seed):
        variants = [KANO | MONDAY, KANO | TUESDAY, JOS | MONDAY, NIGERIA]
        articles = [
            build_raid(str(index), variants[index % 4], index % 3) for index in range(6 * WINDOW_SIZE)
        ]
        random.Random(seed).shuffle(articles)
        return cluster_articles(*articles)

    incidents = cluster_shuffled(0)
    assert incidents == cluster_shuffled(1)
    attack_ids = Counter(row["incident_id"] for row in incidents.values() if row["event_type"] == ATTACK)
    assert len(attack_ids) == 3


def test_an_incident_keeps_its_id_when_a_later_article_joins():
    first_incident = cluster_articles(build_raid("b", KANO | MONDAY))["b#0"]
    incidents = cluster_articles(
        build_raid("a", KANO | MONDAY, date="2024-03-06"), build_raid("b", KANO | MONDAY)
    )
    assert incidents["a#0"]["incident_id"] == first_incident["incident_id"]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Since 2011, 9,000 people have [died].", True),
        ("9,000 people have [died] in the civil war.", True),
        ("Gunmen have [killed] 90 people over the past two months.", True),
        ("Gunmen [killed] nine in a town that has been calm, with no raids since 2011.", False),
        ("It was the deadliest [attack] since March.", False),
        ("A bomb [killed] nine in the war-torn city.", False),
    ],
)
def test_totals_are_recognized_by_the_clause_of_the_trigger(sentence, expected):
    assert is_total(*re.split(r"[\[\]]", sentence.lower())) == expected


def test_cannot_link_holds_transitively():
    scores = np.array([[0, 0.9, CANNOT_LINK], [0.9, 0, 1.0], [CANNOT_LINK, 1.0, 0]])
    assert cluster_by_average_linkage(scores, [1, 1, 1]) == [[0], [1, 2]]


def test_conll_f1_is_the_mean_of_its_three_scores():
    assert compute_conll_f1("aabc", "xxyz") == 1
    muc, b_cubed, ceaf = 1 / 2, 2 * (2 / 3) * (3 / 4) / (2 / 3 + 3 / 4), (4 / 5 + 2 / 3) / 2
    assert compute_conll_f1("aaab", "xxyy") == pytest.approx((muc + b_cubed + ceaf) / 3)


@pytest.mark.parametrize("has_dateline", [True, False])
def test_the_latest_count_is_selected_without_an_iso_document_date(has_dateline):
    articles = []
    for day, death_count in ((5, 40), (7, 31)):
        day_text = f"March {day}, 2024"
        articles.append(
            build_article(
                day_text,
                f"KANO, {day_text} - {RAID_TEXT}" if has_dateline else RAID_TEXT,
                build_event("killed", DIE, KANO | MONDAY, Victim=("traders", death_count)),
                date=None if has_dateline else day_text,
            )
        )
    incident = cluster_articles(*articles)["March 5, 2024#0"]
    assert (incident["death_count"], incident["death_count_max"]) == (31, 40)
