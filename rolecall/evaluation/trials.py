"""Benchmark trials: the labels that each passes to the pipeline, and the labels it is scored on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rolecall.core.collection import Article
from rolecall.core.documents import Document, Image
from rolecall.corpora import m2e2
from rolecall.corpora.datasets import translate_format_errors
from rolecall.evaluation.labels import LabelsById, get_document_labels

RAW = "raw input"
PREDICTED_TRIGGERS = "gold mentions, predicted triggers"
PUBLISHED_TRIGGERS = "gold mentions, published triggers"
GOLD_TRIGGERS = "gold mentions, gold triggers"
FOUND_MENTIONS = "found mentions, gold triggers"
DETECTED_BOXES = "gold events, detected boxes"
GOLD_BOXES = "gold events, gold boxes"
PUBLISHED_BOXES = "gold events, published boxes"
ALL_PUBLISHED = "published events, links and boxes"
NAMES = (
    RAW,
    PREDICTED_TRIGGERS,
    PUBLISHED_TRIGGERS,
    GOLD_TRIGGERS,
    FOUND_MENTIONS,
    DETECTED_BOXES,
    GOLD_BOXES,
    PUBLISHED_BOXES,
    ALL_PUBLISHED,
)


class Trial(NamedTuple):
    # The `setting` column of the results.
    name: str
    given: tuple[str, ...]
    # The pipeline's input and its gold labels, both without the modalities and photos that this trial
    # excludes.
    articles: list[Article]
    gold: LabelsById
    scores_events: bool


def read_published_predictions(path: Path) -> dict[str, Document]:
    """Return the predictions in `path/published` by document id, or an empty dict if there are none."""
    if not (path / "published" / m2e2.PUBLISHED_MARKER).is_file():
        return {}
    with translate_format_errors(path, "M2E2"):
        return {document.id: document for document in m2e2.M2E2(path).read_published_predictions()}


def build_trials(
    articles: Sequence[Article],
    published_documents: dict[str, Document],
    needs_pixels: bool,
    trial_names: Sequence[str] = NAMES,
) -> Iterator[Trial]:
    """Yield each trial in `trial_names` that `articles` has labels for.

    `needs_pixels` is True if box roles cannot be predicted from detector classes alone.
    """

    def build_trial(trial_name: str, given_labels: str, includes_text: bool, includes_photos: bool) -> Trial:
        input_articles, gold_documents = [], []
        for article in articles:
            document = article.document
            source_document = published_documents[document.id] if "published" in trial_name else document
            image_pairs = []
            for image, source_image in (
                zip(document.images, source_document.images, strict=True) if includes_photos else ()
            ):
                input_image = image.model_copy(
                    update={
                        "boxes": source_image.boxes,
                        "event": source_image.event if trial_name == ALL_PUBLISHED else image.event,
                    }
                )
                uses_classes_only = (
                    "boxes" in given_labels
                    and not needs_pixels
                    and (_has_classes(input_image) or "published" in trial_name)
                )
                if image.path in article.photos or uses_classes_only:
                    image_pairs.append((image, input_image))
            image_paths = {image.path for image, _ in image_pairs}
            gold_documents.append(
                document.model_copy(
                    update={
                        "events": document.events if includes_text else [],
                        "images": [gold_image for gold_image, _ in image_pairs],
                    }
                )
            )
            input_document = document.model_copy(
                update={
                    "events": source_document.events if includes_text else [],
                    "images": [input_image for _, input_image in image_pairs],
                }
            )
            input_photos = {path: photo for path, photo in article.photos.items() if path in image_paths}
            input_articles.append(
                replace(
                    article,
                    document=input_document,
                    sentences=article.sentences if includes_text else [],
                    photos=input_photos,
                )
            )
        scores_events = trial_name in (RAW, PREDICTED_TRIGGERS, PUBLISHED_TRIGGERS, ALL_PUBLISHED)
        return Trial(
            trial_name,
            tuple(given_labels.split()),
            input_articles,
            get_document_labels(gold_documents),
            scores_events,
        )

    has_text = any(article.document.events for article in articles)
    has_photos = any(image.event for article in articles for image in article.document.images)
    has_mentions = has_text and any(article.document.mentions for article in articles)
    has_boxes = has_photos and any(image.boxes for article in articles for image in article.document.images)
    for trial_name, given_labels, includes_text, includes_photos, is_applicable in (
        (RAW, "", has_text, has_photos, True),
        (PREDICTED_TRIGGERS, "mentions", True, False, has_mentions),
        (PUBLISHED_TRIGGERS, "events mentions", True, False, has_mentions and published_documents),
        (GOLD_TRIGGERS, "events mentions", True, False, has_mentions),
        (FOUND_MENTIONS, "events", True, False, has_text and not has_mentions),
        (DETECTED_BOXES, "events", False, True, has_photos),
        (GOLD_BOXES, "events boxes", False, True, has_boxes),
        (PUBLISHED_BOXES, "events boxes", False, True, published_documents),
        (ALL_PUBLISHED, "events mentions boxes", True, True, published_documents and not needs_pixels),
    ):
        if trial_name in trial_names and is_applicable:
            trial = build_trial(trial_name, given_labels, includes_text, includes_photos)
            if any(labels.triggers or labels.scenes for labels in trial.gold.values()):
                yield trial


def _has_classes(image: Image) -> bool:
    return bool(image.boxes) and all(box.label for box in image.boxes)
