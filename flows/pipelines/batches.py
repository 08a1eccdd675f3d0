"""Passes documents through the extraction pipeline in batches of bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from rolecall.core.documents import Document, Problem
from rolecall.core.events import Predictions, build_given_text_events
from rolecall.flows.pipelines.extraction import Pipeline
from rolecall.flows.pipelines.ingestion import ingest_documents, remove_foreign_sentences
from rolecall.ingestion.context import IngestionContext
from rolecall.outputs.status_counts import EventCounts
from rolecall.outputs.tables import Tables, build_tables
from rolecall.outputs.thumbnails import ThumbnailSelector
from rolecall.outputs.writer import PHOTOS_DIRECTORY
from rolecall.runtime.context import RunContext
from rolecall.runtime.recovery import run_with_recovery
from rolecall.utils.hashing import hash_file
from rolecall.utils.progress import open_progress_bar
from rolecall.utils.spool import Spool

# A batch holds at most this many characters for each unit of the setting `batch_documents`.
CHARACTERS_PER_DOCUMENT = 1000
# The order of problems in the output, after those of reading. It does not depend on the batches.
PROBLEM_GROUPS = ("ingest", "language", "text", "image")


def split_into_batches(
    context: RunContext, documents: Iterable[Document], document_count: int
) -> Iterator[list[Document]]:
    """Yield `documents` in batches, and release the run's per-item state after each one.

    A batch ends with the document that reaches the limit on documents, photos or characters.
    """
    limit = context.settings.batch_documents
    batch: list[Document] = []
    character_count = photo_count = 0
    with open_progress_bar("documents", document_count) as advance_progress:
        for document in documents:
            batch.append(document)
            character_count += len(document.text)
            character_count += sum(len(cell) for cell in document.columns.values() if isinstance(cell, str))
            photo_count += len(document.images)
            if max(len(batch), photo_count, character_count // CHARACTERS_PER_DOCUMENT) >= limit:
                yield batch
                advance_progress(len(batch))
                batch, character_count, photo_count = [], 0, 0
                context.stats.end_batch()
                context.store.clear_shard_cache()
        if batch:
            yield batch


class InputProfile:
    """Which types of content the documents have, over all batches."""

    def __init__(self) -> None:
        self.has_text = self.has_photos = False
        self._label_types: set[str] = set()

    def record_documents(self, documents: Sequence[Document]) -> None:
        images = [image for document in documents for image in document.images]
        self.has_text |= any(document.text for document in documents)
        self.has_photos |= bool(images)
        presence = {
            "events": any(document.events for document in documents) or any(image.event for image in images),
            "mentions": any(document.mentions for document in documents),
            "boxes": any(image.boxes for image in images),
        }
        self._label_types |= {label_type for label_type, is_present in presence.items() if is_present}

    def find_missing_labels(self, given: Sequence[str]) -> list[Problem]:
        is_applicable = {"events": True, "mentions": self.has_text, "boxes": self.has_photos}
        return [
            Problem(f"--given {name}", f"No input has {name}, so none are used.")
            for name in given
            if is_applicable[name] and name not in self._label_types
        ]


class BatchExtractor:
    """Computes the tables of each batch, and collects what the run needs after the last one.

    Photos in `temporary_directories` do not outlast the run, so they are copied to the output.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        ingestion: IngestionContext,
        temporary_directories: Sequence[Path],
        *,
        any_language: bool,
    ) -> None:
        self._pipeline, self._ingestion, self._any_language = pipeline, ingestion, any_language
        self._temporary_directories = temporary_directories
        self._thumbnail_selector = ThumbnailSelector()
        self._problems = {group: Spool[Problem]() for group in PROBLEM_GROUPS}
        self._ontology_problems: dict[Problem, None] = {}
        self._has_sentences = False
        self.profile = InputProfile()
        # By their name in the output directory, the photos to copy.
        self.photo_files: dict[str, Path] = {}
        self.counts = EventCounts()

    def extract_batch(self, documents: Sequence[Document]) -> Tables:
        """Return the rows of `documents` for every table except `problems`."""
        self.profile.record_documents(documents)
        tables, problems = run_with_recovery(self._pipeline.context, lambda: self._run_stages(documents))
        for group, group_problems in problems.items():
            self._problems[group].extend(group_problems)
        self.counts.record_batch(tables)
        return tables

    def iterate_problems(self) -> Iterator[Problem]:
        return chain(
            self._ingestion.problems,
            self.profile.find_missing_labels(sorted(self._pipeline.given)),
            *(self._problems[group] for group in PROBLEM_GROUPS if group != "text" or self._has_sentences),
            self._ontology_problems,
        )

    def _run_stages(self, documents: Sequence[Document]) -> tuple[Tables, dict[str, list[Problem]]]:
        pipeline, context = self._pipeline, self._pipeline.context
        collection = ingest_documents(context, documents)
        articles, get_display_name = collection.articles, self._ingestion.get_display_name
        problems = {"ingest": [Problem(*map(get_display_name, problem)) for problem in collection.problems]}
        if not self._any_language:
            problems["language"] = remove_foreign_sentences(context, articles)
        predictions = (
            pipeline.predict_events(articles, annotate=True) if articles else Predictions([], [], [], [])
        )
        problems["text"] = predictions.problems[: predictions.text_problem_count]
        image_problems = predictions.problems[predictions.text_problem_count :]
        problems["image"] = [problem for problem in image_problems if problem.source != "ontology"]
        self._ontology_problems |= {
            problem: None for problem in image_problems if problem.source == "ontology"
        }
        if any(article.sentences for article in articles):
            self._has_sentences = True
        elif "events" in pipeline.given:
            # The pipeline skips the text of this batch, but reports its given events if another has text.
            for article in articles:
                list(build_given_text_events(article, pipeline.ontology, problems["text"]))
        document_fields = pipeline.get_annotation_columns().get("documents", ())
        tables = build_tables(
            articles, predictions, context.settings, [field.name for field in document_fields]
        )
        del tables["problems"]
        self._relocate_temporary_photos(tables)
        tables["thumbnails"] = self._thumbnail_selector.build_rows(collection, tables["events"])
        return tables, problems

    def _relocate_temporary_photos(self, tables: Tables) -> None:
        for row in tables["images"]:
            file = Path(row["file"])
            if any(file.is_relative_to(directory) for directory in self._temporary_directories):
                row["file"] = f"{PHOTOS_DIRECTORY}/{hash_file(file)}{file.suffix.lower()}"
                self.photo_files[row["file"]] = file
