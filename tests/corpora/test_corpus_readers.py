"""Each corpus format, on small files written for these tests, and counts on the real corpora."""

import json
import re

import pytest

from rolecall.config.ontology import load_ontology
from rolecall.corpora.datasets import check_labels, read_corpus
from rolecall.corpora.m2e2 import M2E2, load_m2e2_ontology
from rolecall.errors import RolecallError
from rolecall.training.labels import build_corpus_views

WORDS = ["Guards", "held", "Ana", "'s", "cook", "in", "Lima", "."]
TEXT = "Guards held Ana's cook in Lima."


def write_files(directory, files):
    """Write `files` under `directory`: a list as JSON Lines, and a dict as one JSON object."""
    for relative_path, content in files.items():
        if not isinstance(content, str):
            content = "\n".join(map(json.dumps, content if isinstance(content, list) else [content]))
        (directory / relative_path).parent.mkdir(exist_ok=True)
        (directory / relative_path).write_text(content, encoding="utf-8")
    return directory


def read_corpus_files(directory, files):
    return read_corpus(write_files(directory, files), load_ontology())


def get_read_error(directory, files):
    with pytest.raises(RolecallError) as error_info:
        read_corpus_files(directory, files)
    return str(error_info.value).replace(f"{directory}/", "").replace(str(directory), "DIRECTORY")


def get_offsets(spans):
    return [(span.start, span.end) for span in spans]


def get_event_tuples(document):
    return [
        (
            event.type,
            event.start,
            event.end,
            [(argument.role, argument.start, argument.end) for argument in event.arguments],
        )
        for event in document.events
    ]


def get_box_labels(image):
    return image.event.type, [(argument.role, list(argument.box)) for argument in image.event.arguments]


def build_record(
    event_type="Justice:Arrest-Jail", roles=("Agent", "Person", "Place"), trigger=(1, 2), **fields
):
    """Build a record in the format that OneIE, TextEE, GENEVA and WikiEvents share."""
    event = {
        "event_type": event_type,
        "trigger": {"start": trigger[0], "end": trigger[1]},
        "arguments": [{"entity_id": f"e{index}", "role": role} for index, role in enumerate(roles)],
    }
    token_ranges = [(0, 1), (2, 5), (6, 7)]
    mentions = [
        {"id": f"e{index}", "start": start, "end": end} for index, (start, end) in enumerate(token_ranges)
    ]
    return {"doc_id": "d", "tokens": WORDS, "entity_mentions": mentions, "event_mentions": [event], **fields}


@pytest.mark.parametrize(
    ("file_name", "id_field"), [("train.oneie.json", "sent_id"), ("train.json", "wnd_id")]
)
def test_ace_reads_the_train_split_as_news_events(tmp_path, file_name, id_field):
    held_out_files = {
        file_name.replace("train", split): [build_record(**{id_field: split})] for split in ("dev", "test")
    }
    corpus = read_corpus_files(tmp_path, {file_name: [build_record(**{id_field: "d-0"})], **held_out_files})
    (document,) = corpus.documents
    assert (document.id, document.text) == ("d-0", TEXT)
    assert get_offsets(document.mentions) == [(0, 6), (12, 22), (26, 30)]
    assert get_event_tuples(document) == [
        ("Justice:Arrest-Jail", 7, 11, [("Agent", 0, 6), ("Person", 12, 22), ("Place", 26, 30)])
    ]
    assert corpus.ontology == load_m2e2_ontology()
    assert corpus.is_exhaustive and corpus.labels_other_words


def test_ace_maps_roles_and_keeps_other_events_as_negatives(tmp_path):
    records = [
        build_record("Conflict.Attack", ("Agent", "Victim", "Time-Within"), sent_id="a"),
        build_record("Personnel:Elect", sent_id="b"),
    ]
    attack_document, election_document = read_corpus_files(
        tmp_path, {"english.oneie.json": records}
    ).documents
    assert get_event_tuples(attack_document) == [
        ("Conflict:Attack", 7, 11, [("Attacker", 0, 6), ("Target", 12, 22)])
    ]
    assert (election_document.text, election_document.events, len(election_document.mentions)) == (
        TEXT,
        [],
        3,
    )


def test_ace_rejects_missing_train_split_and_unknown_types(tmp_path):
    assert get_read_error(tmp_path, {"test.oneie.json": [build_record(sent_id="a")]}) == (
        "DIRECTORY contains ACE2005 splits, but the required train.oneie.json is missing."
    )
    assert get_read_error(tmp_path, {"train.oneie.json": [build_record("Life:Dye", sent_id="a")]}) == (
        "train.oneie.json, line 1: 'Life:Dye' is not an ACE2005 event type. Did you mean 'Life:Die'?"
    )


def test_ace_reader_rejects_records_without_required_fields(tmp_path):
    assert get_read_error(
        tmp_path, {"train.json": [{"sentence": WORDS, "event": [[[1, 1, "Adverse_event"]]]}]}
    ) == (
        "train.json, line 1: required fields of ACE2005 (OneIE or TextEE format) are missing: tokens, "
        "entity_mentions, event_mentions. Convert other data to a .jsonl file of documents, and pass its "
        "path."
    )


KAIROS = {
    name: {"template": "<arg1> held <arg2> at <arg3> place", "roles": roles, "keywords": ["hold"]}
    for name, roles in {
        "Justice.ArrestJailDetain.Unspecified": ["Jailer", "Detainee", "Place"],
        "Movement.Transportation.Unspecified": ["Transporter", "PassengerArtifact", "Origin"],
        "Movement.Transportation.PreventPassage": ["Preventer", "PassengerArtifact", "Origin"],
        "Medical.Intervention.Unspecified": ["Treater", "Patient", "Place"],
    }.items()
}
FRAMES = {
    "Arrest": {
        "description": "Someone is taken in. More follows.",
        "arguments": {"Suspect": {"arg_desc": "Who is taken. More follows."}},
    }
}
LINE_FORMATS = {
    "ace": ("train.json", "Justice:Arrest-Jail", {}),
    "geneva": ("train.json", "Arrest", {"event_ontology.json": FRAMES}),
    "wikievents": ("train.jsonl", "Justice.ArrestJailDetain", {"event_role_KAIROS.json": KAIROS}),
}


@pytest.mark.parametrize("corpus_name", LINE_FORMATS)
@pytest.mark.parametrize(
    ("invalid_fields", "expected_cause"),
    [
        ({"trigger": (7, 9)}, "the span 7-9 is empty or outside the 8 tokens."),
        ({"trigger": (-2, -1)}, "the span -2--1 is empty or outside the 8 tokens."),
        ({"trigger": (2, 2)}, "the span 2-2 is empty or outside the 8 tokens."),
        ({"trigger": ("1", 2)}, "the token offsets '1' and 2 must be integers."),
        ({"tokens": TEXT}, "the tokens are a string. Use a list of words."),
        ({"entity_mentions": [{"id": "e0", "end": 1}]}, "'start' is missing."),
    ],
)
def test_invalid_label_error_has_file_and_line_number(tmp_path, corpus_name, invalid_fields, expected_cause):
    file, event_type, other_files = LINE_FORMATS[corpus_name]
    lines = [
        json.dumps(build_record(event_type, wnd_id="a")),
        "",
        json.dumps(build_record(event_type, wnd_id="b", **invalid_fields)),
    ]
    assert (
        get_read_error(tmp_path, {file: "\n".join(lines), **other_files})
        == f"{file}, line 3: {expected_cause}"
    )


def test_invalid_json_and_non_object_lines_are_rejected(tmp_path):
    assert get_read_error(tmp_path, {"train.json": "\n{"}).startswith(
        "train.json, line 2: The line is not a JSON"
    )
    assert (
        get_read_error(tmp_path, {"train.json": "[]"})
        == "train.json, line 1: The line is not a JSON document: it is no object. Write one {...} a line."
    )


@pytest.mark.parametrize("separator", ["\r\n", "\r", "\n\ufeff"])
def test_line_endings_and_byte_order_marks_are_accepted(tmp_path, separator):
    lines = separator.join(json.dumps(build_record(wnd_id=document_id)) for document_id in "ab")
    assert [document.id for document in read_corpus_files(tmp_path, {"train.json": lines}).documents] == [
        "a",
        "b",
    ]


def build_verb_entry(abstract, *roles):
    return {
        "abstract": abstract,
        "def": "A deed.",
        "roles": {role: {"def": f"The {role}."} for role in roles},
    }


def build_photo_label(verb_name, **role_boxes):
    return {"verb": verb_name, "width": 512, "height": 600, "bb": role_boxes, "frames": []}


SWIG_FILES = {
    "imsitu_space.json": {
        "verbs": {
            "towing": build_verb_entry(
                "An AGENT tows the ITEMS with the AGENT's AGENTPART at a PLACE",
                "agent",
                "agentpart",
                "item",
                "place",
            ),
            "napping": build_verb_entry("the AGENT naps.", "agent", "place"),
        }
    },
    "train.json": {
        "towing_1.jpg": build_photo_label(
            "towing", agent=[1, 2, 30, 40], agentpart=[1, 2, 30, 40], item=[5, 6, 70, 80], place=[0, 0, 9, 9]
        ),
        "napping_1.jpg": build_photo_label("napping", agent=[3, 4, 50, 60], place=[-1, -1, -1, -1]),
    },
    "dev.json": {"napping_2.jpg": build_photo_label("napping")},
}


def test_swig_verbs_are_event_types(tmp_path):
    corpus = read_corpus_files(tmp_path, SWIG_FILES)
    document, _ = corpus.documents
    assert document.resolve_file(document.images[0]) == tmp_path / "images_512" / "napping_1.jpg"
    assert get_box_labels(document.images[0]) == ("napping", [("Agent", [3, 4, 50, 60])])
    assert {name: event_type.template for name, event_type in corpus.ontology.events.items()} == {
        "towing": "[Agent] tows [Item] with [Agent]'s [Agentpart] at [Place].",
        "napping": "[Agent] naps [Place].",
    }
    assert corpus.ontology.events["napping"].roles == {"Agent": "The agent.", "Place": "The place."}
    check_labels(corpus.documents, corpus.ontology)


def test_swig_with_the_mapping_has_news_events(tmp_path):
    mapping = (
        "towing\tagent\tMovement||Transport\tAgent\n"
        "towing\tagentpart\tMovement||Transport\tAgent\n"
        "Towing\tITEM\tMovement||TRANSPORT\tartifact\n"
        "towing\tplace\tMovement||Transport\tPlace\n"
    )
    corpus = read_corpus_files(tmp_path, {**SWIG_FILES, "ace_sr_mapping.txt": mapping})
    (document,) = corpus.documents
    assert get_box_labels(document.images[0]) == (
        "Movement:Transport",
        [("Agent", [1, 2, 30, 40]), ("Artifact", [5, 6, 70, 80])],
    )
    assert corpus.ontology == load_m2e2_ontology()


@pytest.mark.parametrize(
    ("label", "expected_cause"),
    [
        (
            build_photo_label("naping"),
            "the verb 'naping' is not in imsitu_space.json. Did you mean 'napping'?",
        ),
        (
            build_photo_label("napping", agnet=[1, 2, 3, 4]),
            "napping has no role 'agnet'. Did you mean 'agent'?",
        ),
        (
            build_photo_label("napping", agent=[9, 2, 3, 4]),
            "box: [9.0, 2.0, 3.0, 4.0] is not [x0, y0, x1, y1] with x0 < x1 and y0 < y1.",
        ),
        ({"verb": "napping"}, "'bb' is missing."),
    ],
)
def test_swig_invalid_label_error_has_the_key(tmp_path, label, expected_cause):
    assert (
        get_read_error(tmp_path, {**SWIG_FILES, "train.json": {"a.jpg": label}})
        == f"train.json, key 'a.jpg': {expected_cause}"
    )


@pytest.mark.parametrize(
    ("line", "expected_cause"),
    [
        ("towing\titem", "expected 4 tab-separated fields: verb, verb role, event type, event role."),
        (
            "towing\titem\tLife||Dye\tVictim",
            "the event type 'Life||Dye' is not in the ontology. Did you mean 'Life:Die'?",
        ),
        ("towing\titem\tLife||Die\tVictin", "Life:Die has no role 'Victin'. Did you mean 'Victim'?"),
        (
            "towing\titem\tContact||Meet\tEntity",
            "'towing' is already mapped to Life:Die. Map each verb to one event type.",
        ),
    ],
)
def test_swig_invalid_mapping_error_has_the_line_number(tmp_path, line, expected_cause):
    files = {**SWIG_FILES, "ace_sr_mapping.txt": f"towing\tagent\tLife||Die\tAgent\n{line}"}
    assert get_read_error(tmp_path, files) == f"ace_sr_mapping.txt, line 2: {expected_cause}"


def build_frame_sentence(sentence_id, marked_text, lexical_unit="lock up.v", status="MANUAL"):
    """Build a sentence element from text with `{Role words}` labels. FrameNet's end offsets are inclusive."""
    text, labels = "", {"Target": "", "FE": '<label name="Charges" itype="DNI"/>'}
    for label_name, words, plain_text in re.findall(r"\{(\w+) (.*?)\}|([^{]+)", marked_text):
        if label_name:
            label = f'<label name="{label_name}" start="{len(text)}" end="{len(text + words) - 1}"/>'
            labels[label_name if label_name == "Target" else "FE"] += label
        text += words + plain_text
    layers = "".join(
        f'<layer rank="1" name="{label_name}">{content}</layer>' for label_name, content in labels.items()
    )
    return (
        f'<sentence ID="{sentence_id}"><text>{text}</text>\n'
        '<annotationSet ID="1" status="UNANN"><layer rank="1" name="PENN"/></annotationSet>\n'
        f'<annotationSet ID="2" status="{status}" luID="7" luName="{lexical_unit}" '
        'frameID="3" frameName="Arrest">\n'
        f"{layers}</annotationSet></sentence>\n"
    )


def build_xml(tag, content, attributes=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{tag} xmlns="http://framenet.icsi.berkeley.edu"{attributes}>\n{content}</{tag}>\n'
    )


FRAMENET_FILES = {
    "fulltextIndex.xml": build_xml(
        "fulltextIndex",
        '<corpus ID="1" name="Own"><document ID="5" name="story"/></corpus>'
        '<corpus ID="205" name="Licensed"><document ID="23726" name="absent"/></corpus>',
    ),
    "frameIndex.xml": build_xml("frameIndex", '<frame ID="3" name="Arrest"/>'),
    "luIndex.xml": build_xml("luIndex", '<lu ID="7" name="lock up.v" frameID="3"/>'),
    "frRelation.xml": build_xml("frameRelations", '<frameRelationType ID="1" name="Using"/>'),
    "frame/Arrest.xml": build_xml(
        "frame",
        "<definition>&lt;def-root&gt;A &lt;fen&gt;Suspect&lt;/fen&gt; is taken in. More follows.</definition>"
        '<FE ID="1" name="Suspect"><definition>Who is taken.</definition></FE>'
        '<lexUnit ID="7" name="lock up.v" status="Created"/>',
        ' ID="3" name="Arrest"',
    ),
    "fulltext/Own__story.xml": build_xml(
        "fullTextAnnotation",
        build_frame_sentence(
            1, "{Place In Lima} , {Authorities guards} {Target locked} {Target up} {Suspect Zoë 's cook} ."
        )
        + build_frame_sentence(2, "Nobody labelled this {Target arrest} .", status="UNANN")
        + build_frame_sentence(3, "{Authorities They} {Target locked} {Suspect him} {Target up} ."),
    ),
}


def test_framenet_detokenizes_text_and_infers_the_ontology(tmp_path):
    corpus = read_corpus_files(tmp_path, FRAMENET_FILES)
    (document,) = corpus.documents
    assert document.text == "In Lima, guards locked up Zoë's cook.\n\nThey locked him up."
    assert get_event_tuples(document) == [
        ("Arrest", 16, 25, [("Place", 0, 7), ("Authorities", 9, 15), ("Suspect", 26, 36)]),
        ("Arrest", 44, 50, [("Authorities", 39, 43), ("Suspect", 51, 54)]),
    ]
    arrest_type = corpus.ontology.events["Arrest"]
    assert arrest_type.template == "[Authorities] lock up [Suspect] in [Place]."
    assert (arrest_type.description, arrest_type.roles) == (
        "A Suspect is taken in.",
        {"Suspect": "Who is taken."},
    )
    assert arrest_type.triggers == ["locked up", "locked"]
    assert not corpus.is_exhaustive


def test_framenet_invalid_label_error_has_the_sentence_id(tmp_path):
    filename = "fulltext/Own__story.xml"
    files = {
        **FRAMENET_FILES,
        filename: FRAMENET_FILES[filename].replace('start="12" end="14"', 'start="12" end="99"'),
    }
    assert (
        get_read_error(tmp_path, files)
        == f"{filename}, sentence 3: the label 12-99 is empty or outside the 20 characters."
    )


@pytest.mark.parametrize("corrupt_file", ["fulltext/Own__story.xml", "frame/Arrest.xml"])
def test_framenet_corrupt_xml_error_has_the_document_path(tmp_path, corrupt_file):
    message = get_read_error(tmp_path, {**FRAMENET_FILES, corrupt_file: FRAMENET_FILES[corrupt_file][:-40]})
    assert message.startswith(
        "fulltext/Own__story.xml, or a file that it refers to, is not valid FrameNet 1.7"
    )


def test_wikievents_resolves_two_level_types_to_subtypes(tmp_path):
    records = [
        build_record("Movement.Transportation", ("Preventer", "PassengerArtifact")),
        build_record("Unheard.Of"),
    ]
    corpus = read_corpus_files(tmp_path, {"event_role_KAIROS.json": KAIROS, "train.jsonl": records})
    known_type_document, unknown_type_document = corpus.documents
    expected_type = "Movement.Transportation.PreventPassage"
    assert get_event_tuples(known_type_document) == [
        (expected_type, 7, 11, [("Preventer", 0, 6), ("PassengerArtifact", 12, 22)])
    ]
    assert get_offsets(known_type_document.mentions) == [(0, 6), (12, 22), (26, 30)]
    assert unknown_type_document.events == []
    assert (
        corpus.ontology.events[expected_type].template == "[Preventer] held [PassengerArtifact] at [Origin]."
    )


def build_rams_files(last_token_index):
    record = {
        "doc_key": "r",
        "sentences": [["Dawn", "."], WORDS],
        "evt_triggers": [[3, 3, [["justice.arrestjaildetain.n/a", 1.0]]]],
        "gold_evt_links": [[[3, 3], [4, last_token_index], "evt001arg02detainee"]],
    }
    ontology_csv = (
        "justice.arrestjaildetain.unspecified,<arg1> held <arg2>,evt001arg01jailer,evt001arg02detainee"
    )
    return {"aida_ontology_cleaned.csv": ontology_csv, "dev.jsonlines": [record]}


def test_rams_end_offsets_are_inclusive(tmp_path):
    corpus = read_corpus_files(tmp_path, build_rams_files(6))
    expected_type = "justice.arrestjaildetain.unspecified"
    assert corpus.documents[0].text == f"Dawn.\n\n{TEXT}"
    assert get_event_tuples(corpus.documents[0]) == [(expected_type, 14, 18, [("detainee", 19, 29)])]
    assert corpus.ontology.events[expected_type].template == "[jailer] held [detainee]."
    assert [sentence.passage.text.strip() for sentence in build_corpus_views(corpus)[0].sentences] == [TEXT]
    assert (
        get_read_error(tmp_path, build_rams_files(10))
        == "dev.jsonlines, line 1: the span 4-11 is empty or outside the 10 tokens."
    )


def test_geneva_prefers_time_place_and_drops_the_licensed_document(tmp_path):
    files = {
        "event_ontology.json": FRAMES,
        "time_place_val.json": [build_record("Arrest", ("Authorities", "Suspect", "Place"), wnd_id="a")],
        "train.json": [
            build_record("Arrest", (), wnd_id="a"),
            build_record("Arrest", wnd_id="b", doc_id="205_23726"),
        ],
    }
    corpus = read_corpus_files(tmp_path, files)
    (document,) = corpus.documents
    assert get_event_tuples(document) == [
        ("Arrest", 7, 11, [("Authorities", 0, 6), ("Suspect", 12, 22), ("Place", 26, 30)])
    ]
    arrest_type = corpus.ontology.events["Arrest"]
    assert arrest_type.template == "[Authorities] held [Suspect] [Place]."
    assert (arrest_type.description, arrest_type.roles) == (
        "Someone is taken in.",
        {"Suspect": "Who is taken."},
    )
    assert get_read_error(tmp_path, {"train.json": [build_record("Arest", wnd_id="a")]}) == (
        "train.json, line 1: the event type 'Arest' is not in event_ontology.json. Did you mean 'Arrest'?"
    )


def test_gum_keeps_head_words_of_participant_mentions(tmp_path):
    words = [
        ("The", "(1-person-2"),
        ("cook", "1)"),
        ("left", ""),
        ("New", "(2-place-1,2"),
        ("Delhi", "2)"),
        ("today", "(3-time-1)"),
    ]
    lines = [
        f"{position}\t{word}" + "\t_" * 7 + f"\tEntity={annotation}"
        for position, (word, annotation) in enumerate(words, 1)
    ]
    corpus = read_corpus_files(
        tmp_path, {"a.conllu": "\n".join(["# global.Entity = GRP-etype-minspan", *lines])}
    )
    assert corpus.documents[0].text == "The cook left New Delhi today"
    assert get_offsets(corpus.documents[0].mentions) == [(4, 8), (14, 23)]
    assert corpus.ontology is None


def test_inline_markup_is_parsed_and_orphan_arguments_are_rejected(tmp_path):
    (document,) = read_corpus_files(
        tmp_path, {"a.marked": "# Note\n{Guards|1:Agent} {held|1=Arrest-Jail} the {cook}."}
    ).documents
    assert (document.id, document.text) == ("a.marked:2", "Guards held the cook.")
    assert get_event_tuples(document) == [("Justice:Arrest-Jail", 7, 11, [("Agent", 0, 6)])]
    assert get_offsets(document.mentions) == [(0, 6), (16, 20)]
    assert get_read_error(tmp_path, {"a.marked": "\n{Guards|1:Agent} slept."}) == (
        "a.marked:2: a brace is unmatched, or an argument's event has no trigger."
    )


def test_m2e2_merges_sentences_and_links_photos(tmp_path):
    def build_sentence_json(*roles):
        event = {
            "event_type": "Justice:Arrest-Jail",
            "trigger": {"start": 1, "end": 2},
            "arguments": [{"role": role, "start": index, "end": index + 1} for role, index in roles],
        }
        fields = {
            "sentence_id": "news_3",
            "sentence_start": 100,
            "sentence": "Guards held An",
            "words": ["Guards", "held", "Ana"],
            "index": [[100, 105], [107, 110], [112, 114]],
            "image": ["news_0.jpg"],
            "golden-entity-mentions": [{"start": 0, "end": 1}],
            "golden-event-mentions": [event],
        }
        return json.dumps([fields])

    files = {
        "text_multimedia_event.json": build_sentence_json(("Agent", 0)),
        "text_only_event.json": build_sentence_json(("Agent", 0), ("Person", 2)),
        "image_multimedia_event.json": {
            "news_0": {"event_type": "Justice:Arrest-Jail", "role": {"Agent": [["1", 2, 3, 40, 50]]}}
        },
        "image_only_event.json": {},
        "crossmedia_coref.txt": "news_3\tnews_0.jpg\tJustice:Arrest-Jail\n",
    }
    (document,) = read_corpus_files(tmp_path, files).documents
    assert (document.id, document.text, get_offsets(document.mentions)) == (
        "news",
        "Guards held Ana\n\n",
        [(0, 6)],
    )
    assert get_event_tuples(document) == [
        ("Justice:Arrest-Jail", 7, 11, [("Agent", 0, 6), ("Person", 12, 15)])
    ]
    assert document.events[0].images == ["image/news_0.jpg"]
    assert get_box_labels(document.images[0]) == ("Justice:Arrest-Jail", [("Agent", [2, 3, 40, 50])])


def test_corpus_events_are_mapped_to_the_news_ontology(tmp_path):
    transport_event = ("Movement.Transportation", ("Transporter", "PassengerArtifact"))
    records = [
        build_record("Justice.ArrestJailDetain", ("Jailer", "Crime", "Place")),
        build_record(*transport_event, tokens=[word.replace("held", "deported") for word in WORDS]),
        build_record(*transport_event),
        build_record("Medical.Intervention", ()),
    ]
    corpus_view, news_view = build_corpus_views(
        read_corpus_files(tmp_path, {"event_role_KAIROS.json": KAIROS, "train.jsonl": records})
    )
    assert (corpus_view.is_mapped, news_view.is_mapped, news_view.ontology) == (False, True, load_ontology())
    type_match_sentence, trigger_match_sentence, ambiguous_sentence, negative_sentence = news_view.sentences
    trigger, ((_, agent_span), (_, artifact_span), (_, place_span)) = corpus_view.sentences[0].events[0][1:]
    assert type_match_sentence.events == [
        ("Justice:Arrest-Jail", trigger, [("Agent", agent_span), ("Place", place_span)])
    ]
    assert trigger_match_sentence.events == [
        ("Movement:Transport", trigger, [("Agent", agent_span), ("Artifact", artifact_span)])
    ]
    assert (ambiguous_sentence.events, ambiguous_sentence.ambiguous_triggers) == (
        [],
        [(trigger, "Movement:Transport")],
    )
    assert (
        negative_sentence.events,
        negative_sentence.ambiguous_triggers,
        negative_sentence.other_events,
    ) == ([], [], [trigger])


@pytest.mark.parametrize(
    ("corpus_name", "expected_counts"),
    [
        ("wikievents", (246, 3945, 5525, 4929)),
        ("rams", (1795, 1795, 4211, 0)),
        ("geneva", (2733, 5492, 9157, 0)),
        ("gum", (81, 0, 0, 10243)),
        ("m2e2", (132, 703, 1046, 11660)),
    ],
)
def test_real_corpora_have_expected_label_counts(shared_data, corpus_name, expected_counts):
    documents = read_corpus(shared_data / corpus_name, load_ontology()).documents
    events = [event for document in documents for event in document.events]
    argument_count, mention_count = (
        sum(len(event.arguments) for event in events),
        sum(len(document.mentions) for document in documents),
    )
    assert (len(documents), len(events), argument_count, mention_count) == expected_counts


def test_real_m2e2_has_expected_photo_and_published_trigger_counts(shared_data):
    benchmark = M2E2(shared_data / "m2e2")
    scenes = [
        image.event
        for document in benchmark.read_gold_documents()
        for image in document.images
        if image.event
    ]
    assert (len(scenes), sum(len(scene.arguments) for scene in scenes)) == (205, 697)
    assert sum(len(document.events) for document in benchmark.read_published_predictions()) == 943


def test_real_swig_mapping_produces_news_events(shared_data, tmp_path):
    mapping = (shared_data / "m2e2" / "ace_sr_mapping.txt").read_text()
    (document,) = read_corpus_files(tmp_path, {**SWIG_FILES, "ace_sr_mapping.txt": mapping}).documents
    assert get_box_labels(document.images[0]) == (
        "Movement:Transport",
        [("Agent", [1, 2, 30, 40]), ("Artifact", [5, 6, 70, 80])],
    )
