"""Sentences labelled inline, one per line: `{Police|1:Agent} {held|1=Arrest-Jail} the {mayor}.`"""

import re
from collections import defaultdict
from pathlib import Path

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.core.documents import Argument, Document, Event, Span
from rolecall.corpora.corpus import Corpus
from rolecall.errors import RolecallError
from rolecall.utils.files import read_text

MARKER = "*.marked"
ONTOLOGY_FILENAME = "ontology.yaml"
_ANNOTATION_PATTERN = re.compile(r"\{([^{}|]+)(?:\|([^{}]+))?\}")


def read_corpus(directory: Path) -> Corpus:
    ontology_file = directory / ONTOLOGY_FILENAME
    ontology = load_ontology(ontology_file if ontology_file.is_file() else None)
    documents = [
        parse_line(line, f"{file.name}:{line_number}", ontology)
        for file in sorted(directory.glob(MARKER))
        for line_number, line in enumerate(read_text(file).splitlines(), 1)
        if line.strip() and not line.startswith("#")
    ]
    return Corpus(directory.resolve().name, documents, ontology, is_user_data=ontology_file.is_file())


def parse_line(line: str, source: str, ontology: Ontology) -> Document:
    full_names = {label_name.rpartition(":")[2]: label_name for label_name in ontology.events}
    text, line_offset = "", 0
    mentions, events, arguments = [], {}, defaultdict(list)
    for match in _ANNOTATION_PATTERN.finditer(line):
        start = len(text) + match.start() - line_offset
        text, line_offset = text + line[line_offset : match.start()] + match[1], match.end()
        labels = re.findall(r"(?<!\d)(\d+)([:=])([^,]+)", match[2] or "")
        for event_id, separator, label_name in labels:
            if separator == "=":
                events[event_id] = Event(
                    type=full_names.get(label_name, label_name), start=start, end=len(text)
                )
            else:
                arguments[event_id].append(Argument(role=label_name, start=start, end=len(text)))
        if not labels or any(separator == ":" for _, separator, _ in labels):
            mentions.append(Span(start=start, end=len(text)))
    text += line[line_offset:]
    if re.search("[{}]", text) or arguments.keys() - events.keys():
        raise RolecallError(f"{source}: a brace is unmatched, or an argument's event has no trigger.")
    for event_id, event in events.items():
        event.arguments = arguments[event_id]
    return Document(id=source, source=source, text=text, mentions=mentions, events=list(events.values()))
