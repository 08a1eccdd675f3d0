"""Sentences, windows and words keep their offsets into the original text."""

import textwrap
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rolecall.core.sentences import MARGIN_WORDS, WINDOW_WORDS, split_sentences
from rolecall.core.words import Passage, find_words

TOKENS = [
    *["Police", "arrested", "U.S.", "Dr.", "1,200.5", "army’s", "O'Brien", "cafe\u0301", "Zoë", "東京"],
    *["😀", "👩\u200d👩\u200d👧", "🇪🇸", "co\u00adoperate", "(", ")", '"', "“", "”", ",", ".", "!", "?", "…"],
]
SPACES = [" ", " ", ". ", "\u00a0", "\r\n", "\n", "\n\n", "\t", "\u2028", " \u200b"]
token_lists = st.lists(st.tuples(st.sampled_from(TOKENS), st.sampled_from(SPACES)).map("".join), max_size=40)
long_sentences = st.integers(WINDOW_WORDS - 2, 4 * WINDOW_WORDS).map(lambda count: "and 😀 " * (count // 2))
texts = st.one_of(token_lists.map("".join), st.tuples(token_lists.map("".join), long_sentences).map("".join))


def get_sentence_texts(text):
    return [text[window.start : window.end] for window in split_sentences(text)]


def get_assigned_words(text):
    """Return the offsets of the trigger candidates that are assigned to each window, in order."""
    windows = split_sentences(text)
    bounds = pairwise([*(window.partition_start for window in windows), len(text)])
    return [
        word
        for window, (start_offset, end_offset) in zip(windows, bounds, strict=True)
        for word in Passage(text[window.start : window.end], window.start).words
        if start_offset <= word[0] < end_offset
    ]


@given(texts)
@example("An anti-U.S. protest.")
def test_every_word_is_assigned_to_exactly_one_window(text):
    assert get_assigned_words(text) == find_words(text)


@given(st.text())
def test_assigned_words_contain_every_letter_exactly_once(text):
    assigned_text = "".join(text[start:end] for start, end in get_assigned_words(text))
    assert list(filter(str.isalpha, assigned_text)) == list(filter(str.isalpha, text))


@given(st.one_of(texts, st.text()))
def test_windows_are_ordered_in_bounds_and_within_the_word_limit(text):
    windows = split_sentences(text)
    assert all(0 <= window.start <= window.partition_start < window.end <= len(text) for window in windows)
    assert all(
        window.partition_start < next_window.partition_start for window, next_window in pairwise(windows)
    )
    assert all(0 < len(find_words(sentence)) <= WINDOW_WORDS for sentence in get_sentence_texts(text))


@given(texts, st.integers(0, 1000))
def test_word_ranges_and_offsets_round_trip(text, start):
    passage = Passage(text, start)
    assert len(passage.pieces) == len(passage.words)
    for index, span in enumerate(passage.words):
        assert passage.get_word_range(*span) == (index, index + 1)
        assert passage.get_offsets((index, index + 1)) == span


@given(st.lists(st.sampled_from(["😀", "👩\u200d👩\u200d👧", "cafe\u0301", "東京", "a\u00a0b"]), max_size=6))
def test_multibyte_characters_do_not_shift_sentence_offsets(words):
    first_sentence = " ".join(["They", *words, "left."])
    assert get_sentence_texts(f"{first_sentence} Police arrived.\r\nIt rained.") == [
        first_sentence,
        "Police arrived.",
        "It rained.",
    ]


def test_grapheme_clusters_and_abbreviations_are_single_words():
    words = ["cafe\u0301", "👩\u200d👩\u200d👧", "🇪🇸", "U.S.", "1,200.5", "O'Brien"]
    text = "\u00a0".join(words)
    assert [text[start:end] for start, end in find_words(text)] == words


def test_pieces_normalize_unicode_quotes_and_soft_hyphens():
    assert Passage("The cafe\u0301’s “co\u00adowner”").pieces == Passage('The café\'s "coowner"').pieces


def test_long_sentence_is_split_into_overlapping_windows():
    text = " ".join(f"w{index}" for index in range(1000))
    windows = split_sentences(text)
    assert (windows[0].start, windows[-1].end) == (0, len(text))
    for window, next_window in pairwise(windows):
        assert len(text[next_window.start : next_window.partition_start].split()) == MARGIN_WORDS
        assert len(text[next_window.partition_start : window.end].split()) == MARGIN_WORDS


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [40, 60, 72, 80])
def test_hard_wrapped_lines_are_joined(width, line_end):
    sentences = [
        "About two thousand dockers from North Valdoria protested outside the Port Authority on Monday.",
        "Police arrested eleven people near the Old Harbour Bridge after masked men attacked an office.",
    ]
    text = line_end.join(["Harbour Dispute", "", *textwrap.wrap(" ".join(sentences), width)])
    assert [" ".join(sentence.split()) for sentence in get_sentence_texts(text)] == [
        "Harbour Dispute",
        *sentences,
    ]


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n\n"])
def test_headline_without_a_full_stop_is_a_separate_sentence(separator):
    lines = ["Harbour dispute turns violent", "By Ana Ruiz", "Police arrested eleven people on Monday."]
    assert get_sentence_texts(separator.join(lines)) == lines


WRAPPED_LINES = [
    "About two thousand dockers protested outside the Port",
    "Authority on Monday, and officials from the North",
    "Valdoria council said that police arrested eleven of",
    "them near the bridge after masked men attacked the Old",
    "Harbour office.",
]


@pytest.mark.parametrize(
    "headline",
    [
        "POLICE ARREST ELEVEN DOCKERS AS DISPUTE TURNS VIOLENT",
        "Police arrest eleven dockers " + "and then some more " * 7 + "today",
        "Police arrest eleven dockers as dispute turns violent",
    ],
    ids=["capitals", "unwrapped", "full width"],
)
def test_long_headline_is_not_joined_to_wrapped_lines(headline):
    assert get_sentence_texts("\n".join([headline, *WRAPPED_LINES])) == [headline, "\n".join(WRAPPED_LINES)]


def test_name_with_lowercase_initial_is_not_joined_to_the_headline():
    lines = ["Shops raided", "iPhone thieves were arrested."]
    assert get_sentence_texts("\n".join(lines)) == lines


@pytest.mark.parametrize("headline", ["POLICE ARREST ELEVEN DOCKERS", "DOCKERS ARRESTED"])
def test_uppercase_headline_is_lowercased(headline):
    assert "".join(Passage(headline).pieces) == f" {headline.lower()}"


@pytest.mark.parametrize(
    "first_sentence",
    [
        "Dr. Ruiz met U.S. Senator Lee at 5 p.m. Tuesday.",
        "Police broke up an anti-U.S. protest.",
        "The China–U.S. talks ended.",
    ],
)
def test_abbreviations_are_not_sentence_boundaries(first_sentence):
    assert get_sentence_texts(f"{first_sentence} They left.") == [first_sentence, "They left."]


@pytest.mark.parametrize("text", ["", " ", "\r\n\r\n", "\u00a0\u200b\ufeff"])
def test_blank_text_has_no_sentences(text):
    assert split_sentences(text) == []


@pytest.mark.parametrize(
    ("first_line_end", "second_line_start"),
    [("told", "The Valdoria Post that"), ("saw", "A cases rise, and that")],
)
def test_wrapped_first_line_is_not_detected_as_a_headline(first_line_end, second_line_start):
    lines = [
        f"Officials who spoke on Monday about the outbreak {first_line_end}",
        f"{second_line_start} police arrested eleven of",
    ]
    text = "\n".join([*lines, *WRAPPED_LINES[3:]])
    assert get_sentence_texts(text) == [text]
