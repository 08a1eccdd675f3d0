"""Word-level labels for the syntax head, and coreference clusters, from GUM and WikiEvents."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rolecall.core.collection import Sentence, build_sentences
from rolecall.core.sentences import Window
from rolecall.core.syntax_labels import ENTITY_TYPES, NAME_TAGS, RELATIONS, TAGS
from rolecall.core.words import Passage

IGNORE_INDEX = -100
OUTSIDE, BEGIN, INSIDE = range(len(NAME_TAGS))
WIKIEVENTS_TYPES = {"PER": "person", "ORG": "organization", "GPE": "place", "LOC": "place", "FAC": "place"}


class SyntaxLabels(NamedTuple):
    """One class index for each word, or `IGNORE_INDEX`."""

    tags: list[int]
    entity_types: list[int]
    name_tags: list[int]
    parents: list[int]
    relations: list[int]


@dataclass
class AnnotatedDocument:
    id: str
    text: str = ""
    sentences: list[Sentence] = field(default_factory=list)
    syntax_labels: list[SyntaxLabels] = field(default_factory=list)
    # The cluster id of each mention, by the character offset of its head word.
    clusters: dict[int, str] = field(default_factory=dict)
    # If not empty, only the mentions at these offsets have labelled antecedents.
    anaphor_offsets: set[int] = field(default_factory=set)


class Token(NamedTuple):
    form: str
    tag: str
    parent: int
    relation: str
    annotations: str


def read_gum(directory: Path) -> Iterator[AnnotatedDocument]:
    for path in sorted(directory.glob("*.conllu")):
        document = AnnotatedDocument(path.stem)
        blocks = path.read_text("utf-8").strip().split("\n\n")
        windows = [_append_gum_sentence(document, block) for block in blocks]
        document.sentences = build_sentences(document.text, windows)
        yield document


def _append_gum_sentence(document: AnnotatedDocument, block: str) -> Window:
    """Add the text and labels of the CoNLL-U `block` to `document`, and return their range."""
    text = block.partition("# text = ")[2].partition("\n")[0]
    rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
    tokens = [
        Token(row[1], row[4], int(row[6]) - 1 if row[6] != "0" else index, row[7], row[9])
        for index, row in enumerate(rows)
    ]
    passage = Passage(text, len(document.text))
    token_offsets, offset = [], 0
    for token in tokens:
        offset = text.index(token.form, offset)
        token_offsets.append(passage.start + offset)
        offset += len(token.form)
    word_offsets = [start for start, _ in passage.words]
    word_indices = [max(0, bisect_right(word_offsets, offset) - 1) for offset in token_offsets]
    entity_types = {}
    for index, cluster_id, entity_type in _find_gum_mentions(tokens):
        entity_types[index] = entity_type
        document.clusters[word_offsets[word_indices[index]]] = cluster_id
    name_tags = _derive_name_tags(tokens, entity_types)
    labels = SyntaxLabels([], [], [], [], [])
    for word_index, offset in enumerate(word_offsets):
        index = bisect_right(token_offsets, offset) - 1
        token, is_continuation = tokens[index], word_indices[index] != word_index
        tag = token.tag[:2] if token.tag[:2] in ("VB", "JJ", "RB") else token.tag
        relation = token.relation if token.relation in RELATIONS else token.relation.partition(":")[0]
        word_type = entity_types.get(token.parent if relation == "flat" else index)
        labels.tags.append(_get_class_index(TAGS, tag))
        labels.entity_types.append(
            IGNORE_INDEX
            if word_type is None and tag.startswith("NN")
            else _get_class_index(ENTITY_TYPES, word_type)
        )
        labels.name_tags.append(INSIDE if is_continuation and name_tags[index] else name_tags[index])
        labels.parents.append(word_indices[index if is_continuation else token.parent])
        labels.relations.append(_get_class_index(RELATIONS, "goeswith" if is_continuation else relation))
    document.text += text + "\n"
    document.syntax_labels.append(labels)
    return Window(passage.start, passage.start + len(text), passage.start)


def _get_class_index(classes: tuple[str, ...], label: str | None) -> int:
    return classes.index(label) if label in classes else 0


def _find_gum_mentions(tokens: list[Token]) -> Iterator[tuple[int, str, str]]:
    """Yield each mention's head index, cluster id and type. The shortest mentions come last."""
    open_mentions = defaultdict(list)
    mentions = []
    for index, token in enumerate(tokens):
        entity_match = re.search(r"Entity=([^|]*)", token.annotations)
        for opening_tag, self_closing_bracket, closing_id in re.findall(
            r"\((\d+-[^()]*)(\)?)|(\d+)\)", entity_match[1] if entity_match else ""
        ):
            if opening_tag:
                cluster_id, entity_type = opening_tag.split("-")[:2]
                open_mentions[cluster_id].append((index, entity_type))
            if (closing_id or self_closing_bracket) and open_mentions[cluster_id := closing_id or cluster_id]:
                start, entity_type = open_mentions[cluster_id].pop()
                mentions.append((range(start, index + 1), cluster_id, entity_type))
    for indices, cluster_id, entity_type in sorted(mentions, key=lambda mention: -len(mention[0])):
        head_indices = (
            index for index in indices if tokens[index].parent not in indices or tokens[index].parent == index
        )
        yield next(head_indices), cluster_id, entity_type


def _derive_name_tags(tokens: list[Token], entity_types: dict[int, str]) -> list[int]:
    """Return a name tag per token. Person names exclude titles; others include capitalized modifiers."""
    name_tags = [OUTSIDE] * len(tokens)
    name_spans = []
    for head_index, token in enumerate(tokens):
        if not token.tag.startswith("NNP") or token.relation in ("flat", "nmod:desc"):
            continue
        if entity_types.get(head_index, "time") == "time":
            continue
        name_indices = {head_index}
        is_person = entity_types[head_index] == "person"
        for _ in range(3):
            name_indices |= {
                index
                for index, child in enumerate(tokens)
                if child.parent in name_indices
                and (child.relation == "flat" or (not is_person and _is_name_modifier(tokens, index)))
            }
        name_spans.append((min(name_indices), max(name_indices) + 1))
    for start, end in sorted(name_spans, key=lambda span: span[1] - span[0]):
        name_tags[start:end] = [BEGIN] + [INSIDE] * (end - start - 1)
    return name_tags


def _is_name_modifier(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    has_preposition = any(child.parent == index and child.form in ("of", "for") for child in tokens)
    return token.form[0].isupper() and (
        token.relation in ("compound", "amod") or (token.relation == "nmod" and has_preposition)
    )


def read_wikievents(directory: Path) -> Iterator[AnnotatedDocument]:
    """Yield one document for each sentence, with entity types and the boundaries of persons' names."""
    for split in ("dev", "test"):
        for line in (directory / f"{split}.jsonl").read_text("utf-8").splitlines():
            record = json.loads(line)
            token_offset = 0
            for sentence_index, (tokens, text) in enumerate(record["sentences"]):
                passage = Passage(text)
                labels = SyntaxLabels(*([IGNORE_INDEX] * len(passage.words) for _ in SyntaxLabels._fields))
                for mention in record["entity_mentions"]:
                    mention_tokens = tokens[mention["start"] - token_offset : mention["end"] - token_offset]
                    if mention["sent_idx"] == sentence_index and mention_tokens:
                        start, end = mention_tokens[0][1] - tokens[0][1], mention_tokens[-1][2] - tokens[0][1]
                        if text[start:end] == mention["text"]:
                            _set_mention_labels(labels, passage, start, end, mention["entity_type"])
                token_offset += len(tokens)
                if max(labels.entity_types, default=IGNORE_INDEX) >= 0:
                    sentences = build_sentences(text, [Window(0, len(text), 0)])
                    yield AnnotatedDocument(record["doc_id"], text, sentences, [labels])


def _set_mention_labels(labels: SyntaxLabels, passage: Passage, start: int, end: int, label: str) -> None:
    word_start, word_end = passage.get_word_range(start, end) or (0, 0)
    # A capitalized GPE mention may be a demonym, so it gets the type `place` but no name tag.
    is_capitalized = passage.text[start].isupper()
    for index in range(word_start if is_capitalized else word_end - 1, word_end):
        labels.entity_types[index] = _get_class_index(ENTITY_TYPES, WIKIEVENTS_TYPES.get(label))
    last_word = passage.text[start:end].split()[-1]
    if label in ("PER", "ORG") and is_capitalized and word_end - word_start > 1 and not last_word.islower():
        labels.name_tags[word_start:word_end] = [BEGIN] + [INSIDE] * (word_end - word_start - 1)
