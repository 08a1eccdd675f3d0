"""FrameNet 1.7 (Baker et al. 1998): its full-text annotations, with frames as event types."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from rolecall.config.ontology import EventType, Ontology
from rolecall.core.documents import Argument, Document, Event
from rolecall.corpora.corpus import (
    Corpus,
    Tokens,
    find_common_triggers,
    get_first_sentence,
    group_events_by_type,
    infer_template,
    locate_parse_errors,
)
from rolecall.corpora.geneva import LICENSED_DOCUMENT
from rolecall.errors import RolecallError

MARKER = "fulltextIndex.xml"
PREPOSITIONS = re.compile("about|against|as|at|by|during|for|from|in|into|of|on|over|through|to|with")


def read_corpus(directory: Path) -> Corpus:
    import nltk
    from nltk.corpus.reader.framenet import FramenetCorpusReader

    corpus_root = str(directory.resolve())
    # NLTK opens only the directories in `nltk.data.path`.
    nltk.data.path.append(corpus_root)
    try:
        return _build_corpus(FramenetCorpusReader(corpus_root, []), directory)
    finally:
        nltk.data.path.remove(corpus_root)


@contextmanager
def _translate_nltk_errors(path: Path) -> Iterator[None]:
    """Convert NLTK's errors to RolecallError. NLTK validates with assertions and opens referenced files."""
    from nltk.corpus.reader.framenet import FramenetError

    try:
        yield
    except (
        AssertionError,
        AttributeError,
        FramenetError,
        LookupError,
        OSError,
        ParseError,
        TypeError,
        ValueError,
    ) as error:
        raise RolecallError(
            f"{path}, or a file that it refers to, is not valid FrameNet 1.7: "
            f"{str(error).rstrip('.') or 'a layer or attribute is missing'}. Unpack the whole release again."
        ) from error


def _build_corpus(reader: Any, directory: Path) -> Corpus:
    with _translate_nltk_errors(directory / MARKER):
        entries = sorted(reader.docs_metadata(), key=lambda entry: entry.filename)
    documents = []
    lexical_unit_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in entries:
        if f"{entry.corpid}_{entry.ID}" == LICENSED_DOCUMENT:
            continue
        with _translate_nltk_errors(file := directory / "fulltext" / entry.filename):
            sentences = reader.doc(entry.ID).sentence
            if (document := _build_document(file, sentences)).events:
                documents.append(document)
            for annotation_set in (
                annotation_set for sentence in sentences for annotation_set in _get_annotation_sets(sentence)
            ):
                lexical_unit_counts[annotation_set.frameName][annotation_set.luName] += 1
    if not documents:
        return Corpus("framenet", [], None)
    triggers, prepositions, event_types = (
        find_common_triggers(documents),
        _find_role_prepositions(documents),
        {},
    )
    for frame_name, events in group_events_by_type(documents).items():
        # A lexical unit is a lemma and its part of speech, such as `sell.v`. Templates prefer a verb.
        lexical_unit = max(
            lexical_unit_counts[frame_name],
            key=lambda lexical_unit: (
                lexical_unit.endswith(".v"),
                lexical_unit_counts[frame_name][lexical_unit],
            ),
        )
        lemma = re.sub(r"[ _]*(\[.*?\]|\(.*?\))|\.\w+$", "", lexical_unit)
        template, roles = infer_template(events, lemma, prepositions[frame_name])
        for event in events:
            event.arguments = [argument for argument in event.arguments if argument.role in roles]
        with _translate_nltk_errors(directory / "frame" / f"{frame_name}.xml"):
            frame = reader.frame_by_name(frame_name)
            event_types[frame_name] = EventType(
                description=get_first_sentence(frame.definition.strip()),
                template=template,
                triggers=triggers[frame_name],
                roles={
                    role: get_first_sentence(frame.FE[role].definition.strip())
                    for role in roles
                    if role in frame.FE
                },
            )
    return Corpus("framenet", documents, Ontology(events=event_types), is_exhaustive=False)


def _get_annotation_sets(sentence: Any) -> list[Any]:
    """Return the annotation sets that have a target, except `UNANN` sets, whose roles are not annotated."""
    return [
        annotation_set
        for annotation_set in sentence.annotationSet
        if annotation_set.status != "UNANN" and "Target" in annotation_set
    ]


def _build_document(file: Path, sentences: list[Any]) -> Document:
    text, events = "", []
    # Skip unannotated sentences, which would otherwise become negative examples.
    for sentence in filter(_get_annotation_sets, sentences):
        text += "\n\n" if text else ""
        with locate_parse_errors(file, f"sentence {sentence.ID}"):
            detokenized = _DetokenizedSentence(sentence.text, len(text))
            events += [
                detokenized.build_event(annotation_set) for annotation_set in _get_annotation_sets(sentence)
            ]
        text += detokenized.text
    return Document(id=file.stem, source=str(file), text=text, events=events)


class _DetokenizedSentence:
    """A detokenized sentence, with a map from FrameNet's offsets in the space-separated text to its own."""

    def __init__(self, tokenized_text: str, start_offset: int) -> None:
        words = list(re.finditer(r"\S+", tokenized_text))
        tokens = Tokens([word[0] for word in words])
        self.text, self._tokenized_text = tokens.text, tokenized_text
        self._offset_map = {
            source_offset: start_offset
            + tokens.get_span(index, index + 1)["start"]
            + source_offset
            - word.start()
            for index, word in enumerate(words)
            for source_offset in range(*word.span())
        }

    def build_event(self, annotation_set: Any) -> Event:
        start, end = annotation_set.Target[0]
        # For a discontinuous trigger, such as `give it up`, keep only the segments adjacent to the first.
        for next_start, next_end in annotation_set.Target[1:]:
            if not self._tokenized_text[end:next_start].strip():
                end = next_end
        overt_elements, _ = annotation_set.FE
        arguments = [
            Argument(role=role, **self._convert_span(argument_start, argument_end))
            for argument_start, argument_end, role in overt_elements
        ]
        return Event(type=annotation_set.frameName, arguments=arguments, **self._convert_span(start, end))

    def _convert_span(self, start: int, end: int) -> dict[str, Any]:
        if end > len(self._tokenized_text) or not (
            mapped_offsets := [
                self._offset_map[offset] for offset in range(start, end) if offset in self._offset_map
            ]
        ):
            raise ValueError(
                f"the label {start}-{end - 1} is empty or outside the {len(self._tokenized_text)} characters"
            )
        return {"start": mapped_offsets[0], "end": mapped_offsets[-1] + 1}


def _find_role_prepositions(documents: list[Document]) -> dict[str, dict[str, str]]:
    """Return, per frame, the most frequent preposition of each role that usually starts with one."""
    first_words: dict[tuple[str, str], list[str]] = defaultdict(list)
    for document in documents:
        for event in document.events:
            for argument in event.arguments:
                first_words[event.type, argument.role].append(
                    document.text[argument.start : argument.end].split()[0].lower()
                )
    prepositions: dict[str, dict[str, str]] = defaultdict(dict)
    for (frame_name, role), words in first_words.items():
        preposition_counts = Counter(filter(PREPOSITIONS.fullmatch, words))
        if 2 * preposition_counts.total() > len(words):
            prepositions[frame_name][role] = preposition_counts.most_common(1)[0][0]
    return prepositions
