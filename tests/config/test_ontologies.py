"""Built-in ontologies, errors in ontology files, and the `rolecall ontology` command."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from rolecall.cli.main import app
from rolecall.config.ontology import list_builtin_ontologies, load_ontology, save_ontology
from rolecall.config.settings import Settings
from rolecall.corpora import ace
from rolecall.corpora.datasets import check_labels, read_corpus, read_corpus_ontology
from rolecall.corpora.m2e2 import load_m2e2_ontology
from rolecall.errors import RolecallError
from rolecall.reports.ontology_review import format_predictions

VALID_YAML = """\
events:
  Buy:
    description: One company buys another.
    template: "[Buyer] bought [Company]."
    triggers: [buy, bought, takeover]
    roles:
      Buyer: Who pays.

  Sell:
    description: A sale.
    template: "[Seller] sold [Company]."
    triggers: [sell]
"""


def load_ontology_text(directory, text, **write_options):
    (directory / "custom.yaml").write_text(text, **{"encoding": "utf-8", **write_options})
    return load_ontology(directory / "custom.yaml")


def run_ontology_command(*arguments):
    return CliRunner().invoke(app, ["ontology", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("name", "type_count"), [("ace", 33), ("kairos", 51), ("framenet", 115), ("phee", 2)]
)
def test_builtin_ontology_loads_by_name_with_descriptions_and_triggers(name, type_count):
    events = load_ontology(name).events
    assert len(events) == type_count
    assert [
        type_name
        for type_name, event_type in events.items()
        if not (event_type.description and 4 <= len(event_type.triggers) <= 10)
    ] == []


def test_ace_ontology_matches_reader_types_and_includes_m2e2_types():
    assert (
        load_ontology("ace").events.keys()
        == set(ace.EVENT_TYPES.values())
        >= load_m2e2_ontology().events.keys()
    )


@pytest.mark.parametrize(
    ("name", "corpus_name"), [("kairos", "wikievents"), ("framenet", "geneva"), ("phee", "phee")]
)
def test_builtin_ontology_covers_all_corpus_labels(shared_data, name, corpus_name):
    corpus = read_corpus(shared_data / corpus_name, load_ontology())
    check_labels(corpus.documents, load_ontology(name))
    assert load_ontology(name).events.keys() == corpus.ontology.events.keys()


def test_relative_path_overrides_builtin_ontology_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ace").write_text(VALID_YAML)
    assert [len(load_ontology(name).events) for name in ("ace", "./ace")] == [33, 2]
    with pytest.raises(RolecallError, match="Did you mean 'kairos'"):
        load_ontology("KAIROS")


INVALID_EDITS = {
    "slot": ("[Buyer] b", "[Buyer b", 4, "a bracket is unmatched"),
    "list": ("takeover]", "takeover", 5, "the [ is never closed"),
    "last list": ("[sell]", "[sell", 12, "the [ is never closed"),
    "quote": ('bought [Company]."', "bought [Company].", 4, "the quote is never closed"),
    "last quote": ('sold [Company]."', "sold [Company].", 11, "the quote is never closed"),
    "inner quote": ("] bought [", '] "bought" [', 4, r'"[Buyer] \"bought\" [Company]."'),
    "role": ("Buyer: Who", "Payer: Who", 7, "Or add [Payer] to the template"),
    "empty role": (" Who pays.", "", 7, "Buyer is empty"),
    "role list": ("Buyer: Who pays.", "- Buyer", 6, "no dash"),
    "type twice": ("Sell:", "Buy:", 9, 'the key "Buy" is a duplicate'),
    "key twice": ("description: A sale.", "triggers: [sale]", 12, 'the key "triggers" is a duplicate'),
    "overindented": ("    triggers: [sell]", "      triggers: [sell]", 12, "Indent it by 4, like line 5"),
    "overindented after text": ('    template: "[B', '     template: "[B', 4, "line 3 has 4"),
    "between levels": ("    triggers: [buy", "   triggers: [buy", 5, "line 4 has 4"),
    "underindented template": ('    template: "[S', '  template: "[S', 11, "Indent it by 4, like line 4"),
    "underindented first key": (
        "    description: A sale",
        "  description: A sale",
        10,
        "Indent it by 4, like line 3",
    ),
    "hidden": ("A sale.", "A\fsale.", 10, "non-printable character"),
    "quote in list": ("[sell]", '["sell]', 12, "never closed"),
    "fence": ("events:", "```yaml\nevents:", 1, "Markdown"),
    "no-break space after key": (": A sale", ":\xa0A sale", 10, "no-break space"),
    "key as type": ("    triggers: [sell]", "  triggers: [sell]", 12, "under an event type's name"),
    "key at top": ("    triggers: [sell]", "triggers: [sell]", 12, "under an event type's name"),
    "type at top": ("  Sell:", "Sell:", 9, "one level under `events:`"),
    "role as key": ("      Buyer:", "    Buyer:", 7, "one level under `roles:`"),
    "no events": ("events:\n", "", 1, "one level under `events:`"),
    "tab": ("    triggers: [buy", "\ttriggers: [buy", 5, "it has a tab. Use spaces"),
    "tab after text": ('    template: "[B', '\ttemplate: "[B', 4, "it has a tab. Use spaces"),
    "no-break space": ("    triggers: [buy", "\xa0\xa0\xa0\xa0triggers: [buy", 5, "Use spaces"),
    "unquoted template": (
        '"[Buyer] bought [Company]."',
        "[Buyer] buys.",
        4,
        'Write: template: "[Buyer] buys."',
    ),
    "unquoted slot": ('"[Buyer] bought [Company]."', "[Buyer]", 4, '"quotes" around it: "[Buyer]"'),
    "colon": ("A sale.", "A sale: of firms.", 10, 'Write: description: "A sale: of firms."'),
    "no colon": ("  Sell:", "  Sell", 9, "'Sell' needs a colon"),
    "no first colon": ("  Buy:", "  Buy", 2, "'Buy' needs a colon"),
    "no space": ("triggers: [sell]", "triggers:[sell]", 12, "a colon and a space"),
    "one string": ("[buy, bought, takeover]", "buy, bought", 5, "Write: triggers: [buy, bought]"),
    "curly": ("A sale.", "“A sale: of firms.”", 10, 'straight ones: description: "A sale: of firms."'),
    "half curly": ('bought [Company]."', "bought [Company].”", 4, "curly quotes"),
    "misspelt": ("triggers: [sell]", "trigers: [sell]", 12, "Did you mean 'triggers'?"),
    "no template": ('    template: "[Seller] sold [Company]."\n', "", 9, "Sell.template is required"),
    "null": ("Sell:", "null:", 9, 'Put "quotes" around it'),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(
    ("valid_text", "invalid_text", "line_number", "expected_hint"), INVALID_EDITS.values(), ids=INVALID_EDITS
)
def test_invalid_ontology_error_has_line_number_and_hint(
    tmp_path, valid_text, invalid_text, line_number, expected_hint, newline
):
    with pytest.raises(RolecallError) as error_info:
        load_ontology_text(tmp_path, VALID_YAML.replace(valid_text, invalid_text), newline=newline)
    message = str(error_info.value)
    assert "custom.yaml" in message and f"line {line_number}: " in message and expected_hint in message, (
        message
    )
    assert "\n" not in message


@pytest.mark.parametrize("name", ["no", "on", "true", "007", "1.10", "12", "2024-01-02"])
@pytest.mark.parametrize("directive", ["", "%YAML 1.1\n---\n"], ids=["1.2", "1.1"])
def test_scalar_names_are_parsed_as_strings(tmp_path, directive, name):
    text = directive + VALID_YAML.replace("Buy:", f"{name}:").replace("Buyer", name).replace("takeover", name)
    event_type = load_ontology_text(tmp_path, text).events[name]
    assert (event_type.role_names[0], event_type.roles, event_type.triggers[-1]) == (
        name,
        {name: "Who pays."},
        name,
    )


def test_curly_quotes_and_no_break_spaces_are_normalized(tmp_path):
    curly_quoted_yaml = VALID_YAML.replace('"[', "“[").replace('."', ".”").replace("[sell]", "[‘sell’]")
    assert load_ontology_text(
        tmp_path, curly_quoted_yaml.replace("A sale", "A\xa0sale"), encoding="cp1252"
    ) == load_ontology_text(tmp_path, VALID_YAML)
    assert (
        load_ontology_text(tmp_path, VALID_YAML.replace("A sale.", "“A” or “B”")).events["Sell"].description
        == "“A” or “B”"
    )


@pytest.mark.parametrize("name", list_builtin_ontologies())
def test_ontology_round_trips_through_save_and_load(tmp_path, name):
    save_ontology(ontology := load_ontology(name), tmp_path / "copy.yaml")
    assert load_ontology(tmp_path / "copy.yaml").model_dump_json() == ontology.model_dump_json()


def test_ontology_command_lists_types_and_warnings(tmp_path):
    load_ontology_text(tmp_path, VALID_YAML.replace("    triggers: [sell]\n", ""))
    lines = run_ontology_command(tmp_path / "custom.yaml").splitlines()
    assert lines[0].endswith("2 event types, 4 roles")
    assert lines[1:3] == ["  Buy: Buyer, Company", "  Sell: Seller, Company"]
    assert [(line.split(",")[0], line.split("(")[1]) for line in lines[3:]] == [
        ("Warning: No `photos`", "all types)."),
        ("Warning: No `boxes`", "all types)."),
        ("Warning: No example `triggers`", "Sell)."),
    ]


def test_ontology_command_on_news_has_no_warnings_or_heavy_imports():
    script = (
        "import sys; from rolecall.cli.main import app; app(['ontology', 'news'], standalone_mode=False); "
        "print(sys.modules.keys() & {'torch', 'transformers', 'prefect'})"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "10 event types" in output and "Warning" not in output and output.endswith("set()\n")


def test_try_option_prints_events_and_roles(prefect, store):
    output = run_ontology_command("ace", "--try", "Police arrested a man in Lagos.", "--store", store)
    assert 'Justice:Arrest-Jail "arrested" ' in output and '  Agent "Police" ' in output


def test_predictions_below_threshold_name_the_threshold():
    events = [{"event_id": "e", "event_type": "Buy", "text": "took", "score": 0.3}]
    candidates = [
        {"event_id": "e", "role": "Buyer", "text": text, "score": score}
        for text, score in [("Acme", 0.9), ("Bolt", 0.2), ("May", 0.01)]
    ]
    first_line, *other_lines = format_predictions(
        events, candidates, Settings(trigger_threshold=0.5, role_threshold=0.4)
    )
    assert first_line.startswith("No event was found")
    assert other_lines == [
        'Buy "took" 0.30  near miss: trigger_threshold is 0.5',
        '  Buyer "Acme" 0.90',
        '  Buyer "Bolt" 0.20  near miss: role_threshold is 0.4',
    ]


@pytest.fixture
def imsitu_directory(tmp_path):
    (tmp_path / "generation_templates.tab").write_text(
        "towing\tAGENT tows the TOWEDITEM  at PLACE\r\ntwoing\tAGENT tows\r\n"
    )
    (tmp_path / "verb_indices.txt").write_text("towing\n")
    return tmp_path


def test_imsitu_is_exported_with_photo_phrases_and_box_rules(imsitu_directory):
    run_ontology_command(imsitu_directory, "--out", imsitu_directory / "swig.yaml")
    [(name, event_type)] = load_ontology(imsitu_directory / "swig.yaml").events.items()
    assert (name, event_type.template) == ("towing", "[Agent] tows [Toweditem] at [Place].")
    assert "a person towing" in event_type.photos
    assert {role: (rule.classes, rule.looks_like) for role, rule in event_type.boxes.items()} == {
        "Agent": (["person"], ["a person towing"]),
        "Toweditem": ([], ["the towed item in towing"]),
    }


def test_existing_output_file_is_not_overwritten(imsitu_directory):
    (imsitu_directory / "swig.yaml").write_text("existing")
    with pytest.raises(RolecallError, match="exists already"):
        run_ontology_command(imsitu_directory, "--out", imsitu_directory / "swig.yaml")
    assert (imsitu_directory / "swig.yaml").read_text() == "existing"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("towing\tsomeone tows", "line 1: expected a verb, a tab"),
        ("towing\tAGENT tows\ntowing\tAGENT tows ITEM", "line 2: 'towing' is already defined"),
        ("towing\tAGENT tows\tchecked", "line 1: expected a verb, a tab"),
        ("towing\tAGENT TOWS", "line 1: expected a verb, a tab"),
        ("rowing\tAGENT rows", "no sentence for these verbs of verb_indices.txt: towing"),
    ],
)
def test_invalid_imsitu_file_reports_the_cause(imsitu_directory, content, cause):
    (imsitu_directory / "generation_templates.tab").write_text(content)
    with pytest.raises(RolecallError, match=cause):
        read_corpus_ontology(imsitu_directory)


def test_real_imsitu_has_504_verbs_with_box_rules(shared_data):
    ontology = read_corpus_ontology(shared_data / "imsitu")
    events = ontology.events
    assert len(events) == 504
    assert all(
        event_type.boxes.keys() == set(event_type.role_names) - {"Place"} for event_type in events.values()
    )
