"""Loading of labelled data from a corpus directory, a PHEE split or a documents file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.core.documents import Document, Event, ImageEvent
from rolecall.corpora import (
    ace,
    framenet,
    geneva,
    gum,
    imsitu,
    inline_markup,
    m2e2,
    phee,
    rams,
    swig,
    wikievents,
)
from rolecall.corpora.corpus import Corpus
from rolecall.errors import RolecallError, format_truncated_list, format_validation_error
from rolecall.ingestion.jsonl import read_labelled_documents
from rolecall.outputs.writer import read_run_record

# A corpus directory is detected by a marker file.
CORPORA: dict[str, tuple[str, Callable[[Path], Corpus]]] = {
    "WikiEvents": (wikievents.MARKER, wikievents.read_corpus),
    "RAMS": (rams.MARKER, rams.read_corpus),
    "GENEVA": (geneva.MARKER, geneva.read_corpus),
    "GUM": (gum.MARKER, gum.read_corpus),
    "marked sentences": (inline_markup.MARKER, inline_markup.read_corpus),
    "M2E2": (m2e2.MARKER, m2e2.read_corpus),
    "SWiG": (swig.MARKER, swig.read_corpus),
    "FrameNet": (framenet.MARKER, framenet.read_corpus),
    "ACE2005 from OneIE": (ace.MARKER, ace.read_corpus),
    # This entry is last, since other corpora also have a train.json.
    "ACE2005 from TextEE": (ace.TEXTEE_MARKER, ace.read_corpus),
}


def read_corpus(path: Path, ontology: Ontology) -> Corpus:
    """Read the labelled data at `path`. `ontology` applies only to a documents file."""
    if phee.matches_format(path):
        return phee.read_corpus(path)
    if not path.is_dir():
        documents = read_labelled_documents(path)
        _require_checked_documents(documents, path)
        check_labels(documents, ontology)
        return Corpus(path.name, documents, ontology, is_user_data=True)
    if flow := read_run_record(path).get("flow"):
        raise RolecallError(
            f"{path} contains the results of `{flow}`, not labelled data. "
            "Gold labels must precede predictions in the arguments."
        )
    for format_name, (marker, reader) in CORPORA.items():
        if any(path.glob(marker)):
            with translate_format_errors(path, format_name):
                corpus = reader(path)
            if corpus.is_exhaustive and corpus.ontology:
                check_labels(corpus.documents, corpus.ontology)
            if not corpus.documents:
                raise RolecallError(f"{path} has {marker}, but none of the data files of {format_name}.")
            return corpus
    markers = {format_name: marker for format_name, (marker, _) in CORPORA.items()} | {"PHEE": phee.MARKER}
    supported_formats = ", ".join(f"{format_name} ({marker})" for format_name, marker in markers.items())
    raise RolecallError(
        f"{path} is not in a supported corpus format: {supported_formats}. "
        "For your own data, pass the path of the .jsonl file."
    )


def get_unlabelled_types(path: Path) -> frozenset[str]:
    """Return the default event types that the data at `path` does not label, which are not scored."""
    return m2e2.UNLABELLED_TYPES if (path / m2e2.MARKER).is_file() else frozenset()


def _require_checked_documents(documents: Sequence[Document], path: Path) -> None:
    if unchecked_ids := [repr(document.id) for document in documents if not document.checked]:
        raise RolecallError(
            f'{path} has unchecked predictions, which are not labels: "checked" is false in '
            f"{len(unchecked_ids):,} of {len(documents):,} "
            f"documents ({format_truncated_list(unchecked_ids, 3)}). "
            'Correct each document, add its missed events and set "checked": true, or delete its line.'
        )


def read_corpus_ontology(directory: Path) -> Ontology:
    if (directory / imsitu.MARKER).exists():
        return imsitu.read_ontology(directory)
    if not (ontology := read_corpus(directory, load_ontology()).ontology):
        raise RolecallError(f"{directory} labels mentions only, so it has no ontology.")
    return ontology


@contextmanager
def translate_format_errors(path: Path, format_name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        cause = format_validation_error(error) if isinstance(error, ValidationError) else repr(error)
        raise RolecallError(f"{path} is not in the format of {format_name}: {cause}.") from error


def check_labels(documents: Sequence[Document], ontology: Ontology) -> None:
    messages_by_cause: dict[str, str] = {}
    for document in documents:
        events: list[Event | ImageEvent] = [
            *document.events,
            *(image.event for image in document.images if image.event),
        ]
        for event in events:
            causes = (
                ontology.describe_unknown_label(event.type, role)
                for role in (None, *(argument.role for argument in event.arguments))
            )
            if cause := next(filter(None, causes), None):
                messages_by_cause.setdefault(cause, f"{document.source}: {cause}")
    if messages_by_cause:
        raise RolecallError(
            "Some labels are not in the ontology (see --ontology). "
            f"{format_truncated_list(messages_by_cause.values(), 3)}"
        )
