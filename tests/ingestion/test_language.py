"""Non-English sentences are detected, and English sentences are not flagged."""

import pytest

from rolecall.ingestion.language import find_non_english_sentences

FRENCH = "La police a arrêté onze personnes lundi soir après une attaque contre un bureau du port."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (FRENCH, "fr"),
        (FRENCH.upper(), "fr"),
        ("Die Polizei hat am Montag elf Menschen festgenommen.", "de"),
        ("La policía detuvo a once personas.", "es"),
        ("Polisi menangkap sebelas orang di pelabuhan.", "id"),
        ("警察逮捕了十一人。", "zh"),
        ("اعتقلت الشرطة أحد عشر شخصا", "ar"),
    ],
)
def test_single_non_english_sentence_is_detected(text, language):
    assert find_non_english_sentences([text]) == (language, [0])


@pytest.mark.parametrize(
    "text",
    [
        "Dockers arrested",
        "RIOT POLICE DETAIN JOSÉ MARÍA GARCÍA IN SANTA CRUZ",
        "François Lefèvre met Jean-Luc Moreau in Aix-en-Provence on Île Saint-Honorat.",
        "Juan de la Cruz, María del Carmen Núñez, Abu Bakr al-Masri, Piet van der Berg",
        "omg cops everywhere rn lol #manifestación @policía https://post.invalid/la-policia-detuvo",
        "Gunmen kill 12 in Ouagadougou",
        "12:30 – 4,500 😀",
    ],
)
def test_short_english_and_names_are_accepted(text):
    assert find_non_english_sentences([text]) == ("", [])


def test_only_non_english_sentences_of_mixed_text_are_flagged():
    english = "Police arrested eleven people on Monday after masked men attacked an office in the harbour."
    assert find_non_english_sentences([english, FRENCH, "C'est la vie, mon ami.", english]) == ("fr", [1])
    assert find_non_english_sentences([FRENCH, "Un mort.", FRENCH, english]) == ("fr", [0, 1, 2])
