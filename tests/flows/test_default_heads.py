"""The built-in heads with default settings: whole names, lists, injuries and kidnappings."""

from itertools import product
from pathlib import Path

import pytest

from rolecall.config.ontology import load_ontology
from rolecall.corpora.m2e2 import load_m2e2_ontology

CASES_DIRECTORY = Path(__file__).parents[1] / "cases"
NAMES = [
    " ".join(words)
    for words in product(
        ["Tom", "Ben", "Ida", "Sam", "Ana", "Omar", "Li", "Ravi", "Grace", "Pedro"],
        ["Vale", "Roe", "Finch", "Holt", "Okafor", "Haddad"],
    )
]


def get_arguments(result, role):
    return result.arguments[result.arguments.role == role].text.tolist()


@pytest.fixture
def extract_text(extract, tmp_path):
    def run_extract(text):
        (file := tmp_path / "story.txt").write_text(text)
        return extract(file)

    return run_extract


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("name-cut-at-apostrophe", {"Target": ["Ma'arat al-Nu'man"]}),
        ("place-abbreviation", {"Place": ["Ft. Worth", "Mt. Vernon", "Pt. Pleasant", "Sta. Cruz"]}),
        (
            "title-abbreviation",
            {
                "Person": ["Md. Karim Uddin", "Musa Bello", "John Tey", "Rosa Cruz", "Sipho Dube"],
                "Place": ["Dhaka", "Kano", "Accra", "Cebu", "Durban"],
            },
        ),
        (
            "handle-cut",
            {
                "Person": ["@tom_vale", "Tom Vale", "@tomvale"],
                "Agent": ["Police", "@Leeds_Valley_Police", "Police"],
            },
        ),
    ],
)
def test_names_are_not_truncated(extract, case, expected):
    result = extract(CASES_DIRECTORY / case)
    assert {role: get_arguments(result, role) for role in expected} == expected


@pytest.mark.parametrize(
    ("name_count", "separator", "template"),
    [
        (5, ", ", "Police arrested {} in Leeds on Monday."),
        (60, ", ", "Police arrested {} in Leeds on Monday."),
        (60, ", 34, ", "On Monday, {} were arrested in Leeds."),
    ],
)
def test_every_listed_name_is_an_argument(extract_text, name_count, separator, template):
    names = NAMES[:name_count]
    result = extract_text(template.format(f"{separator.join(names[:-1])} and {names[-1]}"))
    assert result.events.text.tolist() == ["arrested"]
    assert get_arguments(result, "Person") == names
    assert get_arguments(result, "Place") == ["Leeds"]


def test_injuries_and_kidnappings_are_found(extract_text):
    result = extract_text("Rebels seized a bus and abducted nine nurses. Shrapnel wounded the driver.")
    victims = result.arguments.query("role == 'Victim'").merge(result.events, on="event_id")
    assert victims[["event_type", "text_x"]].values.tolist() == [
        ["Conflict:Kidnap", "nurses"],
        ["Life:Injure", "driver"],
    ]


def test_text_only_types_are_excluded_from_photo_classification():
    assert load_ontology().scenes == load_m2e2_ontology().scenes


@pytest.mark.parametrize(
    ("second_sentence", "expected_persons"),
    [
        ("The arrest was made by officers in Leeds.", [["Tom Vale", "previous sentence"]]),
        ("More arrests were made by officers in Leeds.", []),
        ("The arrest of Ben Roe came a day later.", [["Ben Roe", "mmutf"]]),
    ],
)
def test_only_an_anaphoric_event_inherits_names(extract_text, second_sentence, expected_persons):
    result = extract_text(f"Police arrested Tom Vale on Monday. {second_sentence}")
    _, event_id = result.events.event_id
    persons = result.arguments[(result.arguments.event_id == event_id) & (result.arguments.role == "Person")]
    assert persons[["text", "method"]].values.tolist() == expected_persons
