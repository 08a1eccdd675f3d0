"""The `distil` flow."""

from pathlib import Path
from typing import Any

from rolecall.cache.store import Store
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import Settings, load_settings
from rolecall.core.documents import BoxArgument, Document, Image, ImageEvent, format_problems
from rolecall.core.events import PhotoEvent, Predictions
from rolecall.corpora.corpus import Corpus
from rolecall.errors import RolecallError
from rolecall.extraction.heads import FILES, Heads
from rolecall.flows.pipelines.common import (
    finalize_run,
    format_recorded_sources,
    resolve_input_path,
    resolve_ontology,
    resolve_output_directory,
    resolve_store,
)
from rolecall.flows.pipelines.definition import define_flow
from rolecall.flows.pipelines.extraction import Pipeline
from rolecall.flows.pipelines.ingestion import ingest_documents
from rolecall.flows.pipelines.training import train_all_heads
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.loader import read_inputs
from rolecall.outputs.tables import to_parquet
from rolecall.outputs.writer import PHOTOS_DIRECTORY, check_output
from rolecall.runtime.context import RunContext
from rolecall.runtime.recovery import run_with_recovery
from rolecall.training.labels import build_corpus_views
from rolecall.utils.formatting import format_count
from rolecall.utils.json_lines import serialize_json_line
from rolecall.utils.temporary_directories import create_temporary_directory
from rolecall.utils.urls import is_url, reject_url_secrets

LABELS_FILENAME = "model-labelled.jsonl"


@define_flow
def distil(
    inputs: list[str],
    out: str,
    ontology: str | None = None,
    store: str | None = None,
    recipe: str | None = None,
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Label photos with GenEARL, and train the matcher on them."""
    explicit_settings = load_settings(recipe, settings).model_dump(exclude_unset=True)
    context = RunContext(
        Settings(**{"image_roles": "genearl", **explicit_settings}), Store(resolve_store(store))
    )
    loaded_ontology, builtin_heads = load_ontology(resolve_ontology(ontology)), Heads()
    check_output(
        output_directory := resolve_output_directory(out),
        "distil",
        [*FILES, LABELS_FILENAME, "problems.parquet"],
    )
    paths = [
        reject_url_secrets(name, allow_wildcards=True) if is_url(name) else resolve_input_path(name)
        for name in inputs
    ]

    def label_photos() -> Predictions:
        collection = ingest_documents(context, documents)
        predictions = Pipeline(context, loaded_ontology, builtin_heads).predict_events(
            collection.articles, link=False
        )
        predictions.problems[:0] = [*ingestion_context.problems, *collection.problems]
        return predictions

    with create_temporary_directory() as temporary_directory, create_temporary_directory() as heads_directory:
        ingestion_context = IngestionContext(Path(temporary_directory), [], context.store.url, None, False)
        documents = [
            document.model_copy(update={"text": ""})
            for document in read_inputs(paths, ingestion_context)
            if document.images
        ]
        predictions = run_with_recovery(context, label_photos)
        labelled_documents = {
            document.id: document
            for event in predictions.photo_events
            if (document := _build_labelled_document(event, context.settings))
        }
        if not labelled_documents:
            causes = format_problems(predictions.problems) if predictions.problems else ""
            raise RolecallError(f"No photo has an event with a role, so there is no training data. {causes}")
        views = build_corpus_views(
            Corpus(LABELS_FILENAME, list(labelled_documents.values()), loaded_ontology)
        )
        heads = train_all_heads(
            context,
            views,
            Path(heads_directory),
            warm_start=True,
            ontology=loaded_ontology if ontology else None,
        )
        files = heads.files
        files |= _build_label_files(list(labelled_documents.values()), Path(temporary_directory))
        files["problems.parquet"] = to_parquet(
            [problem._asdict() for problem in predictions.problems], "source reason"
        )
        summary = [
            f"{format_count(sum(len(document.images) for document in documents), 'photo')}: "
            f"{len(labelled_documents):,} have an event "
            f"with roles, and trained the matcher. {format_count(len(predictions.problems), 'problem')}.",
            f"Use it with: --model {output_directory} --set image_roles=mmutf",
        ]
        return finalize_run(
            "distil",
            context,
            output_directory,
            files,
            summary,
            inputs=format_recorded_sources(inputs),
            ontology=ontology,
        )


def _build_labelled_document(event: PhotoEvent, settings: Settings) -> Document | None:
    """Return `event` as training data. A failed candidate is omitted, not labelled negative."""
    labelled_candidates = [candidate for candidate in event.candidates if not candidate.failed]
    arguments = [
        BoxArgument(role=candidate.role, box=candidate.detection.box)
        for candidate in labelled_candidates
        if candidate.role and candidate.score >= settings.box_threshold
    ]
    if not arguments or not event.photo:
        return None
    image = Image(
        path=str(event.photo.file),
        boxes=[candidate.detection for candidate in labelled_candidates],
        event=ImageEvent(type=event.type, arguments=arguments),
    )
    return Document(id=event.photo.key, images=[image])


def _build_label_files(documents: list[Document], temporary_directory: Path) -> dict[str, bytes | Path]:
    """Return the labels file, and the photos in `temporary_directory`, which is deleted after the run."""
    files: dict[str, bytes | Path] = {}
    for document in documents:
        if (file := Path(document.images[0].path)).is_relative_to(temporary_directory):
            document.images[0].path = f"{PHOTOS_DIRECTORY}/{document.id}{file.suffix.lower()}"
            files[document.images[0].path] = file
    lines = (serialize_json_line(document.model_dump(exclude_defaults=True)) for document in documents)
    return {**files, LABELS_FILENAME: b"".join(lines)}
