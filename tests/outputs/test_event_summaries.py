"""The summary sentence of an event, for any template and any subset of its roles."""

import re
from itertools import combinations

import pytest

from rolecall.config.ontology import list_builtin_ontologies, load_ontology
from rolecall.core.statuses import STATUSES
from rolecall.outputs.event_summaries import summarize_event
from rolecall.outputs.participants import group_participants, sum_counts

ATTACK = "[Attacker] attacked [Target] using [Instrument] at [Place]."
ARREST = "[Person] was sent to jail or arrested by [Agent] at [Place]."
DEATH = "[Agent] killed [Victim] with [Instrument] at [Place]."
PAYMENT = "[Giver] paid [Recipient] with [Money] for the benefit of [Beneficiary] at [Place]."


def build_argument(role, text, **fields):
    return {"role": role, "text": text, **dict.fromkeys(("phrase", "name", "count", "box")), **fields}


def format_summary(template, status="happened", **roles):
    arguments = [
        build_argument(role, **value) if isinstance(value, dict) else build_argument(role, value)
        for role, value in roles.items()
    ]
    event = {"event_type": "Group:Type", "status": status}
    return str(summarize_event(event, group_participants(arguments), template))


@pytest.mark.parametrize(
    ("template", "roles", "expected"),
    [
        (ATTACK, {"Attacker": "rebels", "Target": "a bus", "Place": "Ur"}, "Rebels attacked a bus at Ur."),
        (ATTACK, {"Target": "a bus"}, "A bus was attacked."),
        (ATTACK, {"Target": "them", "Instrument": "knives"}, "They were attacked using knives."),
        (ATTACK, {"Attacker": "US", "Target": "They"}, "US attacked them."),
        (ATTACK, {"Attacker": "Ana", "Target": "Two buses"}, "Ana attacked two buses."),
        (
            ATTACK,
            {"Attacker": "Ana", "Place": "The Hague"},
            "Ana attacked someone or something at The Hague.",
        ),
        (ARREST, {"Person": "eleven people"}, "Eleven people were sent to jail or arrested."),
        (ARREST, {"Agent": "Police"}, "Someone was sent to jail or arrested by police."),
        (DEATH, {"Victim": "Ana", "Place": "Ur"}, "Ana died at Ur."),
        (DEATH, {"Victim": "Ana", "Instrument": "a knife"}, "Ana was killed with a knife."),
        (PAYMENT, {"Giver": "Ana", "Recipient": "Bo", "Place": "Ur"}, "Ana paid Bo at Ur."),
        ("In [Place], [Buyer] bought [Goods].", {"Buyer": "he", "Goods": "oil"}, "He bought oil."),
        ("[Person] ([Age]) of [Company] resigned.", {"Person": "Ana"}, "Ana resigned."),
        ("[Agent] or [Cause] broke [Item].", {"Cause": "ice", "Item": "a pipe"}, "Ice broke a pipe."),
        ("[Car], carrying [Driver], ran into [Wall].", {"Car": "a van"}, "A van ran into something."),
        (
            "[Court] put [Person] on trial for [Crime].",
            {"Court": "Ur", "Person": "Bo"},
            "Ur put Bo on trial.",
        ),
        ("Sanctions were imposed on [Entity] by [State].", {"State": "Ur"}, "Sanctions were imposed by Ur."),
        ("[Drug] was given by the [Route] route.", {"Drug": "iron"}, "Type (Drug: iron)."),
        ("[A], [B]", {"B": "x"}, "Type (B: x)."),
        ("", {}, "Type."),
        (ATTACK, {"Attacker": "Ana", "Witness": "Bo"}, "Type (Attacker: Ana; Witness: Bo)."),
        (ATTACK, {"Attacker": "[Target]", "Target": r"\1 {0}"}, r"[Target] attacked \1 {0}."),
    ],
)
def test_unfilled_slots_are_removed(template, roles, expected):
    assert format_summary(template, **roles) == expected


@pytest.mark.parametrize("status", [status for status in STATUSES if status != "happened"])
def test_template_is_not_asserted_for_other_statuses(status):
    summary = format_summary(ATTACK, status, Attacker="Ana", Target="Bo")
    assert summary.endswith(": Type (Attacker: Ana; Target: Bo).") and "attacked" not in summary


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"phrase": "the suspect", "name": "al-Amin", "count": 1}, "al-Amin was"),
        ({"phrase": "the suspects", "count": 1200}, "The suspects (1,200) were"),
        ({"phrase": "twelve suspects", "count": 12}, "Twelve suspects were"),
        ({}, "Suspect was"),
    ],
)
def test_label_is_the_name_else_the_phrase_else_the_text(fields, expected):
    summary = format_summary(ARREST, Person={"text": "suspect", **fields})
    assert summary == f"{expected} sent to jail or arrested."


def test_participant_mentioned_twice_is_counted_once():
    arguments = [build_argument("Victim", text, name="Tom Vale", count=1) for text in ("he", "Vale")]
    arguments += [build_argument("Victim", "guards", count=2), build_argument("Victim", "dozens")]
    victims = group_participants(arguments)["Victim"]
    assert ([victim.label for victim in victims], sum_counts(victims)) == (
        ["Tom Vale", "guards", "dozens"],
        3,
    )
    assert sum_counts(victims[2:]) is None


@pytest.mark.parametrize("ontology_name", list_builtin_ontologies())
def test_builtin_templates_keep_every_participant_and_leave_no_slot(ontology_name):
    for event_type in load_ontology(ontology_name).events.values():
        names = event_type.role_names
        for roles in (roles for size in {0, 1, 2, len(names)} for roles in combinations(names, size)):
            labels = {role: f"X{index}x" for index, role in enumerate(roles)}
            summary = format_summary(event_type.template, **labels)
            assert all(label in summary for label in labels.values()), summary
            assert not re.search(r"[\[\]]|  | [,.]|,[,.]|\b(at|by|with|using|from|of)[,.]", summary), summary


def test_function_word_is_a_participant_only_if_it_has_a_name():
    arguments = [build_argument("Victim", "who"), build_argument("Agent", "The")]
    arguments += [build_argument("Victim", "guards"), build_argument("Place", "WHO", name="WHO")]
    labels = {
        role: [entry.label for entry in entries] for role, entries in group_participants(arguments).items()
    }
    assert labels == {"Victim": ["guards"], "Place": ["WHO"]}
