"""Sentences whose triggers have a status label: inline markup, or offsets into a corpus."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rolecall.core.documents import Document
from rolecall.core.sentences import find_sentence_index, split_sentences
from rolecall.core.statuses import STATUSES
from rolecall.errors import RolecallError
from rolecall.utils.files import read_text

_MARKUP_PATTERN = re.compile(rf"\{{([^{{}}|]+)\|({'|'.join(STATUSES)})\}}")


class StatusLabel(NamedTuple):
    """A trigger's character offsets. A partial label lists several `statuses`, of which one is correct."""

    start: int
    end: int
    statuses: tuple[str, ...]


class StatusSentence(NamedTuple):
    text: str
    labels: list[StatusLabel]


def read_status_markup(path: Path) -> list[StatusSentence]:
    """Read one sentence per line, such as `He did not {leave|negated}.` A leading `#` marks a comment."""
    return [
        _parse_markup(line, f"{path}, line {line_number}")
        for line_number, line in enumerate(read_text(path).splitlines(), 1)
        if line.strip() and not line.startswith("#")
    ]


def read_status_offsets(path: Path, documents: Iterable[Document]) -> dict[str, list[StatusSentence]]:
    """Join a CSV file of `document_id,start,end,status` to `documents`. Return sentences by document id."""
    labels_by_id = defaultdict(list)
    for row in csv.DictReader(read_text(path).splitlines()):
        label = StatusLabel(int(row["start"]), int(row["end"]), (row["status"],))
        labels_by_id[row["document_id"]].append(label)
    documents_by_id = {document.id: document for document in documents}
    sentences_by_id = {}
    for document_id, labels in labels_by_id.items():
        document = documents_by_id.get(document_id)
        trigger_spans = {(event.start, event.end) for event in document.events} if document else set()
        if document is None or any((label.start, label.end) not in trigger_spans for label in labels):
            raise RolecallError(
                f"{path} labels a trigger of document {document_id!r} that is not in the corpus. "
                "Use the corpus version that matches the labels."
            )
        sentences_by_id[document_id] = split_labelled_text(document.text, labels)
    return sentences_by_id


def split_labelled_text(text: str, labels: list[StatusLabel]) -> list[StatusSentence]:
    """Return the sentences of `text` that contain a label, with offsets relative to the sentence."""
    windows = split_sentences(text)
    labels_by_window = defaultdict(list)
    for start, end, statuses in labels:
        window = windows[find_sentence_index(windows, start)]
        labels_by_window[window].append(StatusLabel(start - window.start, end - window.start, statuses))
    return [
        StatusSentence(text[window.start : window.end], window_labels)
        for window, window_labels in labels_by_window.items()
    ]


def _parse_markup(line: str, source: str) -> StatusSentence:
    text, line_offset, labels = "", 0, []
    for match in _MARKUP_PATTERN.finditer(line):
        text += line[line_offset : match.start()] + match[1]
        labels.append(StatusLabel(len(text) - len(match[1]), len(text), (match[2],)))
        line_offset = match.end()
    text += line[line_offset:]
    if not labels or re.search("[{}]", text):
        raise RolecallError(
            f"{source}: the markup of {line!r} is missing or invalid. "
            f"Write {{trigger|status}}, where status is one of {', '.join(STATUSES)}."
        )
    return StatusSentence(text, labels)
