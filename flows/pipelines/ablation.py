"""Runs one cell of an ablation: trains its heads, then scores them on held-out data."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from pathlib import Path
from typing import Any

from rolecall.config.grids import Grid, GridCell
from rolecall.config.ontology import Ontology, load_ontology
from rolecall.config.settings import CalibrationSettings
from rolecall.core.collection import Article
from rolecall.core.documents import Document
from rolecall.corpora.datasets import read_corpus
from rolecall.errors import RolecallError, suggest_choice
from rolecall.evaluation import trials as trial_names
from rolecall.evaluation.trials import build_trials, read_published_predictions
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.common import read_gold
from rolecall.flows.pipelines.evaluation import evaluate_trial, ingest_gold
from rolecall.flows.pipelines.training import train_all_heads
from rolecall.models.hub import resolve_local_model
from rolecall.runtime.context import RunContext
from rolecall.runtime.fingerprint import compute_fingerprint
from rolecall.runtime.stage import Stage
from rolecall.tasks.detect_objects import create_detection_stage
from rolecall.tasks.encode_images import EncodeImages
from rolecall.tasks.encode_text import EncodeText
from rolecall.tasks.find_named_entities import FindNamedEntities
from rolecall.templates import TEMPLATES
from rolecall.training.labels import CorpusView, build_corpus_views
from rolecall.utils.hashing import hash_file, hash_json
from rolecall.utils.rows import Row
from rolecall.utils.temporary_directories import create_temporary_directory

DEFAULT_TRIALS = (trial_names.GOLD_TRIGGERS, trial_names.PUBLISHED_TRIGGERS, trial_names.FOUND_MENTIONS)
ACCURACIES = {"event-type accuracy": ("image", "event"), "role accuracy": ("image", "argument")}
SETTINGS_WITHOUT_EFFECT = {
    "batch_documents",
    "batch_tokens",
    "shard_size",
    "device",
    "ray_address",
    "regression_margin",
}


def split_fold(
    documents: Sequence[Document], fold_count: int, seed: int
) -> tuple[list[Document], list[Document]]:
    """Return the training documents, and the test fold that `seed` selects. Folds are stratified by type."""
    documents_with_types = [
        (document, [image.event.type for image in document.images if image.event]) for document in documents
    ]
    ordered_documents = [
        document
        for document, types in sorted(documents_with_types, key=lambda pair: (pair[1], hash_json(pair[0].id)))
        if types
    ]
    training_documents = [
        document
        for index, document in enumerate(ordered_documents)
        if index % fold_count != seed % fold_count
    ]
    return training_documents, ordered_documents[seed % fold_count :: fold_count]


class Experiment:
    """A grid's data, read once for all its cells."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.ontology = grid, load_ontology(grid.ontology)
        for name in set(grid.spec.trials) - set(trial_names.NAMES):
            raise RolecallError(
                f"{name!r} under `trials` is not a valid benchmark setting. "
                f"{suggest_choice(name, trial_names.NAMES)}"
            )
        self._read_corpus = cache(lambda path: read_corpus(path, self.ontology))
        self._get_views = cache(lambda path: build_corpus_views(self._read_corpus(path)))
        self._read_gold = cache(lambda path: read_gold(path, grid.ontology))
        self._read_published_labels = cache(read_published_predictions)
        self._builtin_heads = Heads()
        self._test_articles: list[Article] = []
        self._get_content_digest = cache(self._hash_content)
        # Validate all labels before the first cell runs.
        training_paths = dict.fromkeys(path for cell in grid.cells for path in cell.data)
        test_paths = [path for path in (grid.test, grid.photos) if path]
        for first_path, second_path in (*product(training_paths, test_paths), *combinations(test_paths, 2)):
            if self._get_content_digest(first_path) == self._get_content_digest(second_path):
                raise RolecallError(
                    f"{first_path} is in more than one of `data`, `test` and `photos`. List it once."
                )
        for path in test_paths:
            self._read_gold(path)

    def compute_key(self, cell: GridCell, context: RunContext) -> str | None:
        """Return the cache key of `cell`, or None if it trains nothing or queries a model that may fail."""
        settings = cell.settings
        if (
            not self.grid.spec.train
            or settings.image_roles not in ("rules", "mmutf")
            or settings.image_events != "phrases"
        ):
            return None
        grid, spec = self.grid, self.grid.spec
        corpora = [self._read_corpus(path) for path in (*cell.data, grid.photos) if path]
        labelled_images = [
            image
            for corpus in corpora
            for document in corpus.documents
            for image in document.images
            if image.event
        ]
        has_test_photos = (
            grid.test
            and any(document.images for document in self._read_corpus(grid.test).documents)
            and spec.trials
        )
        stage_conditions: list[tuple[Stage[Any], object]] = [
            (EncodeText(settings), True),
            (EncodeImages(settings, "patch_encoder"), labelled_images),
            (
                EncodeImages(settings),
                has_test_photos or (labelled_images and "image_roles" in settings.model_fields_set),
            ),
            (
                create_detection_stage(settings),
                has_test_photos or not all(image.boxes for image in labelled_images),
            ),
            (FindNamedEntities(settings), settings.mentions == "stanza"),
        ]
        model_specs = [
            spec for stage, is_used in stage_conditions if is_used for spec in stage.get_required_models()
        ]
        fingerprint = compute_fingerprint(__name__, type(self).__name__)
        return hash_json(
            fingerprint.code_digest,
            fingerprint.get_library_versions(),
            hash_file(TEMPLATES / "corpus_to_news.yaml"),
            [ontology.model_dump() for ontology in (self.ontology, load_ontology())],
            [path and self._get_content_digest(path) for path in (*cell.data, grid.test, grid.photos)],
            [context.resolve_model(model_spec).revision for model_spec in model_specs],
            cell.settings.model_dump(exclude=SETTINGS_WITHOUT_EFFECT),
            # The trained heads supply these settings unless they are set explicitly.
            sorted(
                cell.settings.model_fields_set
                & {"image_roles", "role_threshold", "box_threshold", *CalibrationSettings.model_fields}
            ),
            [weights.revision for members in self._builtin_heads.members.values() for weights in members],
            self._builtin_heads.card.model_dump(),
            [spec.folds, spec.trials],
        )

    def run_experiment(self, cell: GridCell, context: RunContext) -> Row:
        grid, start_time = self.grid, time.perf_counter()
        views: list[CorpusView] = [view for path in cell.data for view in self._get_views(path)]
        test_documents: list[Document] = []
        if grid.photos:
            training_documents, test_documents = split_fold(
                self._read_corpus(grid.photos).documents, grid.spec.folds, cell.settings.seed
            )
            views += build_corpus_views(replace(self._read_corpus(grid.photos), documents=training_documents))
        scores: list[Row] = []
        with create_temporary_directory() as temporary_directory:
            heads = (
                train_all_heads(context, views, Path(temporary_directory))
                if grid.spec.train
                else self._builtin_heads
            )
            default_method = {"image_roles": "mmutf"} if heads.supports_photos else {}
            explicit_settings = type(cell.settings)(
                **{**default_method, **cell.settings.model_dump(exclude_unset=True)}
            )
            context = context.replace_settings(heads.bind_settings(explicit_settings))

            def append_scores(
                path: Path, articles: list[Article], ontology: Ontology, selected_trials: Sequence[str]
            ) -> None:
                for trial in build_trials(
                    articles,
                    self._read_published_labels(path),
                    context.settings.image_roles != "rules",
                    selected_trials,
                ):
                    extracted_tables, score_tables = evaluate_trial(context, trial, ontology, heads)
                    data_columns = {"data": path.name, "problems": len(extracted_tables["problems"])}
                    accuracy = {
                        ACCURACIES[row["measure"]]: row["accuracy"] for row in score_tables["accuracy"]
                    }
                    scores.extend(
                        {**data_columns, **row, "accuracy": accuracy.get((row["modality"], row["task"]))}
                        for row in score_tables["scores"]
                    )

            if grid.test:
                documents, ontology = self._read_gold(grid.test)
                self._test_articles = self._test_articles or ingest_gold(context, documents).articles
                append_scores(grid.test, self._test_articles, ontology, grid.spec.trials or DEFAULT_TRIALS)
            if grid.photos:
                append_scores(
                    grid.photos,
                    ingest_gold(context, test_documents).articles,
                    self.ontology,
                    [trial_names.GOLD_BOXES],
                )
        if not scores:
            raise RolecallError("The test data has no labels for the grid's `trials`.")
        saved_seconds = sum(stats.saved_seconds for stats in context.stats.stages.values())
        return {"scores": scores, "seconds": time.perf_counter() - start_time, "saved_seconds": saved_seconds}

    def _hash_content(self, path: Path) -> str:
        documents = self._read_corpus(path).documents
        files = (
            []
            if path.is_dir()
            else [document.resolve_file(image) for document in documents for image in document.images]
        )
        return hash_json(
            resolve_local_model(path).revision, [file.is_file() and hash_file(file) for file in files]
        )
