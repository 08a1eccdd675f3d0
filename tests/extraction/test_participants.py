"""`phrase`, `name` and `count`, with the real encoder and the built-in heads. Brackets mark arguments."""

import re
import uuid
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rolecall.cache.store import Store
from rolecall.config.settings import Settings
from rolecall.core.collection import Article, build_sentences
from rolecall.core.documents import Document
from rolecall.core.events import DocumentBatch, Mention, TextEvent
from rolecall.core.sentences import find_sentence_index, split_sentences
from rolecall.core.words import find_words
from rolecall.corpora.coreference import create_document
from rolecall.extraction.heads import Heads
from rolecall.extraction.participants.arguments import Participant
from rolecall.extraction.participants.proper_names import Name, find_full_names
from rolecall.extraction.participants.sections import (
    CONTEXT_SENTENCE_COUNT,
    SECTION_SENTENCE_COUNT,
    split_sections,
)
from rolecall.extraction.participants.weights import resolve_participant_weights
from rolecall.models.syntax_head import SyntaxHead
from rolecall.models.weights import load_head
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_stage
from rolecall.tasks.encode_text import EncodeText
from rolecall.tasks.resolve_participants import ResolveParticipants
from rolecall.training.participants import encode_documents


@cache
def create_stage():
    context = RunContext(Settings(), Store(f"memory://{uuid.uuid4().hex}"))
    return context, ResolveParticipants(context.settings, Heads())


def build_batch(text, spans, trigger=None, scores=None):
    """Return one event, in the sentence of the first of `spans`, with a Victim candidate for each span."""
    sentences = build_sentences(text, split_sentences(text))
    article = Article(Document(id="test", text=text), sentences, {})
    candidates = [
        Mention(*span, (0, 0), "Victim", score)
        for span, score in zip(spans, scores or [1] * len(spans), strict=True)
    ]
    sentence = sentences[find_sentence_index(sentences, min(spans)[0])]
    event = TextEvent(article, sentence, "Life:Die", 1, *(trigger or (0, 0)), (0, 0), candidates)
    return DocumentBatch([article], [event], [])


def describe_spans(text, spans, trigger=None, scores=None):
    """Run the stage, and return the participant of each of `spans` that it describes."""
    (context, stage), batch = create_stage(), build_batch(text, spans, trigger, scores)
    features = run_stage(context, EncodeText(context.settings), stage.select_sentences(batch))
    stage.set_annotations(
        batch, run_stage(context, replace(stage, features=features), stage.select_items(batch))
    )
    return [
        Participant(**mention.annotations)
        for mention in batch.text_events[0].candidates
        if mention.annotations
    ]


def describe_marked_arguments(marked_text):
    """Describe the arguments in square brackets; braces mark the trigger."""

    def remove_marks(text):
        return re.sub(r"[\[\]{}]", "", text)

    def find_spans(pattern):
        return [
            tuple(len(remove_marks(marked_text[:offset])) for offset in match.span())
            for match in re.finditer(pattern, marked_text)
        ]

    return describe_spans(remove_marks(marked_text), find_spans(r"\[.*?\]"), *find_spans(r"\{.*?\}"))


@pytest.mark.parametrize(
    ("marked_text", "expected_phrase"),
    [
        ("Two masked [men] robbed the bank on Friday.", "Two masked men"),
        ("The blast killed at least 12 [people] in the market.", "at least 12 people"),
        ("Police arrested a 34-year-old [woman] on Monday.", "a 34-year-old woman"),
        ("Rebels shot the mayor's [driver], who was unarmed.", "the mayor's driver"),
        ("Soldiers detained the [leader] of the union on Sunday.", "the leader of the union"),
        ("Three of the [hostages] were killed.", "Three of the hostages"),
        ("Police arrested dozens of [students].", "dozens of students"),
        ("Then [he] fired twice.", "he"),
        ("Police arrested [two men who had fled the scene].", "two men who had fled the scene"),
        ("Jets bombed [Ma]'arat al-Nu'man.", "Ma'arat al-Nu'man"),
    ],
)
def test_phrase_is_the_whole_noun_phrase(marked_text, expected_phrase):
    assert describe_marked_arguments(marked_text)[0].phrase == expected_phrase


@pytest.mark.parametrize(
    ("marked_text", "expected_counts"),
    [
        ("The blast killed at least 12 [people].", [12]),
        ("The blast killed [at least 12 people].", [12]),
        ("Twenty-three [miners] died in the fire.", [23]),
        ("Police detained two hundred and five [protesters].", [205]),
        ("More than 1,200 [civilians] have been killed.", [1200]),
        ("The war has displaced 1.5 million [people].", [1_500_000]),
        ("Police arrested two dozen [activists].", [24]),
        ("Police arrested half a dozen [activists].", [6]),
        ("Between 30 and 40 [soldiers] were killed.", [30]),
        ("The storm killed [14] and injured [60].", [14, 60]),
        ("A [man] and his two [sons] were killed.", [1, 2]),
        ("A [man] and his two sons were killed.", [3]),
        ("Nine [soldiers] and policemen were killed.", [9]),
        ("The [toll] rose to 40 on Monday.", [40]),
        ("The death [toll] from the 2019 attack rose from 31 to 40.", [40]),
        ("The toll rose to [40] on Monday.", [40]),
        ("The fire killed 12 people, including three [children].", [3]),
        ("The fire killed dozens of [people], including three [children].", [None, 3]),
        ("Tom Vale was one of three [people] shot on Monday.", [3]),
        ("The massacre of [16] November remains unsolved.", [None]),
        ("Three of the 12 [hostages] were killed.", [3]),
        ("A [family] of five died in the crash.", [5]),
        ("Both [pilots] were killed.", [2]),
        ("The report lists 17 [civilian] {deaths}.", [17]),
        ("Police held four men [who] had attacked a guard.", [4]),
        ("Police arrested [Tom Vale], 34, on Monday.", [1]),
        ("A 34-year-old [woman] was shot.", [1]),
        ("Two 15-year-old [boys] were arrested.", [2]),
        ("[She] was arrested on May 5.", [1]),
        ("[Nobody] was hurt.", [0]),
        ("Police arrested the 2015 [attackers].", [None]),
        ("On May 5 [protesters] were arrested.", [None]),
        ("Dozens of [people] were killed.", [None]),
        ("[Hundreds] were arrested.", [None]),
        ("Several hundred [people] were arrested.", [None]),
        ("[Soldiers] were killed in the raid.", [None]),
        ("The [crowd] was attacked by [police].", [None, None]),
        ("Jets bombed [Aleppo] in [2016].", [None, None]),
        ("The bank paid $[500] to the gang.", [None]),
    ],
)
def test_count_is_parsed_from_the_phrase(marked_text, expected_counts):
    assert [participant.count for participant in describe_marked_arguments(marked_text)] == expected_counts


@pytest.mark.parametrize(
    ("marked_text", "expected_counts"),
    [
        ("The fire killed 12 [people], including three [children].", [12, None]),
        ("Twelve [people], including three [children] and two [women], were killed.", [12, None, None]),
        ("Twelve [people] were killed, including [Tom Vale].", [12, None]),
        ("The fire killed 12 [people], [three] of them children.", [12, None]),
        ("The fire killed 12 [people], among them three [children].", [12, None]),
        ("Three [children] were among the 12 [people] killed.", [None, 12]),
        ("The raid killed 12 [civilians], including three [children], and two [soldiers].", [12, None, 2]),
        ("The raid killed five [soldiers] and two [civilians], including a [child].", [5, 2, None]),
        ("The crash killed three [people]: two [guards] and a [driver].", [3, None, None]),
        ("Police arrested two [men], [Tom Vale] and [Sam Roe].", [2, None, None]),
        ("The crash killed two [soldiers], a [guard] and a [driver].", [2, 1, 1]),
        ("The crash killed a [man] and a [woman].", [1, 1]),
        ("The crash killed [Tom Vale], [Ida Finch] and two [guards].", [1, 1, 2]),
        ("The [driver], [Tom Vale], was killed.", [1, None]),
        ("[Three] of the 12 [hostages] were killed.", [3, None]),
        ("Twenty-[five] [people] were killed and dozens were wounded.", [25, None]),
        ("The blast killed [12] [people].", [12, None]),
    ],
)
def test_counts_of_a_role_do_not_overlap(marked_text, expected_counts):
    assert [participant.count for participant in describe_marked_arguments(marked_text)] == expected_counts


@pytest.mark.parametrize(
    ("scores", "expected_participants"),
    [
        ([0.9, 0.01], [("A man and his two sons", None, 3)]),
        ([0.9, 0.9], [("A man", None, 1), ("his two sons", None, 2)]),
    ],
)
def test_candidate_below_role_threshold_is_not_an_argument(scores, expected_participants):
    text = "A man and his two sons were killed."
    assert describe_spans(text, [(2, 5), (18, 22)], scores=scores) == expected_participants


@pytest.mark.parametrize(
    ("marked_text", "expected_name"),
    [
        ("Tom Vale robbed a bank in May. [He] was arrested on Monday.", "Tom Vale"),
        ("Tom Vale robbed a bank in May. Police arrested [Vale] on Monday.", "Tom Vale"),
        ("Police arrested Tom Vale on Monday. The [suspect] had shot a guard.", "Tom Vale"),
        ("The [driver], Tom Vale, was killed.", "Tom Vale"),
        ("Tom Vale, a local [teacher], was killed.", "Tom Vale"),
        ("Police arrested [Sgt. Tom Vale] on Monday.", "Tom Vale"),
        ("A [man] was shot on Friday. He was later identified as Tom Vale.", "Tom Vale"),
        ("Police identified the [victim] as Ida Finch.", "Ida Finch"),
        ("Ida Finch met Tom Vale on Friday. [She] was arrested the next day.", "Ida Finch"),
        (
            "Prime Minister Ida Finch spoke on Monday. Prices rose. The [prime minister] flew home.",
            "Ida Finch",
        ),
        (
            "The Kurdistan Workers Party (PKK) met on Monday. Jets bombed the [PKK] later.",
            "Kurdistan Workers Party",
        ),
        ("Police arrested [Ida Sen] on Monday.", "Ida Sen"),
        ("Police arrested [Lin Ing-wen] on Monday.", "Lin Ing-wen"),
        ("Police arrested Tom Vale, [who] had fled.", "Tom Vale"),
        ('Police arrested Tom J. "Big Man" [Vale] on Monday.', 'Tom J. "Big Man" Vale'),
        ("Police arrested Tom Vale in [Ft. Worth] on Tuesday.", "Ft. Worth"),
        ("Police arrested [@tom_vale] in Leeds on Monday.", "@tom_vale"),
        ("REBELS ATTACKED A BUS IN SAN [DIEGO] ON MONDAY.", "SAN DIEGO"),
        ("PEDRO LUIS MORA LEFT HIS HOME ON MONDAY. TWO MEN SHOT [HIM].", "PEDRO LUIS MORA"),
        ("Rebels shelled the northern [city] of Aleppo.", "Aleppo"),
        (
            "The African National Congress met on Monday. Gunmen attacked the [ANC] later.",
            "African National Congress",
        ),
        ("Jets bombed [Ma]'arat al-Nu'man.", "Ma'arat al-Nu'man"),
        ("Police arrested @[tom]_vale in Leeds on Monday.", "@tom_vale"),
        ("Police arrested Tom Vale in St. [Louis] on Tuesday.", "St. Louis"),
        ("A bomb exploded in Lima. Flights from Madrid to the Peruvian [capital] were halted.", "Lima"),
        ("Kenya held elections. Kenya is calm, but troops entered the [country] on Monday.", "Kenya"),
    ],
)
def test_name_resolves_to_its_longest_form_in_the_document(marked_text, expected_name):
    assert describe_marked_arguments(marked_text)[0].name == expected_name


@pytest.mark.parametrize(
    ("marked_text", "expected_name"),
    [
        ("Tom Vale and his brother Sam Vale own a shop. Police arrested [Vale] on Monday.", "Vale"),
        ("Tom Vale owns a shop. Police arrested Mrs [Vale] on Monday.", "Vale"),
        ("Tom Vale Jr. owns a shop. Police arrested his father, [Tom Vale].", "Tom Vale"),
        ("Tom Vale owns a shop. His [brother] was arrested on Monday.", None),
        ("Tom Vale owns a shop. A [man] was arrested on Monday.", None),
        ("Tom Vale said a man had entered the shop. The [man] shot a guard.", None),
        ("Officer Tom Vale said that a burglar had a knife. [He] was arrested at the scene.", None),
        ("Officer Tom Vale was unhurt. Another [officer] was shot.", None),
        ("Tom Vale owns a shop. [She] was arrested on Monday.", None),
        ("Tom Vale led the march. The [protesters] attacked a bus, and [they] were arrested.", None),
        ("Police arrested a [guard], Tom Vale and two drivers.", None),
        ("The [gunman] was not Tom Vale.", None),
        ("Police have not identified the [gunman] as Tom Vale.", None),
        ("Gunmen killed Tom Vale's [driver].", None),
        ("Jets bombed the [capital] of Yemen.", None),
        ("Flights from Madrid were halted after a bomb hit the Peruvian [capital].", None),
        ("Defense Minister Tom Vale spoke on Monday. Police arrested the finance [minister].", None),
        ("Tom Vale owns a shop. Police said that Tom Vale was not the [gunman].", None),
        ("Police denied that the [gunman] was Tom Vale.", None),
        ("Aunt Pleads for Help\nThe [aunt] of a drowned boy spoke on Monday.", None),
        ("Officials: [Car] Bomb Kills 20 in Lima\nA car bomb exploded on Monday.", None),
        ("A Chilean judge and a Chilean general were sent to Peru. They left the [country] on Monday.", None),
        ("Ida Finch said that she believes Tom Vale murdered [her].", None),
        ("[Jets] bombed Ma'arat al-Nu'man.", None),
        ("[Rebels] attacked a convoy in Kestria on Friday. The next day, the [army] bombed a camp.", None),
        ("A [Marine] was killed in the raid.", None),
        ("Three [Americans] were killed.", None),
    ],
)
def test_ambiguous_mention_is_not_resolved_to_a_full_name(marked_text, expected_name):
    assert {participant.name for participant in describe_marked_arguments(marked_text)} == {expected_name}


def test_argument_in_the_overlap_of_two_windows_is_described():
    text = (
        "Police searched "
        + "the farm and " * 41
        + "arrested seven men near "
        + "the mill and " * 40
        + "left."
    )
    start = text.index("men")
    assert len(create_document("test", text).sentences) > 1
    assert describe_spans(text, [(start, start + 3)]) == [("seven men", None, 7)]


def test_neighboring_sentences_do_not_change_a_parse():
    document = create_document("test", "Two masked men shot a guard. Police held Tom Vale, 34, in Leeds.")
    first_vectors, second_vectors = encode_documents([document]).values()
    head = load_head(SyntaxHead, resolve_participant_weights().syntax)
    expected = [*head.predict_labels([first_vectors]), *head.predict_labels([second_vectors])]
    np.testing.assert_equal(head.predict_labels([first_vectors, second_vectors]), expected)


def test_document_without_mentions_has_no_name_or_count():
    assert describe_spans("Run!", [(0, 3)]) == [("Run", None, None)]


def test_document_without_arguments_selects_nothing():
    batch, (_, stage) = build_batch("A man died.", [(2, 5)], scores=[0.01]), create_stage()
    assert (list(stage.select_items(batch)), list(stage.select_sentences(batch))) == ([], [])


def test_only_the_section_of_an_argument_is_selected_from_a_long_document():
    filler = "It rained all day.\n\n"
    prefix = filler * (3 * SECTION_SENTENCE_COUNT - 1) + "Tom Vale robbed a bank.\n\nPolice arrested "
    text, spans = prefix + "Vale.\n\n" + filler * 3 * SECTION_SENTENCE_COUNT, [(len(prefix), len(prefix) + 4)]
    sentences = list(create_stage()[1].select_sentences(build_batch(text, spans)))
    assert len(sentences) == SECTION_SENTENCE_COUNT + 2 * CONTEXT_SENTENCE_COUNT
    assert describe_spans(text, spans) == [("Vale", "Tom Vale", 1)]


def test_section_key_covers_letter_case_but_not_position():
    def compute_key(text):
        return split_sections(build_sentences(text, split_sentences(text)))[0].key

    assert compute_key("tom vale died.") == compute_key("  tom vale died.") != compute_key("TOM VALE DIED.")


def test_place_name_is_not_expanded_to_a_longer_one():
    names = [Name("Sudan", False), Name("South Sudan", False), Name("Ann Sudan", True)]
    assert find_full_names(names) == {name: name for name in names}


FRAGMENTS = (
    *(
        "Tom Vale",
        "Mrs.",
        "Vale",
        "he",
        "who",
        "the man",
        "two",
        "hundred",
        "dozen",
        "9" * 30,
        "1,200.5",
        "٣",
    ),
    *("of", "and", "killed", "toll", "al", "@", "-", "'", "'s", ",", ".", '"', "\n", "\u00ad", "é", "Leeds"),
)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(("", " ", " "))), min_size=1, max_size=20)
)
def test_columns_are_taken_from_the_text(fragments):
    text = "".join(fragment + separator for fragment, separator in fragments)
    assume(spans := find_words(text))
    participants = describe_spans(text, spans)
    normalized_text = " ".join(text.split())
    for (start, end), participant in zip(spans, participants, strict=True):
        assert text[start:end] in participant.phrase
        assert participant.phrase in normalized_text
        assert participant.name is None or (participant.name and participant.name in normalized_text)
        assert participant.count is None or 0 <= participant.count < 2**63
    assert describe_spans(text, spans[::-1]) == participants[::-1]
