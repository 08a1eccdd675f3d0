"""PHEE (Sun et al. 2022), as in its `data/eeqa` directory: drug events with whole-phrase arguments.

For a directory, only the train split is read. The other splits are read only by their file paths.
"""

from pathlib import Path
from typing import Any

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.core.documents import Argument, Document, Event
from rolecall.corpora.corpus import Corpus, Tokens, parse_lines
from rolecall.errors import RolecallError
from rolecall.utils.files import read_raw_lines

MARKER = "train.json"
_REQUIRED_KEYS = (b'"sentence"', b'"s_start"', b'"event"')


def matches_format(path: Path) -> bool:
    """Detect PHEE from the first record, since other corpora use the same file names."""
    file = _resolve_split(path)
    lines = read_raw_lines(file) if file.is_file() else []
    first_record = next((line for line in lines if b"{" in line), b"")
    # A documents file may have arbitrary extra keys, but it stores its content under "text".
    return all(key in first_record for key in _REQUIRED_KEYS) and b'"text":' not in first_record


def read_corpus(path: Path) -> Corpus:
    file, ontology = _resolve_split(path), load_ontology("phee")
    documents: dict[str, Document] = {}
    for document in parse_lines(file, lambda record: _build_document(record, ontology)):
        if documents.setdefault(document.id, document) is not document:
            raise RolecallError(f"{file}: the id {document.id!r} is used twice.")
        document.source = f"{file}:{document.id}"
    return Corpus("phee", list(documents.values()), ontology, is_user_data=True)


def _resolve_split(path: Path) -> Path:
    return path / MARKER if path.is_dir() else path


def _build_document(record: dict[str, Any], ontology: Ontology) -> Document:
    tokens = Tokens(record["sentence"])

    def convert_inclusive_span(first_index: Any, last_index: Any) -> dict[str, Any]:
        if type(first_index) is not int or type(last_index) is not int:
            raise ValueError(f"the token offsets {first_index!r} and {last_index!r} must be integers")
        return tokens.get_span(first_index, last_index + 1)

    events = []
    for (trigger_first, trigger_last, event_type), *labels in record["event"]:
        # The same span may be listed twice for one role.
        unique_labels = dict.fromkeys(map(tuple, labels))
        arguments = [
            Argument(role=role, **convert_inclusive_span(start, end)) for start, end, role in unique_labels
        ]
        for role in (None, *(argument.role for argument in arguments)):
            if cause := ontology.describe_unknown_label(event_type, role):
                raise ValueError(cause)
        events.append(
            Event(type=event_type, arguments=arguments, **convert_inclusive_span(trigger_first, trigger_last))
        )
    return Document(id=record["id"], text=tokens.text, events=events)
