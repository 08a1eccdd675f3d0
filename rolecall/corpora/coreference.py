"""Coreference labels from GAP and from passages that are marked inline."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from rolecall.core.collection import build_sentences
from rolecall.core.sentences import split_sentences
from rolecall.corpora.treebank import AnnotatedDocument

MARKED_WORD_PATTERN = re.compile(r"(\w+)\|(\d+)")


def create_document(document_id: str, text: str) -> AnnotatedDocument:
    return AnnotatedDocument(document_id, text, build_sentences(text, split_sentences(text)))


def read_gap(path: Path) -> Iterator[AnnotatedDocument]:
    """Yield the examples in which the pronoun refers to one of the two labelled names."""
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            for column in "AB":
                if row[f"{column}-coref"] == "TRUE":
                    document = create_document(row["ID"], row["Text"])
                    document.anaphor_offsets = {int(row["Pronoun-offset"])}
                    document.clusters = {int(row[f"{key}-offset"]): "1" for key in ("Pronoun", column)}
                    yield document


def read_marked_passages(path: Path) -> Iterator[AnnotatedDocument]:
    """Yield a document for each line, in which `word|1` marks a mention of cluster 1."""
    for line_number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        document = create_document(f"{path.name}:{line_number}", MARKED_WORD_PATTERN.sub(r"\1", line))
        removed_character_count = 0
        for match in MARKED_WORD_PATTERN.finditer(line):
            document.clusters[match.start() - removed_character_count] = match[2]
            removed_character_count += len(match[0]) - len(match[1])
        yield document
