"""Words, sentences and mentions keep names and lists of names whole."""

import pytest

from rolecall.core.mention_boundaries import correct_mention_boundaries
from rolecall.core.name_lists import find_name_lists
from rolecall.core.sentences import MAX_LIST_SENTENCE_WORDS, WINDOW_WORDS, split_sentences
from rolecall.core.words import Passage, find_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ma'arat al-Nu’man", ["Ma'arat", "al", "-", "Nu’man"]),
        ("O'Neill's car", ["O'Neill", "'s", "car"]),
        ("@tom_vale wrote", ["@tom_vale", "wrote"]),
        ("tom@example", ["tom", "@", "example"]),
    ],
)
def test_apostrophes_and_underscores_do_not_split_a_word(text, expected):
    assert [text[start:end] for start, end in find_words(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected_count"),
    [
        ("Police held Engr. Musa Bello in Sta. Cruz.", 1),
        ("Police held Md. Karim Uddin.", 1),
        ("They met Jack Ma. He left early.", 2),
    ],
)
def test_abbreviation_before_a_name_is_not_a_sentence_boundary(text, expected_count):
    assert len(split_sentences(text)) == expected_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They held Tom Vale, 34, Dr. Ben Roe and Ana de Sousa.", [["Tom Vale", "Ben Roe", "Ana de Sousa"]]),
        ("in Aleppo; Homs; Hama; Idlib; Raqqa", [["Aleppo", "Homs", "Hama", "Idlib", "Raqqa"]]),
        ("at Mill Lane, Leeds, England, on Monday", []),
        ("with Tom Vale and Ben Roe", []),
        ("in Aleppo, Syria, Tuesday, Reuters and AFP reported", []),
        ("in Harlem, Manhattan, New York, U.S., Aug. 18, 2014", []),
        ("held Vale, Sunday Okoro and May", [["Vale", "Sunday Okoro", "May"]]),
        ("held Tom Vale, 34, Dayton; Ben Roe, 22, Xenia; and Ida Finch, 30, Troy", []),
        ("held Vale, 34; Roe, 22; and Finch, 30", [["Vale", "Roe", "Finch"]]),
        ("killed Vale; Roe, Finch and Li fled", [["Roe", "Finch", "Li"]]),
        ("held Roe, Tom Vale Jr., 34, Finch and Li", [["Roe", "Tom Vale Jr", "Finch", "Li"]]),
        ("held Tom Vale, Jr. and Ben Roe", []),
    ],
)
def test_find_name_lists_returns_members(text, expected):
    assert [[text[start:end] for start, end in members] for members in find_name_lists(text)] == expected


@pytest.mark.parametrize(
    ("text", "predicted_ranges", "expected"),
    [
        ("in Ft. Worth today", [(1, 2)], ["Ft. Worth"]),
        ("held Atty. Rosa Cruz", [(1, 5)], ["Rosa Cruz"]),
        ("in Deir al-Balah today", [(1, 2), (4, 5)], ["Deir al-Balah"]),
        ("in Ft. Worth today", [], []),
        ("Deir al-Balah fell", [(0, 1)], ["Deir al-Balah"]),
        ("Jets bombed Ma'arat al-Nu'man.", [(5, 6)], ["Ma'arat al-Nu'man"]),
        ("Two al-Qaeda fighters died", [(1, 4)], ["al-Qaeda"]),
        ("On Monday al-Shabaab attacked", [(2, 5)], ["al-Shabaab"]),
        ("by Somalia's al-Shabaab", [(1, 2), (3, 6)], ["Somalia", "al-Shabaab"]),
        ("However, Bosnia and Herzegovina agreed", [(2, 5)], ["Bosnia and Herzegovina"]),
        ("held Vale, Roe and Bo Li", [(1, 2)], ["Vale", "Roe", "Bo Li"]),
        ("held Vale, Roe and Finch.", [(1, 4), (5, 6), (6, 7)], ["Vale", "Roe", "Finch"]),
    ],
)
def test_mention_boundaries_are_corrected(text, predicted_ranges, expected):
    passage = Passage(text)
    corrected_ranges = correct_mention_boundaries(predicted_ranges, passage.pieces)
    assert [text[slice(*passage.get_offsets(words))] for words in corrected_ranges] == expected


def test_list_extends_a_window_only_up_to_the_limit():
    assert len(split_sentences("Police held " + "Vale, " * WINDOW_WORDS + "and Roe.")) == 1
    text = "Police held " + "Vale, " * MAX_LIST_SENTENCE_WORDS + "and Roe."
    assert max(len(find_words(text[start:end])) for start, end, _ in split_sentences(text)) == WINDOW_WORDS
