"""GUM (Zeldes 2017) in CoNLL-U: entity mentions only, each reduced to its head words."""

import re
from pathlib import Path

from rolecall.core.documents import Document, Span
from rolecall.corpora.corpus import Corpus, Tokens
from rolecall.utils.files import read_text

MARKER = "*.conllu"
PARTICIPANT_TYPES = ("person", "organization", "place", "object")


def read_corpus(directory: Path) -> Corpus:
    return Corpus(
        "gum", [_build_document(file) for file in sorted(directory.glob(MARKER))], None, is_exhaustive=False
    )


def _build_document(file: Path) -> Document:
    lines = read_text(file).splitlines()
    entity_header = next((line for line in lines if line.startswith("# global.Entity")), "")
    field_names = entity_header.partition("= ")[2].split("-")
    words: list[str] = []
    sentence_starts, head_ranges = [], set()
    for columns in (line.split("\t") for line in lines if re.match(r"\d+\t", line)):
        if columns[0] == "1":
            sentence_starts.append(len(words))
        entity_match = re.search(r"Entity=([^|]*)", columns[9])
        for opening_tag in re.findall(r"\(([^()]*)", entity_match[1] if entity_match else ""):
            mention = dict(zip(field_names, opening_tag.split("-"), strict=False))
            if mention["etype"] in PARTICIPANT_TYPES:
                # `minspan` numbers the head words from 1, counting from the mention's first word.
                head_indices = [
                    len(words) + int(word_number) - 1 for word_number in mention["minspan"].split(",")
                ]
                if head_indices[-1] - head_indices[0] < len(head_indices):
                    head_ranges.add((head_indices[0], head_indices[-1] + 1))
        words.append(columns[1])
    tokens = Tokens(words, sentence_starts)
    return Document(
        id=file.stem,
        text=tokens.text,
        mentions=[Span(**tokens.get_span(*head_range)) for head_range in sorted(head_ranges)],
    )
