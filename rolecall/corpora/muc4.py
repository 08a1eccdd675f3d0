"""Reads MUC-4's TST1 and TST2 (Sundheim 1992): the articles with a completed attack, in mixed case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from rolecall.utils.rows import Row

_FILES = (("tst1/tst1-muc3", "tst1/key-tst1.v7"), ("tst2/tst2-muc4", "tst2/key-tst2.v4"))
_SLOT_SIDES = {6: "instrument", 9: "perpetrator", 10: "perpetrator", 12: "target", 18: "target"}
_ID_SLOT, _DATE_SLOT, _TYPE_SLOT, _STAGE_SLOT = 0, 2, 4, 5
_DAY = re.compile(r"\d\d? [A-Z]{3} \d\d\b")
_WORD = re.compile(r"[A-Za-z]+")


def read_records(directory: Path, cased_texts: Iterable[str]) -> Iterator[Row]:
    """Yield each article's `id`, `date` and `text`, and its key's exact `days` and `fills`.

    A fill is a side and its alternative strings. Each word gets its most frequent case in `cased_texts`.
    """
    spellings = _count_spellings(cased_texts)
    for text_file, key_file in _FILES:
        templates = _read_templates(directory / key_file)
        _, *parts = re.split(r"(?m)^(TST\d-MUC\d-\d+)", (directory / text_file).read_text(encoding="ascii"))
        for document_id, text in zip(parts[::2], parts[1::2], strict=True):
            if attacks := list(filter(_is_completed_attack, templates[document_id])):
                dateline, _, body = text.partition("--")
                match = _DAY.search(dateline)
                yield {
                    "id": document_id,
                    "date": match and _parse_day(match[0]),
                    "text": f"{' '.join(dateline.split())} -- {_restore_case(body, spellings)}",
                    "days": sorted(
                        {_parse_day(day) for slots in attacks if _DAY.fullmatch(day := slots[_DATE_SLOT])}
                    ),
                    "fills": sorted({fill for slots in attacks for fill in _parse_fills(slots)}),
                }


def _read_templates(file: Path) -> dict[str, list[dict[int, str]]]:
    """Return the slots of each template by document id. Each fill of a slot is one line."""
    templates = defaultdict(list)
    content = re.sub(r"(?m)^;.*\n", "", file.read_text(encoding="ascii"))
    for number, value in re.findall(r"(?m)^(\d+)\. .*?\S {2,}(\S.*(?:\n +\S.*)*)", content):
        if int(number) == _ID_SLOT:
            templates[value.split()[0]].append(slots := dict[int, str]())
        slots[int(number)] = value.strip()
    return templates


def _is_completed_attack(slots: Mapping[int, str]) -> bool:
    return "ACCOMPLISHED" in slots[_STAGE_SLOT] and slots[_TYPE_SLOT] != "KIDNAPPING"


def _parse_fills(slots: Mapping[int, str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for number, side in _SLOT_SIDES.items():
        for line in slots[number].splitlines():
            if strings := re.findall(r'"((?:[^"\\]|\\.)*)"', line):
                yield side, tuple(strings)


def _parse_day(text: str) -> str:
    return datetime.strptime(text, "%d %b %y").date().isoformat()


def _count_spellings(texts: Iterable[str]) -> dict[str, str]:
    """Return, by its upper case, the most frequent spelling of each word inside a sentence."""
    counts = Counter(word for text in texts for word in re.findall(r"(?<=[a-z,] )[A-Za-z]+", text))
    return {word.upper(): word for word, _ in reversed(counts.most_common())}


def _restore_case(text: str, spellings: Mapping[str, str]) -> str:
    """Join the lines of each paragraph, drop the leading editorial tags, and restore the letter case."""
    paragraphs = re.split(r"\n\s*\n", re.sub(r"^(?:\s*\[[^\]]*\])+", "", text).strip())
    text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
    text = _WORD.sub(lambda word: spellings.get(word[0]) or _guess_case(word[0], spellings), text)
    text = re.sub(r"(?<=\w')S\b", "s", text)
    return re.sub(r'(?:^|[.?!]"? |\n)"?[a-z]', lambda start: start[0].upper(), text)


def _guess_case(word: str, spellings: Mapping[str, str]) -> str:
    """Return an unknown `word` as an inflection of a lower-case word, an acronym or a name."""
    if any(
        spellings.get(word.removesuffix(suffix), "").islower() for suffix in ("S", "D", "ED", "ING", "LY")
    ):
        return word.lower()
    return word.capitalize() if re.search("[AEIOUY]", word) else word
